// Logs what finished batches have left: the layer's copies, and the mapped memory that the host can now read.
#include "layer.h"

// Of all the batches that one call has shown to be done.
static Uses finished;

// The budget was charged when the copies were encoded, but a command buffer can run again and again.
static bool is_in_budget(uint32_t tag, Span span) {
  static uint64_t logged[2];
  uint64_t *spent = &logged[tag == NOTE_READABLE];
  if (size_of(span) > settings.budget - *spent) return false;
  *spent += size_of(span);
  return true;
}

static void log_piece(Device *device, const Batch *batch, Piece piece) {
  if (piece.tag == NOTE_FIRST || piece.tag == NOTE_CHANGED || piece.tag == NOTE_READABLE) {
    Buffer *buffer = find_buffer(device, piece.buffer, &piece.span);
    if (!buffer || buffer->probes == 0) return;
    buffer->probes--;
    uint32_t tag = piece.is_output && !is_in_budget(piece.tag, piece.span) ? UNLOGGED : piece.tag;
    if (is_watched(buffer) && tag == NOTE_CHANGED)
      note_changes(device, buffer, piece.span, batch->number, bytes_of(&piece));
    else if (is_watched(buffer)) note_whole(device, buffer, piece.span, tag, batch->number, bytes_of(&piece));
  } else if (piece.tag == NOTE_TIME || is_in_budget(piece.tag, piece.span)) {
    note_bytes(piece.tag, batch->number, piece.step, piece.buffer, piece.span, bytes_of(&piece));
  }
}

// The layer's own command buffers are not used again until a real wait has shown them to be done.
bool finish_batch(Device *device, Queue *queue, Batch *batch, bool is_sure) {
  bool has_results = batch->shelf.pieces.count > 0;
  EACH (piece, batch->shelf.pieces) log_piece(device, batch, *piece);
  NOTE(NOTE_DONE, NULL, 0, batch->number);
  EACH (use, batch->uses) {
    PUSH(finished, *use);
    has_results |= use->access != READS;
  }
  EACH (handle, batch->commands) {
    Commands *commands = is_sure ? find(device, COMMANDS, *handle) : NULL;
    if (commands && commands->submitted.batch == batch->number &&
        (commands->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
      drop_copies(device, commands);
  }
  EACH (own, batch->own) PUSH(queue->unsure, *own);
  while (is_sure && queue->unsure.count > 0) PUSH(queue->spare, queue->unsure.at[--queue->unsure.count]);
  free_shelf(device, &batch->shelf);
  free(batch->awaited.at);
  free(batch->uses.at);
  free((void *)batch->commands.at);
  free((void *)batch->own.at);
  free(batch);
  return has_results;
}

// What was read is looked at too: a write that the host made meanwhile belongs before the wait.
void look_at_finished(Device *device) {
  merge_uses(&finished);
  EACH (use, finished) {
    Buffer *buffer = use->access == READS ? NULL : find_buffer(device, use->buffer, &use->span);
    if (!buffer || !is_watched(buffer)) continue;
    bool is_logged = use->access == OVERWRITES || is_in_budget(NOTE_READABLE, use->span);
    note_whole(device, buffer, use->span, is_logged ? NOTE_READABLE : UNLOGGED, 0, NULL);
  }
  EACH (use, finished)
    if (use->access == READS) look_at(device, use, settings.is_light ? quick_look_limit() : UINT64_MAX);
  finished.count = 0;
}
