// What the layer's files share. One lock guards the log and all state, and is never held while the driver may block.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <vulkan/vk_layer.h>

#include "generated.h"

// A library built on a new glibc would otherwise ask for the versions of 2.34.
#if defined(__GLIBC__) && defined(__x86_64__)
__asm__(".symver dlopen,dlopen@GLIBC_2.2.5\n"
        ".symver dlsym,dlsym@GLIBC_2.2.5\n"
        ".symver dladdr1,dladdr1@GLIBC_2.3.3\n"
        ".symver pthread_mutex_trylock,pthread_mutex_trylock@GLIBC_2.2.5\n"
        ".symver pthread_once,pthread_once@GLIBC_2.2.5\n"
        ".symver pthread_key_create,pthread_key_create@GLIBC_2.2.5\n"
        ".symver pthread_setspecific,pthread_setspecific@GLIBC_2.2.5");
#endif

#define EXPORT __attribute__((visibility("default")))
#define KIB ((uint64_t)1024)
#define MIB (KIB * KIB)

static inline uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t most(uint64_t a, uint64_t b) { return a > b ? a : b; }

// lists.c

#define LIST(Item)                                                                                                     \
  struct {                                                                                                             \
    Item *at;                                                                                                          \
    size_t count, room;                                                                                                \
  }
// NOLINTNEXTLINE(bugprone-macro-parentheses): `item` is declared.
#define EACH(item, list) for (__auto_type item = (list).at; item < (list).at + (list).count; item++)
// Makes it at least this long, with zeros.
#define LENGTHEN(list, length)                                                                                         \
  ((list).at = lengthened((list).at, &(list).count, &(list).room, length, sizeof *(list).at))
#define PUSH(list, item) (LENGTHEN(list, (list).count + 1), (list).at[(list).count - 1] = (item))

void *allocate(size_t size);
void *lengthened(void *items, size_t *count, size_t *room, size_t length, size_t item_size);

typedef struct {
  uint64_t start, end;
} Span;
// Sorted, and apart.
typedef LIST(Span) Spans;

static inline Span span_at(uint64_t start, uint64_t size) { return (Span){start, start + least(size, ~start)}; }
static inline uint64_t size_of(Span span) { return span.end > span.start ? span.end - span.start : 0; }
// The first part of `within` that is in none of them; empty, and at its end, if there is none.
Span first_gap(const Spans *spans, Span within);
void add_span(Spans *spans, Span span);

// The generated tables

typedef struct Type Type;
typedef struct {
  enum { INLINE, ONE, ARRAY, TEXT, TEXTS, CHAIN } shape;
  uint16_t offset, element_size, count;
  // An array's length is at `count_offset` or, unless `count_behind` is -1, that far behind the pointer there.
  uint16_t count_offset, count_size;
  int16_t count_behind;
  // Unless these bits are 0, the pointer is valid only if the u32 at the offset is the number of one of them.
  uint16_t selector_offset;
  uint32_t selector_bits;
  const Type *type;
} Link;
struct Type {
  uint16_t size, first_link, links;
};
typedef struct {
  const char *name;
  PFN_vkVoidFunction function;
  uint16_t args;
  bool is_of_device;
} Entry;

extern const Link LINKS[];
extern const Type TYPES[];
extern const Entry ENTRIES[];
const Type *type_of(VkStructureType sType);

// log.c

extern struct Settings {
  bool is_light;
  uint64_t budget;
  char spool[4096];
} settings;

// False if this process is not being recorded.
bool start_log(void);
void lock(void);
void unlock(void);
uint64_t now_ns(void);
// Nothing reaches the spool until there is a device, and a process that has none left may end as it likes.
void count_devices(int change);
void flush_log(void);
// Changes in the child of a fork, which has a log of its own.
extern uint32_t log_generation;
void begin_record(uint32_t tag);
void put(const void *bytes, size_t size);
void end_record(void);
#define NOTE(tag, bytes, size, ...) note(tag, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}), bytes, size)
void note(uint32_t tag, const uint64_t *words, size_t words_size, const void *bytes, size_t size);
void note_gap(const char *why);

// serialize.c

void put_struct(const Type *type, const void *value);
void note_struct(uint32_t type, const void *value);
const void *find_in_chain(const void *chain, VkStructureType sType);

// sites.c

// The id of the calling thread's stack. Call it without the lock.
uint32_t call_site(const void *return_address);

// objects.c

typedef struct Device Device;
typedef enum {
  MEMORY,
  BUFFER,
  BUFFER_VIEW,
  SHADER,
  PIPELINE,
  SET_LAYOUT,
  PIPELINE_LAYOUT,
  TEMPLATE,
  SET_POOL,
  SET,
  COMMAND_POOL,
  COMMANDS,
  QUEUE,
  FENCE,
  SEMAPHORE,
} Kind;

// Begins every struct that stands for one of the program's objects.
typedef struct Object {
  const void *handle;
  Kind kind;
  // The table holds it once. It is released when nothing does.
  uint32_t holds;
  void (*release)(Device *device, struct Object *object);
  struct Object *next_in_bucket, *parent, *first_child, *previous, *next;
} Object;

void *track(Device *device, Kind kind, const void *handle, size_t size);
void *find(const Device *device, Kind kind, const void *handle);
void adopt(Object *parent, Object *child);
void let_go(Device *device, Object *object);
void forget(Device *device, Object *object);
void forget_children(Device *device, Object *parent);
void forget_all(Device *device);

// buffers.c

typedef struct {
  Object object;
  bool is_freed;
  VkAllocationCallbacks allocator;
  uint64_t size;
  VkMemoryPropertyFlags flags;
  // What its bytes were when last seen. Null until the host can reach them.
  uint8_t *shadow;
  // All of it, mapped for good. `is_mapped` and `mappings` are the program's view.
  uint8_t *host;
  bool is_mapped, is_imported;
  uint64_t mappings;
} Memory;

// A use, by the command buffer's `recording`.
typedef struct {
  uint64_t recording;
  Span span;
} Stamp;

typedef struct {
  Object object;
  bool is_destroyed, can_be_copied, was_written;
  VkAllocationCallbacks allocator;
  uint64_t size, memory_offset;
  // From 1, in the device's list.
  size_t address_index;
  // The bytes that have been used, so that the log has or lacks them for good.
  Spans used;
  // The bytes that were compared after the mapping with this number had ended.
  Spans compared;
  uint64_t compared_after;
  // Copies of it that are yet to be compared.
  uint32_t probes;
  // The last read and the last write that were added to a command buffer.
  Stamp last_uses[2];
} Buffer;

static inline Memory *memory_of(const Buffer *buffer) { return (Memory *)buffer->object.parent; }
static inline VkBuffer handle_of(const Buffer *buffer) { return (VkBuffer)buffer->object.handle; }
// Null unless it is alive and bound. Cuts the span to its size.
Buffer *find_buffer(const Device *device, VkBuffer handle, Span *span);

// staging.c

typedef struct Block Block;
// Bytes that the GPU leaves in a block, to be logged as a note with this tag.
typedef struct {
  uint32_t tag, step;
  // The bytes are a launch's doing, so the budget applies.
  bool is_output;
  VkBuffer buffer;
  Span span;
  const Block *block;
  uint64_t at;
} Piece;
typedef struct {
  LIST(Piece) pieces;
  Block *blocks;
  uint64_t block_count, used;
  // The program's buffers and memory that are copied from, where it may destroy them before the copies are done.
  LIST(Object *) held;
} Shelf;
typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
  Block *blocks;
} Slab;
typedef struct {
  Block *spare[2];
  LIST(Slab) slabs;
  LIST(VkQueryPool) spare_queries;
  uint64_t held;
} Staging;

// For outputs, which can be done without. It charges the budget.
bool can_afford(Device *device, uint64_t size);
// Finds room for the start of the piece, or for all of a small one, and cuts its span to that.
bool place_piece(Device *device, Shelf *shelf, Piece *piece);
// From its buffer or, if it is placed already, from there.
bool copy_to_shelf(Device *device, Shelf *shelf, VkCommandBuffer commands, Piece piece);
VkBuffer place_of(const Piece *piece, uint64_t *offset);
const uint8_t *bytes_of(const Piece *piece);
void hold_buffer(Shelf *shelf, Buffer *buffer);
void clear_shelf(Device *device, Shelf *shelf);
void free_shelf(Device *device, Shelf *shelf);
void before_copies(Device *device, VkCommandBuffer commands);
void after_copies(Device *device, VkCommandBuffer commands);
void show_to_host(Device *device, VkCommandBuffer commands);
void free_staging(Device *device);

// shaders.c

typedef struct {
  uint32_t set, binding, writes;
} Slot;
typedef struct {
  Object object;
  bool uses_addresses, has_several_entries;
  LIST(Slot) slots;
} Kernel;

// descriptors.c

typedef struct {
  VkBuffer buffer;
  Span span;
} Descriptor;
typedef struct Layout Layout;
typedef struct {
  Object object;
  const Layout *layout;
  uint64_t updates;
  LIST(Descriptor) descriptors;
} Set;
typedef struct {
  // Null for pushed descriptors.
  VkDescriptorSet handle;
  Set pushed;
  LIST(uint32_t) offsets;
} BoundSet;

// `OVERWRITES` needs nothing of what the bytes were.
typedef enum { READS, WRITES, OVERWRITES } Access;
typedef struct {
  VkBuffer buffer;
  Span span;
  Access access;
  // The program may destroy the buffer while the command buffer lives on.
  bool is_loose;
  // In place of a buffer, a binding that may change until the submit.
  VkDescriptorSet set;
  uint32_t binding;
  uint64_t updates;
} Use;
typedef LIST(Use) Uses;

void add_slot_uses(const Device *device, const BoundSet *bound, const Slot *slot, Uses *uses);
bool was_updated(const Device *device, const Use *use);
void write_descriptors(const Device *device, Set *set, const VkWriteDescriptorSet *write);
Set *pushed_set(const Device *device, VkCommandBuffer handle, VkPipelineLayout pipeline_layout, uint32_t index);
void free_layouts(Device *device);

// commands.c

typedef struct Queue Queue;
// A batch, and all before it on its queue.
typedef struct {
  Queue *queue;
  uint64_t batch;
} Point;

typedef struct {
  Object object;
  VkCommandBufferUsageFlags usage;
  bool can_time, can_copy, uses_addresses, is_suspended, has_unsettled_copies;
  // Differs each time that any command buffer is begun.
  uint64_t recording;
  VkPipeline pipeline;
  LIST(BoundSet) sets;
  Uses uses, launch_uses;
  uint32_t steps;
  Shelf shelf;
  VkQueryPool queries;
  uint32_t queries_used;
  Piece times;
  Point submitted;
} Commands;

void drop_copies(Device *device, Commands *commands);
void add_address_uses(const Device *device, Uses *uses);
// Sorts them, and joins those that overlap and agree on writing.
void merge_uses(Uses *uses);

// outputs.c

void start_timing(Device *device, Commands *commands);
void stop_timing(Device *device, Commands *commands);
// Ends a step, with copies of what these uses may have written.
void copy_outputs(Device *device, Commands *commands, Uses *uses);
void settle_copies(Device *device, Commands *commands);
// Whether it can run again before the host has read its copies.
bool must_move_pieces(const Commands *commands);
// Pieces that must move are copied by `mover`, and lost without one.
void take_pieces(Device *device, Shelf *shelf, VkCommandBuffer mover, const Commands *from, uint32_t first_step);

// mapped.c

// As a tag: only the shadow is to have the bytes.
#define UNLOGGED UINT32_MAX

void note_bytes(uint32_t tag, uint64_t batch, uint32_t step, VkBuffer buffer, Span span, const uint8_t *bytes);
void watch_new_memory(Memory *memory, const VkMemoryAllocateInfo *info);
bool is_watched(const Buffer *buffer);
bool is_in_cpu_reach(const Buffer *buffer, Span span);
// False if the host cannot have written to it since this was last asked.
bool may_have_changed(Buffer *buffer, Span span);
// These take the bytes from a copy or, if that is null, from the mapping.
void note_changes(Device *device, Buffer *buffer, Span span, uint64_t batch, const uint8_t *copy);
void note_whole(Device *device, Buffer *buffer, Span span, uint32_t tag, uint64_t batch, const uint8_t *copy);
// Looks for the host's writes, if the CPU can and the range is no longer than the limit.
void look_at(Device *device, const Use *use, uint64_t limit);
uint64_t quick_look_limit(void);

// batches.c, results.c and waits.c

typedef struct {
  VkSemaphore semaphore;
  uint64_t value;
  Point point;
} Signal;
typedef LIST(VkCommandBuffer) CommandList;
typedef struct Batch {
  struct Batch *next;
  uint64_t number;
  // It awaits a value that nothing had been submitted to signal.
  bool is_early;
  LIST(Signal) awaited;
  // Those that the CPU is to look at when it is done.
  Uses uses;
  Shelf shelf;
  // What the driver is given, and the layer's own among them.
  CommandList commands, own;
} Batch;
struct Queue {
  Object object;
  uint32_t family;
  Batch *oldest, *newest;
  VkCommandPool pool;
  CommandList spare, unsure;
};

Batch *add_batch(Device *device, Queue *queue, const CommandList *given, bool can_insert);
void await_semaphore(Device *device, Batch *batch, VkSemaphore semaphore, uint64_t value);
void signal_semaphore(Device *device, Point point, VkSemaphore semaphore, uint64_t value);
void signal_fence(Device *device, Queue *queue, VkFence fence);
// The program reuses a command buffer, so that has finished, though no wait has shown it.
void assume_done(Device *device, Point point);
// Frees it, and says whether it left anything to log.
bool finish_batch(Device *device, Queue *queue, Batch *batch, bool is_sure);
void look_at_finished(Device *device);

// loader.c

struct Device {
  Device *next_device;
  const void *key;
  VkDevice handle;
  PFN_vkGetDeviceProcAddr get_next;
  PFN_vkSetDeviceLoaderData set_loader_data;
  bool is_recorded;
  PFN_vkVoidFunction next[COMMAND_COUNT];
  VkPhysicalDeviceMemoryProperties memory;
  LIST(VkQueueFamilyProperties) families;
  LIST(Object *) buckets;
  size_t object_count, early_batches;
  LIST(Queue *) queues;
  LIST(Buffer *) addressed;
  Layout *layouts;
  Staging staging;
};

#define VK(device, name) ((PFN_##name)(device)->next[ID_##name])
Device *device_of(const void *dispatchable);

// python.c

extern const char taichi_reporter[];
void start_python_reporter(void);
// What pytest says of the test that it is running, or null. The pointer changes when the test does.
const char *running_test(void);

// calls.c

EXPORT void kernelscope_annotate(const char *json);

typedef struct {
  uint32_t id;
  enum { IS_WAIT = 1, IS_LATE = 2, HAS_SITE = 4, IS_TIMED = 8, MAY_FAIL = 16 } traits;
  const void *args;
  Device *device;
  PFN_vkVoidFunction next;
  uint32_t site;
  uint64_t start_ns, end_ns;
  int64_t result;
  bool is_locked, is_silent, must_flush;
  // From one hook to the next.
  void *state;
} Call;

void begin_call(Call *call, const void *return_address);
void call_down(Call *call);
// Takes the lock, and says whether the call succeeded.
bool resume_call(Call *call);
void end_call(Call *call);
void log_call(const Call *call);

// The build finds these in the source, and has the command's entry points call them. BEFORE and AFTER hold the
// lock, and AFTER runs only on success. INSTEAD replaces the call to the driver, and does not hold it.
#define HOOK(when, name)                                                                                               \
  void when##_##name(__attribute__((unused)) Call *call, __attribute__((unused)) const name##_args *args)
#define BEFORE(name) HOOK(before, name)
#define INSTEAD(name) HOOK(instead, name)
#define AFTER(name) HOOK(after, name)
#define FORGETS(name, kind, member)                                                                                    \
  BEFORE(name) { forget(call->device, find(call->device, kind, args->member)); }
#define NEXT(name) ((PFN_##name)call->next)
