// Mapped memory. No call tells of the host's writes, so the bytes that a command uses are compared with a shadow.
// Protecting pages would be cheaper, but would make the program's own `read` into them fail.
#include <sys/mman.h>

#include "layer.h"

// The CPU reads device-local memory at about 30 MB/s, so the GPU copies all but this much of it.
#define MOST_SLOW_BYTES KIB
#define MOST_NOTE_BYTES (4 * MIB)
#define WORD 4

static bool is_slow(const Memory *memory) {
  return (memory->flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) && !(memory->flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

// Reading the other kind needs an invalidation, which could drop writes that the program has yet to flush.
static bool is_coherent(const Memory *memory) { return memory->flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT; }

static bool is_quick(const Memory *memory) { return is_coherent(memory) && !is_slow(memory); }

bool is_watched(const Buffer *buffer) { return memory_of(buffer)->shadow != NULL; }

// The CPU stays away while copies are on their way, since those are older than what it would see.
bool is_in_cpu_reach(const Buffer *buffer, Span span) {
  const Memory *memory = memory_of(buffer);
  return is_quick(memory) || (is_coherent(memory) && size_of(span) <= MOST_SLOW_BYTES && buffer->probes == 0);
}

uint64_t quick_look_limit(void) { return settings.is_light ? 16 * KIB : MIB; }

static void watch(Memory *memory) {
  void *shadow = mmap(NULL, memory->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (shadow == MAP_FAILED) note_gap("there was no memory to follow the host's writes in");
  else memory->shadow = shadow;
}

// Where all memory is host-visible, most is never mapped. Quick memory can be caught up with once it is.
void watch_new_memory(Memory *memory, const VkMemoryAllocateInfo *info) {
  const VkImportMemoryHostPointerInfoEXT *imported =
      find_in_chain(info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
  if (imported && imported->handleType) {
    memory->host = imported->pHostPointer;
    memory->is_imported = true;
    memory->flags = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  }
  if (memory->is_imported || ((memory->flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) && !is_quick(memory)))
    watch(memory);
}

static VkResult map_whole(Device *device, Memory *memory) {
  if (memory->host) return VK_SUCCESS;
  void *host = NULL;
  VkResult result =
      VK(device, vkMapMemory)(device->handle, (VkDeviceMemory)memory->object.handle, 0, VK_WHOLE_SIZE, 0, &host);
  if (result == VK_SUCCESS) memory->host = host;
  return result;
}

static const uint8_t *mapped_bytes(Device *device, Buffer *buffer, Span span) {
  static uint8_t read_once[MOST_SLOW_BYTES];
  Memory *memory = memory_of(buffer);
  if (map_whole(device, memory) != VK_SUCCESS) return NULL;
  const uint8_t *bytes = memory->host + buffer->memory_offset + span.start;
  return is_slow(memory) && size_of(span) <= sizeof read_once ? memcpy(read_once, bytes, size_of(span)) : bytes;
}

void note_bytes(uint32_t tag, uint64_t batch, uint32_t step, VkBuffer buffer, Span span, const uint8_t *bytes) {
  for (uint64_t at = span.start, end; at < span.end; at = end) {
    end = least(span.end, (at / MOST_NOTE_BYTES + 1) * MOST_NOTE_BYTES);
    NOTE(tag, bytes + at - span.start, end - at, batch, step, (uintptr_t)buffer, at);
  }
}

void note_whole(Device *device, Buffer *buffer, Span span, uint32_t tag, uint64_t batch, const uint8_t *copy) {
  const uint8_t *now = copy ? copy : mapped_bytes(device, buffer, span);
  if (!now) return note_gap("mapped memory could not be read");
  uint8_t *shadow = memcpy(memory_of(buffer)->shadow + buffer->memory_offset + span.start, now, size_of(span));
  if (tag != UNLOGGED) note_bytes(tag, batch, 0, handle_of(buffer), span, shadow);
}

static bool differs(const uint8_t *was, const uint8_t *now, uint64_t at, uint64_t length, uint64_t size) {
  return memcmp(was + at, now + at, least(length, size - at)) != 0;
}

// In whole words. Runs that lie close together are joined, more readily as there are more, so that they stay few.
void note_changes(Device *device, Buffer *buffer, Span span, uint64_t batch, const uint8_t *copy) {
  const uint8_t *now = copy ? copy : mapped_bytes(device, buffer, span);
  const uint8_t *was = memory_of(buffer)->shadow + buffer->memory_offset + span.start;
  uint64_t size = size_of(span);
  for (uint64_t at = 0, runs = 0; now && at < size; runs++) {
    for (uint64_t stride = 16 * KIB; stride >= WORD; stride /= 16)
      while (at < size && !differs(was, now, at, stride, size)) at += stride;
    if (at >= size) return;
    uint64_t end = at + WORD, gap = (uint64_t)4 * WORD << (runs / 16);
    for (uint64_t stride = gap; end < size && differs(was, now, end, stride, size);) {
      end += stride;
      stride = most(gap, (end - at) / 64 * WORD);
    }
    while (end > at + WORD && (end - WORD >= size || !differs(was, now, end - WORD, WORD, size))) end -= WORD;
    note_whole(device, buffer, (Span){span.start + at, span.start + least(end, size)}, NOTE_CHANGED, batch, now + at);
    at = end;
  }
}

bool may_have_changed(Buffer *buffer, Span span) {
  const Memory *memory = memory_of(buffer);
  if (memory->is_mapped || memory->is_imported) return true;
  if (buffer->compared_after != memory->mappings) buffer->compared.count = 0;
  buffer->compared_after = memory->mappings;
  if (memory->mappings == 0 || size_of(first_gap(&buffer->compared, span)) == 0) return false;
  add_span(&buffer->compared, span);
  return true;
}

void look_at(Device *device, const Use *use, uint64_t limit) {
  Span span = use->span;
  Buffer *buffer = find_buffer(device, use->buffer, &span);
  if (!buffer || !is_watched(buffer) || use->access == OVERWRITES || size_of(span) > limit) return;
  // The CPU's cache is true to memory that only the host writes, though the submit is what shows whether it was
  // flushed.
  const Memory *memory = memory_of(buffer);
  bool is_hosts_alone = !is_coherent(memory) && !is_slow(memory) && !buffer->was_written && buffer->probes == 0;
  if (is_hosts_alone ? !memory->is_mapped : !is_in_cpu_reach(buffer, span) || !may_have_changed(buffer, span)) return;
  for (Span gap; size_of(span) > 0; span.start = gap.end) {
    gap = first_gap(&buffer->used, span);
    if (gap.start > span.start) note_changes(device, buffer, (Span){span.start, gap.start}, 0, NULL);
    if (size_of(gap) > 0) note_whole(device, buffer, gap, NOTE_FIRST, 0, NULL);
    add_span(&buffer->used, gap);
  }
}

// The whole allocation stays mapped, so that it can be compared when it is used, and not all of it at each unmap.
static void map(Call *call, VkDeviceMemory handle, Span span, void **data) {
  resume_call(call);
  Memory *memory = find(call->device, MEMORY, handle);
  call->result = memory ? map_whole(call->device, memory) : VK_ERROR_MEMORY_MAP_FAILED;
  if (!memory || call->result != VK_SUCCESS) return;
  *data = memory->host + span.start;
  memory->is_mapped = true;
  memory->mappings++;
  if (memory->shadow) return;
  watch(memory);
  for (Object *child = memory->object.first_child; child && memory->shadow; child = child->next) {
    Buffer *buffer = (Buffer *)child;
    bool is_shown = buffer->memory_offset < span.end && buffer->memory_offset + buffer->size > span.start;
    EACH (used, buffer->used) note_whole(call->device, buffer, *used, is_shown ? NOTE_READABLE : UNLOGGED, 0, NULL);
    call->must_flush |= is_shown && buffer->used.count > 0;
  }
}

// False for a mapping that the layer did not make.
static bool unmap(Call *call, VkDeviceMemory handle) {
  resume_call(call);
  Memory *memory = find(call->device, MEMORY, handle);
  if (memory) memory->is_mapped = false;
  return memory && memory->host;
}

INSTEAD(vkMapMemory) { map(call, args->memory, span_at(args->offset, args->size), args->ppData); }

INSTEAD(vkMapMemory2) {
  const VkMemoryMapInfo *info = args->pMemoryMapInfo;
  if (info->flags == 0) return map(call, info->memory, span_at(info->offset, info->size), args->ppData);
  resume_call(call);
  note_gap("the program chose the address of a mapping");
  Memory *memory = find(call->device, MEMORY, info->memory);
  if (memory && memory->host && !memory->is_imported) VK(call->device, vkUnmapMemory)(args->device, info->memory);
  if (memory && memory->shadow) munmap(memory->shadow, memory->size);
  if (memory) memory->host = memory->shadow = NULL;
  call->result = NEXT(vkMapMemory2)(args->device, info, args->ppData);
}

INSTEAD(vkUnmapMemory) {
  if (!unmap(call, args->memory)) NEXT(vkUnmapMemory)(args->device, args->memory);
}

INSTEAD(vkUnmapMemory2) {
  if (!unmap(call, args->pMemoryUnmapInfo->memory))
    call->result = NEXT(vkUnmapMemory2)(args->device, args->pMemoryUnmapInfo);
}
