// Scenes that end badly, fork, or do what a trace cannot hold. Each has a process to itself.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "helper.h"

static Buffer source, target;
static Kernel adding;

static void add_once(const char *label, const char *extension) {
  start_with(NULL, extension);
  source = buffer("source", 4, HOST, 1);
  target = buffer(label, 4, HOST, 10);
  adding = KERNEL(label, "add");
  add(adding, source, target, 0);
  show(label, target);
}

static void killed(void) {
  add_once("target", NULL);
  (void)raise(SIGKILL);
}

// Its last submit never runs.
static void crashed(void) {
  add_once("target", NULL);
  VkSemaphore never = new_semaphore("never", VK_SEMAPHORE_TYPE_TIMELINE);
  VkCommandBuffer commands = begin();
  launch(commands, adding, set_of(adding, source, target), 0);
  VkFence fence = new_fence();
  OK(vkQueueSubmit(queues[0], 1,
                   INFO(VkSubmitInfo, SUBMIT_INFO,
                        .pNext = INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                      .waitSemaphoreValueCount = 1, .pWaitSemaphoreValues = &(uint64_t){1}),
                        .waitSemaphoreCount = 1, .pWaitSemaphores = &never,
                        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT},
                        .commandBufferCount = 1, .pCommandBuffers = (VkCommandBuffer[]){end(commands)}),
                   fence));
  vkWaitForFences(device, 1, &fence, VK_TRUE, 0);
  (void)raise(SIGSEGV);
}

// One child leaves at once, with calls of its parent's that are not yet written. The other starts this program anew.
static void forked(void) {
  add_once("parent", NULL);
  buffer("made before the fork", 4, HOST, 0);
  if (fork() == 0) exit(0);
  wait(NULL);
  if (fork() == 0) execl("/proc/self/exe", "endings", "tidy", NULL);
  wait(NULL);
  add(adding, source, target, 0);
  show("parent", target);
}

// It runs no destructor, but has destroyed its device.
static void tidy(void) {
  add_once("child", NULL);
  vkDestroyDevice(device, NULL);
  vkDestroyInstance(instance, NULL);
  _exit(0);
}

// Makes one device after another, until a queue has the address of an earlier one.
static void restarted(void) {
  VkQueue earlier[200];
  for (size_t round = 0; round < COUNT(earlier); round++) {
    add_once("target", NULL);
    earlier[round] = queues[0];
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    for (size_t i = 0; i < round; i++)
      if (earlier[i] == earlier[round]) return;
  }
  exit(72);
}

static void unsupported(void) {
  add_once("target", "VK_EXT_conditional_rendering");
  VkCommandBuffer commands = begin();
  EXTENSION(vkCmdBeginConditionalRenderingEXT)(
      commands,
      INFO(VkConditionalRenderingBeginInfoEXT, CONDITIONAL_RENDERING_BEGIN_INFO_EXT, .buffer = source.handle));
  launch(commands, adding, set_of(adding, source, target), 0);
  EXTENSION(vkCmdEndConditionalRenderingEXT)(commands);
  VkBaseInStructure future = {.sType = 1000999000};
  OK(vkQueueSubmit(queues[0], 1,
                   INFO(VkSubmitInfo, SUBMIT_INFO, .pNext = &future, .commandBufferCount = 1,
                        .pCommandBuffers = (VkCommandBuffer[]){end(commands)}),
                   NULL));
  OK(vkQueueWaitIdle(queues[0]));
  show("target", target);
}

// Each launch leaves 1 MiB.
static void large(void) {
  add_once("target", NULL);
  Buffer big = buffer("large", 1 << 18, DEVICE, 0);
  for (int i = 0; i < 4; i++) add(adding, source, big, 0);
}

// The first argument is overwritten before its launch is submitted, and the second while its launch may be running.
static void careless(void) {
  add_once("target", NULL);
  VkCommandBuffer commands = begin();
  for (uint32_t i = 0; i < 2; i++) {
    source.host[0] = 20 + i;
    launch(commands, adding, set_of(adding, source, target), 0);
  }
  submit(end(commands), NULL);
  source.host[3] = 30;
  OK(vkQueueWaitIdle(queues[0]));
}

int main(__attribute__((unused)) int count, char **words) {
  const Scene scenes[] = {SCENE(killed),    SCENE(crashed),     SCENE(forked), SCENE(tidy),
                          SCENE(restarted), SCENE(unsupported), SCENE(large),  SCENE(careless)};
  play(scenes, COUNT(scenes), words[1]);
}
