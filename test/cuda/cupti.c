// A CUPTI with no GPU. Like the real one it has one client, and hands its buffer to whoever registered last.
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mock.h"

#ifndef VERSION
#define VERSION 130000
#endif
#ifndef STATUS
#define STATUS 0
#endif
enum { INVALID_PARAMETER = 1, NO_MORE = 12, NOT_COMPATIBLE = 14 };

static const size_t SIZES[KINDS] = {[COPY] = sizeof(struct Transfer),   [FILL] = sizeof(struct Transfer),
                                    [DRIVER] = sizeof(struct HostCall), [RUNTIME] = sizeof(struct HostCall),
                                    [DEVICE] = sizeof(struct Device),   [KERNEL] = sizeof(struct Kernel),
                                    [SYNC] = sizeof(struct Sync)};
static const char *const NAMES[][CALLS] = {{[LAUNCH] = "cuLaunchKernel"},
                                           {NULL, "cudaGetDevice_v3020", "cudaLaunchKernel_ptsz_v7000",
                                            "cudaGraphLaunch_v10000", "cudaMemcpyAsync_v3020", "cudaMemsetAsync_v3020",
                                            "cudaStreamSynchronize_v3020"}};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void (*request)(uint8_t **, size_t *, size_t *), (*complete)(void *, uint32_t, uint8_t *, size_t, size_t);
static bool kinds[KINDS], calls[2][CALLS];
static uint8_t *buffer;
static size_t room, filled;
size_t mock_dropped;

// Not the epoch's clock, so that a reader must align it.
uint64_t mock_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void deliver(void) {
  if (buffer) complete(NULL, 0, buffer, room, filled);
  buffer = NULL;
  filled = room = 0;
}

void mock_emit(const void *record) {
  const struct HostCall *call = record;
  bool is_call = call->kind == DRIVER || call->kind == RUNTIME;
  if (!kinds[call->kind] && !(is_call && calls[call->kind - DRIVER][call->id])) return;
  size_t size = SIZES[call->kind], most = 0;
  pthread_mutex_lock(&mutex);
  if (filled + size > room) deliver();
  if (!buffer) request(&buffer, &room, &most);
  memcpy(buffer + filled, record, size);
  filled += size;
  pthread_mutex_unlock(&mutex);
}

int cuptiActivityFlushAll(void) {
  pthread_mutex_lock(&mutex);
  deliver();
  pthread_mutex_unlock(&mutex);
  return 0;
}

int cuptiActivityGetNextRecord(uint8_t *start, size_t size, uint8_t **record) {
  uint8_t *next = *record ? *record + SIZES[*(uint32_t *)*record] : start;
  return next < start + size ? (*record = next, 0) : NO_MORE;
}

int cuptiGetCallbackName(uint32_t domain, uint32_t id, const char **name) {
  return id < CALLS && (*name = NAMES[domain - 1][id]) ? 0 : INVALID_PARAMETER;
}

int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *count) {
  (void)context, (void)stream;
  return *count = mock_dropped, mock_dropped = 0, 0;
}

int cuptiActivityRegisterCallbacks(void *first, void *second) { return request = first, complete = second, STATUS; }
int cuptiActivityEnable(uint32_t kind) {
  return kind == SERIAL && kinds[KERNEL] ? NOT_COMPATIBLE : (kinds[kind] = true, 0);
}
int cuptiActivityDisable(uint32_t kind) { return kinds[kind] = false, 0; }
int cuptiGetVersion(uint32_t *version) { return *version = VERSION, 0; }
int cuptiGetTimestamp(uint64_t *time) { return *time = mock_now(), 0; }
int cuptiGetLastError(void) { return 0; }
int cuptiGetResultString(int status, const char **name) { return *name = "CUPTI_ERROR_NOT_INITIALIZED", !status; }
#if VERSION >= 23
int cuptiActivityEnableDriverApi(uint32_t id, uint8_t is_on) { return calls[0][id] = is_on, 0; }
int cuptiActivityEnableRuntimeApi(uint32_t id, uint8_t is_on) { return calls[1][id] = is_on, 0; }
#endif
