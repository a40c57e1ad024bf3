// launches KERNEL COUNT PER_SUBMIT PER_WAIT [by-hand]. By hand, it takes the times and copies that a recording does.
#include <sys/resource.h>
#include <time.h>

// GFXReconstruct would follow them.
#define IGNORED NULL
#include "helper.h"

#define PARTICLES 9261

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void order(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to,
                  VkAccessFlags used) {
  vkCmdPipelineBarrier(commands, from, to, 0, 1,
                       INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = written, .dstAccessMask = used), 0, NULL,
                       0, NULL);
}

int main(int given, char **words) {
  if (given < 5) return 2;
  bool is_tiny = strcmp(words[1], "add") == 0, is_by_hand = given > 5;
  uint32_t count = strtoul(words[2], NULL, 10), per_submit = strtoul(words[3], NULL, 10),
           per_wait = strtoul(words[4], NULL, 10);
  uint32_t size = is_tiny ? 4 : 4 * PARTICLES;
  start_with(NULL, NULL);
  Kernel kernel = is_tiny ? KERNEL("add", "add") : KERNEL("pairs", "pairs");
  Buffer source = buffer("source", size, DEVICE, 0), target = buffer("target", size, DEVICE, 0);
  Buffer copies = buffer("copies", is_by_hand ? size * per_wait : 4, HOST, 0);
  VkDescriptorSet set = set_of(kernel, source, target);
  VkQueryPool queries;
  OK(vkCreateQueryPool(device,
                       INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP,
                            .queryCount = 2 * per_wait),
                       NULL, &queries));
  uint64_t *times = calloc(2 * (size_t)per_wait, sizeof *times);
  VkCommandBuffer commands = begin(), *all = (VkCommandBuffer *)calloc(per_wait, sizeof(VkCommandBuffer));
  vkCmdFillBuffer(commands, source.handle, 0, VK_WHOLE_SIZE, 0x3f000000);
  vkCmdFillBuffer(commands, target.handle, 0, VK_WHOLE_SIZE, 0);
  barrier(commands);
  launch(commands, kernel, set, 0);
  finish(commands);
  OK(vkAllocateCommandBuffers(device,
                              INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                   .commandPool = command_pool, .commandBufferCount = per_wait / per_submit),
                              all));

  const VkPipelineStageFlags shader = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
  double start = now_ms();
  for (uint32_t i = 0; i < count; i++) {
    uint32_t slot = i % per_wait;
    commands = all[slot / per_submit];
    if (i % per_submit == 0) {
      OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                             .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)));
      if (is_by_hand) vkCmdResetQueryPool(commands, queries, 2 * slot, 2 * per_submit);
    }
    bind(commands, kernel, set, i);
    if (is_by_hand) vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * slot);
    vkCmdDispatch(commands, is_tiny ? 1 : (PARTICLES + 63) / 64, 1, 1);
    if (is_by_hand) {
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * slot + 1);
      order(commands, shader, VK_ACCESS_SHADER_WRITE_BIT, transfer, VK_ACCESS_TRANSFER_READ_BIT);
      vkCmdCopyBuffer(commands, target.handle, copies.handle, 1,
                      &(VkBufferCopy){0, sizeof size * size * slot, sizeof size * size});
    }
    order(commands, is_by_hand ? shader | transfer : shader, VK_ACCESS_SHADER_WRITE_BIT, shader,
          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    if ((i + 1) % per_submit == 0) submit(end(commands), NULL);
    if (slot + 1 < per_wait) continue;
    OK(vkQueueWaitIdle(queues[0]));
    if (is_by_hand)
      OK(vkGetQueryPoolResults(device, queries, 0, 2 * per_wait, 2 * sizeof *times * per_wait, times, sizeof *times,
                               VK_QUERY_RESULT_64_BIT));
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  (void)fprintf(stderr, "{\"phaseMs\":%.2f,\"peakMiB\":%.1f}\n", now_ms() - start, (double)usage.ru_maxrss / 1024);
  free(times);
  free((void *)all);
}
