// Growing arrays, and sets of byte ranges.
#include <stdio.h>

#include "layer.h"

static void *checked(void *memory) {
  if (memory) return memory;
  (void)fputs("Kernelscope's Vulkan layer is out of memory.\n", stderr);
  abort();
}

void *allocate(size_t size) { return checked(calloc(1, size)); }

void *lengthened(void *items, size_t *count, size_t *room, size_t length, size_t item_size) {
  if (length <= *count) return items;
  if (length > *room) {
    *room = most(length, most(4, 2 * *room));
    items = checked(realloc(items, *room * item_size));
  }
  memset((char *)items + *count * item_size, 0, (length - *count) * item_size);
  *count = length;
  return items;
}

// The index of the first span that ends at or after this byte.
static size_t reaching(const Spans *spans, uint64_t byte) {
  size_t low = 0;
  for (size_t high = spans->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (spans->at[middle].end < byte) low = middle + 1;
    else high = middle;
  }
  return low;
}

Span first_gap(const Spans *spans, Span within) {
  size_t next = reaching(spans, within.start);
  if (next < spans->count && spans->at[next].start <= within.start)
    within.start = least(within.end, spans->at[next++].end);
  if (next < spans->count) within.end = least(within.end, spans->at[next].start);
  return within;
}

void add_span(Spans *spans, Span span) {
  if (size_of(span) == 0) return;
  size_t first = reaching(spans, span.start), last = first, count = spans->count;
  for (; last < count && spans->at[last].start <= span.end; last++)
    span = (Span){least(span.start, spans->at[last].start), most(span.end, spans->at[last].end)};
  LENGTHEN(*spans, count + (first == last));
  memmove(spans->at + first + 1, spans->at + last, (count - last) * sizeof span);
  spans->at[first] = span;
  spans->count = first + 1 + count - last;
}
