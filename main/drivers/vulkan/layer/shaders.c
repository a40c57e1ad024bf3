// Which slots a kernel uses and may write, by following each variable through the pointers that are made from it. It
// errs toward writing: the importer reads the module properly, and drops the copies that it does not need.
#include "layer.h"

#define HEADER_WORDS 5
#define MOST_IDS (1 << 22)
#define OP_FUNCTION 54
#define FIRST_EXTENSION_OP 4096

typedef struct {
  uint32_t set, binding;
  // The variable that this pointer or image is from.
  uint32_t variable;
  bool has_binding, is_image, is_used, is_written;
} Id;

typedef struct {
  Id *ids;
  uint32_t bound;
  const uint32_t *words;
  uint32_t count;
} Scan;

static Id *id_at(const Scan *scan, uint32_t word) {
  return &scan->ids[word < scan->count && scan->words[word] < scan->bound ? scan->words[word] : 0];
}

static Id *use(const Scan *scan, uint32_t word) {
  Id *variable = &scan->ids[id_at(scan, word)->variable];
  variable->is_used = true;
  return variable;
}

static void write_from(const Scan *scan, uint32_t first, uint32_t last) {
  for (uint32_t word = first; word <= last && word < scan->count; word++) use(scan, word)->is_written = true;
}

static void derive(const Scan *scan, uint32_t word) {
  Id *result = id_at(scan, 2);
  if (use(scan, word) != scan->ids && result != scan->ids) result->variable = id_at(scan, word)->variable;
}

static void scan_declaration(const Scan *scan, uint32_t op, Kernel *kernel, uint32_t *entries) {
  const uint32_t *words = scan->words;
  if (op == 15) kernel->has_several_entries = ++*entries > 1;
  if (op == 17 && scan->count > 1 && words[1] == 5347) kernel->uses_addresses = true;
  if (scan->count < 4) return;
  if (op == 71 && words[2] == 34) id_at(scan, 1)->set = words[3];
  if (op == 71 && words[2] == 33) {
    id_at(scan, 1)->binding = words[3];
    id_at(scan, 1)->has_binding = true;
  }
  // OpVariable, OpUntypedVariableKHR
  if ((op == 59 || op == 4418) && id_at(scan, 2)->has_binding && id_at(scan, 2) != scan->ids) {
    id_at(scan, 2)->variable = words[2];
    id_at(scan, 2)->is_image = words[3] == 0;
  }
}

static void scan_statement(const Scan *scan, uint32_t op) {
  switch (op) {
  case 61: // OpLoad
    if (use(scan, 3)->is_image) derive(scan, 3);
    return;
  case 60:        // OpImageTexelPointer
  case 65 ... 67: // access chains
  case 70:
  case 83: // OpCopyObject
    return derive(scan, 3);
  case 4419 ... 4420: // untyped access chains
  case 4423 ... 4424:
    return derive(scan, 4);
  case 68:   // OpArrayLength
  case 227:  // OpAtomicLoad
  case 4457: // cooperative loads
  case 5302:
  case 5359:
  case 5367:
    use(scan, 3);
    return;
  case 63 ... 64: // OpCopyMemory
    use(scan, 2);
    return write_from(scan, 1, 1);
  case 62: // OpStore, of a pointer too
    return write_from(scan, 1, 2);
  case 99:  // OpImageWrite
  case 228: // OpAtomicStore
  case 254: // OpReturnValue
    return write_from(scan, 1, 1);
  case 124:         // OpBitcast
  case 229 ... 242: // atomics
  case 5614 ... 5615:
  case 6035:
    return write_from(scan, 3, 3);
  case 57:  // OpFunctionCall
  case 169: // OpSelect
  case 245: // OpPhi
    return write_from(scan, 3, UINT32_MAX);
  case 12: // OpExtInst
    return write_from(scan, 5, UINT32_MAX);
  case 4458: // cooperative stores
  case 5303:
  case 5360:
  case 5368:
    return write_from(scan, 1, 1);
  default:
    // Some of these words are literals, which must not make a variable look used.
    for (uint32_t word = 1; op >= FIRST_EXTENSION_OP && word < scan->count; word++)
      scan->ids[id_at(scan, word)->variable].is_written = true;
  }
}

static void release_kernel(__attribute__((unused)) Device *device, Object *object) {
  free(((Kernel *)object)->slots.at);
}

static void scan_module(const VkShaderModuleCreateInfo *info, Kernel *kernel) {
  const uint32_t *code = info->pCode, *end = code + info->codeSize / 4;
  if (end - code < HEADER_WORDS || code[0] != 0x07230203 || code[3] > MOST_IDS) return;
  Scan scan = {.ids = allocate(((size_t)code[3] + 1) * sizeof(Id)), .bound = code[3]};
  // Twice, since a phi may name a pointer that is made further on.
  for (int pass = 0; pass < 2; pass++) {
    bool is_in_function = false;
    uint32_t entries = 0;
    for (scan.words = code + HEADER_WORDS; scan.words < end; scan.words += scan.count) {
      uint32_t op = *scan.words & 0xffff;
      scan.count = *scan.words >> 16;
      if (scan.count == 0 || scan.count > end - scan.words) break;
      is_in_function |= op == OP_FUNCTION;
      if (is_in_function) scan_statement(&scan, op);
      else scan_declaration(&scan, op, kernel, &entries);
    }
  }
  for (const Id *id = scan.ids + 1; id < scan.ids + scan.bound; id++)
    if (id->has_binding && id->is_used) PUSH(kernel->slots, ((Slot){id->set, id->binding, id->is_written}));
  free(scan.ids);
}

static Kernel *track_kernel(Device *device, Kind kind, const void *handle) {
  Kernel *kernel = track(device, kind, handle, sizeof *kernel);
  kernel->object.release = release_kernel;
  return kernel;
}

AFTER(vkCreateShaderModule) {
  Kernel *shader = track_kernel(call->device, SHADER, *args->pShaderModule);
  scan_module(args->pCreateInfo, shader);
  note(NOTE_SLOTS, NULL, 0, shader->slots.at, shader->slots.count * sizeof(Slot));
}

AFTER(vkCreateComputePipelines) {
  for (uint32_t i = 0; i < args->createInfoCount; i++) {
    if (!args->pPipelines[i]) continue;
    const VkPipelineShaderStageCreateInfo *stage = &args->pCreateInfos[i].stage;
    const VkShaderModuleCreateInfo *code = find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const Kernel *shader = find(call->device, SHADER, stage->module);
    Kernel *kernel = track_kernel(call->device, PIPELINE, args->pPipelines[i]);
    if (shader) {
      kernel->uses_addresses = shader->uses_addresses;
      kernel->has_several_entries = shader->has_several_entries;
      EACH (slot, shader->slots) PUSH(kernel->slots, *slot);
    } else if (code) scan_module(code, kernel);
  }
}

FORGETS(vkDestroyShaderModule, SHADER, shaderModule)
FORGETS(vkDestroyPipeline, PIPELINE, pipeline)
