// A device's objects by handle. A driver may give equal objects one handle, which is then in the table once for each.
#include "layer.h"

static Object **bucket_of(const Device *device, const void *handle) {
  return &device->buckets.at[((uintptr_t)handle * 0x9e3779b97f4a7c15 >> 32) & (device->buckets.count - 1)];
}

static void insert(Device *device, Object *object) {
  Object **bucket = bucket_of(device, object->handle);
  object->next_in_bucket = *bucket;
  *bucket = object;
}

static void widen(Device *device) {
  __typeof__(device->buckets) old = device->buckets;
  memset(&device->buckets, 0, sizeof old);
  LENGTHEN(device->buckets, most(256, 2 * old.count));
  EACH (bucket, old)
    for (Object *object = *bucket, *next; object; object = next) {
      next = object->next_in_bucket;
      insert(device, object);
    }
  free((void *)old.at);
}

void *track(Device *device, Kind kind, const void *handle, size_t size) {
  Object *object = allocate(size);
  *object = (Object){.handle = handle, .kind = kind, .holds = 1};
  if (++device->object_count > device->buckets.count) widen(device);
  insert(device, object);
  return object;
}

void *find(const Device *device, Kind kind, const void *handle) {
  Object *object = handle && device->object_count > 0 ? *bucket_of(device, handle) : NULL;
  while (object && (object->handle != handle || object->kind != kind)) object = object->next_in_bucket;
  return object;
}

static void orphan(Object *child) {
  if (!child->parent) return;
  *(child->previous ? &child->previous->next : &child->parent->first_child) = child->next;
  if (child->next) child->next->previous = child->previous;
  child->parent = child->previous = child->next = NULL;
}

void adopt(Object *parent, Object *child) {
  orphan(child);
  if (!parent) return;
  child->parent = parent;
  child->next = parent->first_child;
  if (child->next) child->next->previous = child;
  parent->first_child = child;
}

void let_go(Device *device, Object *object) {
  if (--object->holds > 0) return;
  if (object->release) object->release(device, object);
  free(object);
}

void forget(Device *device, Object *object) {
  if (!object) return;
  Object **link = bucket_of(device, object->handle);
  while (*link != object) link = &(*link)->next_in_bucket;
  *link = object->next_in_bucket;
  device->object_count--;
  orphan(object);
  while (object->first_child) orphan(object->first_child);
  let_go(device, object);
}

void forget_children(Device *device, Object *parent) {
  for (Object *child = parent ? parent->first_child : NULL, *next; child; child = next) {
    next = child->next;
    forget(device, child);
  }
}

// Queues go last, since command buffers point to them.
void forget_all(Device *device) {
  EACH (bucket, device->buckets)
    for (Object *object = *bucket, *next; object; object = next) {
      next = object->next_in_bucket;
      if (object->kind != QUEUE) forget(device, object);
    }
  EACH (queue, device->queues) forget(device, &(*queue)->object);
  free((void *)device->buckets.at);
  free((void *)device->queues.at);
}
