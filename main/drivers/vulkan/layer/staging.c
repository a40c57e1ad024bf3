// Host memory for the GPU to copy into, in blocks of two sizes that are used again.
#include "layer.h"

#define SMALL_BLOCKS_FIRST 8
static const uint64_t BLOCK_BYTES[] = {8 * KIB, MIB};
static const uint64_t SLAB_BYTES[] = {MIB, 16 * MIB};
// Outputs beyond this are dropped, which keeps memory flat under a program that never waits.
#define MOST_HELD (1024 * MIB)

struct Block {
  Block *next;
  bool is_large;
  VkBuffer buffer;
  uint64_t offset;
  const uint8_t *host;
};

// Coherent, and if it can be had, cached: the CPU reads all of it.
static uint32_t choose_type(const Device *device, uint32_t allowed) {
  uint32_t best = VK_MAX_MEMORY_TYPES, best_score = 0;
  for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++) {
    VkMemoryPropertyFlags flags = device->memory.memoryTypes[type].propertyFlags;
    uint32_t score =
        1 + (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT ? 2 : 0) + !(flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    if (!(allowed >> type & 1) || !(flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) || score <= best_score) continue;
    best = type;
    best_score = score;
  }
  return best;
}

// The program's own allocations must not fail for the layer's.
static uint64_t heap_bytes(const Device *device) {
  uint32_t type = choose_type(device, UINT32_MAX) % VK_MAX_MEMORY_TYPES;
  return device->memory.memoryHeaps[device->memory.memoryTypes[type].heapIndex].size;
}

static bool add_slab(Device *device, bool is_large) {
  Staging *staging = &device->staging;
  VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = SLAB_BYTES[is_large],
                             .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer;
  if (VK(device, vkCreateBuffer)(device->handle, &info, NULL, &buffer) != VK_SUCCESS) return false;
  VkMemoryRequirements needs;
  VK(device, vkGetBufferMemoryRequirements)(device->handle, buffer, &needs);
  VkMemoryAllocateInfo wanted = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = needs.size,
                                 .memoryTypeIndex = choose_type(device, needs.memoryTypeBits)};
  VkDeviceMemory memory = NULL;
  void *host;
  if (VK(device, vkAllocateMemory)(device->handle, &wanted, NULL, &memory) != VK_SUCCESS) memory = NULL;
  if (!memory || VK(device, vkBindBufferMemory)(device->handle, buffer, memory, 0) != VK_SUCCESS ||
      VK(device, vkMapMemory)(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &host) != VK_SUCCESS) {
    VK(device, vkDestroyBuffer)(device->handle, buffer, NULL);
    VK(device, vkFreeMemory)(device->handle, memory, NULL);
    return false;
  }
  uint64_t count = info.size / BLOCK_BYTES[is_large];
  Block *blocks = allocate(count * sizeof *blocks);
  for (uint64_t i = 0, offset = 0; i < count; i++, offset += BLOCK_BYTES[is_large])
    blocks[i] = (Block){i + 1 < count ? &blocks[i + 1] : NULL, is_large, buffer, offset, (uint8_t *)host + offset};
  staging->spare[is_large] = blocks;
  PUSH(staging->slabs, ((Slab){buffer, memory, blocks}));
  return true;
}

static bool add_block(Device *device, Shelf *shelf, bool is_large) {
  Staging *staging = &device->staging;
  if (staging->held > heap_bytes(device) / 2 || (!staging->spare[is_large] && !add_slab(device, is_large)))
    return false;
  Block *block = staging->spare[is_large];
  staging->spare[is_large] = block->next;
  staging->held += BLOCK_BYTES[is_large];
  block->next = shelf->blocks;
  shelf->blocks = block;
  shelf->block_count++;
  shelf->used = 0;
  return true;
}

void clear_shelf(Device *device, Shelf *shelf) {
  Staging *staging = &device->staging;
  for (Block *block = shelf->blocks, *next; block; block = next) {
    next = block->next;
    block->next = staging->spare[block->is_large];
    staging->spare[block->is_large] = block;
    staging->held -= BLOCK_BYTES[block->is_large];
  }
  shelf->blocks = NULL;
  EACH (object, shelf->held) let_go(device, *object);
  shelf->held.count = shelf->pieces.count = shelf->block_count = 0;
}

void hold_buffer(Shelf *shelf, Buffer *buffer) {
  Object *both[] = {&buffer->object, buffer->object.parent};
  for (size_t i = 0; i < 2; i++) {
    both[i]->holds++;
    PUSH(shelf->held, both[i]);
  }
}

void free_shelf(Device *device, Shelf *shelf) {
  clear_shelf(device, shelf);
  free(shelf->pieces.at);
  free((void *)shelf->held.at);
}

bool can_afford(Device *device, uint64_t size) {
  static uint64_t spent;
  if (settings.is_light || size > settings.budget - spent) return false;
  if (device->staging.held + size > MOST_HELD || device->staging.held + size > heap_bytes(device) / 4) return false;
  spent += size;
  return true;
}

bool place_piece(Device *device, Shelf *shelf, Piece *piece) {
  uint64_t size = size_of(piece->span), room = shelf->blocks ? BLOCK_BYTES[shelf->blocks->is_large] - shelf->used : 0;
  bool is_large = shelf->block_count >= SMALL_BLOCKS_FIRST || size > SMALL_BLOCKS_FIRST * BLOCK_BYTES[0];
  if (room < least(size, BLOCK_BYTES[0]) && !add_block(device, shelf, is_large)) return false;
  size = least(size, BLOCK_BYTES[shelf->blocks->is_large] - shelf->used);
  piece->span.end = piece->span.start + size;
  piece->block = shelf->blocks;
  piece->at = shelf->used;
  shelf->used += (size + 15) / 16 * 16;
  return true;
}

VkBuffer place_of(const Piece *piece, uint64_t *offset) {
  *offset = piece->block->offset + piece->at;
  return piece->block->buffer;
}

const uint8_t *bytes_of(const Piece *piece) { return piece->block->host + piece->at; }

bool copy_to_shelf(Device *device, Shelf *shelf, VkCommandBuffer commands, Piece piece) {
  VkBufferCopy region = {.srcOffset = piece.span.start};
  VkBuffer source = piece.block ? place_of(&piece, &region.srcOffset) : piece.buffer;
  for (Piece part; size_of(piece.span) > 0; piece.span.start = part.span.end, region.srcOffset += region.size) {
    part = piece;
    if (!place_piece(device, shelf, &part)) return false;
    region.size = size_of(part.span);
    VkBuffer destination = place_of(&part, &region.dstOffset);
    VK(device, vkCmdCopyBuffer)(commands, source, destination, 1, &region);
    PUSH(shelf->pieces, part);
  }
  return true;
}

static void barrier(Device *device, VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
                    VkPipelineStageFlags to, VkAccessFlags used) {
  VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, used};
  VK(device, vkCmdPipelineBarrier)(commands, from, to, 0, written != 0, &memory, 0, NULL, 0, NULL);
}

void before_copies(Device *device, VkCommandBuffer commands) {
  barrier(device, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
          VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
}

void after_copies(Device *device, VkCommandBuffer commands) {
  barrier(device, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0);
}

// A semaphore that is signalled after only some stages then covers the copies too.
void show_to_host(Device *device, VkCommandBuffer commands) {
  barrier(device, commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
          VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_HOST_READ_BIT);
}

void free_staging(Device *device) {
  Staging *staging = &device->staging;
  EACH (slab, staging->slabs) {
    VK(device, vkDestroyBuffer)(device->handle, slab->buffer, NULL);
    VK(device, vkFreeMemory)(device->handle, slab->memory, NULL);
    free(slab->blocks);
  }
  EACH (queries, staging->spare_queries) VK(device, vkDestroyQueryPool)(device->handle, *queries, NULL);
  free(staging->slabs.at);
  free((void *)staging->spare_queries.at);
}
