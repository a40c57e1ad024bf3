// A CUDA program and its driver in one. Each argument is a step, and one that is no step launches the kernel of that
// symbol. `SYMBOL:N:NS` launches it N times, for that long each.
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mock.h"

static void *cupti;
static uint32_t correlation, stream = 7, status;
static uint64_t now;
static int profiled, foreign;
static uint8_t own_buffer[1 << 16] __attribute__((aligned(8)));
#define CUPTI(name, ...) ((int (*)(__VA_ARGS__))dlsym(cupti, name))

static void emit(const void *record) {
  if (cupti) ((void (*)(const void *))dlsym(cupti, "mock_emit"))(record);
}

static void init(void) {
  const char *tool = getenv("CUDA_INJECTION64_PATH");
  // NOLINTNEXTLINE(*GenericTaint)
  if (tool) ((int (*)(void))dlsym(dlopen(tool, RTLD_NOW), "InitializeInjection"))();
  if (!cupti) cupti = dlopen("libcupti.so.13", RTLD_NOW | RTLD_NOLOAD);
  if (cupti) now = ((uint64_t (*)(void))dlsym(cupti, "mock_now"))();
  emit(&(struct Device){DEVICE, .warp = 32, .multiprocessors = 132, .major = 9, .name = "Mock GPU"});
}

// As in CUPTI, a call's record follows those of its work.
static void end_call(enum Call id, uint64_t took) {
  if (id == LAUNCH) emit(&(struct HostCall){DRIVER, id, now + 100, now + 900, .correlation = correlation + 1});
  emit(&(struct HostCall){RUNTIME, id, now, now + 1000, .correlation = ++correlation, .status = status});
  emit(&(struct HostCall){RUNTIME, GET_DEVICE, now + 1100, now + 1200, .correlation = ++correlation});
  now += 3000 + took;
}

static void run(const char *name, uint64_t after, uint64_t took, uint32_t graph) {
  uint64_t start = took ? now + after : 0;
  emit(&(struct Kernel){KERNEL, .registers = 24, .start = start, .end = start + took, .stream = stream,
                        .grid = {4, 3, 2}, .block = {128, 2, 1}, .static_shared = 1024, .dynamic_shared = 512,
                        .local = 16, .correlation = correlation + 1, .name = name, .graph = graph});
}

static void transfer(enum Kind kind, enum Call id) {
  emit(&(struct Transfer){kind, 1, 4096, now + 2000, now + 2700, .stream = stream, .correlation = correlation + 1});
  end_call(id, 700);
}

static void launch(char *text) {
  const char *name = strsep(&text, ":");
  long count = text ? strtol(text, &text, 10) : 1, took = text && *text ? strtol(text + 1, NULL, 10) : 5000;
  for (; count > 0; count--) {
    run(name, 2000, took, 0);
    end_call(LAUNCH, took);
  }
}

static void give_buffer(uint8_t **buffer, size_t *size) { *buffer = own_buffer, *size = sizeof own_buffer; }

static void take_buffer(void *context, uint32_t on, uint8_t *buffer, size_t size, size_t filled) {
  (void)context, (void)on, (void)size;
  foreign += buffer != own_buffer;
  for (uint8_t *record = NULL;
       buffer == own_buffer && !CUPTI("cuptiActivityGetNextRecord", void *, size_t, void *)(buffer, filled, &record);)
    profiled++;
}

int main(int count, char **steps) {
  for (int i = 1; i < count; i++) {
#define IS(step) (strcmp(steps[i], step) == 0)
    if (IS("init")) init();
    else if (IS("load")) cupti = dlopen(steps[++i], RTLD_NOW);
    else if (IS("copy")) transfer(COPY, MEMCPY);
    else if (IS("fill")) transfer(FILL, MEMSET);
    else if (IS("next-stream")) stream++;
    else if (IS("fault")) status = 700;
    else if (IS("drop")) *(size_t *)dlsym(cupti, "mock_dropped") = 3;
    else if (IS("pause")) sleep(1);
    else if (IS("crash")) (void)raise(SIGKILL);
    else if (IS("vanish")) _exit(0);
    else if (IS("fork")) fork() ? (void)wait(NULL) : exit(0);
    else if (IS("poll")) emit(&(struct Sync){SYNC, 3, now, now + 50, .correlation = ++correlation, .status = 600});
    else if (IS("sync")) {
      emit(&(struct Sync){SYNC, 3, now + 100, now + 900, .correlation = correlation + 1, .stream = stream});
      end_call(STREAM_SYNC, 0);
    } else if (IS("graph")) {
      run("second", 4000, 1000, 2);
      run("first", 2000, 1000, 2);
      end_call(GRAPH_LAUNCH, 3000);
    } else if (IS("profile")) {
      CUPTI("cuptiActivityEnable", int)(KERNEL);
      CUPTI("cuptiActivityRegisterCallbacks", void *, void *)(give_buffer, take_buffer);
    } else if (IS("report")) {
      CUPTI("cuptiActivityFlushAll", int)(1);
      printf("%d records, %d foreign buffers\n", profiled, foreign);
    } else launch(steps[i]);
  }
}
