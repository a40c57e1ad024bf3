// Command buffers, and the buffer ranges that their commands use.
#include "layer.h"

#define INDIRECT_BYTES 12
// Four 64-bit channels.
#define LARGEST_TEXEL_BYTES 32

typedef struct {
  Object object;
  bool can_time, can_copy;
} Pool;

// Of the command being encoded.
static Uses scratch;

static Commands *commands_of(const Call *call) {
  return find(call->device, COMMANDS, *(const void *const *)call->args);
}

void drop_copies(Device *device, Commands *commands) {
  clear_shelf(device, &commands->shelf);
  if (commands->queries) PUSH(device->staging.spare_queries, commands->queries);
  commands->queries = NULL;
  commands->queries_used = 0;
  commands->has_unsettled_copies = false;
}

static void reset(Device *device, Commands *commands) {
  static uint64_t recordings;
  if (!commands) return;
  assume_done(device, commands->submitted);
  drop_copies(device, commands);
  EACH (bound, commands->sets) {
    bound->handle = NULL;
    bound->pushed.layout = NULL;
  }
  commands->submitted = (Point){0};
  commands->recording = ++recordings;
  commands->pipeline = NULL;
  commands->uses.count = commands->steps = 0;
  commands->uses_addresses = commands->is_suspended = false;
}

static void release_commands(Device *device, Object *object) {
  Commands *commands = (Commands *)object;
  reset(device, commands);
  EACH (bound, commands->sets) {
    free(bound->pushed.descriptors.at);
    free(bound->offsets.at);
  }
  free(commands->sets.at);
  free(commands->uses.at);
  free(commands->launch_uses.at);
  free_shelf(device, &commands->shelf);
}

AFTER(vkCreateCommandPool) {
  const VkCommandPoolCreateInfo *info = args->pCreateInfo;
  const Device *device = call->device;
  Pool *pool = track(call->device, COMMAND_POOL, *args->pCommandPool, sizeof *pool);
  pool->can_copy = !settings.is_light && !(info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT);
  pool->can_time = pool->can_copy && info->queueFamilyIndex < device->families.count &&
                   device->families.at[info->queueFamilyIndex].timestampValidBits > 0;
}

AFTER(vkAllocateCommandBuffers) {
  Pool *pool = find(call->device, COMMAND_POOL, args->pAllocateInfo->commandPool);
  for (uint32_t i = 0; pool && i < args->pAllocateInfo->commandBufferCount; i++) {
    Commands *commands = track(call->device, COMMANDS, args->pCommandBuffers[i], sizeof *commands);
    commands->object.release = release_commands;
    commands->can_copy = pool->can_copy;
    commands->can_time = pool->can_time;
    adopt(&pool->object, &commands->object);
  }
}

BEFORE(vkFreeCommandBuffers) {
  for (uint32_t i = 0; i < args->commandBufferCount; i++)
    forget(call->device, find(call->device, COMMANDS, args->pCommandBuffers[i]));
}

BEFORE(vkDestroyCommandPool) {
  Object *pool = find(call->device, COMMAND_POOL, args->commandPool);
  forget_children(call->device, pool);
  forget(call->device, pool);
}

BEFORE(vkResetCommandPool) {
  const Object *pool = find(call->device, COMMAND_POOL, args->commandPool);
  for (Object *child = pool ? pool->first_child : NULL; child; child = child->next)
    reset(call->device, (Commands *)child);
}

BEFORE(vkResetCommandBuffer) { reset(call->device, commands_of(call)); }

BEFORE(vkBeginCommandBuffer) {
  Commands *commands = commands_of(call);
  reset(call->device, commands);
  if (commands) commands->usage = args->pBeginInfo->flags;
}

BEFORE(vkEndCommandBuffer) { settle_copies(call->device, commands_of(call)); }

// Nothing may come between a render pass that is suspended and the command buffer that resumes it.
BEFORE(vkCmdBeginRendering) {
  Commands *commands = commands_of(call);
  if (!commands) return;
  commands->is_suspended = args->pRenderingInfo->flags & VK_RENDERING_SUSPENDING_BIT;
  if (commands->is_suspended) settle_copies(call->device, commands);
}

BEFORE(vkCmdBindPipeline) {
  Commands *commands = commands_of(call);
  if (commands && args->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE) commands->pipeline = args->pipeline;
}

BEFORE(vkCmdBindShadersEXT) {
  Commands *commands = commands_of(call);
  for (uint32_t i = 0; commands && i < args->stageCount; i++)
    if (args->pStages[i] == VK_SHADER_STAGE_COMPUTE_BIT) commands->pipeline = NULL;
}

static int by_place(const void *a, const void *b) {
  const Use *first = a, *second = b;
  if (first->buffer != second->buffer) return (uintptr_t)first->buffer < (uintptr_t)second->buffer ? -1 : 1;
  if (first->access != second->access) return (int)first->access - (int)second->access;
  return (first->span.start > second->span.start) - (first->span.start < second->span.start);
}

void merge_uses(Uses *uses) {
  if (uses->count < 2) return;
  qsort(uses->at, uses->count, sizeof(Use), by_place);
  Use *last = uses->at;
  for (const Use *use = last + 1; use < uses->at + uses->count; use++) {
    if (use->buffer == last->buffer && use->access == last->access && use->span.start <= last->span.end) {
      last->span.end = most(last->span.end, use->span.end);
      last->is_loose &= use->is_loose;
    } else *++last = *use;
  }
  uses->count = (size_t)(last + 1 - uses->at);
}

void add_address_uses(const Device *device, Uses *uses) {
  EACH (buffer, device->addressed)
    PUSH(*uses,
         ((Use){.buffer = handle_of(*buffer), .span = {0, (*buffer)->size}, .access = WRITES, .is_loose = true}));
}

// Looks for the host's writes now, so that they keep their order against the encoding of commands.
static void add_use(Device *device, Commands *commands, Use use) {
  if (!commands) return;
  if (!use.set) {
    Buffer *buffer = find_buffer(device, use.buffer, &use.span);
    if (!buffer) return;
    look_at(device, &use, quick_look_limit());
    bool is_visible = memory_of(buffer)->flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    if (!is_visible && (settings.is_light || size_of(first_gap(&buffer->used, use.span)) == 0)) return;
    // Most launches use what one of the last few did.
    Stamp *last = &buffer->last_uses[use.access != READS];
    Stamp stamp = {commands->recording, use.span};
    if (memcmp(last, &stamp, sizeof stamp) == 0) return;
    *last = stamp;
  }
  PUSH(commands->uses, use);
}

static void before_launch(Call *call) {
  Device *device = call->device;
  Commands *commands = commands_of(call);
  if (!commands) return;
  Uses *uses = &commands->launch_uses;
  uses->count = 0;
  const Kernel *kernel = find(device, PIPELINE, commands->pipeline);
  if (kernel) {
    EACH (slot, kernel->slots)
      if (slot->set < commands->sets.count) add_slot_uses(device, &commands->sets.at[slot->set], slot, uses);
    if (kernel->uses_addresses) add_address_uses(device, uses);
    commands->uses_addresses |= kernel->uses_addresses;
    EACH (use, *uses) {
      use->is_loose |= kernel->has_several_entries;
      add_use(device, commands, *use);
    }
  }
  start_timing(device, commands);
}

static void after_launch(Call *call) {
  Commands *commands = commands_of(call);
  if (!commands) return;
  stop_timing(call->device, commands);
  copy_outputs(call->device, commands, &commands->launch_uses);
}

static void transfer(Call *call, VkBuffer buffer, uint64_t offset, uint64_t size, Access access) {
  add_use(call->device, commands_of(call), (Use){.buffer = buffer, .span = span_at(offset, size), .access = access});
}

BEFORE(vkCmdDispatch) { before_launch(call); }
AFTER(vkCmdDispatch) { after_launch(call); }
BEFORE(vkCmdDispatchBase) { before_launch(call); }
AFTER(vkCmdDispatchBase) { after_launch(call); }
AFTER(vkCmdDispatchIndirect) { after_launch(call); }

BEFORE(vkCmdDispatchIndirect) {
  transfer(call, args->buffer, args->offset, INDIRECT_BYTES, READS);
  before_launch(call);
}

BEFORE(vkCmdUpdateBuffer) { transfer(call, args->dstBuffer, args->dstOffset, args->dataSize, OVERWRITES); }

// A fill to the end leaves a last part of a word as it was.
BEFORE(vkCmdFillBuffer) {
  Span span = span_at(args->dstOffset, args->size);
  if (find_buffer(call->device, args->dstBuffer, &span))
    transfer(call, args->dstBuffer, span.start, size_of(span) / 4 * 4, OVERWRITES);
}

// The two forms of each copy have members of the same names.
#define COPY_BUFFER(info)                                                                                              \
  for (uint32_t i = 0; i < (info)->regionCount; i++) {                                                                 \
    transfer(call, (info)->srcBuffer, (info)->pRegions[i].srcOffset, (info)->pRegions[i].size, READS);                 \
    transfer(call, (info)->dstBuffer, (info)->pRegions[i].dstOffset, (info)->pRegions[i].size, OVERWRITES);            \
  }
#define COPY_TEXELS(info, buffer, access)                                                                              \
  scratch.count = 0;                                                                                                   \
  for (__auto_type region = (info)->pRegions; region < (info)->pRegions + (info)->regionCount; region++)               \
    add_texels((info)->buffer, access,                                                                                 \
               (VkBufferImageCopy){region->bufferOffset, region->bufferRowLength, region->bufferImageHeight,           \
                                   region->imageSubresource, region->imageOffset, region->imageExtent});

// No less than the copy reaches, whatever the image's format.
static void add_texels(VkBuffer buffer, Access access, VkBufferImageCopy region) {
  VkExtent3D extent = region.imageExtent;
  uint64_t rows =
      most(region.bufferImageHeight, extent.height) * extent.depth * least(region.imageSubresource.layerCount, 2048);
  uint64_t size = rows * most(region.bufferRowLength, extent.width) * LARGEST_TEXEL_BYTES;
  PUSH(scratch, ((Use){.buffer = buffer, .span = span_at(region.bufferOffset, size), .access = access}));
}

static void use_scratch(Call *call) {
  EACH (use, scratch) add_use(call->device, commands_of(call), *use);
}

// What these write cannot be worked out from the trace, so it is copied as a launch's output is.
static void copy_scratch(Call *call) {
  Commands *commands = commands_of(call);
  if (commands) copy_outputs(call->device, commands, &scratch);
}

BEFORE(vkCmdCopyBuffer) { COPY_BUFFER(args); }
BEFORE(vkCmdCopyBuffer2) { COPY_BUFFER(args->pCopyBufferInfo); }
BEFORE(vkCmdCopyBufferToImage) { COPY_TEXELS(args, srcBuffer, READS) use_scratch(call); }
BEFORE(vkCmdCopyBufferToImage2) { COPY_TEXELS(args->pCopyBufferToImageInfo, srcBuffer, READS) use_scratch(call); }
BEFORE(vkCmdCopyImageToBuffer) { COPY_TEXELS(args, dstBuffer, WRITES) use_scratch(call); }
BEFORE(vkCmdCopyImageToBuffer2) { COPY_TEXELS(args->pCopyImageToBufferInfo, dstBuffer, WRITES) use_scratch(call); }
AFTER(vkCmdCopyImageToBuffer) { COPY_TEXELS(args, dstBuffer, WRITES) copy_scratch(call); }
AFTER(vkCmdCopyImageToBuffer2) { COPY_TEXELS(args->pCopyImageToBufferInfo, dstBuffer, WRITES) copy_scratch(call); }

static void set_query_results(const vkCmdCopyQueryPoolResults_args *args) {
  Span span = span_at(args->dstOffset, args->queryCount * args->stride + 16 * sizeof(uint64_t));
  scratch.count = 0;
  PUSH(scratch, ((Use){.buffer = args->dstBuffer, .span = span, .access = WRITES}));
}

BEFORE(vkCmdCopyQueryPoolResults) {
  set_query_results(args);
  use_scratch(call);
}

AFTER(vkCmdCopyQueryPoolResults) {
  set_query_results(args);
  copy_scratch(call);
}

// One at a time: a secondary that can run again before the host has read its copies has them moved out at once.
INSTEAD(vkCmdExecuteCommands) {
  Device *device = call->device;
  resume_call(call);
  Commands *primary = commands_of(call);
  for (uint32_t i = 0; i < args->commandBufferCount; i++) {
    NEXT(vkCmdExecuteCommands)(args->commandBuffer, 1, &args->pCommandBuffers[i]);
    const Commands *secondary = find(device, COMMANDS, args->pCommandBuffers[i]);
    if (!primary || !secondary) continue;
    EACH (use, secondary->uses) PUSH(primary->uses, *use);
    bool must_move = must_move_pieces(secondary) && !secondary->is_suspended;
    if (must_move) before_copies(device, args->commandBuffer);
    take_pieces(device, &primary->shelf, must_move ? args->commandBuffer : NULL, secondary, primary->steps);
    if (must_move) show_to_host(device, args->commandBuffer);
    primary->steps += secondary->steps;
    primary->uses_addresses |= secondary->uses_addresses;
    primary->is_suspended = secondary->is_suspended;
  }
}
