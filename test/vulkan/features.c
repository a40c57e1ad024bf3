// Each scene is a correct use of one feature, and names its kernels and buffers after itself.
#include <pthread.h>
#include <sys/mman.h>

#include "helper.h"

static Buffer counting;

static void constants(void) {
  Buffer target = buffer("constants", 4, HOST, 100);
  Kernel scaled = KERNEL("constants", "add", .scale = 10);
  VkCommandBuffer commands = begin();
  EXTENSION(vkCmdBeginDebugUtilsLabelEXT)(
      commands, INFO(VkDebugUtilsLabelEXT, DEBUG_UTILS_LABEL_EXT, .pLabelName = "first half"));
  launch(commands, scaled, set_of(scaled, counting, target), 5);
  EXTENSION(vkCmdEndDebugUtilsLabelEXT)(commands);
  launch(commands, scaled, NULL, 1000);
  finish(commands);
  show("constants", target);
}

static void descriptors(void) {
  Buffer target = buffer("descriptors", 4, HOST, 0), wide = buffer("wide", 128, HOST, 0);
  Kernel plain = KERNEL("descriptors", "add"), pushed = KERNEL("descriptors", "add", .is_pushed = true);
  VkDescriptorType dynamic = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  Kernel moved = KERNEL("descriptors", "add", .types = {dynamic, dynamic});
  VkDescriptorUpdateTemplate templates[2];
  for (int i = 0; i < 2; i++)
    OK(vkCreateDescriptorUpdateTemplate(
        device,
        INFO(VkDescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
             .descriptorUpdateEntryCount = 1,
             .pDescriptorUpdateEntries =
                 &(VkDescriptorUpdateTemplateEntry){0, 0, 2, STORAGE, 0, sizeof(VkDescriptorBufferInfo)},
             .templateType = i, .descriptorSetLayout = plain.set, .pipelineBindPoint = COMPUTE,
             .pipelineLayout = pushed.layout),
        NULL, &templates[i]));
  VkDescriptorBufferInfo both[] = {WHOLE(counting), WHOLE(target)};
  VkDescriptorSet templated = empty_set(plain), copied = empty_set(plain), offset = empty_set(moved);
  vkUpdateDescriptorSetWithTemplate(device, templated, templates[0], both);
  vkUpdateDescriptorSets(
      device, 1, WRITE_BOTH(offset, dynamic, {wide.handle, 0, 16}, WHOLE(target)), 1,
      INFO(VkCopyDescriptorSet, COPY_DESCRIPTOR_SET, .srcSet = templated, .dstSet = copied, .descriptorCount = 2));

  VkCommandBuffer commands = begin();
  launch(commands, plain, templated, 0);
  launch(commands, plain, copied, 0);
  EXTENSION(vkCmdPushDescriptorSetKHR)(commands, COMPUTE, pushed.layout, 0, 1,
                                       WRITE_BOTH(NULL, STORAGE, WHOLE(wide), WHOLE(target)));
  launch(commands, pushed, NULL, 0);
  EXTENSION(vkCmdPushDescriptorSetWithTemplateKHR)(commands, templates[1], pushed.layout, 0, both);
  launch(commands, pushed, NULL, 0);
  vkCmdBindDescriptorSets(commands, COMPUTE, moved.layout, 0, 1, &offset, 2, (uint32_t[]){256, 0});
  launch(commands, moved, NULL, 0);
  finish(commands);
  show("descriptors", target);
}

static void arrays(void) {
  Buffer target = buffer("arrays", 4, HOST, 0);
  add(KERNEL("arrays", "array", .elements = 2), counting, target, 0);
  show("arrays", target);
}

static void late(void) {
  Buffer first = buffer("replaced", 4, HOST, 50), target = buffer("late", 4, HOST, 20);
  Kernel kernel = KERNEL("late", "add", .is_updated_after_bind = true);
  VkDescriptorSet set = set_of(kernel, counting, first);
  VkCommandBuffer commands = begin();
  launch(commands, kernel, set, 0);
  vkUpdateDescriptorSets(device, 1, WRITE_BOTH(set, STORAGE, WHOLE(counting), WHOLE(target)), 0, NULL);
  destroy(first);
  finish(commands);
  show("late", target);
}

static void transfers(void) {
  Buffer work = buffer("work", 8, DEVICE, 0), grid = buffer("grid", 3, DEVICE, 0), wide = buffer("eight", 8, HOST, 1);
  Buffer target = buffer("transfers", 4, HOST, 0);
  Kernel kernel = KERNEL("transfers", "add");
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, work.handle, 0, VK_WHOLE_SIZE, 0x10001);
  vkCmdUpdateBuffer(commands, grid.handle, 0, 12, (uint32_t[]){2, 1, 1});
  barrier(commands);
  vkCmdFillBuffer(commands, work.handle, 28, 4, 0);
  barrier(commands);
  bind(commands, kernel, set_of(kernel, wide, work), 0);
  vkCmdDispatchIndirect(commands, grid.handle, 0);
  barrier(commands);
  vkCmdCopyBuffer(commands, work.handle, target.handle, 2, (VkBufferCopy[]){{0, 0, 4}, {16, 4, 4}});
  vkCmdCopyBuffer2(commands,
                   INFO(VkCopyBufferInfo2, COPY_BUFFER_INFO_2, .srcBuffer = work.handle, .dstBuffer = target.handle,
                        .regionCount = 1,
                        .pRegions = INFO(VkBufferCopy2, BUFFER_COPY_2, .srcOffset = 24, .dstOffset = 8, .size = 8)));
  barrier(commands);
  finish(commands);
  show("transfers", target);
}

static void resubmitted(void) {
  Buffer source = buffer("each time", 4, HOST, 0), target = buffer("resubmitted", 4, HOST, 0);
  Kernel kernel = KERNEL("resubmitted", "add");
  VkCommandBuffer commands = begin_as(VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
  launch(commands, kernel, set_of(kernel, source, target), 0);
  end(commands);
  VkFence fence = new_fence();
  for (uint32_t i = 1; i <= 3; i++) {
    submit(commands, fence);
    while (vkGetFenceStatus(device, fence) != VK_SUCCESS) continue;
    OK(vkGetFenceStatus(device, fence));
    OK(vkResetFences(device, 1, &fence));
    source.host[0] = 10 * i;
  }
  show("resubmitted", target);
}

static void simultaneous(void) {
  Buffer target = buffer("simultaneous", 4, HOST, 0);
  Kernel kernel = KERNEL("simultaneous", "add");
  VkDescriptorSet set = set_of(kernel, counting, target);
  VkCommandBufferUsageFlags again = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
  VkCommandBuffer twice = begin_as(VK_COMMAND_BUFFER_LEVEL_SECONDARY, again),
                  once = begin_as(VK_COMMAND_BUFFER_LEVEL_SECONDARY, 0);
  launch(twice, kernel, set, 0);
  launch(once, kernel, set, 100);
  VkCommandBuffer outer = begin_as(VK_COMMAND_BUFFER_LEVEL_PRIMARY, again), last = begin();
  vkCmdExecuteCommands(outer, 2, (VkCommandBuffer[]){end(twice), twice});
  vkCmdExecuteCommands(last, 1, (VkCommandBuffer[]){end(once)});
  submit(end(outer), NULL);
  OK(vkQueueSubmit(queues[0], 1,
                   INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 3,
                        .pCommandBuffers = (VkCommandBuffer[]){outer, outer, end(last)}),
                   NULL));
  OK(vkDeviceWaitIdle(device));
  show("simultaneous", target);
}

static void events(void) {
  Buffer target = buffer("events", 4, HOST, 0);
  Kernel kernel = KERNEL("events", "add");
  VkEvent event;
  OK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &event));
  VkDependencyInfo *dependency =
      INFO(VkDependencyInfo, DEPENDENCY_INFO, .bufferMemoryBarrierCount = 1,
           .pBufferMemoryBarriers = INFO(VkBufferMemoryBarrier2, BUFFER_MEMORY_BARRIER_2,
                                         .srcStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                         .srcAccessMask = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
                                         .dstStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                         .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_SHADER_WRITE_BIT,
                                         .buffer = target.handle, .size = VK_WHOLE_SIZE));
  VkCommandBuffer commands = begin();
  bind(commands, kernel, set_of(kernel, counting, target), 0);
  vkCmdDispatch(commands, 1, 1, 1);
  vkCmdSetEvent2(commands, event, dependency);
  vkCmdWaitEvents2(commands, 1, &event, dependency);
  vkCmdDispatch(commands, 1, 1, 1);
  vkCmdPipelineBarrier2(commands, dependency);
  launch(commands, kernel, NULL, 0);
  finish(commands);
  show("events", target);
}

static void submit2(VkQueue queue, VkCommandBuffer commands, VkSemaphore awaited, VkSemaphore signalled,
                    uint64_t value) {
  VkPipelineStageFlags2 all = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
  OK(vkQueueSubmit2(queue, 1,
                    INFO(VkSubmitInfo2, SUBMIT_INFO_2, .waitSemaphoreInfoCount = awaited != NULL,
                         .pWaitSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = awaited,
                                                     .value = value, .stageMask = all),
                         .commandBufferInfoCount = 1,
                         .pCommandBufferInfos = INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO,
                                                     .commandBuffer = end(commands)),
                         .signalSemaphoreInfoCount = 1,
                         .pSignalSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO,
                                                       .semaphore = signalled, .value = value + 2, .stageMask = all)),
                    NULL));
}

// The input is written after the submit, and before the signal that lets that run.
static void timeline(void) {
  Buffer source = buffer("after submit", 4, HOST, 0), target = buffer("timeline", 4, HOST, 0);
  Kernel kernel = KERNEL("timeline", "add");
  VkSemaphore counter = new_semaphore("counter", VK_SEMAPHORE_TYPE_TIMELINE);
  VkCommandBuffer commands = begin();
  launch(commands, kernel, set_of(kernel, source, target), 0);
  submit2(queues[0], commands, counter, counter, 1);
  source.host[1] = 70;
  OK(vkSignalSemaphore(device, INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = counter, .value = 1)));
  for (uint64_t value = 0; value < 3;) OK(vkGetSemaphoreCounterValue(device, counter, &value));
  show("timeline", target);
}

// The wait is for a value that the last submit skips, and shows the other queue's work only through a semaphore.
static void two_queues(void) {
  Buffer middle = buffer("middle", 4, HOST, 0), target = buffer("two queues", 4, HOST, 0);
  Kernel kernel = KERNEL("two queues", "add");
  VkSemaphore between = new_semaphore("between", VK_SEMAPHORE_TYPE_BINARY),
              done = new_semaphore("done", VK_SEMAPHORE_TYPE_TIMELINE);
  VkCommandBuffer first = begin(), second = begin();
  launch(first, kernel, set_of(kernel, counting, middle), 0);
  launch(second, kernel, set_of(kernel, middle, target), 0);
  submit2(queues[1], first, NULL, between, 0);
  submit2(queues[0], second, between, done, 0);
  OK(vkWaitSemaphores(device,
                      INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, .pSemaphores = &done,
                           .pValues = &(uint64_t){1}),
                      UINT64_MAX));
  show("two queues", target);
}

static void *count_up(void *given) {
  static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
  make_pools();
  Kernel kernel = KERNEL("threads", "add");
  VkDescriptorSet set = set_of(kernel, counting, *(Buffer *)given);
  VkFence fence = new_fence();
  for (int i = 0; i < 20; i++) {
    VkCommandBuffer commands = begin();
    launch(commands, kernel, set, 0);
    pthread_mutex_lock(&queue);
    submit(end(commands), fence);
    pthread_mutex_unlock(&queue);
    OK(vkWaitForFences(device, 1, &fence, i % 2, UINT64_MAX));
    OK(vkResetFences(device, 1, &fence));
    vkFreeCommandBuffers(device, command_pool, 1, &commands);
  }
  return NULL;
}

static void threads(void) {
  Buffer targets[] = {buffer("thread 0", 4, HOST, 0), buffer("thread 1", 4, HOST, 1000)};
  pthread_t running[2];
  for (int i = 0; i < 2; i++) pthread_create(&running[i], NULL, count_up, &targets[i]);
  for (int i = 0; i < 2; i++) pthread_join(running[i], NULL);
  show("thread 0", targets[0]);
  show("thread 1", targets[1]);
}

static void shared(void) {
  Buffer whole = buffer("whole", 256, HOST, 0), part = buffer_over("part", 4, whole, 64);
  Kernel kernel = KERNEL("shared", "add");
  add(kernel, counting, part, 0);
  show("part", part);
  // Over a dead buffer's bytes, and then under one that came later.
  vkDestroyBuffer(device, whole.handle, NULL);
  vkDestroyBuffer(device, part.handle, NULL);
  Buffer reborn = buffer_over("reborn", 4, whole, 64);
  add(kernel, counting, reborn, 0);
  Buffer around = buffer_over("around", 64, whole, 64);
  add(kernel, counting, around, 0);
  show("around", around);
}

static VkDeviceAddress address_of(Buffer buffer) {
  return vkGetBufferDeviceAddress(device,
                                  INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer.handle));
}

static void addresses(void) {
  Buffer target = buffer("addresses", 4, HOST, 0), bystander = buffer("bystander", 4, HOST, 0);
  address_of(bystander);
  VkCommandBuffer commands = begin();
  launch(commands, KERNEL("addresses", "address"), NULL, address_of(target));
  destroy(bystander);
  finish(commands);
  show("addresses", target);
}

static VkDescriptorImageInfo image(VkCommandBuffer commands, const char *label, VkImage *made) {
  OK(vkCreateImage(device,
                   INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                        .format = VK_FORMAT_R32_UINT, .extent = {2, 2, 1}, .mipLevels = 1, .arrayLayers = 1,
                        .samples = 1,
                        .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                 VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
                   NULL, made));
  name(VK_OBJECT_TYPE_IMAGE, *made, label);
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, *made, &needs);
  OK(vkBindImageMemory(device, *made, allocate(needs, DEVICE), 0));
  VkDescriptorImageInfo info = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  OK(vkCreateSampler(device, INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO), NULL, &info.sampler));
  OK(vkCreateImageView(device,
                       INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = *made,
                            .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = VK_FORMAT_R32_UINT,
                            .subresourceRange = ALL_COLOUR),
                       NULL, &info.imageView));
  change_layout(commands, *made, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  return info;
}

static void images(void) {
  Buffer target = buffer("images", 4, HOST, 0),
         source = buffer_over("texels", 4, buffer("under texels", 4, HOST, 1), 0);
  Options options = {.types = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}};
  Kernel transpose = make_kernel("images", "image.spv", options);
  VkCommandBuffer commands = begin();
  VkDescriptorSet set = empty_set(transpose);
  VkImage both[2];
  for (uint32_t i = 0; i < 2; i++) {
    VkDescriptorImageInfo info = image(commands, i ? "stored" : "sampled", &both[i]);
    // Vulkan ignores the other pointers.
    vkUpdateDescriptorSets(device, 1,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = i,
                                .descriptorCount = 1, .descriptorType = options.types[i], .pImageInfo = &info,
                                .pBufferInfo = (void *)8),
                           0, NULL);
  }
  VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {2, 2, 1}};
  vkCmdCopyBufferToImage(commands, source.handle, both[0], VK_IMAGE_LAYOUT_GENERAL, 1, &all);
  vkCmdClearColorImage(commands, both[1], VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){.uint32 = {500}}, 1,
                       &ALL_COLOUR);
  barrier(commands);
  launch(commands, transpose, set, 0);
  vkCmdCopyImageToBuffer(commands, both[1], VK_IMAGE_LAYOUT_GENERAL, target.handle, 1, &all);
  barrier(commands);
  finish(commands);
  show("images", target);
}

// The host and the GPU take turns to write one buffer. Under the disguise, a read by the layer's CPU would crash.
static void take_turns(const char *label, Place place, uint32_t words) {
  Buffer target = buffer(label, words, place, 0);
  Kernel kernel = KERNEL(label, "add");
  bool is_guarded = getenv("DISGUISED") && place == SLOW && words > 1024;
  for (uint32_t turn = 0; turn < 3; turn++) {
    if (is_guarded) mprotect(target.host, words * sizeof *target.host, PROT_NONE);
    add(kernel, counting, target, 0);
    if (is_guarded) mprotect(target.host, words * sizeof *target.host, PROT_READ | PROT_WRITE);
    show(label, target);
    if (turn == 1) target.host[2] = 90;
    flush(target);
  }
}

static void mapped(void) {
  take_turns("coherent", HOST, 4);
  take_turns("incoherent", INCOHERENT, 4);
  take_turns("small and slow", SLOW, 4);
  take_turns("large and slow", SLOW, 600000);
}

// Mapped only once the GPU has written it, and then only for a moment.
static void remapped(void) {
  Buffer target = unbound_buffer("remapped", 4, false);
  target.memory = allocate((VkMemoryRequirements){512, 1, UINT32_MAX}, HOST);
  OK(vkBindBufferMemory(device, target.handle, target.memory, 256));
  Kernel kernel = KERNEL("remapped", "add");
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, target.handle, 0, 16, 7);
  barrier(commands);
  finish(commands);
  for (uint32_t turn = 0; turn < 2; turn++) {
    OK(vkMapMemory(device, target.memory, 256, 16, 0, (void **)&target.host));
    printf("remapped: %u,%u\n", target.host[0], target.host[3]);
    target.host[3] = 40 + turn;
    vkUnmapMemory(device, target.memory);
    add(kernel, counting, target, 0);
  }
}

// The launch writes half of a buffer whose memory held something else.
static void leftovers(void) {
  Buffer earlier = buffer("earlier", 8, DEVICE, 0);
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, earlier.handle, 0, VK_WHOLE_SIZE, 33);
  barrier(commands);
  finish(commands);
  vkDestroyBuffer(device, earlier.handle, NULL);
  add(KERNEL("leftovers", "array", .elements = 2), counting, buffer_over("leftovers", 8, earlier, 0), 0);
}

int main(__attribute__((unused)) int count, char **words) {
  const Scene scenes[] = {SCENE(constants),   SCENE(descriptors),  SCENE(arrays),    SCENE(late),     SCENE(transfers),
                          SCENE(resubmitted), SCENE(simultaneous), SCENE(events),    SCENE(timeline), SCENE(two_queues),
                          SCENE(threads),     SCENE(shared),       SCENE(addresses), SCENE(images),   SCENE(mapped),
                          SCENE(remapped),    SCENE(leftovers)};
  start_with(NULL, NULL);
  counting = buffer("counting", 4, HOST, 1);
  play(scenes, COUNT(scenes), words[1]);
}
