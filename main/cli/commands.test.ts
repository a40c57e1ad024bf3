import { Command } from 'commander';
import { expect, test } from 'vitest';
import { commandsFor } from './commands.ts';

async function namesLoadedFor(word) {
  const program = new Command().enablePositionalOptions();
  for (const register of await commandsFor(word)) register(program);
  return program.commands.map((command) => command.name());
}

test('each command loads without the others', async () => {
  const all = await namesLoadedFor('--help');
  for (const name of all) {
    const loaded = await namesLoadedFor(name);
    expect(loaded).toContain(name);
    expect(loaded.length, name).toBeLessThan(all.length);
  }
});

test('the version loads no command, and a trace or nothing loads the default one', async () => {
  expect(await namesLoadedFor('--version')).toEqual([]);
  expect(await namesLoadedFor('some.ktrace')).toContain('open');
  expect(await namesLoadedFor(undefined)).toContain('open');
});
