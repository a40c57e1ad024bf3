// What every entry point does around its hooks and the driver.
#include "layer.h"

typedef struct {
  uint64_t start_ns, duration_ns;
  int64_t result;
  uint32_t site, thread;
} CallHeader;

static uint32_t this_thread(void) {
  static uint32_t count;
  static _Thread_local uint32_t number;
  if (!number) number = ++count;
  return number;
}

void log_call(const Call *call) {
  CallHeader header = {call->start_ns, most(call->end_ns, call->start_ns) - call->start_ns, call->result, call->site,
                       this_thread()};
  begin_record(FIRST_CALL + call->id);
  put(&header, sizeof header);
  put_struct(&TYPES[ENTRIES[call->id].args], call->args);
  end_record();
}

void begin_call(Call *call, const void *return_address) {
  call->device = device_of(*(const void *const *)call->args);
  call->next = call->device->next[call->id];
  if (call->traits & HAS_SITE) call->site = call_site(return_address);
  call->start_ns = now_ns();
  lock();
  // The GPU is busy meanwhile, and a kernel that hangs or crashes is then in the trace.
  if (call->traits & IS_WAIT) flush_log();
}

void call_down(Call *call) {
  if (!(call->traits & IS_LATE)) log_call(call);
  unlock();
}

static bool has_failed(const Call *call) { return (call->traits & MAY_FAIL) && call->result < 0; }

// A program may poll millions of times.
static bool was_in_vain(const Call *call) {
  return (call->traits & IS_WAIT) &&
         (call->result == VK_NOT_READY || call->result == VK_TIMEOUT || call->result == VK_EVENT_RESET);
}

bool resume_call(Call *call) {
  if (call->traits & (IS_LATE | IS_TIMED)) call->end_ns = now_ns();
  lock();
  call->is_locked = true;
  return !has_failed(call) && !was_in_vain(call);
}

void end_call(Call *call) {
  bool has_more = (call->traits & (IS_LATE | IS_TIMED)) || has_failed(call);
  if (has_more && !call->is_locked) resume_call(call);
  if (call->traits & IS_LATE) {
    if (!call->is_silent && !was_in_vain(call)) log_call(call);
  } else if (has_more) {
    NOTE(NOTE_RETURNED, NULL, 0, this_thread(), (uint64_t)call->result,
         most(call->end_ns, call->start_ns) - call->start_ns);
  }
  if (call->must_flush || has_failed(call)) flush_log();
  if (call->is_locked) unlock();
}

// Lets a language's runtime say what Vulkan is not told about this thread's next calls. taichi/names.ts reads it.
EXPORT void kernelscope_annotate(const char *json) {
  if (!start_log()) return;
  lock();
  NOTE(NOTE_ANNOTATION, json, strlen(json), this_thread());
  unlock();
}
