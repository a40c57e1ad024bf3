// What the test programs share. They run in the folder that has the compiled kernels, and take a scene's name.
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define INFO(Type, name, ...) &(Type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__}
// For pointers that Vulkan ignores, and a layer must not follow.
#ifndef IGNORED
#define IGNORED ((void *)8)
#endif
#define OK(call) ((call) == VK_SUCCESS ? (void)0 : (printf("Failed: %s\n", #call), exit(70)))
#define EXTENSION(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

// A driver that lacks one of these kinds gives the first that the host can map.
typedef enum {
  HOST =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
  DEVICE = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
  SLOW = DEVICE | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
  INCOHERENT = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
} Place;

typedef struct {
  VkBuffer handle;
  VkDeviceMemory memory;
  uint32_t words, *host;
} Buffer;

typedef struct {
  VkDescriptorSetLayout set;
  VkPipelineLayout layout;
  VkPipeline pipeline;
} Kernel;

static VkInstance instance;
static VkPhysicalDevice adapter;
static VkDevice device;
// The same one twice, where there are not two.
static VkQueue queues[2];
static _Thread_local VkCommandPool command_pool;
static _Thread_local VkDescriptorPool descriptor_pool;

static inline void make_pools(void) {
  OK(vkCreateCommandPool(
      device,
      INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT),
      NULL, &command_pool));
  VkDescriptorPoolSize sizes[] = {{STORAGE, 4096},
                                  {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 8},
                                  {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 8},
                                  {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 8}};
  OK(vkCreateDescriptorPool(device,
                            INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                 .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, .maxSets = 2048,
                                 .poolSizeCount = COUNT(sizes), .pPoolSizes = sizes),
                            NULL, &descriptor_pool));
}

// Either extension may be null.
static inline void start_with(const char *of_instance, const char *of_device) {
  const char *wanted[] = {"VK_EXT_debug_utils", of_instance, "VK_KHR_surface"};
  OK(vkCreateInstance(
      INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
           .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3),
           .enabledExtensionCount = of_instance ? 3 : 1, .ppEnabledExtensionNames = wanted),
      NULL, &instance));
  vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &adapter);
  VkPhysicalDeviceFeatures2 *features =
      INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2,
           .pNext = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                         .pNext = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)));
  vkGetPhysicalDeviceFeatures2(adapter, features);
  VkQueueFamilyProperties family;
  vkGetPhysicalDeviceQueueFamilyProperties(adapter, &(uint32_t){1}, &family);
  uint32_t count = family.queueCount > 1 ? 2 : 1;
  const char *extensions[] = {"VK_KHR_push_descriptor", of_device};
  OK(vkCreateDevice(adapter,
                    INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 1,
                         .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                                   .queueCount = count, .pQueuePriorities = (float[]){1, 1}),
                         .enabledExtensionCount = of_device ? 2 : 1, .ppEnabledExtensionNames = extensions),
                    NULL, &device));
  for (uint32_t i = 0; i < 2; i++) vkGetDeviceQueue(device, 0, i % count, &queues[i]);
  make_pools();
}

static inline void name(VkObjectType type, void *handle, const char *label) {
  EXTENSION(vkSetDebugUtilsObjectNameEXT)(device, INFO(VkDebugUtilsObjectNameInfoEXT, DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                       .objectType = type, .objectHandle = (uint64_t)handle,
                                                       .pObjectName = label));
}

static inline VkDeviceMemory allocate(VkMemoryRequirements needs, Place place) {
  VkPhysicalDeviceMemoryProperties all;
  vkGetPhysicalDeviceMemoryProperties(adapter, &all);
  uint32_t chosen = 0;
  for (int is_exact = 0; is_exact < 2; is_exact++) {
    for (uint32_t type = all.memoryTypeCount; type-- > 0;) {
      VkMemoryPropertyFlags flags = all.memoryTypes[type].propertyFlags;
      if (needs.memoryTypeBits >> type & 1 && (is_exact ? flags == place : (flags & HOST) == HOST)) chosen = type;
    }
  }
  VkDeviceMemory memory;
  OK(vkAllocateMemory(device,
                      INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
                           .pNext = INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO,
                                         .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT),
                           .allocationSize = needs.size, .memoryTypeIndex = chosen),
                      NULL, &memory));
  return memory;
}

// Most are not made to be copied from, so the layer has to add that usage.
static inline Buffer unbound_buffer(const char *label, uint32_t words, bool is_source) {
  Buffer made = {.words = words};
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                             VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                             (is_source ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT : 0);
  OK(vkCreateBuffer(device,
                    INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = words * sizeof(uint32_t), .usage = usage),
                    NULL, &made.handle));
  name(VK_OBJECT_TYPE_BUFFER, made.handle, label);
  return made;
}

static inline Buffer buffer_over(const char *label, uint32_t words, Buffer other, uint32_t first_word) {
  Buffer made = unbound_buffer(label, words, true);
  made.memory = other.memory;
  made.host = other.host ? other.host + first_word : NULL;
  OK(vkBindBufferMemory(device, made.handle, made.memory, first_word * sizeof(uint32_t)));
  return made;
}

static inline void flush(Buffer buffer) {
  OK(vkFlushMappedMemoryRanges(
      device, 1, INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = buffer.memory, .size = VK_WHOLE_SIZE)));
}

// Unless it is on the device, it stays mapped and holds `first`, `first + 1` and so on.
static inline Buffer buffer(const char *label, uint32_t words, Place place, uint32_t first) {
  Buffer made = unbound_buffer(label, words, place == DEVICE);
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, made.handle, &needs);
  made.memory = allocate(needs, place);
  OK(vkBindBufferMemory(device, made.handle, made.memory, 0));
  if (place == DEVICE) return made;
  OK(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, (void **)&made.host));
  for (uint32_t i = 0; i < words; i++) made.host[i] = first + i;
  flush(made);
  return made;
}

static inline void destroy(Buffer buffer) {
  vkDestroyBuffer(device, buffer.handle, NULL);
  vkFreeMemory(device, buffer.memory, NULL);
}

// Its first four words.
static inline void show(const char *label, Buffer buffer) {
  if (!buffer.host) abort();
  OK(vkInvalidateMappedMemoryRanges(
      device, 1, INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = buffer.memory, .size = VK_WHOLE_SIZE)));
  printf("%s: %u,%u,%u,%u\n", label, buffer.host[0], buffer.host[1], buffer.host[2], buffer.host[3]);
  (void)fflush(stdout);
}

static inline VkPipelineShaderStageCreateInfo stage(const char *file, VkShaderStageFlagBits kind) {
  uint32_t code[8192];
  FILE *opened = fopen(file, "rb");
  if (!opened) exit(71);
  size_t size = fread(code, 1, sizeof code, opened);
  (void)fclose(opened);
  VkShaderModule module;
  OK(vkCreateShaderModule(device,
                          INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code),
                          NULL, &module));
  return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = kind, .module = module,
               .pName = "main");
}

typedef struct {
  // Of bindings 0 and 1; by default, one storage buffer each.
  VkDescriptorType types[2];
  uint32_t elements, scale;
  bool is_pushed, is_updated_after_bind;
} Options;

#define KERNEL(label, file, ...) make_kernel(label, file ".spv", (Options){__VA_ARGS__})

static inline Kernel make_kernel(const char *label, const char *file, Options options) {
  Kernel made;
  VkDescriptorSetLayoutBinding bindings[2];
  for (uint32_t i = 0; i < 2; i++)
    bindings[i] =
        (VkDescriptorSetLayoutBinding){i, options.types[i] ? options.types[i] : STORAGE,
                                       options.elements ? options.elements : 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  VkDescriptorBindingFlags late = options.is_updated_after_bind ? VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT : 0;
  VkDescriptorSetLayoutCreateFlags flags =
      (options.is_pushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT : 0) |
      (late ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT : 0);
  OK(vkCreateDescriptorSetLayout(
      device,
      INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
           .pNext = INFO(VkDescriptorSetLayoutBindingFlagsCreateInfo, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
                         .bindingCount = 2, .pBindingFlags = (VkDescriptorBindingFlags[]){late, late}),
           .flags = flags, .bindingCount = 2, .pBindings = bindings),
      NULL, &made.set));
  OK(vkCreatePipelineLayout(device,
                            INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                 .pSetLayouts = &made.set, .pushConstantRangeCount = 1,
                                 .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 8}),
                            NULL, &made.layout));
  VkPipelineShaderStageCreateInfo code = stage(file, VK_SHADER_STAGE_COMPUTE_BIT);
  VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){7, 0, 4}, 4, &options.scale};
  if (options.scale) code.pSpecializationInfo = &constants;
  OK(vkCreateComputePipelines(
      device, NULL, 1,
      INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = code, .layout = made.layout), NULL,
      &made.pipeline));
  vkDestroyShaderModule(device, code.module, NULL);
  name(VK_OBJECT_TYPE_PIPELINE, made.pipeline, label);
  return made;
}

static inline VkDescriptorSet empty_set(Kernel kernel) {
  VkDescriptorSet set;
  OK(vkAllocateDescriptorSets(device,
                              INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                   .descriptorPool = descriptor_pool, .descriptorSetCount = 1,
                                   .pSetLayouts = &kernel.set),
                              &set));
  return set;
}

#define WHOLE(buffer) ((VkDescriptorBufferInfo){(buffer).handle, 0, VK_WHOLE_SIZE})
// One write that runs on from the first descriptor into the second.
#define WRITE_BOTH(set, type, ...)                                                                                     \
  INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = (set), .descriptorCount = 2, .descriptorType = (type),    \
       .pBufferInfo = (VkDescriptorBufferInfo[]){__VA_ARGS__})

static inline VkDescriptorSet set_of(Kernel kernel, Buffer source, Buffer target) {
  VkDescriptorSet set = empty_set(kernel);
  vkUpdateDescriptorSets(device, 1, WRITE_BOTH(set, STORAGE, WHOLE(source), WHOLE(target)), 0, NULL);
  return set;
}

static inline VkCommandBuffer begin_as(VkCommandBufferLevel level, VkCommandBufferUsageFlags usage) {
  VkCommandBuffer commands;
  OK(vkAllocateCommandBuffers(device,
                              INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                   .commandPool = command_pool, .level = level, .commandBufferCount = 1),
                              &commands));
  // A primary's inheritance is ignored, so it may point anywhere.
  const VkCommandBufferInheritanceInfo *inherited =
      INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO);
  OK(vkBeginCommandBuffer(commands,
                          INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = usage,
                               .pInheritanceInfo = level == VK_COMMAND_BUFFER_LEVEL_PRIMARY ? IGNORED : inherited)));
  return commands;
}

static inline VkCommandBuffer begin(void) {
  return begin_as(VK_COMMAND_BUFFER_LEVEL_PRIMARY, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

// Between everything before it and everything after, the host included.
static inline void barrier(VkCommandBuffer commands) {
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT),
                       0, NULL, 0, NULL);
}

#define ALL_COLOUR                                                                                                     \
  ((VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS})

static inline void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to) {
  VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1,
                       INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT, .oldLayout = from,
                            .newLayout = to, .image = image, .subresourceRange = ALL_COLOUR));
}

// The set may be null.
static inline void bind(VkCommandBuffer commands, Kernel kernel, VkDescriptorSet set, uint64_t constant) {
  vkCmdBindPipeline(commands, COMPUTE, kernel.pipeline);
  if (set) vkCmdBindDescriptorSets(commands, COMPUTE, kernel.layout, 0, 1, &set, 0, NULL);
  vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constant, &constant);
}

// One workgroup, and then a barrier.
static inline void launch(VkCommandBuffer commands, Kernel kernel, VkDescriptorSet set, uint64_t constant) {
  bind(commands, kernel, set, constant);
  vkCmdDispatch(commands, 1, 1, 1);
  barrier(commands);
}

static inline VkCommandBuffer end(VkCommandBuffer commands) {
  OK(vkEndCommandBuffer(commands));
  return commands;
}

static inline void submit(VkCommandBuffer commands, VkFence fence) {
  OK(vkQueueSubmit(queues[0], 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
                   fence));
}

static inline void finish(VkCommandBuffer commands) {
  submit(end(commands), NULL);
  OK(vkQueueWaitIdle(queues[0]));
}

// Launches `add` alone, and waits.
static inline void add(Kernel kernel, Buffer source, Buffer target, uint64_t extra) {
  VkCommandBuffer commands = begin();
  launch(commands, kernel, set_of(kernel, source, target), extra);
  finish(commands);
}

static inline VkFence new_fence(void) {
  VkFence fence;
  OK(vkCreateFence(device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO), NULL, &fence));
  return fence;
}

static inline VkSemaphore new_semaphore(const char *label, VkSemaphoreType type) {
  VkSemaphore semaphore;
  OK(vkCreateSemaphore(
      device,
      INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO,
           .pNext = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = type)),
      NULL, &semaphore));
  name(VK_OBJECT_TYPE_SEMAPHORE, semaphore, label);
  return semaphore;
}

typedef struct {
  const char *name;
  void (*play)(void);
} Scene;

#define SCENE(function) {#function, function}

// Plays the scene of this name, or all of them.
static inline void play(const Scene *scenes, size_t count, const char *wanted) {
  for (size_t i = 0; i < count; i++)
    if (!wanted || strcmp(wanted, scenes[i].name) == 0) scenes[i].play();
}
