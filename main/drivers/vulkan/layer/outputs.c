// What the layer adds to the program's command buffers: timestamps around each launch, and copies of what it may write.
#include "layer.h"

#define QUERIES 256
#define STAMP_BYTES sizeof(uint64_t)

static VkCommandBuffer handle_for(const Commands *commands) { return (VkCommandBuffer)commands->object.handle; }

static VkQueryPool take_queries(Device *device) {
  Staging *staging = &device->staging;
  if (staging->spare_queries.count > 0) return staging->spare_queries.at[--staging->spare_queries.count];
  VkQueryPoolCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = QUERIES};
  VkQueryPool queries;
  return VK(device, vkCreateQueryPool)(device->handle, &info, NULL, &queries) == VK_SUCCESS ? queries : NULL;
}

// Times become bytes on the shelf like any output, and the queries are free for the next launches.
static void copy_times(Device *device, Commands *commands) {
  if (commands->queries_used == 0) return;
  uint64_t offset;
  VkBuffer buffer = place_of(&commands->times, &offset);
  before_copies(device, handle_for(commands));
  VK(device, vkCmdCopyQueryPoolResults)(handle_for(commands), commands->queries, 0, commands->queries_used, buffer,
                                        offset, STAMP_BYTES, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  commands->queries_used = 0;
  commands->has_unsettled_copies = true;
}

static void stamp(Device *device, Commands *commands) {
  VK(device, vkCmdWriteTimestamp)(handle_for(commands), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, commands->queries,
                                  commands->queries_used++);
}

void start_timing(Device *device, Commands *commands) {
  if (!commands->can_time) return;
  if (commands->queries_used == 0) {
    commands->times = (Piece){.tag = NOTE_TIME, .span = {0, QUERIES * STAMP_BYTES}};
    if (!commands->queries) commands->queries = take_queries(device);
    if (!commands->queries || !place_piece(device, &commands->shelf, &commands->times)) return;
    VK(device, vkCmdResetQueryPool)(handle_for(commands), commands->queries, 0, QUERIES);
    after_copies(device, handle_for(commands));
  }
  stamp(device, commands);
}

void stop_timing(Device *device, Commands *commands) {
  if (commands->queries_used == 0) return;
  Piece time = commands->times;
  time.step = commands->steps;
  time.span.end = 2 * STAMP_BYTES;
  time.at += (commands->queries_used - 1) * STAMP_BYTES;
  PUSH(commands->shelf.pieces, time);
  stamp(device, commands);
  if (commands->queries_used == QUERIES) copy_times(device, commands);
}

// A launch gets all of its output or none.
void copy_outputs(Device *device, Commands *commands, Uses *uses) {
  uint32_t step = commands->steps++;
  if (!commands->can_copy) return;
  merge_uses(uses);
  uint64_t size = 0;
  EACH (use, *uses) {
    const Buffer *buffer = find_buffer(device, use->buffer, &use->span);
    if (buffer && buffer->can_be_copied && use->access == WRITES) size += size_of(use->span);
    else use->buffer = NULL;
  }
  if (size > 0 && can_afford(device, size)) {
    before_copies(device, handle_for(commands));
    EACH (use, *uses) {
      if (!use->buffer) continue;
      if (use->is_loose) hold_buffer(&commands->shelf, find(device, BUFFER, use->buffer));
      Piece piece = {.tag = NOTE_OUTPUT, .step = step, .buffer = use->buffer, .span = use->span};
      copy_to_shelf(device, &commands->shelf, handle_for(commands), piece);
    }
    commands->has_unsettled_copies = true;
  }
  after_copies(device, handle_for(commands));
}

void settle_copies(Device *device, Commands *commands) {
  if (!commands) return;
  copy_times(device, commands);
  if (commands->has_unsettled_copies) show_to_host(device, handle_for(commands));
  commands->has_unsettled_copies = false;
}

bool must_move_pieces(const Commands *commands) {
  return (commands->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) && commands->shelf.pieces.count > 0;
}

void take_pieces(Device *device, Shelf *shelf, VkCommandBuffer mover, const Commands *from, uint32_t first_step) {
  EACH (given, from->shelf.pieces) {
    Piece piece = *given;
    piece.step += first_step;
    if (!must_move_pieces(from)) PUSH(shelf->pieces, piece);
    else if (mover && can_afford(device, piece.tag == NOTE_TIME ? 0 : size_of(piece.span)))
      copy_to_shelf(device, shelf, mover, piece);
  }
}
