// A template's data has no type, so it is logged as the writes that it stands for.
#include "layer.h"

typedef struct {
  Object object;
  bool is_for_compute;
  uint32_t count;
  VkDescriptorUpdateTemplateEntry entries[];
} Template;

AFTER(vkCreateDescriptorUpdateTemplate) {
  const VkDescriptorUpdateTemplateCreateInfo *info = args->pCreateInfo;
  size_t size = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
  Template *made = track(call->device, TEMPLATE, *args->pDescriptorUpdateTemplate, sizeof *made + size);
  made->is_for_compute = info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE;
  made->count = info->descriptorUpdateEntryCount;
  memcpy(made->entries, info->pDescriptorUpdateEntries, size);
}

FORGETS(vkDestroyDescriptorUpdateTemplate, TEMPLATE, descriptorUpdateTemplate)

static void apply(const Device *device, const Template *template, Set *set, const void *data) {
  for (uint32_t i = 0; template && i < template->count; i++) {
    const VkDescriptorUpdateTemplateEntry *entry = &template->entries[i];
    if (entry->descriptorType > VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) continue;
    for (uint32_t element = 0; element < entry->descriptorCount; element++) {
      // Only the pointer that suits the type is read.
      const void *info = (const char *)data + entry->offset + element * entry->stride;
      VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    .dstBinding = entry->dstBinding,
                                    .dstArrayElement = entry->dstArrayElement + element,
                                    .descriptorCount = 1,
                                    .descriptorType = entry->descriptorType,
                                    .pImageInfo = info,
                                    .pBufferInfo = info,
                                    .pTexelBufferView = info};
      write_descriptors(device, set, &write);
      note_struct(TYPE_VkWriteDescriptorSet, &write);
    }
  }
}

BEFORE(vkUpdateDescriptorSetWithTemplate) {
  const Device *device = call->device;
  apply(device, find(device, TEMPLATE, args->descriptorUpdateTemplate), find(device, SET, args->descriptorSet),
        args->pData);
}

static void push(const Device *device, VkCommandBuffer commands, const VkPushDescriptorSetWithTemplateInfo *info) {
  const Template *template = find(device, TEMPLATE, info->descriptorUpdateTemplate);
  Set *set = template && template->is_for_compute ? pushed_set(device, commands, info->layout, info->set) : NULL;
  apply(device, template, set, info->pData);
}

BEFORE(vkCmdPushDescriptorSetWithTemplate) {
  push(call->device, args->commandBuffer,
       &(VkPushDescriptorSetWithTemplateInfo){0, NULL, args->descriptorUpdateTemplate, args->layout, args->set,
                                              args->pData});
}

BEFORE(vkCmdPushDescriptorSetWithTemplate2) {
  push(call->device, args->commandBuffer, args->pPushDescriptorSetWithTemplateInfo);
}
