// Runs a kernel on an image of random bytes for each case in the arguments. Enumerants are given as numbers.
#include "helper.h"

typedef struct {
  char name[64];
  uint32_t format, view, depth, layers, levels, filter, mipmap, address, border, compare, in_texels;
  float bias;
} Case;

static VkImage filled_image(VkCommandBuffer commands, Case c, VkImageSubresourceRange all) {
  static uint32_t seed = 1;
  bool is_cube = c.view == VK_IMAGE_VIEW_TYPE_CUBE || c.view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
  VkImage image;
  OK(vkCreateImage(device,
                   INFO(VkImageCreateInfo, IMAGE_CREATE_INFO,
                        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                        .imageType = c.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, .format = c.format,
                        .extent = {8, 8, c.depth}, .mipLevels = c.levels, .arrayLayers = c.layers, .samples = 1,
                        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
                   NULL, &image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, image, &needs);
  OK(vkBindImageMemory(device, image, allocate(needs, DEVICE), 0));
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0,
                       NULL, 1,
                       INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image, .subresourceRange = all));
  Buffer under = buffer("under texels", 1024, HOST, 0), texels = buffer_over("texels", 1024, under, 0);
  for (uint32_t i = 0; i < under.words; i++) {
    seed = seed * 1664525 + 1013904223;
    under.host[i] = seed ^ (seed >> 16);
  }
  flush(under);
  for (uint32_t level = 0; level < c.levels; level++)
    vkCmdCopyBufferToImage(commands, texels.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                           &(VkBufferImageCopy){.bufferOffset = 256ULL * level,
                                                .imageSubresource = {all.aspectMask, level, 0, c.layers},
                                                .imageExtent = {8 >> level, 8 >> level, c.depth}});
  barrier(commands);
  return image;
}

static void run(Case c) {
  VkImageAspectFlags aspect = c.compare ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  VkImageSubresourceRange all = {aspect, 0, c.levels, 0, c.layers};
  VkCommandBuffer commands = begin();
  VkDescriptorImageInfo info = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  OK(vkCreateImageView(device,
                       INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = filled_image(commands, c, all),
                            .viewType = c.view, .format = c.format, .subresourceRange = all),
                       NULL, &info.imageView));
  OK(vkCreateSampler(device,
                     INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, .magFilter = c.filter, .minFilter = c.filter,
                          .mipmapMode = c.mipmap, .addressModeU = c.address, .addressModeV = c.address,
                          .addressModeW = c.address, .mipLodBias = c.bias, .compareEnable = c.compare > 0,
                          .compareOp = c.compare, .maxLod = c.in_texels ? 0 : VK_LOD_CLAMP_NONE,
                          .borderColor = c.border, .unnormalizedCoordinates = c.in_texels),
                     NULL, &info.sampler));
  char file[80];
  (void)snprintf(file, sizeof file, "%s.spv", c.name);
  Kernel kernel = make_kernel(c.name, file, (Options){.types = {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, STORAGE}});
  Buffer target = buffer(c.name, 256, HOST, 0);
  VkDescriptorSet set = empty_set(kernel);
  VkWriteDescriptorSet writes[] = {
      *INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, .pImageInfo = &info),
      *INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = 1, .descriptorCount = 1,
            .descriptorType = STORAGE, .pBufferInfo = &WHOLE(target))};
  vkUpdateDescriptorSets(device, COUNT(writes), writes, 0, NULL);
  launch(commands, kernel, set, 0);
  finish(commands);
}

int main(int count, char **words) {
  start_with(NULL, NULL);
  for (int i = 1; i + 12 < count; i += 13) {
    Case c = {.bias = strtof(words[i + 12], NULL)};
    (void)snprintf(c.name, sizeof c.name, "%s", words[i]);
    uint32_t *numbers[] = {&c.format, &c.view,    &c.depth,  &c.layers,  &c.levels,   &c.filter,
                           &c.mipmap, &c.address, &c.border, &c.compare, &c.in_texels};
    for (size_t k = 0; k < COUNT(numbers); k++) *numbers[k] = strtoul(words[i + 1 + k], NULL, 10);
    run(c);
  }
}
