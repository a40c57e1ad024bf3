import { afterAll, expect, test } from 'vitest';
import { CLI, example, kernelscope, record, scratch, start, write } from './support.ts';
import { warmCommands } from './warm-commands.ts';

test('commands in one process give what each gives in its own', async () => {
  const { trace } = await record(example('barrier-test'));
  for (const args of [['check', trace], ['info', trace], ['dump', trace], ['--version'], ['info', 'absent.ktrace']])
    expect(await kernelscope(args)).toEqual(await start(process.execPath, [CLI, ...args]).ended);
});

const commands = warmCommands(write('.mjs', 'await eval(process.argv[2]);'), scratch);
afterAll(commands.close);
const pid = async () => (await commands.run(['console.log(process.pid)'])).stdout;

test('a command lasts until nothing is left to do, and leaves no status for the next', async () => {
  const first = await pid();
  const late = 'setTimeout(() => { process.stdout.write("é".repeat(1e6)); process.exitCode = 3; }, 20)';
  expect(await commands.run([late])).toEqual({ status: 3, stdout: 'é'.repeat(1e6), stderr: '' });
  expect(await commands.run(['console.error("a")'])).toEqual({ status: 0, stdout: '', stderr: 'a\n' });
  expect(await pid()).toBe(first);
});

test.for([
  ['process.exit(7)', 7],
  ['throw new Error()', 1],
  ['new Promise(() => {})', 13],
  ['process.kill(process.pid, "SIGKILL")', null],
])('%s ends the process, and the next command gets another', async ([code, status]) => {
  const first = await pid();
  expect(await commands.run([code])).toMatchObject({ status });
  expect(await pid()).toMatch(new RegExp(`^(?!${first})\\d+\\n$`));
});
