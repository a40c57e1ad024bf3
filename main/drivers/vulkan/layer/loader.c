// The loader's interface: puts the layer in the chain of each instance and device.
#include <link.h>

#include "layer.h"

// These are looked up while the instance is made. Later, loaders such as 1.3.239 answer with the top of the chain.
#define INSTANCE_FUNCTIONS(X)                                                                                          \
  X(vkDestroyInstance)                                                                                                 \
  X(vkGetPhysicalDeviceProperties)                                                                                     \
  X(vkGetPhysicalDeviceProperties2)                                                                                    \
  X(vkGetPhysicalDeviceMemoryProperties)                                                                               \
  X(vkGetPhysicalDeviceQueueFamilyProperties)
#define DECLARE(name) PFN_##name name;
#define LOOK_UP(name) .name = (PFN_##name)get_next(*handle, #name),

typedef struct {
  INSTANCE_FUNCTIONS(DECLARE)
} InstanceFunctions;

// The nodes of both lists are used again and never freed, so that they can be searched without the lock.
typedef struct Instance {
  struct Instance *next_instance;
  const void *key;
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_next;
  InstanceFunctions next;
  bool is_recorded;
  uint32_t version;
} Instance;

static Instance *instances;
static Device *devices;

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

// An object begins with its dispatch table, which it shares with its instance or device.
static const void *key_of(const void *dispatchable) { return *(const void *const *)dispatchable; }

static Instance *instance_with(const void *key) {
  Instance *instance = LOAD(instances);
  while (instance && LOAD(instance->key) != key) instance = instance->next_instance;
  return instance;
}

static Device *device_with(const void *key) {
  Device *device = LOAD(devices);
  while (device && LOAD(device->key) != key) device = device->next_device;
  return device;
}

Device *device_of(const void *dispatchable) { return device_with(key_of(dispatchable)); }

// The loader's two structs begin alike.
static void *loader_info(const void *chain, VkStructureType sType, VkLayerFunction function) {
  const VkLayerDeviceCreateInfo *info = find_in_chain(chain, sType);
  while (info && info->function != function) info = find_in_chain(info->pNext, sType);
  return (void *)info;
}

static int is_dawn_addon(struct dl_phdr_info *module, __attribute__((unused)) size_t size,
                         __attribute__((unused)) void *state) {
  return strstr(module->dlpi_name, "dawn.node") != NULL;
}

static bool is_recorded_as_webgpu(const VkApplicationInfo *application) {
  return application && application->pEngineName && strcmp(application->pEngineName, "Dawn") == 0 &&
         dl_iterate_phdr(is_dawn_addon, NULL);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator, VkInstance *handle) {
  VkLayerInstanceCreateInfo *link =
      loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  PFN_vkGetInstanceProcAddr get_next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkApplicationInfo *application = info->pApplicationInfo;
  bool is_recorded = !is_recorded_as_webgpu(application) && start_log();
  Call call = {.id = ID_vkCreateInstance, .args = &(vkCreateInstance_args){info, allocator, handle}};
  call.start_ns = now_ns();
  VkResult result = ((PFN_vkCreateInstance)get_next(NULL, "vkCreateInstance"))(info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  call.end_ns = now_ns();
  InstanceFunctions next = {INSTANCE_FUNCTIONS(LOOK_UP)};

  lock();
  Instance *instance = instance_with(NULL);
  if (!instance) {
    instance = allocate(sizeof *instance);
    instance->next_instance = instances;
    STORE(instances, instance);
  }
  instance->handle = *handle;
  instance->get_next = get_next;
  instance->next = next;
  instance->is_recorded = is_recorded;
  instance->version = application ? application->apiVersion : 0;
  STORE(instance->key, key_of(*handle));
  if (is_recorded) log_call(&call);
  unlock();
  if (is_recorded) start_python_reporter();
  return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator) {
  Instance *instance = instance_with(key_of(handle));
  PFN_vkDestroyInstance destroy = instance->next.vkDestroyInstance;
  STORE(instance->key, NULL);
  destroy(handle, allocator);
}

static void describe_adapter(const Instance *instance, VkPhysicalDevice adapter, Device *device) {
  VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroups = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups};
  instance->next.vkGetPhysicalDeviceProperties(adapter, &all.properties);
  uint32_t version = all.properties.apiVersion;
  if (version >= VK_API_VERSION_1_2) subgroups.pNext = &driver;
  if (version >= VK_API_VERSION_1_3) driver.pNext = &sizes;
  if (least(version, instance->version) < VK_API_VERSION_1_1) all.pNext = NULL;
  else instance->next.vkGetPhysicalDeviceProperties2(adapter, &all);
  note_struct(TYPE_VkPhysicalDeviceProperties2, &all);

  instance->next.vkGetPhysicalDeviceMemoryProperties(adapter, &device->memory);
  note_struct(TYPE_VkPhysicalDeviceMemoryProperties, &device->memory);

  uint32_t count = 0;
  instance->next.vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, NULL);
  LENGTHEN(device->families, count);
  instance->next.vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, device->families.at);
  EACH (family, device->families) note_struct(TYPE_VkQueueFamilyProperties, family);
}

static void find_next_functions(const Instance *instance, Device *device) {
  for (size_t id = 0; id < COMMAND_COUNT; id++) {
    const char *name = ENTRIES[id].name;
    if (ENTRIES[id].is_of_device) device->next[id] = device->get_next(device->handle, name);
    // These belong to an instance extension, and the loader stands in for a driver that lacks it.
    if (!device->next[id] && strstr(name, "DebugUtils")) device->next[id] = instance->get_next(instance->handle, name);
  }
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator, VkDevice *handle) {
  const Instance *instance = instance_with(key_of(adapter));
  const VkStructureType sType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  VkLayerDeviceCreateInfo *link = loader_info(info->pNext, sType, VK_LAYER_LINK_INFO);
  const VkLayerDeviceCreateInfo *callback = loader_info(info->pNext, sType, VK_LOADER_DATA_CALLBACK);
  if (!instance || !link || !callback) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink *next = link->u.pLayerInfo;
  link->u.pLayerInfo = next->pNext;
  Call call = {.id = ID_vkCreateDevice, .args = &(vkCreateDevice_args){adapter, info, allocator, handle}};
  call.start_ns = now_ns();
  PFN_vkCreateDevice create = (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
  VkResult result = create(adapter, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  call.end_ns = now_ns();

  lock();
  Device *device = device_with(NULL);
  if (!device) {
    device = allocate(sizeof *device);
    device->next_device = devices;
    STORE(devices, device);
  }
  memset((void *)&device->handle, 0, sizeof *device - offsetof(Device, handle));
  device->handle = *handle;
  device->get_next = next->pfnNextGetDeviceProcAddr;
  device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
  device->is_recorded = instance->is_recorded;
  STORE(device->key, key_of(*handle));
  if (device->is_recorded) {
    find_next_functions(instance, device);
    describe_adapter(instance, adapter, device);
    NOTE(NOTE_INSTANCE, NULL, 0, (uintptr_t)instance->handle);
    log_call(&call);
    count_devices(1);
  }
  unlock();
  return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator) {
  Device *device = device_of(handle);
  PFN_vkDestroyDevice destroy = (PFN_vkDestroyDevice)device->get_next(handle, "vkDestroyDevice");
  lock();
  if (device->is_recorded) {
    EACH (queue, device->queues) assume_done(device, (Point){*queue, UINT64_MAX});
    log_call(
        &(Call){.id = ID_vkDestroyDevice, .args = &(vkDestroyDevice_args){handle, allocator}, .start_ns = now_ns()});
    forget_all(device);
    free_staging(device);
    free_layouts(device);
    free(device->families.at);
    free((void *)device->addressed.at);
    count_devices(-1);
  }
  STORE(device->key, NULL);
  unlock();
  destroy(handle, allocator);
}

// A function that the driver lacks stays absent.
static PFN_vkVoidFunction in_place_of(PFN_vkVoidFunction next, const char *name) {
  for (size_t id = 0; next && id < COMMAND_COUNT; id++)
    if (ENTRIES[id].function && strcmp(name, ENTRIES[id].name) == 0) return ENTRIES[id].function;
  return next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char *name) {
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)get_device_function;
  if (strcmp(name, "vkDestroyDevice") == 0) return (PFN_vkVoidFunction)destroy_device;
  const Device *device = device_of(handle);
  PFN_vkVoidFunction next = device->get_next(handle, name);
  return device->is_recorded ? in_place_of(next, name) : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle, const char *name) {
  if (strcmp(name, "vkGetInstanceProcAddr") == 0) return (PFN_vkVoidFunction)get_instance_function;
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)get_device_function;
  if (strcmp(name, "vkCreateInstance") == 0) return (PFN_vkVoidFunction)create_instance;
  if (strcmp(name, "vkDestroyInstance") == 0) return (PFN_vkVoidFunction)destroy_instance;
  if (strcmp(name, "vkCreateDevice") == 0) return (PFN_vkVoidFunction)create_device;
  if (strcmp(name, "vkDestroyDevice") == 0) return (PFN_vkVoidFunction)destroy_device;
  const Instance *instance = handle ? instance_with(key_of(handle)) : NULL;
  if (!instance) return NULL;
  PFN_vkVoidFunction next = instance->get_next(handle, name);
  return instance->is_recorded ? in_place_of(next, name) : next;
}

EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
  if (pVersionStruct->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
  pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
  return VK_SUCCESS;
}
