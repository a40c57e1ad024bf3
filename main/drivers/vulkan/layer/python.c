// Starts taichi/reporter.py in a Python that has imported Taichi. From here it needs no variable of Python's, which a
// script may replace or `-I` ignore, and other Python programs run none of our code.
#include <sys/syscall.h>
#include <unistd.h>

#include "layer.h"

#define FILE_INPUT 257
#define MODULE "_kernelscope"
#define TEST_VARIABLE "PYTEST_CURRENT_TEST"

typedef struct PyObject PyObject;

// Null where the process has no Python.
#define WEAK extern __attribute__((weak, visibility("default")))
WEAK int Py_IsInitialized(void);
WEAK int PyGILState_Check(void);
WEAK int PyGILState_Ensure(void);
WEAK void PyGILState_Release(int state);
WEAK PyObject *PyErr_Occurred(void);
WEAK void PyErr_Clear(void);
WEAK PyObject *PyImport_GetModuleDict(void);
WEAK PyObject *PyDict_GetItemString(PyObject *dict, const char *key);
WEAK PyObject *Py_CompileString(const char *source, const char *file, int start);
WEAK PyObject *PyImport_ExecCodeModule(const char *name, PyObject *code);
WEAK PyObject *PyObject_CallMethod(PyObject *object, const char *name, const char *format, ...);
WEAK void Py_DecRef(PyObject *object);

static void install(void) {
  PyObject *code = Py_CompileString(taichi_reporter, "<kernelscope>", FILE_INPUT);
  PyObject *module = code ? PyImport_ExecCodeModule(MODULE, code) : NULL;
  if (module) Py_DecRef(PyObject_CallMethod(module, "install", "K", (unsigned long long)kernelscope_annotate));
  Py_DecRef(module);
  Py_DecRef(code);
  PyErr_Clear();
}

void start_python_reporter(void) {
  // Taichi keeps the interpreter's lock while it calls Vulkan. A thread that lacks it must not wait for it here.
  if (!PyGILState_Check || !Py_IsInitialized() || !PyGILState_Check()) return;
  int state = PyGILState_Ensure();
  PyObject *modules = PyImport_GetModuleDict();
  if (!PyErr_Occurred() && PyDict_GetItemString(modules, "taichi") && !PyDict_GetItemString(modules, MODULE)) install();
  PyGILState_Release(state);
}

const char *running_test(void) {
  static _Thread_local bool has_looked, follows;
  static _Thread_local const char *test;
  if (!has_looked) {
    has_looked = true;
    // pytest changes the environment on the main thread, so no other may read it. A program that a test started keeps
    // it.
    if (Py_IsInitialized) follows = syscall(SYS_gettid) == getpid();
    else test = getenv(TEST_VARIABLE);
  }
  return follows ? getenv(TEST_VARIABLE) : test;
}
