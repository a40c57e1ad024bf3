// A correct program of random commands, for each seed that is given. It prints all that its buffers end up holding.
#include "helper.h"

#define WORDS 320
#define STEPS 120
#define ALIGNED_WORDS 64

static uint32_t state;

static uint32_t below(uint32_t bound) {
  state = state * 1664525 + 1013904223;
  return (state >> 8) % bound;
}

static VkDescriptorBufferInfo some_of(Buffer buffer) {
  VkDeviceSize offset = sizeof(uint32_t) * ALIGNED_WORDS * below(WORDS / ALIGNED_WORDS);
  return (VkDescriptorBufferInfo){buffer.handle, offset, below(2) ? VK_WHOLE_SIZE : 32};
}

static void encode(VkCommandBuffer commands, Kernel kernel, Buffer source, Buffer target) {
  VkDeviceSize offset = sizeof(uint32_t) * below(WORDS - 8), size = sizeof(uint32_t) * (1 + below(8));
  uint32_t value = below(3) * below(1000), kind = below(6);
  if (kind == 0) vkCmdFillBuffer(commands, target.handle, offset, size, value);
  else if (kind == 1) vkCmdUpdateBuffer(commands, target.handle, offset, size, (uint32_t[8]){value, 1, 2, state});
  else if (kind == 2)
    vkCmdCopyBuffer(commands, source.handle, target.handle, 1,
                    &(VkBufferCopy){sizeof value * below(WORDS - 8), offset, size});
  else {
    VkDescriptorSet set = empty_set(kernel);
    VkDescriptorBufferInfo from = some_of(source), to = some_of(target);
    vkUpdateDescriptorSets(device, 1, WRITE_BOTH(set, STORAGE, from, to), 0, NULL);
    bind(commands, kernel, set, value);
    vkCmdDispatch(commands, 1 + below(2), 1, 1);
  }
  barrier(commands);
}

static void refresh(Buffer buffer) {
  OK(vkInvalidateMappedMemoryRanges(
      device, 1, INFO(VkMappedMemoryRange, MAPPED_MEMORY_RANGE, .memory = buffer.memory, .size = VK_WHOLE_SIZE)));
}

static void run(Kernel kernel, const char *seed) {
  const Place places[] = {HOST, SLOW, INCOHERENT, DEVICE};
  Buffer all[COUNT(places)];
  char label[64];
  VkCommandBuffer commands = begin();
  for (uint32_t i = 0; i < COUNT(all); i++) {
    (void)snprintf(label, sizeof label, "%s.%u", seed, i);
    Buffer under = buffer("under", WORDS, places[i], i * 1000);
    vkDestroyBuffer(device, under.handle, NULL);
    all[i] = buffer_over(label, WORDS, under, 0);
  }
  vkCmdFillBuffer(commands, all[3].handle, 0, VK_WHOLE_SIZE, 3);
  barrier(commands);
  for (int step = 0; step < STEPS; step++) {
    uint32_t target = below(COUNT(all)), choice = below(10);
    if (choice > 2) {
      encode(commands, kernel, all[(target + 1 + below(COUNT(all) - 1)) % COUNT(all)], all[target]);
      continue;
    }
    submit(end(commands), NULL);
    commands = begin();
    if (choice == 0) continue;
    OK(vkQueueWaitIdle(queues[0]));
    if (!all[target].host) continue;
    refresh(all[target]);
    for (uint32_t writes = below(4); writes > 0; writes--) all[target].host[below(WORDS)] = step;
    flush(all[target]);
  }
  // So that the trace sees the host's last writes too.
  for (uint32_t i = 0; i < 3; i++) launch(commands, kernel, set_of(kernel, all[3], all[i]), 0);
  finish(commands);
  for (uint32_t i = 0; i < 3; i++) {
    refresh(all[i]);
    printf("%s.%u:", seed, i);
    for (uint32_t word = 0; word < WORDS; word++) printf("%s%u", word ? "," : " ", all[i].host[word]);
    puts("");
  }
}

int main(int count, char **words) {
  start_with(NULL, NULL);
  Kernel kernel = KERNEL("add", "add", .scale = 3);
  for (int i = 1; i < count; i++) {
    state = (uint32_t)strtoul(words[i], NULL, 10);
    run(kernel, words[i]);
  }
}
