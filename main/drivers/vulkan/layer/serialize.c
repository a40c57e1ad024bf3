// Logs a struct and all that it points to, by the generated tables. protocol.ts gives the format.
#include "layer.h"

static void put_links(const Type *type, const uint8_t *value);

static void put_count(uint32_t count) { put(&count, sizeof count); }

static uint64_t read_number(const uint8_t *at, size_t size) {
  uint64_t number = 0;
  memcpy(&number, at, size);
  return number;
}

static const uint8_t *read_pointer(const uint8_t *at) { return *(const uint8_t *const *)at; }

static void put_text(const uint8_t *text) {
  uint32_t length = text ? (uint32_t)strlen((const char *)text) : ABSENT;
  put_count(length);
  if (text) put(text, length);
}

static void put_chain(const VkBaseInStructure *next) {
  for (; next; next = next->pNext) {
    put_count(next->sType);
    const Type *type = type_of(next->sType);
    if (type) return put_struct(type, next);
  }
  put_count(ABSENT);
}

static uint32_t count_of(const Link *link, const uint8_t *owner) {
  if (link->selector_bits) {
    uint64_t selector = read_number(owner + link->selector_offset, sizeof(uint32_t));
    if (selector >= 32 || !(link->selector_bits >> selector & 1)) return ABSENT;
  }
  if (!read_pointer(owner + link->offset)) return ABSENT;
  if (link->shape == ONE) return 1;
  const uint8_t *count = owner + link->count_offset;
  return (uint32_t)read_number(link->count_behind < 0 ? count : read_pointer(count) + link->count_behind,
                               link->count_size);
}

static void put_link(const Link *link, const uint8_t *owner) {
  const uint8_t *elements = owner + link->offset;
  size_t count = link->count;
  if (link->shape != INLINE) {
    elements = read_pointer(elements);
    if (link->shape == CHAIN) return put_chain((const VkBaseInStructure *)elements);
    if (link->shape == TEXT) return put_text(elements);
    count = count_of(link, owner);
    put_count((uint32_t)count);
    if (count == ABSENT) return;
    if (link->shape != TEXTS) put(elements, count * link->element_size);
  }
  for (size_t i = 0; link->shape == TEXTS && i < count; i++) put_text(read_pointer(elements + i * sizeof elements));
  for (size_t i = 0; link->type && i < count; i++) put_links(link->type, elements + i * link->element_size);
}

static void put_links(const Type *type, const uint8_t *value) {
  for (size_t i = 0; i < type->links; i++) put_link(&LINKS[type->first_link + i], value);
}

void put_struct(const Type *type, const void *value) {
  put(value, type->size);
  put_links(type, value);
}

void note_struct(uint32_t type, const void *value) {
  begin_record(NOTE_STRUCT);
  put(&(uint64_t){type}, sizeof(uint64_t));
  put_struct(&TYPES[type], value);
  end_record();
}

const void *find_in_chain(const void *chain, VkStructureType sType) {
  const VkBaseInStructure *next = chain;
  while (next && next->sType != sType) next = next->pNext;
  return next;
}
