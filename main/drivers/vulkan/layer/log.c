// Writes this process's stream to the spool, in the frames and under the names of main/recording.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "layer.h"

#define FRAME_BYTES (256 * KIB)
#define SEGMENT_BYTES (16 * MIB)

struct Settings settings;
uint32_t log_generation;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST(uint8_t) pending;
static size_t record_start;
static struct Stream {
  int file, number, segments, devices;
  uint64_t segment_size;
  bool is_wanted, has_failed, is_exiting;
} stream;

void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }

static uint64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t now_ns(void) { return read_clock(CLOCK_MONOTONIC); }

static char path[sizeof settings.spool + 64];
#define PATH(format, ...) ((void)snprintf(path, sizeof path, "%s/" format, settings.spool, __VA_ARGS__), path)

static int create(const char *file) { return open(file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); }

static void leave_marker(const char *file) {
  int marker = create(file);
  if (marker >= 0) close(marker);
}

// The program goes on, and `record` reports the cause.
static void fail(void) {
  const char *code = errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? "ENOSPC" : "EIO";
  stream.has_failed = true;
  leave_marker(PATH("vulkan-%d-%d.%s.failed", getpid(), stream.number, code));
}

static bool open_segment(void) {
  if (stream.segments > 0) close(stream.file);
  // After an exec, the same process has had a stream before.
  do stream.file = create(PATH("vulkan-%d-%d.%d.frames", getpid(), stream.number, stream.segments));
  while (stream.file < 0 && errno == EEXIST && stream.segments == 0 && ++stream.number);
  stream.segments++;
  stream.segment_size = 0;
  return stream.file >= 0;
}

static bool write_all(struct iovec *parts, int count) {
  while (count > 0) {
    ssize_t written = writev(stream.file, parts, count);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    stream.segment_size += (uint64_t)written;
    for (; count > 0 && (size_t)written >= parts->iov_len; parts++, count--) written -= (ssize_t)parts->iov_len;
    if (count > 0) *parts = (struct iovec){(char *)parts->iov_base + written, parts->iov_len - (size_t)written};
  }
  return true;
}

// A frame's one word is the time, in epoch milliseconds.
static void write_frame(const void *tail, size_t tail_size) {
  double header[] = {sizeof(double), 0, (double)(pending.count + tail_size), (double)read_clock(CLOCK_REALTIME) / 1e6};
  struct iovec parts[] = {{header, sizeof header}, {pending.at, pending.count}, {(void *)tail, tail_size}};
  pending.count = 0;
  if (stream.has_failed) return;
  bool is_open = (stream.segments > 0 && stream.segment_size < SEGMENT_BYTES) || open_segment();
  if (!is_open || !write_all(parts, 3)) fail();
}

void flush_log(void) {
  if (stream.is_wanted && pending.count > 0) write_frame(NULL, 0);
}

void put(const void *bytes, size_t size) {
  size_t at = pending.count;
  if (size == 0) return;
  if (at + size > pending.room) LENGTHEN(pending, at + size);
  memcpy(pending.at + at, bytes, size);
  pending.count = at + size;
}

void begin_record(uint32_t tag) {
  record_start = pending.count;
  put((uint32_t[]){tag, 0}, 2 * sizeof tag);
}

static void set_length(size_t tail_size) {
  uint32_t length = (uint32_t)(pending.count - record_start + tail_size);
  memcpy(pending.at + record_start + sizeof length, &length, sizeof length);
}

void end_record(void) {
  set_length(0);
  if (pending.count >= FRAME_BYTES || stream.is_exiting) flush_log();
}

void note(uint32_t tag, const uint64_t *words, size_t words_size, const void *bytes, size_t size) {
  begin_record(tag);
  put(words, words_size);
  if (size < FRAME_BYTES / 2) {
    put(bytes, size);
    end_record();
  } else {
    set_length(size);
    write_frame(bytes, size);
  }
}

void note_gap(const char *why) { note(NOTE_GAP, NULL, 0, why, strlen(why)); }

static void mark_exited(void) {
  flush_log();
  if (stream.segments > 0) leave_marker(PATH("%d.exited", getpid()));
}

// Workers of Python's multiprocessing, for one, end with _exit, which runs no destructor.
void count_devices(int change) {
  if (stream.devices == 0 && stream.is_wanted) unlink(PATH("%d.exited", getpid()));
  stream.is_wanted = true;
  stream.devices += change;
  if (stream.devices == 0) mark_exited();
  else flush_log();
}

__attribute__((destructor)) static void end_log(void) {
  // A signal handler may have called exit inside the layer.
  for (int tries = 0; pthread_mutex_trylock(&mutex) != 0; tries++) {
    if (tries == 2000) return;
    usleep(1000);
  }
  // The program's own destructors may yet call Vulkan.
  stream.is_exiting = true;
  mark_exited();
  unlock();
}

static void begin_stream(void) { NOTE(NOTE_START, NULL, 0, now_ns(), read_clock(CLOCK_REALTIME) / 1000); }

static void restart_in_child(void) {
  if (stream.segments > 0) close(stream.file);
  stream = (struct Stream){0};
  pending.count = 0;
  log_generation++;
  begin_stream();
  unlock();
}

static void read_settings(void) {
  char *text = getenv(SETTINGS_VARIABLE);
  if (!text) return;
  settings.is_light = strtod(text, &text) != 0;
  settings.budget = (uint64_t)strtod(text, &text);
  if (*text != ' ') return;
  (void)snprintf(settings.spool, sizeof settings.spool, "%s", text + 1);
  pthread_atfork(lock, unlock, restart_in_child);
  begin_stream();
}

bool start_log(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  return settings.spool[0] != 0;
}
