// Scenes that a replay has to take care over. Those that are wrong say so.
#include "helper.h"

static Buffer counting;

// Wrong: each launch's argument goes to the same bytes, and none runs until all are written.
static void one_argument(void) {
  Buffer argument = buffer("argument", 4, HOST, 0), total = buffer("total", 4, HOST, 0);
  Kernel kernel = KERNEL("sum", "add");
  VkCommandBuffer commands = begin();
  for (uint32_t amount = 1; amount <= 4; amount++) {
    argument.host[0] = amount;
    launch(commands, kernel, set_of(kernel, argument, total), 0);
  }
  finish(commands);
}

// Wrong: the barrier is for another buffer.
static void unordered(void) {
  Buffer middle = buffer("middle", 4, HOST, 0), target = buffer("unordered", 4, HOST, 0);
  Kernel kernel = KERNEL("unordered", "add");
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, middle.handle, 0, VK_WHOLE_SIZE, 5);
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 0, NULL, 1,
                       INFO(VkBufferMemoryBarrier, BUFFER_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_SHADER_READ_BIT, .buffer = target.handle, .size = VK_WHOLE_SIZE),
                       0, NULL);
  launch(commands, kernel, set_of(kernel, middle, target), 0);
  finish(commands);
}

// Only a wait orders the second submit after the first, and there is nothing for the host to read in between.
static void waiting(void) {
  Buffer middle = buffer("waited for", 4, DEVICE, 0), target = buffer("waiting", 4, HOST, 0);
  VkCommandBuffer commands = begin();
  vkCmdFillBuffer(commands, middle.handle, 0, VK_WHOLE_SIZE, 5);
  finish(commands);
  add(KERNEL("waiting", "add"), middle, target, 0);
}

// Wrong: each argument is written while the submit that reads the last one may still be running.
static void in_flight(void) {
  Buffer argument = buffer("argument", 4, HOST, 0), total = buffer("total", 4, HOST, 0);
  Kernel kernel = KERNEL("sum", "add");
  for (uint32_t amount = 1; amount <= 4; amount++) {
    VkCommandBuffer commands = begin();
    argument.host[0] = amount;
    barrier(commands);
    launch(commands, kernel, set_of(kernel, argument, total), 0);
    submit(commands, VK_NULL_HANDLE);
  }
  finish(begin());
}

// Wrong: its kernel races.
static void racing(void) { add(KERNEL("racing", "race"), counting, buffer("raced", 8, HOST, 0), 0); }

static void aliased(void) {
  Buffer both = buffer("both", 4, HOST, 1);
  add(KERNEL("aliased", "add"), both, both, 0);
}

static uint64_t address_of(Buffer buffer) {
  return vkGetBufferDeviceAddress(device,
                                  INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer.handle));
}

// Addresses in buffers: one that the host moves by changing a byte, one from a command, and one that the kernel stores.
static void chained(void) {
  Buffer head = buffer("head", 2, HOST, 0), nodes = buffer("nodes", 8, HOST, 0), tail = buffer("tail", 4, HOST, 500);
  Buffer found = buffer("found", 4, HOST, 0);
  Kernel kernel = KERNEL("chained", "chain");
  uint64_t first = address_of(nodes), last = address_of(tail);
  memcpy(nodes.host, &last, sizeof last);
  for (uint64_t at = first; at <= first + 16; at += 16) {
    memcpy(head.host, &at, sizeof at);
    VkCommandBuffer commands = begin();
    vkCmdUpdateBuffer(commands, nodes.handle, 16, sizeof first, &first);
    barrier(commands);
    launch(commands, kernel, set_of(kernel, head, found), 0);
    finish(commands);
  }
}

// A required subgroup size, a 64-bit constant, and a grid that may start past workgroup 0.
static void lanes(uint32_t first_workgroup) {
  Buffer target = buffer("lanes", 4, HOST, 0);
  Kernel kernel = KERNEL("unused", "add");
  VkPipelineShaderStageCreateInfo code = stage("lanes.spv", VK_SHADER_STAGE_COMPUTE_BIT);
  code.pNext = INFO(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
                    PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, .requiredSubgroupSize = 8);
  code.pSpecializationInfo =
      &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){7, 0, 8}, 8, &(uint64_t){0x6400000000000001}};
  OK(vkCreateComputePipelines(device, NULL, 1,
                              INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                   .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT, .stage = code,
                                   .layout = kernel.layout),
                              NULL, &kernel.pipeline));
  name(VK_OBJECT_TYPE_PIPELINE, kernel.pipeline, "lanes");
  VkCommandBuffer commands = begin();
  bind(commands, kernel, set_of(kernel, counting, target), 0);
  vkCmdDispatchBase(commands, first_workgroup, 0, 0, 1, 1, 1);
  barrier(commands);
  finish(commands);
}

static void texels(void) {
  Buffer target = buffer("texels", 4, HOST, 0), under = buffer("under texels", 4, HOST, 0x1234);
  VkBuffer source;
  VkBufferView view;
  OK(vkCreateBuffer(
      device,
      INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 16, .usage = VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT), NULL,
      &source));
  OK(vkBindBufferMemory(device, source, under.memory, 0));
  OK(vkCreateBufferView(device,
                        INFO(VkBufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = source,
                             .format = VK_FORMAT_R8G8B8A8_UINT, .range = VK_WHOLE_SIZE),
                        NULL, &view));
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  Kernel kernel = KERNEL("texels", "texels", .types = {type}, .is_pushed = true);
  VkWriteDescriptorSet writes[] = {*INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .descriptorCount = 1,
                                         .descriptorType = type, .pTexelBufferView = &view),
                                   *INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstBinding = 1,
                                         .descriptorCount = 1, .descriptorType = STORAGE,
                                         .pBufferInfo = &WHOLE(target))};
  VkCommandBuffer commands = begin();
  EXTENSION(vkCmdPushDescriptorSetKHR)(commands, COMPUTE, kernel.layout, 0, 2, writes);
  launch(commands, kernel, NULL, 0);
  finish(commands);
}

// From the second layer of one image's second mip level to a slice of a volume, and out with padded rows.
static void layers(void) {
  Buffer source = buffer_over("layers in", 8, buffer("under layers", 8, HOST, 1), 0),
         target = buffer("layers", 8, HOST, 0);
  VkCommandBuffer commands = begin();
  VkImage images[2];
  for (uint32_t is_volume = 0; is_volume < 2; is_volume++) {
    OK(vkCreateImage(device,
                     INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D + is_volume,
                          .format = VK_FORMAT_R32_UINT, .extent = {4, 4, 1 + 2 * is_volume}, .mipLevels = 2,
                          .arrayLayers = 2 - is_volume, .samples = 1,
                          .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
                     NULL, &images[is_volume]));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, images[is_volume], &needs);
    OK(vkBindImageMemory(device, images[is_volume], allocate(needs, DEVICE), 0));
    change_layout(commands, images[is_volume], VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  }
  VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
  VkImageSubresourceLayers both = {VK_IMAGE_ASPECT_COLOR_BIT, 1, 0, 2}, second = {VK_IMAGE_ASPECT_COLOR_BIT, 1, 1, 1},
                           top = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
  vkCmdCopyBufferToImage(commands, source.handle, images[0], layout, 1,
                         &(VkBufferImageCopy){.imageSubresource = both, .imageExtent = {2, 2, 1}});
  barrier(commands);
  vkCmdCopyImage(commands, images[0], layout, images[1], layout, 1,
                 &(VkImageCopy){second, {0, 0, 0}, top, {1, 1, 2}, {2, 2, 1}});
  barrier(commands);
  vkCmdCopyImageToBuffer(commands, images[1], layout, target.handle, 1,
                         &(VkBufferImageCopy){4, 3, 0, top, {1, 1, 2}, {2, 2, 1}});
  barrier(commands);
  finish(commands);
}

static void wide(void) { lanes(0); }
static void based(void) { lanes(2); }

// Takes the scenes to play.
int main(int count, char **words) {
  const Scene scenes[] = {SCENE(one_argument), SCENE(unordered), SCENE(waiting), SCENE(aliased),
                          SCENE(chained),      SCENE(wide),      SCENE(based),   SCENE(texels),
                          SCENE(layers),       SCENE(in_flight), SCENE(racing)};
  start_with(NULL, NULL);
  counting = buffer("counting", 4, HOST, 1);
  for (int i = 1; i < count; i++) play(scenes, COUNT(scenes), words[i]);
}
