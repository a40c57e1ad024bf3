// What a recording does to the file that it replaces, and what is left of one that is killed.
import { chmodSync, copyFileSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../main/host/paths.ts';
import { CLI, inspect, json, kernelscope, program, query, scratchFile, start } from './support.ts';

const RELEASED = join(packageRoot, 'test/fixtures/format-1.ktrace');
const launches = (count) => `for (let i = 0; i < ${count}; i++) {
  compute((pass) => addOne(pass, data).dispatchWorkgroups(1)); await device.queue.onSubmittedWorkDone(); }`;
const counting = (source) =>
  program(`const data = buffer('data', 16); const addOne = kernel('add_one', ADD_ONE);\n${source}`);
const uploads = (mebibytes) => `const noise = buffer('noise', 1 << 20);
for (let i = 0; i < ${mebibytes}; i++) device.queue.writeBuffer(noise, 0, (await import('node:crypto')).randomBytes(1 << 20));`;

function newPlace(old?: string) {
  const [folder, temporary] = [scratchFile(' folder'), scratchFile(' tmp')];
  for (const made of [folder, temporary]) mkdirSync(made);
  const trace = join(folder, 'app.ktrace');
  if (old) {
    copyFileSync(old, trace);
    chmodSync(trace, 0o640);
  }
  const isOld = () => readFileSync(trace).equals(readFileSync(old));
  return { folder, temporary, trace, isOld, left: () => [...readdirSync(folder), ...readdirSync(temporary)] };
}

const force = (trace, file, ...flags) => ['record', '--force', '-o', trace, ...flags, '--', process.execPath, file];

describe.skipIf(process.platform === 'win32')('--force', () => {
  test.each([
    ['a mistyped script', () => 'no-such-script.mjs', []],
    ['a program without launches', () => counting(''), []],
    ['a mistyped script under --until-fail', () => 'no-such-script.mjs', ['--until-fail', 2]],
  ])('keeps the old trace after %s', async (_, file, flags) => {
    const { trace, isOld, left } = newPlace(RELEASED);
    const { status, stderr } = await kernelscope(force(trace, file(), ...flags));
    expect([status, stderr]).toEqual([2, expect.stringMatching(/No launch was recorded, so .* was not replaced/)]);
    expect([isOld(), left()]).toEqual([true, ['app.ktrace']]);
  });

  test('keeps the old trace, and the new launches beside it, when the disk fills', async () => {
    const { trace, folder, isOld } = newPlace(RELEASED);
    const command = [process.execPath, CLI, ...force(trace, counting(launches(1) + uploads(64)))];
    const { status, stderr } = await start('bash', ['-c', 'ulimit -f 36864; exec "$@"', 'bash', ...command]).ended;
    expect([status, stderr]).toEqual([2, expect.stringMatching(/disk is full.* is unchanged, and .*app.new.ktrace/)]);
    expect(isOld()).toBe(true);
    expect(await inspect(join(folder, 'app.new.ktrace')).run()).toMatchObject({ launches: 1, complete: false });
  });

  test.each([
    ['record', (to) => force(to, counting(launches(1)))],
    ['a pipeline test', (to) => ['record', '--force', '-o', to, join(packageRoot, 'test/fixtures/halve.test')]],
    ['reduce', (to, from) => ['reduce', from, '--launch', 0, '--force', '-o', to]],
    ['export', (to, from) => ['export', from, '--format', 'perfetto', '--force', '-o', to]],
  ])('of %s goes through a link, and keeps permissions', async (_, args) => {
    const { trace, folder, isOld, left } = newPlace(RELEASED);
    const link = join(folder, 'link');
    symlinkSync(trace, link);
    const { status, stderr } = await kernelscope(args(link, newPlace(RELEASED).trace));
    expect(status, stderr).toBe(0);
    expect([isOld(), statSync(trace).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([false, 0o640, true]);
    expect(left()).toEqual(['app.ktrace', 'link']);
  });

  test('never replaces its own input through a link', async () => {
    const { trace, folder, isOld } = newPlace(RELEASED);
    const link = join(folder, 'link');
    symlinkSync(trace, link);
    for (const args of [
      ['export', trace, '--format', 'perfetto'],
      ['reduce', trace, '--launch', 0],
    ])
      expect((await kernelscope([...args, '--force', '-o', link])).stderr).toContain('cannot replace');
    expect(isOld()).toBe(true);
  });
});

describe.skipIf(process.platform === 'win32')('a recording whose process group is killed', () => {
  /** The program makes each step of its source when it is sent a line, and the first at once. */
  async function startRecording({ trace, temporary }, ...steps) {
    const pause = `;console.log('ready'); await new Promise((go) => process.stdin.once('data', go));`;
    const file = counting(steps.map((step) => step + pause).join('\n'));
    const options = { detached: true, env: { TMPDIR: temporary } };
    const { child, output, ended } = start(process.execPath, [CLI, ...force(trace, file)], options);
    const ready = (step) => expect.poll(() => output.stdout, { timeout: 60_000 }).toBe('ready\n'.repeat(step));
    await ready(1);
    return {
      signal: (name) => process.kill(child.pid, name),
      next: () => (child.stdin.write('\n'), ready(2)),
      kill: () => (process.kill(-child.pid, 'SIGKILL'), ended),
      end: () => (child.stdin.end(), ended),
    };
  }

  async function expectRecovered({ trace, left }, count) {
    expect((await json('info', trace)).runs).toMatchObject([
      { launches: count, waits: count, withoutTime: 0, complete: false, ending: expect.stringContaining('recovered') },
    ]);
    expect(await inspect(trace).values('data')).toEqual(Array(4).fill(count));
    expect(left().filter((name) => name !== 'copy.ktrace')).toEqual([trace.split('/').at(-1)]);
  }

  test('is recovered once, by whoever opens it first', async () => {
    const place = newPlace();
    await (await startRecording(place, launches(49))).kill();
    expect(readdirSync(place.temporary)).toHaveLength(1);
    const opened = await Promise.all([json('info', place.trace), json('info', place.trace)]);
    expect(opened.map(({ runs }) => runs[0].launches)).toEqual([49, 49]);
    await expectRecovered(place, 49);
  });

  test('is left alone while alive, and recovered under a new name and not through a copy', async () => {
    const place = newPlace();
    const recording = await startRecording(place, launches(2) + uploads(40) + launches(1), launches(4));
    const written = () =>
      inspect(place.trace)
        .run()
        .catch(() => ({}));
    await expect
      .poll(written, { timeout: 60_000 })
      .toMatchObject({ launches: 3, ending: expect.stringContaining('not finished') });
    expect(readdirSync(place.temporary)).toHaveLength(1);
    await recording.next();
    await recording.kill();

    const [copy, renamed] = ['copy.ktrace', 'renamed.ktrace'].map((name) => join(place.folder, name));
    copyFileSync(place.trace, copy);
    await kernelscope(['info', copy]);
    expect(readdirSync(place.temporary)).toHaveLength(1);
    // The kill may have come in the middle of a write.
    for (const end of ['', '-journal']) if (existsSync(place.trace + end)) renameSync(place.trace + end, renamed + end);
    expect(await inspect(renamed).run()).toMatchObject({ launches: 7 });
    await expectRecovered({ ...place, trace: renamed }, 7);
  });

  test('replaces the old trace when that is next opened', async () => {
    const place = newPlace(RELEASED);
    await (await startRecording(place, launches(3))).kill();
    expect(place.isOld()).toBe(true);
    await expectRecovered(place, 3);
    expect(statSync(place.trace).mode & 0o777).toBe(0o640);
  });

  test('is finished by its writer, if that survives', async () => {
    const { trace, left, ...place } = newPlace(RELEASED);
    const recording = await startRecording({ trace, ...place }, launches(3));
    recording.signal('SIGKILL');
    await recording.end();
    expect([query(trace, 'SELECT launch FROM launches').length, left()]).toEqual([3, ['app.ktrace']]);
  });

  test('is not mixed into another trace that was copied over it', async () => {
    const place = newPlace();
    await (await startRecording(place, launches(3))).kill();
    writeFileSync(`${place.trace}-journal`, '');
    writeFileSync(place.trace, readFileSync(RELEASED));
    expect((await json('info', place.trace)).runs[0].complete).toBe(true);
    expect(readdirSync(place.temporary)).toHaveLength(1);
  });

  test("does not follow a link that has taken its spool's name", async () => {
    const place = newPlace();
    await (await startRecording(place, launches(3))).kill();
    const [spool, moved] = [join(place.temporary, readdirSync(place.temporary)[0]), scratchFile(' moved')];
    renameSync(spool, moved);
    symlinkSync(moved, spool);
    const { stdout } = await kernelscope(['info', place.trace]);
    expect([stdout.includes('recovered'), existsSync(join(moved, 'bin'))]).toEqual([false, true]);
  });
});

test.each([
  [['node', 'app.mjs', '--token', 'swordfish'], 'node'],
  [[`KEY="a swordfish" OTHER=$(cat swordfish) "my node" app.mjs swordfish`], '"my node"'],
])('a reduced trace holds the program of %j and none of its arguments', async (command, kept) => {
  const [{ trace }, small] = [newPlace(RELEASED), scratchFile('.ktrace')];
  const db = new Database(trace);
  db.prepare('UPDATE runs SET command = ?').run(JSON.stringify(command));
  db.close();
  expect((await json('reduce', trace, '--launch', 0, '-o', small)).runs[0].command).toEqual([kept]);
  expect(readFileSync(small).includes('swordfish')).toBe(false);
});
