// A layer that makes lavapipe look like a discrete GPU, with two queues and four kinds of memory. A mapping of
// incoherent memory, or of more than a page of slow memory, is a copy that only flushing and invalidating bring into
// step.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <vulkan/vk_layer.h>

#define PAGE 4096
#define VISIBLE VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
#define COHERENT VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
#define CACHED VK_MEMORY_PROPERTY_HOST_CACHED_BIT
#define LOCAL VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT

static const VkMemoryPropertyFlags TYPES[] = {LOCAL, VISIBLE | CACHED, VISIBLE | COHERENT | CACHED,
                                              LOCAL | VISIBLE | COHERENT};

static VkInstance instance;
static PFN_vkGetInstanceProcAddr next_of_instance;
static PFN_vkGetDeviceProcAddr next_of_device;
static VkDevice device;
static VkQueue real_queue;
static void *second_queue[2];

static struct Copy {
  VkDeviceMemory memory;
  VkDeviceSize size;
  void *real, *given;
} copies[256];
static int copy_count;

#define OF_INSTANCE(name) ((PFN_##name)next_of_instance(instance, #name))
#define OF_DEVICE(name) ((PFN_##name)next_of_device(device, #name))

static void *link_in(const void *chain, VkStructureType sType) {
  const VkLayerInstanceCreateInfo *info = chain;
  while (info->sType != sType || info->function != VK_LAYER_LINK_INFO) info = info->pNext;
  return (void *)info;
}

static PFN_vkGetPhysicalDeviceMemoryProperties memory_properties;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties families;

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *made) {
  VkLayerInstanceCreateInfo *link = link_in(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  next_of_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkResult result = ((PFN_vkCreateInstance)next_of_instance(NULL, "vkCreateInstance"))(info, allocator, made);
  instance = *made;
  memory_properties = OF_INSTANCE(vkGetPhysicalDeviceMemoryProperties);
  families = OF_INSTANCE(vkGetPhysicalDeviceQueueFamilyProperties);
  return result;
}

static VkResult CreateDevice(VkPhysicalDevice adapter, const VkDeviceCreateInfo *given,
                             const VkAllocationCallbacks *allocator, VkDevice *made) {
  VkLayerDeviceCreateInfo *link = link_in(given->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next_of_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkDeviceCreateInfo info = *given;
  VkDeviceQueueCreateInfo queues = *info.pQueueCreateInfos;
  queues.queueCount = 1;
  info.pQueueCreateInfos = &queues;
  VkResult result = OF_INSTANCE(vkCreateDevice)(adapter, &info, allocator, made);
  device = *made;
  if (result == VK_SUCCESS) OF_DEVICE(vkGetDeviceQueue)(device, 0, 0, &real_queue);
  return result;
}

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice adapter, uint32_t *count,
                                                   VkQueueFamilyProperties *all) {
  families(adapter, count, all);
  if (all) all->queueCount = 2;
}

static void GetDeviceQueue(VkDevice owner, __attribute__((unused)) uint32_t family, uint32_t index, VkQueue *queue) {
  second_queue[0] = *(void **)owner;
  *queue = index == 0 ? real_queue : (VkQueue)second_queue;
}

static VkResult QueueSubmit2(__attribute__((unused)) VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos,
                             VkFence fence) {
  return OF_DEVICE(vkQueueSubmit2)(real_queue, count, infos, fence);
}

static void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice adapter, VkPhysicalDeviceMemoryProperties *all) {
  memory_properties(adapter, all);
  all->memoryTypeCount = 4;
  for (int type = 0; type < 4; type++) all->memoryTypes[type] = (VkMemoryType){TYPES[type], 0};
}

static void GetBufferMemoryRequirements(VkDevice owner, VkBuffer buffer, VkMemoryRequirements *needs) {
  OF_DEVICE(vkGetBufferMemoryRequirements)(owner, buffer, needs);
  needs->memoryTypeBits = 15;
}

static VkResult AllocateMemory(VkDevice owner, const VkMemoryAllocateInfo *given,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *made) {
  VkMemoryAllocateInfo info = *given;
  info.memoryTypeIndex = 0;
  VkResult result = OF_DEVICE(vkAllocateMemory)(owner, &info, allocator, made);
  // Slow memory claims to be coherent, so only a program that flushes it anyway can be given a copy.
  int is_slow = given->memoryTypeIndex == 3 && info.allocationSize > PAGE && !getenv("NEVER_FLUSHES");
  if (given->memoryTypeIndex == 1 || is_slow)
    copies[copy_count++] = (struct Copy){*made, info.allocationSize, NULL, NULL};
  return result;
}

static struct Copy *copy_of(VkDeviceMemory memory) {
  for (int i = 0; i < copy_count; i++)
    if (copies[i].memory == memory) return &copies[i];
  return NULL;
}

static VkResult MapMemory(VkDevice owner, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                          VkMemoryMapFlags flags, void **data) {
  VkResult result = OF_DEVICE(vkMapMemory)(owner, memory, offset, size, flags, data);
  struct Copy *copy = copy_of(memory);
  if (!copy) return result;
  copy->real = *data;
  *data = copy->given = mmap(NULL, copy->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return result;
}

static VkResult FlushMappedMemoryRanges(__attribute__((unused)) VkDevice owner, uint32_t count,
                                        const VkMappedMemoryRange *ranges) {
  const struct Copy *copy = copy_of(ranges[count - 1].memory);
  if (copy) memcpy(copy->real, copy->given, copy->size);
  return VK_SUCCESS;
}

static VkResult InvalidateMappedMemoryRanges(__attribute__((unused)) VkDevice owner, uint32_t count,
                                             const VkMappedMemoryRange *ranges) {
  const struct Copy *copy = copy_of(ranges[count - 1].memory);
  if (copy) memcpy(copy->given, copy->real, copy->size);
  return VK_SUCCESS;
}

static PFN_vkVoidFunction own(const char *name);

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice owner, const char *name) {
  return own(name) ? own(name) : next_of_device(owner, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance owner, const char *name) {
  // Once an instance is made, loaders such as Debian 12's answer with the top of the chain.
  if (device && strcmp(name, "vkDestroyInstance") == 0) return (PFN_vkVoidFunction)abort;
  return own(name) ? own(name) : next_of_instance(owner, name);
}

#define OWN(function) {"vk" #function, (PFN_vkVoidFunction)(function)}

static PFN_vkVoidFunction own(const char *name) {
  static const struct {
    const char *name;
    PFN_vkVoidFunction function;
  } ALL[] = {OWN(CreateInstance),
             OWN(CreateDevice),
             OWN(GetInstanceProcAddr),
             OWN(GetDeviceProcAddr),
             OWN(GetPhysicalDeviceQueueFamilyProperties),
             OWN(GetDeviceQueue),
             OWN(QueueSubmit2),
             OWN(GetPhysicalDeviceMemoryProperties),
             OWN(GetBufferMemoryRequirements),
             OWN(AllocateMemory),
             OWN(MapMemory),
             OWN(FlushMappedMemoryRanges),
             OWN(InvalidateMappedMemoryRanges)};
  for (size_t i = 0; i < sizeof ALL / sizeof *ALL; i++)
    if (strcmp(name, ALL[i].name) == 0) return ALL[i].function;
  return NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
  pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
  return VK_SUCCESS;
}
