// Queues, and both forms of submit.
#include "layer.h"

static CommandList given;

static void release_queue(Device *device, Object *object) {
  Queue *queue = (Queue *)object;
  if (queue->pool) VK(device, vkDestroyCommandPool)(device->handle, queue->pool, NULL);
  free((void *)queue->spare.at);
  free((void *)queue->unsure.at);
}

static void track_queue(Call *call, VkQueue handle, uint32_t family) {
  call->is_silent = !handle || find(call->device, QUEUE, handle);
  if (call->is_silent) return;
  Queue *queue = track(call->device, QUEUE, handle, sizeof *queue);
  queue->object.release = release_queue;
  queue->family = family;
  PUSH(call->device->queues, queue);
}

AFTER(vkGetDeviceQueue) { track_queue(call, *args->pQueue, args->queueFamilyIndex); }
AFTER(vkGetDeviceQueue2) { track_queue(call, *args->pQueue, args->pQueueInfo->queueFamilyIndex); }

// The driver gets copies, since another thread may see the batch finish, and free it, before the submit has returned.
typedef LIST(void *) Copies;

static void *keep(Call *call, const void *from, size_t size) {
  if (!call->state) call->state = allocate(sizeof(Copies));
  void *copy = allocate(size);
  PUSH(*(Copies *)call->state, copy);
  return from ? memcpy(copy, from, size) : copy;
}

static const void *infos_of(const Call *call, const void *unchanged) {
  return call->state ? ((Copies *)call->state)->at[0] : unchanged;
}

static void *changed_infos(Call *call, const void *infos, size_t size) {
  return call->state ? ((Copies *)call->state)->at[0] : keep(call, infos, size);
}

static void free_copies(Call *call) {
  Copies *copies = call->state;
  if (!copies) return;
  EACH (copy, *copies) free(*copy);
  free((void *)copies->at);
  free(copies);
}

BEFORE(vkQueueSubmit) {
  Device *device = call->device;
  Queue *queue = find(device, QUEUE, args->queue);
  for (uint32_t n = 0; queue && n < args->submitCount; n++) {
    const VkSubmitInfo *info = &args->pSubmits[n];
    const VkTimelineSemaphoreSubmitInfo *values =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    const VkProtectedSubmitInfo *protection = find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    bool can_insert = !(protection && protection->protectedSubmit) &&
                      !find_in_chain(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    given.count = 0;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) PUSH(given, info->pCommandBuffers[i]);
    Batch *batch = add_batch(device, queue, &given, can_insert);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
      await_semaphore(device, batch, info->pWaitSemaphores[i],
                      values && i < values->waitSemaphoreValueCount && values->pWaitSemaphoreValues
                          ? values->pWaitSemaphoreValues[i]
                          : 0);
    for (uint32_t i = 0; i < info->signalSemaphoreCount; i++)
      signal_semaphore(device, (Point){queue, batch->number}, info->pSignalSemaphores[i],
                       values && i < values->signalSemaphoreValueCount && values->pSignalSemaphoreValues
                           ? values->pSignalSemaphoreValues[i]
                           : 0);
    if (batch->commands.count == given.count) continue;
    VkSubmitInfo *changed = (VkSubmitInfo *)changed_infos(call, args->pSubmits, args->submitCount * sizeof *info) + n;
    changed->commandBufferCount = (uint32_t)batch->commands.count;
    changed->pCommandBuffers = keep(call, (void *)batch->commands.at, batch->commands.count * sizeof(VkCommandBuffer));
  }
  signal_fence(device, queue, args->fence);
}

INSTEAD(vkQueueSubmit) {
  call->result = NEXT(vkQueueSubmit)(args->queue, args->submitCount, infos_of(call, args->pSubmits), args->fence);
  free_copies(call);
}

BEFORE(vkQueueSubmit2) {
  Device *device = call->device;
  Queue *queue = find(device, QUEUE, args->queue);
  for (uint32_t n = 0; queue && n < args->submitCount; n++) {
    const VkSubmitInfo2 *info = &args->pSubmits[n];
    given.count = 0;
    for (uint32_t i = 0; i < info->commandBufferInfoCount; i++) PUSH(given, info->pCommandBufferInfos[i].commandBuffer);
    Batch *batch = add_batch(device, queue, &given, !(info->flags & VK_SUBMIT_PROTECTED_BIT));
    for (uint32_t i = 0; i < info->waitSemaphoreInfoCount; i++)
      await_semaphore(device, batch, info->pWaitSemaphoreInfos[i].semaphore, info->pWaitSemaphoreInfos[i].value);
    for (uint32_t i = 0; i < info->signalSemaphoreInfoCount; i++)
      signal_semaphore(device, (Point){queue, batch->number}, info->pSignalSemaphoreInfos[i].semaphore,
                       info->pSignalSemaphoreInfos[i].value);
    if (batch->commands.count == given.count) continue;
    VkSubmitInfo2 *changed = (VkSubmitInfo2 *)changed_infos(call, args->pSubmits, args->submitCount * sizeof *info) + n;
    VkCommandBufferSubmitInfo *all = keep(call, NULL, batch->commands.count * sizeof *all);
    for (size_t i = 0, next = 0; i < batch->commands.count; i++) {
      bool is_given = next < given.count && given.at[next] == batch->commands.at[i];
      all[i] = is_given ? info->pCommandBufferInfos[next++]
                        : (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                                      batch->commands.at[i], 0};
    }
    changed->commandBufferInfoCount = (uint32_t)batch->commands.count;
    changed->pCommandBufferInfos = all;
  }
  signal_fence(device, queue, args->fence);
}

INSTEAD(vkQueueSubmit2) {
  call->result = NEXT(vkQueueSubmit2)(args->queue, args->submitCount, infos_of(call, args->pSubmits), args->fence);
  free_copies(call);
}
