// Works out which batches the program's own waits show to be done. The layer never waits, and adds no fence.
#include "layer.h"

typedef struct {
  Object object;
  bool is_timeline;
  // The most that has been submitted to be signalled, that is known to be reached, and that a logged wait has shown.
  uint64_t promised, reached, shown;
  // By value. A fence or a binary semaphore has only its last.
  LIST(Signal) signals;
} Sync;

static bool has_results;

static void reach(Device *device, Sync *sync, uint64_t value);

static bool is_done(Point point) {
  return !point.queue || !point.queue->oldest || point.queue->oldest->number > point.batch;
}

static void finish_through(Device *device, Point point, bool is_sure) {
  while (!is_done(point)) {
    Queue *queue = point.queue;
    Batch *batch = queue->oldest;
    queue->oldest = batch->next;
    if (!batch->next) queue->newest = NULL;
    device->early_batches -= batch->is_early;
    EACH (signal, batch->awaited) {
      if (signal->point.queue != queue) finish_through(device, signal->point, is_sure);
      if (is_sure) reach(device, find(device, SEMAPHORE, signal->semaphore), signal->value);
    }
    has_results |= finish_batch(device, queue, batch, is_sure);
  }
}

static uint64_t counter_of(const Device *device, const Sync *sync) {
  PFN_vkGetSemaphoreCounterValue get = VK(device, vkGetSemaphoreCounterValueKHR);
  uint64_t value = 0;
  if (!get) get = VK(device, vkGetSemaphoreCounterValue);
  return get && get(device->handle, (VkSemaphore)sync->object.handle, &value) == VK_SUCCESS ? value : 0;
}

static void drop_first_signal(Sync *sync) {
  memmove(sync->signals.at, sync->signals.at + 1, --sync->signals.count * sizeof(Signal));
}

static void reach(Device *device, Sync *sync, uint64_t value) {
  if (!sync) return;
  while (sync->signals.count > 0) {
    Signal first = sync->signals.at[0];
    // A value that was skipped was reached by the next signal, unless another process gave it.
    if (first.value > value && (sync->reached >= value || counter_of(device, sync) < first.value)) break;
    drop_first_signal(sync);
    sync->reached = most(sync->reached, first.value);
    finish_through(device, first.point, true);
  }
  sync->reached = most(sync->reached, value);
}

static void end_wait(Call *call) {
  look_at_finished(call->device);
  call->must_flush = has_results;
  has_results = false;
}

void assume_done(Device *device, Point point) {
  if (is_done(point)) return;
  finish_through(device, point, false);
  look_at_finished(device);
}

// Until its signal, the host may write what a waiting batch will read.
static void look_at_waiting(Device *device) {
  EACH (queue, device->queues)
    for (const Batch *batch = (*queue)->oldest; batch; batch = batch->next)
      EACH (use, batch->uses) look_at(device, use, UINT64_MAX);
}

static void release_sync(__attribute__((unused)) Device *device, Object *object) { free(((Sync *)object)->signals.at); }

static Sync *track_sync(Device *device, Kind kind, const void *handle) {
  Sync *sync = track(device, kind, handle, sizeof *sync);
  sync->object.release = release_sync;
  return sync;
}

AFTER(vkCreateFence) { track_sync(call->device, FENCE, *args->pFence); }

AFTER(vkCreateSemaphore) {
  const VkSemaphoreTypeCreateInfo *type =
      find_in_chain(args->pCreateInfo->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  Sync *sync = track_sync(call->device, SEMAPHORE, *args->pSemaphore);
  sync->is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
  if (sync->is_timeline) sync->promised = sync->reached = sync->shown = type->initialValue;
}

FORGETS(vkDestroyFence, FENCE, fence)
FORGETS(vkDestroySemaphore, SEMAPHORE, semaphore)

void await_semaphore(Device *device, Batch *batch, VkSemaphore semaphore, uint64_t value) {
  Sync *sync = find(device, SEMAPHORE, semaphore);
  if (!sync) return;
  if (!sync->is_timeline) {
    if (sync->signals.count > 0) PUSH(batch->awaited, sync->signals.at[--sync->signals.count]);
    return;
  }
  PUSH(batch->awaited, ((Signal){.semaphore = semaphore, .value = value}));
  if (value > sync->promised && !batch->is_early) device->early_batches += batch->is_early = true;
}

static void add_signal(Device *device, Sync *sync, Point point, uint64_t value) {
  if (!sync) return;
  if (!sync->is_timeline) sync->signals.count = value = 0;
  if (sync->is_timeline && device->early_batches > 0) look_at_waiting(device);
  sync->promised = most(sync->promised, value);
  while (sync->signals.count > 0 && is_done(sync->signals.at[0].point)) drop_first_signal(sync);
  size_t at = sync->signals.count;
  LENGTHEN(sync->signals, at + 1);
  for (; at > 0 && sync->signals.at[at - 1].value > value; at--) sync->signals.at[at] = sync->signals.at[at - 1];
  sync->signals.at[at] = (Signal){.value = value, .point = point};
}

void signal_semaphore(Device *device, Point point, VkSemaphore semaphore, uint64_t value) {
  add_signal(device, find(device, SEMAPHORE, semaphore), point, value);
}

void signal_fence(Device *device, Queue *queue, VkFence fence) {
  add_signal(device, find(device, FENCE, fence), (Point){queue, queue && queue->newest ? queue->newest->number : 0}, 0);
}

BEFORE(vkSignalSemaphore) {
  signal_semaphore(call->device, (Point){0}, args->pSignalInfo->semaphore, args->pSignalInfo->value);
}

BEFORE(vkSetEvent) { look_at_waiting(call->device); }

AFTER(vkQueueWaitIdle) {
  finish_through(call->device, (Point){find(call->device, QUEUE, args->queue), UINT64_MAX}, true);
  end_wait(call);
}

AFTER(vkDeviceWaitIdle) {
  EACH (queue, call->device->queues) finish_through(call->device, (Point){*queue, UINT64_MAX}, true);
  end_wait(call);
}

AFTER(vkWaitForFences) {
  Device *device = call->device;
  for (uint32_t i = 0; i < args->fenceCount; i++) {
    if (!args->waitAll && VK(device, vkGetFenceStatus)(args->device, args->pFences[i]) != VK_SUCCESS) continue;
    if (!args->waitAll) NOTE(NOTE_SIGNALLED, NULL, 0, i);
    reach(device, find(device, FENCE, args->pFences[i]), 0);
  }
  end_wait(call);
}

// A poll is a wait the first time that it shows something new.
AFTER(vkGetFenceStatus) {
  Sync *fence = find(call->device, FENCE, args->fence);
  call->is_silent = !fence || fence->signals.count == 0;
  reach(call->device, fence, 0);
  end_wait(call);
}

AFTER(vkWaitSemaphores) {
  const VkSemaphoreWaitInfo *info = args->pWaitInfo;
  bool is_any = info->flags & VK_SEMAPHORE_WAIT_ANY_BIT;
  for (uint32_t i = 0; i < info->semaphoreCount; i++) {
    Sync *sync = find(call->device, SEMAPHORE, info->pSemaphores[i]);
    if (!sync || (is_any && counter_of(call->device, sync) < info->pValues[i])) continue;
    if (is_any) NOTE(NOTE_SIGNALLED, NULL, 0, i);
    sync->shown = most(sync->shown, info->pValues[i]);
    reach(call->device, sync, info->pValues[i]);
  }
  end_wait(call);
}

AFTER(vkGetSemaphoreCounterValue) {
  Sync *sync = find(call->device, SEMAPHORE, args->semaphore);
  call->is_silent = !sync || *args->pValue <= sync->shown;
  if (call->is_silent) return;
  sync->shown = *args->pValue;
  reach(call->device, sync, sync->shown);
  end_wait(call);
}
