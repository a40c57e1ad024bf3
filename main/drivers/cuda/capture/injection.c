// CUDA's driver loads this at cuInit, and it copies CUPTI's records to the spool. protocol.ts describes the stream.
// It needs none of NVIDIA's headers: the little that it knows of them is the same from CUDA 12.0 on.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define BUFFER_BYTES ((size_t)4 << 20)
#define FLUSH_MS 100
#define MOST_CALL_IDS 2048
#define OLDEST_VERSION 19
#define FIRST_UNKNOWN_VERSION 140000

enum Tag { RECORD, NAME, CALL_NAME, CLOCK, DROPPED, STARTED, BAD_VERSION, REFUSED, STEPPED_ASIDE, ENDED };
enum Kind {
  MEMCPY = 1,
  MEMSET = 2,
  SERIAL_KERNEL = 3,
  DRIVER = 4,
  RUNTIME = 5,
  DEVICE = 8,
  KERNEL = 10,
  PEER_COPY = 22,
  SYNC = 38
};
enum { KERNEL_NAME_AT = 104, DEVICE_NAME_AT = 136, FLUSH_FORCED = 1, NOT_COMPATIBLE = 14 };

#define FUNCTIONS(F)                                                                                                   \
  F(GetVersion, uint32_t *)                                                                                            \
  F(GetLastError, void)                                                                                                \
  F(GetResultString, int, const char **)                                                                               \
  F(GetTimestamp, uint64_t *)                                                                                          \
  F(GetCallbackName, uint32_t, uint32_t, const char **)                                                                \
  F(ActivityRegisterCallbacks, void *, void *)                                                                         \
  F(ActivityEnable, enum Kind)                                                                                         \
  F(ActivityDisable, enum Kind)                                                                                        \
  F(ActivityEnableDriverApi, uint32_t, uint8_t)                                                                        \
  F(ActivityEnableRuntimeApi, uint32_t, uint8_t)                                                                       \
  F(ActivityFlushAll, uint32_t)                                                                                        \
  F(ActivityGetNextRecord, uint8_t *, size_t, uint8_t **)                                                              \
  F(ActivityGetNumDroppedRecords, void *, uint32_t, size_t *)
#define DECLARE(name, ...) int (*(name))(__VA_ARGS__);
#define LOOK_UP(name, ...) cupti.name = dlsym(library, "cupti" #name);

// Null where this version lacks one.
static struct {
  FUNCTIONS(DECLARE)
} cupti;
static const char *spool;
static pid_t owner;

// ---- The stream. Until the GPU does something it has another name, so that a mere probe of CUDA is no recording.

static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
static int file = -1, number;
static bool is_used;
static FILE *frame;
static char *frame_bytes;
static size_t frame_size;

static char *path_of(char path[PATH_MAX], const char *suffix) {
  (void)snprintf(path, PATH_MAX, "%s/cuda-%d-%d.%s", spool, owner, number, suffix);
  return path;
}

static int create(const char *path) { return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); }

static bool open_stream(void) {
  char path[PATH_MAX];
  // After an exec, the same process has had a stream before.
  while (access(path_of(path, "0.frames"), F_OK) == 0 || access(path_of(path, "idle"), F_OK) == 0) number++;
  file = create(path);
  frame = open_memstream(&frame_bytes, &frame_size);
  return file >= 0 && frame;
}

static void put(enum Tag tag, uint64_t key, const void *bytes, size_t size) {
  (void)fwrite((uint64_t[]){tag | (uint64_t)size << 32, key}, sizeof key, 2, frame);
  if (size > 0) (void)fwrite(bytes, 1, size, frame);
}

static bool write_all(const char *bytes, size_t size) {
  while (size > 0) {
    ssize_t written = write(file, bytes, size);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes += written;
    size -= (size_t)written;
  }
  return true;
}

// After a failure the program goes on, and `record` reports the cause.
static void end_frame(void) {
  (void)fflush(frame);
  double header[] = {0, 0, (double)frame_size};
  if (file >= 0 && !(write_all((char *)header, sizeof header) && write_all(frame_bytes, frame_size))) {
    char path[PATH_MAX];
    close(create(path_of(path, errno == ENOSPC || errno == EDQUOT ? "ENOSPC.failed" : "EIO.failed")));
    file = -1;
  }
  (void)fseek(frame, 0, SEEK_SET);
}

static void note(enum Tag tag, uint64_t key, const char *text) {
  pthread_mutex_lock(&writing);
  put(tag, key, text, strlen(text));
  end_frame();
  pthread_mutex_unlock(&writing);
}

// ---- CUPTI's buffers

// New pages would be the program's to fault in.
static uint8_t *spare_buffer;

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
  *buffer = __atomic_exchange_n(&spare_buffer, NULL, __ATOMIC_ACQ_REL);
  if (!*buffer) *buffer = malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0;
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t filled) {
  (void)size;
  const char *named[251] = {0};
  size_t dropped = 0;
  cupti.ActivityGetNumDroppedRecords(context, stream, &dropped);
  pthread_mutex_lock(&writing);
  bool was_used = is_used;
  uint8_t *next = NULL;
  for (bool has_more = filled > 0 && cupti.ActivityGetNextRecord(buffer, filled, &next) == 0; has_more;) {
    uint8_t *record = next;
    has_more = cupti.ActivityGetNextRecord(buffer, filled, &next) == 0;
    uint32_t kind = *(uint32_t *)record;
    is_used |= kind == KERNEL || kind == MEMCPY || kind == MEMSET || kind == PEER_COPY;
    size_t name_at = kind == KERNEL ? KERNEL_NAME_AT : kind == DEVICE ? DEVICE_NAME_AT : 0;
    const char *name = name_at ? *(const char **)(record + name_at) : NULL;
    const char **slot = &named[(uintptr_t)name % COUNT(named)];
    if (name && *slot != name) put(NAME, (uintptr_t)name, name, strlen(name));
    if (name) *slot = name;
    put(RECORD, (uintptr_t)name, record, (size_t)((has_more ? next : buffer + filled) - record));
  }
  if (dropped > 0) put(DROPPED, dropped, NULL, 0);
  end_frame();
  char from[PATH_MAX], to[PATH_MAX];
  if (is_used && !was_used) (void)rename(path_of(from, "idle"), path_of(to, "0.frames"));
  pthread_mutex_unlock(&writing);
  free(__atomic_exchange_n(&spare_buffer, buffer, __ATOMIC_ACQ_REL));
}

static const enum Kind GPU_KINDS[] = {KERNEL, MEMCPY, MEMSET, PEER_COPY, SYNC, DEVICE};
static const enum Kind CALL_KINDS[] = {DRIVER, RUNTIME};

// Tracing every call would cost more than a tiny launch does, but before CUDA 12.5 it is all or none.
static void trace_calls(bool is_on) {
  const char *pattern = getenv("KERNELSCOPE_CUDA_CALLS");
  int (*enable_one[])(uint32_t, uint8_t) = {cupti.ActivityEnableDriverApi, cupti.ActivityEnableRuntimeApi};
  for (uint32_t i = 0; pattern && *pattern && i < COUNT(CALL_KINDS); i++) {
    for (uint32_t id = 1; id < MOST_CALL_IDS; id++) {
      const char *name = NULL;
      if (cupti.GetCallbackName(i + 1, id, &name) != 0 || !name || fnmatch(pattern, name, FNM_EXTMATCH) != 0) continue;
      if (is_on) note(CALL_NAME, (uint64_t)CALL_KINDS[i] << 32 | id, name);
      if (enable_one[i]) enable_one[i](id, is_on);
    }
    if (!is_on) cupti.ActivityDisable(CALL_KINDS[i]);
    else if (!enable_one[i]) cupti.ActivityEnable(CALL_KINDS[i]);
  }
  // The ids that it lacks have left an error, which the program would find.
  cupti.GetLastError();
}

static pthread_mutex_t controlling = PTHREAD_MUTEX_INITIALIZER;
static bool is_recording;

// By itself CUPTI hands over only full buffers, and a crash would lose the rest.
static void *keep_flushing(void *unused) {
  for (bool goes_on = true; goes_on;) {
    usleep(FLUSH_MS * 1000);
    pthread_mutex_lock(&controlling);
    goes_on = is_recording;
    if (goes_on) cupti.ActivityFlushAll(0);
    pthread_mutex_unlock(&controlling);
  }
  return unused;
}

static void end(void) {
  if (getpid() != owner) return;
  pthread_mutex_lock(&controlling);
  if (is_recording) cupti.ActivityFlushAll(FLUSH_FORCED);
  is_recording = false;
  pthread_mutex_unlock(&controlling);
  note(ENDED, 0, "");
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%d.exited", spool, owner);
  if (is_used) close(create(path));
}

// ---- CUPTI serves one client, and tells it nothing when another takes over, whose first records would go into our
// buffer. So each function by which a profiler can begin starts with a jump here, until the first of them is called.

// None of them takes more than this.
typedef int (*Function)(void *, void *, void *, void *);

static struct {
  const char *name;
  Function call;
  uint8_t code[16];
} entrances[] = {
    {.name = "cuptiActivityRegisterCallbacks"},
    {.name = "cuptiActivityRegisterCallbacks_v2"},
    {.name = "cuptiActivityRegisterTimestampCallback"},
    {.name = "cuptiActivityEnable"},
    {.name = "cuptiActivitySetAttribute"},
    {.name = "cuptiFinalize"},
};

static void write_code(void *function, const void *code) {
  if (!function) return;
  char *start = function, *page = start - (uintptr_t)start % (uintptr_t)getpagesize();
  size_t size = sizeof entrances->code, span = (size_t)(start + size - page);
  // Other threads may be running code on this page. NOLINTNEXTLINE(*MmapWriteExec)
  if (mprotect(page, span, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;
  memcpy(start, code, size);
  __builtin___clear_cache(start, start + size);
  mprotect(page, span, PROT_READ | PROT_EXEC);
}

static void step_aside(void) {
  for (size_t i = 0; i < COUNT(entrances); i++) write_code(entrances[i].call, entrances[i].code);
  if (getpid() != owner) return;
  pthread_mutex_lock(&controlling);
  if (is_recording) {
    trace_calls(false);
    for (size_t i = 0; i < COUNT(GPU_KINDS); i++) cupti.ActivityDisable(GPU_KINDS[i]);
    cupti.ActivityFlushAll(FLUSH_FORCED);
    note(STEPPED_ASIDE, 0, "");
  }
  is_recording = false;
  pthread_mutex_unlock(&controlling);
}

static pthread_once_t stepped_aside = PTHREAD_ONCE_INIT;
#define DETOUR(i)                                                                                                      \
  static int detour##i(void *a, void *b, void *c, void *d) {                                                           \
    pthread_once(&stepped_aside, step_aside);                                                                          \
    return entrances[i].call(a, b, c, d);                                                                              \
  }
// clang-format off
DETOUR(0) DETOUR(1) DETOUR(2) DETOUR(3) DETOUR(4) DETOUR(5)
static const Function DETOURS[COUNT(entrances)] = {detour0, detour1, detour2, detour3, detour4, detour5};
// clang-format on

static void watch_entrances(void *library) {
  for (size_t i = 0; i < COUNT(entrances); i++) {
    entrances[i].call = dlsym(library, entrances[i].name);
    if (entrances[i].call) memcpy(entrances[i].code, entrances[i].call, sizeof entrances->code);
#ifdef __aarch64__
    uint64_t jump[] = {0xd61f020058000050, (uintptr_t)DETOURS[i]}; // ldr x16, +8; br x16
#else
    uint64_t jump[] = {0x90900000000225ff, (uintptr_t)DETOURS[i]}; // jmp [rip + 2]
#endif
    write_code(entrances[i].call, jump);
  }
}

// ---- Starting

// CUPTI 13.2 overflows the stack at any call if the driver does not answer it, so its name must decide.
static bool is_too_new(const char *path) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  int (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL, version = 0;
  return get_version && get_version(&version) == 0 && version < 13000 && fnmatch("*.so.13*", path, 0) == 0;
}

// The program may have begun to before it started CUDA. CUPTI does not say, but refuses both ways of tracing at once.
static bool is_tracing_kernels(void) {
  int status = cupti.ActivityEnable(SERIAL_KERNEL);
  if (status == 0) cupti.ActivityDisable(SERIAL_KERNEL);
  cupti.GetLastError();
  return status == NOT_COMPATIBLE;
}

// Whether this copy of CUPTI has settled the matter. Otherwise another may do.
static bool start_with(const char *path, bool is_programs) {
  uint32_t version = 0;
  void *library = is_too_new(path) ? NULL : dlopen(path, RTLD_NOW);
  if (!library) return false;
  FUNCTIONS(LOOK_UP)
  if (cupti.GetVersion) cupti.GetVersion(&version);
  if (version < OLDEST_VERSION || version >= FIRST_UNKNOWN_VERSION) return note(BAD_VERSION, version, ""), false;
  if (is_programs && is_tracing_kernels()) return note(STEPPED_ASIDE, 0, ""), true;

  int status = cupti.ActivityRegisterCallbacks(give_buffer, take_buffer);
  for (size_t i = 0; status == 0 && i < COUNT(GPU_KINDS); i++) status = cupti.ActivityEnable(GPU_KINDS[i]);
  if (status != 0) {
    const char *name = "";
    cupti.GetResultString(status, &name);
    return note(REFUSED, version, name), false;
  }
  uint64_t timestamp = 0;
  struct timespec now;
  cupti.GetTimestamp(&timestamp);
  clock_gettime(CLOCK_REALTIME, &now);
  char text[64];
  (void)snprintf(text, sizeof text, "%ld.%09ld %u", now.tv_sec, now.tv_nsec, version);
  note(CLOCK, timestamp, text);
  trace_calls(true);
  watch_entrances(library);
  is_recording = true;

  // The program's signals are not for our thread.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  if (pthread_create(&thread, NULL, keep_flushing, NULL) == 0) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return true;
}

static int find_loaded(struct dl_phdr_info *object, size_t size, void *found) {
  (void)size;
  if (fnmatch("*/libcupti[.-]*", object->dlpi_name, 0) != 0) return 0;
  *(const char **)found = object->dlpi_name;
  return 1;
}

// A line of the list is a pattern, one from the program's folder, or a name for the dynamic loader.
static bool start_with_any(char *list) {
  char program[2 * PATH_MAX] = "", pattern[3 * PATH_MAX], *out = program;
  // As it was run, since a virtual environment's Python is a link. NOLINTNEXTLINE(*-no-int-to-ptr)
  for (const char *in = (const char *)getauxval(AT_EXECFN); in && *in; *out++ = *in++)
    if (strchr("\\*?[", *in)) *out++ = '\\';
  const char *folder = dirname(program);
  bool has_started = false;
  for (char *line; !has_started && (line = strsep(&list, "\n"));) {
    (void)snprintf(pattern, sizeof pattern, "%s%s%s", *line == '.' ? folder : "", *line == '.' ? "/" : "", line);
    glob_t found = {0};
    glob(pattern, GLOB_NOMAGIC, NULL, &found);
    for (size_t i = 0; !has_started && i < found.gl_pathc; i++) has_started = start_with(found.gl_pathv[i], false);
    globfree(&found);
  }
  return has_started;
}

__attribute__((visibility("default"))) int InitializeInjection(void) {
  const char *folder = getenv("KERNELSCOPE_CUDA_SPOOL"), *places = getenv("KERNELSCOPE_CUDA_CUPTI"), *loaded = NULL;
  if (owner || !folder || !places || getenv("KERNELSCOPE_NO_CUDA")) return 1;
  owner = getpid();
  spool = strdup(folder);
  if (!open_stream()) return 1;
  note(STARTED, 0, "");
  // Two copies in one process do not work, so the program's own is the only one to try.
  dl_iterate_phdr(find_loaded, &loaded);
  char *list = strdup(places);
  if (loaded) start_with(loaded, true);
  else start_with_any(list);
  free(list);
  (void)atexit(end);
  return 1;
}
