// Which buffer is in each slot. A set's buffer descriptors lie in one array in the order of their bindings, so that an
// update which runs past the end of one binding goes on in the next.
#include "layer.h"

typedef struct {
  uint32_t binding, count, first, first_offset;
  uint32_t is_dynamic, is_loose;
} Binding;

// Kept until the device goes, and shared by equal layouts, since sets outlive the layouts that they were made from.
struct Layout {
  Layout *next;
  LIST(Binding) bindings;
  uint32_t offset_count;
};

// One for a set layout, and one for each set of a pipeline layout.
typedef struct {
  Object object;
  uint32_t count;
  const Layout *sets[];
} Layouts;

typedef struct {
  Object object;
  Descriptor descriptor;
} View;

static bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

static bool is_buffer_descriptor(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || is_dynamic(type);
}

static bool is_view_descriptor(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

static int by_binding(const void *a, const void *b) {
  uint32_t first = ((const Binding *)a)->binding, second = ((const Binding *)b)->binding;
  return (first > second) - (first < second);
}

static const Binding *binding_in(const Layout *layout, uint32_t binding) {
  if (!layout || layout->bindings.count == 0) return NULL;
  return bsearch(&(Binding){.binding = binding}, layout->bindings.at, layout->bindings.count, sizeof(Binding),
                 by_binding);
}

static const Layout *shared_layout(Device *device, Layout made) {
  size_t size = made.bindings.count * sizeof(Binding);
  if (size == 0) return NULL;
  qsort(made.bindings.at, made.bindings.count, sizeof(Binding), by_binding);
  uint32_t descriptors = 0;
  EACH (binding, made.bindings) {
    binding->first = descriptors;
    binding->first_offset = made.offset_count;
    descriptors += binding->count;
    if (binding->is_dynamic) made.offset_count += binding->count;
  }
  for (Layout *known = device->layouts; known; known = known->next) {
    if (known->bindings.count != made.bindings.count || memcmp(known->bindings.at, made.bindings.at, size) != 0)
      continue;
    free(made.bindings.at);
    return known;
  }
  made.next = device->layouts;
  return device->layouts = memcpy(allocate(sizeof made), &made, sizeof made);
}

void free_layouts(Device *device) {
  for (Layout *layout = device->layouts, *next; layout; layout = next) {
    next = layout->next;
    free(layout->bindings.at);
    free(layout);
  }
}

static Layouts *track_layouts(Device *device, Kind kind, const void *handle, uint32_t count) {
  Layouts *layouts = track(device, kind, handle, sizeof *layouts + count * sizeof(Layout *));
  layouts->count = count;
  return layouts;
}

static const Layout *layout_of(const Device *device, Kind kind, const void *handle, uint32_t set) {
  const Layouts *layouts = find(device, kind, handle);
  return layouts && set < layouts->count ? layouts->sets[set] : NULL;
}

AFTER(vkCreateDescriptorSetLayout) {
  const VkDescriptorSetLayoutCreateInfo *info = args->pCreateInfo;
  const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
      find_in_chain(info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  Layout made = {0};
  for (uint32_t i = 0; i < info->bindingCount; i++) {
    const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
    VkDescriptorType type = given->descriptorType;
    bool is_mutable = type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
    bool is_loose = is_mutable || (flags && i < flags->bindingCount && flags->pBindingFlags[i]);
    if (given->descriptorCount > 0 && (is_buffer_descriptor(type) || is_view_descriptor(type) || is_mutable))
      PUSH(made.bindings, ((Binding){given->binding, given->descriptorCount, 0, 0, is_dynamic(type), is_loose}));
  }
  track_layouts(call->device, SET_LAYOUT, *args->pSetLayout, 1)->sets[0] = shared_layout(call->device, made);
}

AFTER(vkCreatePipelineLayout) {
  const VkPipelineLayoutCreateInfo *info = args->pCreateInfo;
  Layouts *layouts = track_layouts(call->device, PIPELINE_LAYOUT, *args->pPipelineLayout, info->setLayoutCount);
  for (uint32_t i = 0; i < layouts->count; i++)
    layouts->sets[i] = layout_of(call->device, SET_LAYOUT, info->pSetLayouts[i], 0);
}

AFTER(vkCreateBufferView) {
  const VkBufferViewCreateInfo *info = args->pCreateInfo;
  View *view = track(call->device, BUFFER_VIEW, *args->pView, sizeof *view);
  view->descriptor = (Descriptor){info->buffer, span_at(info->offset, info->range)};
}

FORGETS(vkDestroyDescriptorSetLayout, SET_LAYOUT, descriptorSetLayout)
FORGETS(vkDestroyPipelineLayout, PIPELINE_LAYOUT, pipelineLayout)
FORGETS(vkDestroyBufferView, BUFFER_VIEW, bufferView)

static void release_set(__attribute__((unused)) Device *device, Object *object) {
  free(((Set *)object)->descriptors.at);
}

AFTER(vkCreateDescriptorPool) { track(call->device, SET_POOL, *args->pDescriptorPool, sizeof(Object)); }

AFTER(vkAllocateDescriptorSets) {
  const VkDescriptorSetAllocateInfo *info = args->pAllocateInfo;
  for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
    Set *set = track(call->device, SET, args->pDescriptorSets[i], sizeof *set);
    set->object.release = release_set;
    set->layout = layout_of(call->device, SET_LAYOUT, info->pSetLayouts[i], 0);
    adopt(find(call->device, SET_POOL, info->descriptorPool), &set->object);
  }
}

BEFORE(vkFreeDescriptorSets) {
  for (uint32_t i = 0; i < args->descriptorSetCount; i++)
    forget(call->device, find(call->device, SET, args->pDescriptorSets[i]));
}

BEFORE(vkResetDescriptorPool) { forget_children(call->device, find(call->device, SET_POOL, args->descriptorPool)); }

BEFORE(vkDestroyDescriptorPool) {
  Object *pool = find(call->device, SET_POOL, args->descriptorPool);
  forget_children(call->device, pool);
  forget(call->device, pool);
}

// Null for a binding that holds no buffers.
static Descriptor *descriptors_at(Set *set, uint32_t binding, uint32_t element, uint32_t count) {
  const Binding *found = set ? binding_in(set->layout, binding) : NULL;
  if (!found) return NULL;
  set->updates++;
  LENGTHEN(set->descriptors, (size_t)found->first + element + count);
  return set->descriptors.at + found->first + element;
}

void write_descriptors(const Device *device, Set *set, const VkWriteDescriptorSet *write) {
  Descriptor *written = descriptors_at(set, write->dstBinding, write->dstArrayElement, write->descriptorCount);
  for (uint32_t i = 0; written && i < write->descriptorCount; i++) {
    const View *view =
        is_view_descriptor(write->descriptorType) ? find(device, BUFFER_VIEW, write->pTexelBufferView[i]) : NULL;
    written[i] = view ? view->descriptor : (Descriptor){0};
    if (!is_buffer_descriptor(write->descriptorType)) continue;
    const VkDescriptorBufferInfo *info = &write->pBufferInfo[i];
    written[i] = (Descriptor){info->buffer, span_at(info->offset, info->range)};
  }
}

BEFORE(vkUpdateDescriptorSets) {
  const Device *device = call->device;
  for (uint32_t i = 0; i < args->descriptorWriteCount; i++)
    write_descriptors(device, find(device, SET, args->pDescriptorWrites[i].dstSet), &args->pDescriptorWrites[i]);
  for (uint32_t i = 0; i < args->descriptorCopyCount; i++) {
    const VkCopyDescriptorSet *copy = &args->pDescriptorCopies[i];
    Set *source = find(device, SET, copy->srcSet), *target = find(device, SET, copy->dstSet);
    uint32_t count = copy->descriptorCount;
    // First, since growing one set for the target would move the source.
    if (!descriptors_at(target, copy->dstBinding, copy->dstArrayElement, count)) continue;
    const Descriptor *from = descriptors_at(source, copy->srcBinding, copy->srcArrayElement, count);
    if (from)
      memmove(descriptors_at(target, copy->dstBinding, copy->dstArrayElement, count), from, count * sizeof *from);
  }
}

static BoundSet *bound_set(Commands *commands, uint32_t index) {
  LENGTHEN(commands->sets, (size_t)index + 1);
  return &commands->sets.at[index];
}

static void bind_sets(const Device *device, VkCommandBuffer handle, const VkBindDescriptorSetsInfo *info) {
  Commands *commands = info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT ? find(device, COMMANDS, handle) : NULL;
  for (uint32_t i = 0, next = 0; commands && i < info->descriptorSetCount; i++) {
    BoundSet *bound = bound_set(commands, info->firstSet + i);
    const Layout *layout = layout_of(device, PIPELINE_LAYOUT, info->layout, info->firstSet + i);
    bound->handle = info->pDescriptorSets[i];
    bound->pushed.layout = NULL;
    bound->offsets.count = 0;
    while (bound->handle && layout && bound->offsets.count < layout->offset_count && next < info->dynamicOffsetCount)
      PUSH(bound->offsets, info->pDynamicOffsets[next++]);
  }
}

BEFORE(vkCmdBindDescriptorSets2) { bind_sets(call->device, args->commandBuffer, args->pBindDescriptorSetsInfo); }

BEFORE(vkCmdBindDescriptorSets) {
  if (args->pipelineBindPoint != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  bind_sets(call->device, args->commandBuffer,
            &(VkBindDescriptorSetsInfo){0, NULL, VK_SHADER_STAGE_COMPUTE_BIT, args->layout, args->firstSet,
                                        args->descriptorSetCount, args->pDescriptorSets, args->dynamicOffsetCount,
                                        args->pDynamicOffsets});
}

Set *pushed_set(const Device *device, VkCommandBuffer handle, VkPipelineLayout pipeline_layout, uint32_t index) {
  Commands *commands = find(device, COMMANDS, handle);
  if (!commands) return NULL;
  BoundSet *bound = bound_set(commands, index);
  const Layout *layout = layout_of(device, PIPELINE_LAYOUT, pipeline_layout, index);
  if (bound->pushed.layout != layout) bound->pushed.descriptors.count = 0;
  bound->handle = NULL;
  bound->pushed.layout = layout;
  return &bound->pushed;
}

BEFORE(vkCmdPushDescriptorSet) {
  if (args->pipelineBindPoint != VK_PIPELINE_BIND_POINT_COMPUTE) return;
  Set *set = pushed_set(call->device, args->commandBuffer, args->layout, args->set);
  for (uint32_t i = 0; i < args->descriptorWriteCount; i++)
    write_descriptors(call->device, set, &args->pDescriptorWrites[i]);
}

BEFORE(vkCmdPushDescriptorSet2) {
  const VkPushDescriptorSetInfo *info = args->pPushDescriptorSetInfo;
  if (!(info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT)) return;
  Set *set = pushed_set(call->device, args->commandBuffer, info->layout, info->set);
  for (uint32_t i = 0; i < info->descriptorWriteCount; i++)
    write_descriptors(call->device, set, &info->pDescriptorWrites[i]);
}

bool was_updated(const Device *device, const Use *use) {
  const Set *set = find(device, SET, use->set);
  return set && set->updates != use->updates;
}

void add_slot_uses(const Device *device, const BoundSet *bound, const Slot *slot, Uses *uses) {
  const Set *set = bound->handle ? find(device, SET, bound->handle) : &bound->pushed;
  const Binding *binding = set ? binding_in(set->layout, slot->binding) : NULL;
  if (!binding) return;
  Use use = {.access = slot->writes ? WRITES : READS, .is_loose = binding->is_loose};
  if (binding->is_loose && bound->handle)
    PUSH(*uses, ((Use){.access = use.access, .set = bound->handle, .binding = slot->binding, .updates = set->updates}));
  for (size_t i = 0; i < binding->count && binding->first + i < set->descriptors.count; i++) {
    Descriptor descriptor = set->descriptors.at[binding->first + i];
    size_t offset = binding->is_dynamic ? binding->first_offset + i : SIZE_MAX;
    use.buffer = descriptor.buffer;
    use.span = descriptor.span;
    if (offset < bound->offsets.count)
      use.span = span_at(use.span.start + bound->offsets.at[offset], size_of(use.span));
    if (use.buffer) PUSH(*uses, use);
  }
}
