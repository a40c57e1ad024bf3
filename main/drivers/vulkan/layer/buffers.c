// Buffers and their memory. The driver frees one only once the layer's own copies are done with it.
#include <sys/mman.h>

#include "layer.h"

#define MOST_CHAIN_BYTES 1024

typedef struct {
  VkBufferCreateInfo info;
  uint64_t chain[MOST_CHAIN_BYTES / sizeof(uint64_t)];
} CopyableInfo;

// Adds the usage that copying needs. Where a struct in the chain overrides it, the chain is copied as far as that.
static bool make_copyable(const VkBufferCreateInfo *given, CopyableInfo *made) {
  made->info = *given;
  made->info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  if (given->flags & VK_BUFFER_CREATE_PROTECTED_BIT) return false;
  if (!find_in_chain(given->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO)) return true;
  VkBaseOutStructure *last = (VkBaseOutStructure *)&made->info;
  for (size_t used = 0; last->sType != VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO;) {
    const Type *type = type_of(last->pNext->sType);
    if (!type || used + type->size > sizeof made->chain) return false;
    last->pNext = memcpy((char *)made->chain + used, last->pNext, type->size);
    last = last->pNext;
    used += type->size;
  }
  ((VkBufferUsageFlags2CreateInfo *)last)->usage |= VK_BUFFER_USAGE_2_TRANSFER_SRC_BIT;
  return true;
}

static const VkAllocationCallbacks *if_given(const VkAllocationCallbacks *allocator) {
  return allocator->pfnFree ? allocator : NULL;
}

static void release_buffer(Device *device, Object *object) {
  Buffer *buffer = (Buffer *)object;
  if (buffer->is_destroyed)
    VK(device, vkDestroyBuffer)(device->handle, handle_of(buffer), if_given(&buffer->allocator));
  free(buffer->used.at);
  free(buffer->compared.at);
}

INSTEAD(vkCreateBuffer) {
  CopyableInfo made;
  bool can_be_copied = make_copyable(args->pCreateInfo, &made);
  call->result = NEXT(vkCreateBuffer)(args->device, &made.info, args->pAllocator, args->pBuffer);
  if (!resume_call(call)) return;
  Buffer *buffer = track(call->device, BUFFER, *args->pBuffer, sizeof *buffer);
  buffer->object.release = release_buffer;
  buffer->size = made.info.size;
  buffer->can_be_copied = can_be_copied;
}

INSTEAD(vkGetDeviceBufferMemoryRequirements) {
  CopyableInfo made;
  VkDeviceBufferMemoryRequirements asked = *args->pInfo;
  make_copyable(asked.pCreateInfo, &made);
  asked.pCreateInfo = &made.info;
  NEXT(vkGetDeviceBufferMemoryRequirements)(args->device, &asked, args->pMemoryRequirements);
  call->is_silent = true;
}

INSTEAD(vkDestroyBuffer) {
  Device *device = call->device;
  resume_call(call);
  Buffer *buffer = find(device, BUFFER, args->buffer);
  if (!buffer) return NEXT(vkDestroyBuffer)(args->device, args->buffer, args->pAllocator);
  if (buffer->address_index) {
    Buffer *last = device->addressed.at[--device->addressed.count];
    device->addressed.at[buffer->address_index - 1] = last;
    last->address_index = buffer->address_index;
  }
  buffer->is_destroyed = true;
  if (args->pAllocator) buffer->allocator = *args->pAllocator;
  forget(device, &buffer->object);
}

AFTER(vkGetBufferDeviceAddress) {
  Buffer *buffer = find(call->device, BUFFER, args->pInfo->buffer);
  call->is_silent = !buffer || buffer->address_index;
  if (call->is_silent) return;
  PUSH(call->device->addressed, buffer);
  buffer->address_index = call->device->addressed.count;
}

static void bind_memory(Device *device, VkBuffer handle, VkDeviceMemory memory, uint64_t offset) {
  Buffer *buffer = find(device, BUFFER, handle);
  Memory *bound = find(device, MEMORY, memory);
  if (!buffer || !bound || offset > bound->size || buffer->size > bound->size - offset) return;
  adopt(&bound->object, &buffer->object);
  buffer->memory_offset = offset;
}

AFTER(vkBindBufferMemory) { bind_memory(call->device, args->buffer, args->memory, args->memoryOffset); }

AFTER(vkBindBufferMemory2) {
  for (const VkBindBufferMemoryInfo *info = args->pBindInfos; info < args->pBindInfos + args->bindInfoCount; info++)
    bind_memory(call->device, info->buffer, info->memory, info->memoryOffset);
}

Buffer *find_buffer(const Device *device, VkBuffer handle, Span *span) {
  Buffer *buffer = find(device, BUFFER, handle);
  if (!buffer || !memory_of(buffer)) return NULL;
  span->end = least(span->end, buffer->size);
  return size_of(*span) > 0 ? buffer : NULL;
}

static void release_memory(Device *device, Object *object) {
  Memory *memory = (Memory *)object;
  if (memory->shadow) munmap(memory->shadow, memory->size);
  if (memory->is_freed)
    VK(device, vkFreeMemory)(device->handle, (VkDeviceMemory)object->handle, if_given(&memory->allocator));
}

AFTER(vkAllocateMemory) {
  Device *device = call->device;
  Memory *memory = track(device, MEMORY, *args->pMemory, sizeof *memory);
  memory->object.release = release_memory;
  memory->size = args->pAllocateInfo->allocationSize;
  memory->flags = device->memory.memoryTypes[args->pAllocateInfo->memoryTypeIndex % VK_MAX_MEMORY_TYPES].propertyFlags;
  watch_new_memory(memory, args->pAllocateInfo);
}

INSTEAD(vkFreeMemory) {
  resume_call(call);
  Memory *memory = find(call->device, MEMORY, args->memory);
  if (!memory) return NEXT(vkFreeMemory)(args->device, args->memory, args->pAllocator);
  memory->is_freed = true;
  if (args->pAllocator) memory->allocator = *args->pAllocator;
  forget(call->device, &memory->object);
}
