// Prepares one VkSubmitInfo: looks at what its buffers hold, and adds command buffers of the layer's own for what only
// the GPU can read, before the program's and after them.
#include "layer.h"

typedef struct {
  Device *device;
  Queue *queue;
  Batch *batch;
  bool can_insert, watches;
  VkCommandBuffer open;
} Builder;

static VkCommandBuffer new_commands(Device *device, Queue *queue) {
  if (queue->spare.count > 0) return queue->spare.at[--queue->spare.count];
  VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                  VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, queue->family};
  if (!queue->pool && VK(device, vkCreateCommandPool)(device->handle, &pool, NULL, &queue->pool) != VK_SUCCESS)
    queue->pool = NULL;
  VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, queue->pool,
                                      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands;
  if (!queue->pool || VK(device, vkAllocateCommandBuffers)(device->handle, &info, &commands) != VK_SUCCESS) return NULL;
  device->set_loader_data(device->handle, commands);
  return commands;
}

// Null if there can be none.
static VkCommandBuffer own_commands(Builder *builder) {
  Device *device = builder->device;
  if (builder->open || !builder->can_insert) return builder->open;
  VkCommandBuffer commands = new_commands(device, builder->queue);
  VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                   VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL};
  if (!commands || VK(device, vkBeginCommandBuffer)(commands, &info) != VK_SUCCESS) return NULL;
  PUSH(builder->batch->own, commands);
  before_copies(device, commands);
  return builder->open = commands;
}

static void insert_own_commands(Builder *builder) {
  if (!builder->open) return;
  show_to_host(builder->device, builder->open);
  if (VK(builder->device, vkEndCommandBuffer)(builder->open) == VK_SUCCESS)
    PUSH(builder->batch->commands, builder->open);
  else note_gap("the layer's own copies could not be made");
  builder->open = NULL;
}

static bool copy(Builder *builder, Buffer *buffer, Piece piece) {
  Shelf *shelf = &builder->batch->shelf;
  VkCommandBuffer commands = buffer->can_be_copied ? own_commands(builder) : NULL;
  if (!commands) return false;
  hold_buffer(shelf, buffer);
  piece.buffer = handle_of(buffer);
  return copy_to_shelf(builder->device, shelf, commands, piece);
}

// The shadow is brought up to date when the batch is done.
static void probe(Builder *builder, Buffer *buffer, Piece piece) {
  const Shelf *shelf = &builder->batch->shelf;
  size_t before = shelf->pieces.count;
  builder->watches |= memory_of(buffer)->mappings > 0;
  if (!copy(builder, buffer, piece)) note_gap("too much mapped memory was in flight to follow the host's writes");
  buffer->probes += (uint32_t)(shelf->pieces.count - before);
}

static void find_changes(Builder *builder, const Use *use) {
  Span span = use->span;
  Buffer *buffer = find_buffer(builder->device, use->buffer, &span);
  if (!buffer || !is_watched(buffer) || use->access == OVERWRITES || !may_have_changed(buffer, span)) return;
  bool is_near = is_in_cpu_reach(buffer, span);
  for (Span gap; size_of(span) > 0; span.start = gap.end) {
    gap = first_gap(&buffer->used, span);
    Span known = {span.start, gap.start};
    if (size_of(known) > 0 && is_near) note_changes(builder->device, buffer, known, 0, NULL);
    else if (size_of(known) > 0) probe(builder, buffer, (Piece){.tag = NOTE_CHANGED, .span = known});
  }
}

static void take_first_bytes(Builder *builder, const Use *use) {
  Span span = use->span;
  Buffer *buffer = find_buffer(builder->device, use->buffer, &span);
  if (!buffer) return;
  for (Span gap = span; use->access != OVERWRITES && size_of(gap = first_gap(&buffer->used, gap)) > 0;) {
    if (!is_watched(buffer)) {
      if (can_afford(builder->device, size_of(gap))) copy(builder, buffer, (Piece){.tag = NOTE_LEFTOVER, .span = gap});
    } else if (is_in_cpu_reach(buffer, span)) note_whole(builder->device, buffer, gap, NOTE_FIRST, 0, NULL);
    else probe(builder, buffer, (Piece){.tag = NOTE_FIRST, .span = gap});
    gap = (Span){gap.end, span.end};
  }
  add_span(&buffer->used, span);
  buffer->was_written |= use->access != READS;
}

// What is in a slot that may be updated after it is bound.
static void add_late_uses(const Device *device, const Use *use, Uses *uses) {
  add_slot_uses(device, &(BoundSet){.handle = use->set}, &(Slot){0, use->binding, use->access == WRITES}, uses);
}

static void gather_uses(const Device *device, const Commands *commands, Uses *uses) {
  EACH (use, commands->uses) {
    if (use->set) add_late_uses(device, use, uses);
    else PUSH(*uses, *use);
  }
  if (commands->uses_addresses) add_address_uses(device, uses);
}

// The copies in the command buffer are of the descriptors that it was encoded with. For any other, the best to be had
// is the buffer after the whole command buffer, which the importer gives to the last launch that may have written it.
static void copy_late_outputs(Builder *builder, const Commands *commands, uint32_t steps) {
  static Uses late;
  late.count = 0;
  EACH (use, commands->uses)
    if (use->set && use->access == WRITES && was_updated(builder->device, use))
      add_late_uses(builder->device, use, &late);
  merge_uses(&late);
  EACH (use, late) {
    Buffer *buffer = find_buffer(builder->device, use->buffer, &use->span);
    if (buffer && can_afford(builder->device, size_of(use->span)))
      copy(builder, buffer, (Piece){.tag = NOTE_LATE, .step = steps, .span = use->span});
  }
}

static void add_commands(Builder *builder, const CommandList *given) {
  Batch *batch = builder->batch;
  uint32_t steps = 0;
  EACH (handle, *given) {
    Commands *commands = find(builder->device, COMMANDS, *handle);
    PUSH(batch->commands, *handle);
    if (!commands) continue;
    commands->submitted = (Point){builder->queue, batch->number};
    take_pieces(builder->device, &batch->shelf, must_move_pieces(commands) ? own_commands(builder) : NULL, commands,
                steps);
    steps += commands->steps;
    if (commands->can_copy) copy_late_outputs(builder, commands, steps);
    if (!commands->is_suspended) insert_own_commands(builder);
  }
}

// Leaves the batch those uses that the CPU may have to look at.
static void probe_written(Builder *builder) {
  Uses *uses = &builder->batch->uses;
  size_t kept = 0;
  EACH (use, *uses) {
    Buffer *buffer = find_buffer(builder->device, use->buffer, &use->span);
    if (!buffer || !(memory_of(buffer)->flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)) continue;
    if (!is_watched(buffer) || is_in_cpu_reach(buffer, use->span)) uses->at[kept++] = *use;
    else if (use->access != READS)
      probe(builder, buffer, (Piece){.tag = NOTE_READABLE, .is_output = use->access == WRITES, .span = use->span});
  }
  uses->count = kept;
}

Batch *add_batch(Device *device, Queue *queue, const CommandList *given, bool can_insert) {
  static uint64_t count;
  static Uses in_order;
  in_order.count = 0;
  EACH (handle, *given) {
    const Commands *commands = find(device, COMMANDS, *handle);
    if (!commands) continue;
    if (!(commands->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)) assume_done(device, commands->submitted);
    gather_uses(device, commands, &in_order);
  }
  Batch *batch = allocate(sizeof *batch);
  batch->number = ++count;
  Builder builder = {device, queue, batch, can_insert, false, NULL};
  EACH (use, in_order) PUSH(batch->uses, *use);
  merge_uses(&batch->uses);
  EACH (use, batch->uses) find_changes(&builder, use);
  EACH (use, in_order) take_first_bytes(&builder, use);
  NOTE(NOTE_BATCH, NULL, 0, batch->number, batch->shelf.pieces.count > 0, builder.watches);
  insert_own_commands(&builder);
  add_commands(&builder, given);
  probe_written(&builder);
  insert_own_commands(&builder);
  *(queue->newest ? &queue->newest->next : &queue->oldest) = batch;
  return queue->newest = batch;
}
