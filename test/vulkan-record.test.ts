import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { LAVAPIPE } from '../scripts/test-tools.ts';
import { json, kernelscope, recordCommand, scratchFile } from './support.ts';
import { canRunVulkan, disguised, recordVulkan, validated, vulkanProgram } from './vulkan-support.ts';

const target = (recorded, label = 'target') => recorded.values(label, '--as', 'u32', '--after', 0);

describe.skipIf(!canRunVulkan).concurrent('recording Vulkan', () => {
  test.each([
    ['killed', 'SIGKILL', 0],
    ['crashed', 'SIGSEGV', 1],
  ])('a program that is %s leaves what it waited for', async (scene, signal, unsubmitted) => {
    const recorded = await recordVulkan('endings', [scene]);
    const ending = `the program was killed by ${signal}`;
    expect(await recorded.run()).toMatchObject({ complete: false, ending, launches: 1, withoutTime: 0, unsubmitted });
    expect(await target(recorded)).toEqual([11, 13, 15, 17]);
  });

  test('follows a shell, a fork and an exec, whatever hides implicit layers', async () => {
    const env = { ...LAVAPIPE, VK_IMPLICIT_LAYER_PATH: '/nowhere', VK_LOADER_LAYERS_DISABLE: '~all~' };
    const recorded = await recordCommand(['sh', '-c', '"$0" forked; true', vulkanProgram('endings')], [], { env });
    expect(recorded.stdout).toBe('parent: 11,13,15,17\nchild: 11,13,15,17\nparent: 12,15,18,21\n');
    expect(await recorded.run()).toMatchObject({ complete: true, launches: 3, devices: [{}, {}] });
    expect((await recorded.launches()).map(({ kernel }) => kernel)).toEqual(['parent', 'child', 'parent']);
    expect(recorded.query("SELECT count(*) AS n FROM objects WHERE label = 'made before the fork'")).toEqual([
      { n: 1 },
    ]);
  });

  test('tells the queues of successive devices apart, though they have one address', async () => {
    const recorded = await recordVulkan('endings', ['restarted']);
    expect(recorded.status, recorded.stderr).toBe(0);
    const rounds = recorded.stdout.trim().split('\n').length;
    expect(await recorded.run()).toMatchObject({ complete: true, launches: rounds });
    expect(
      recorded.query('SELECT count(DISTINCT queue) AS queues, count(DISTINCT device) AS devices FROM submits'),
    ).toEqual([{ queues: rounds, devices: rounds }]);
    const replayed = await kernelscope(['replay', recorded.trace], { env: LAVAPIPE });
    expect(replayed.status, replayed.stdout + replayed.stderr).toBe(0);
  });

  test('asks ggml to name its kernels', async () => {
    const { stdout } = await recordCommand(['printenv', 'GGML_VK_DEBUG_MARKERS']);
    expect(stdout).toBe('1\n');
  });

  test('destroys an instance under an older loader', async () => {
    const recorded = await recordVulkan('endings', ['tidy'], [], disguised());
    expect(recorded.status, recorded.stderr).toBe(0);
  });

  test('passes on what it does not understand, and names it', async () => {
    const recorded = await recordVulkan('endings', ['unsupported'], [], validated());
    expect(recorded.stdout).toContain('target: 12,15,18,21');
    // The other tests rest on the validation layer's being heard.
    expect(recorded.stdout).toContain('VUID-VkSubmitInfo-pNext-pNext');
    const { complete, ending } = await recorded.run();
    expect(complete).toBe(false);
    expect(ending).toContain('vkCmdBeginConditionalRenderingEXT');
    expect(ending).toContain('a struct of type 1000999000 in vkQueueSubmit');
    expect((await kernelscope(['check', recorded.trace])).status).toBe(3);
  });

  test('copies no more output than the budget', async () => {
    const recorded = await recordVulkan('endings', ['large'], ['--budget', 4]);
    expect(await recorded.run()).toMatchObject({ complete: true, launches: 5, withoutContents: 2, withoutTime: 0 });
  });

  test.each([[[]], [['--light']]])(
    "keeps the host's writes in order against encoding and waiting %j",
    async (flags) => {
      const { findings } = await json('check', (await recordVulkan('endings', ['careless'], flags)).trace);
      expect(findings.map(({ kind, buffer }) => `${kind} ${buffer}`).sort()).toEqual([
        'missing-wait source',
        'overwritten-upload source',
      ]);
    },
  );

  test('names the module where there is no debug information', async () => {
    const stripped = scratchFile('');
    execFileSync('strip', ['--strip-debug', '-o', stripped, vulkanProgram('endings')]);
    const recorded = await recordCommand([stripped, 'tidy'], [], { env: LAVAPIPE });
    expect((await recorded.launch(0)).site.frame).toMatchObject({ file: stripped, line: 0, function: 'launch' });
  });
});
