import { chmodSync, lstatSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { appendSuppression } from '../main/engine/check/suppressions.ts';
import { engine, events, json, kernelscope, program, record, scratchFile, write } from './support.ts';

/** An i16 and an i32 packed into six bytes, which the kernel addresses by word. */
const PACKED = `
const root = buffer('root', Uint8Array.from({ length: 24 }, (_, i) => i));
const store = kernel('store', \`@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@compute @workgroup_size(1) fn main() {
  words[2 >> 2] = 0xffffffff; }\`);
compute((pass) => store(pass, root).dispatchWorkgroups(1));
buffer('idle', 8);
await show(root);`;

const layout = (stride, ...fields) => ({
  stride,
  fields: fields.map(([name, type, offset]) => ({ name, type, offset })),
});
const MISALIGNED = layout(6, ['b', 'i16', 0], ['i', 'i32', 2]);
const ALIGNED = layout(8, ['b', 'i16', 0], ['i', 'i32', 4]);
const file = (value) => write('.json', JSON.stringify(value));

let trace;
beforeAll(async () => ({ trace } = await record(program(PACKED))));

describe('declared layouts', () => {
  test.each([
    [
      MISALIGNED,
      'i (i32 at byte 2) is not aligned to 4 bytes, so offset >> 2 gives word 0',
      'i at byte 4, a stride of 8',
      2,
    ],
    [
      layout(8, ['a', 'u32', 0], ['b', 'u8', 3]),
      'b (u8 at byte 3) overlaps a (u32 at byte 0) in byte 3',
      'b at byte 4, a stride of 8',
      3,
    ],
    [layout(4, ['a', 'u32', 0], ['b', 'u32', 4]), 'b (u32 at byte 4) runs past the stride of 4', 'a stride of 8', 4],
    [layout(6, ['i', 'i32', 0], ['b', 'i16', 4]), 'i (i32 at byte 0) is misaligned in element 1', 'a stride of 8', 6],
  ])('fault %# is found, with its fix', async (root, fault, fix, offset) => {
    const { findings } = await json('check', trace, '--layout', file({ root }));
    expect(findings).toMatchObject([{ kind: 'layout-mismatch', buffer: 'root', kernel: 'store', element: { offset } }]);
    expect(findings[0].message).toContain(fault);
    expect(findings[0].message).toContain(`Use ${fix}.`);
    expect(findings[0].locations.map(({ line }) => line)).toEqual([1, 3]);
  });

  test('a buffer that no kernel binds is checked too, and an unknown label is remarked', async () => {
    const report = await json('check', trace, '--layout', file({ root: ALIGNED, idle: MISALIGNED, rot: ALIGNED }));
    expect(report.findings).toMatchObject([{ buffer: 'idle', kernel: null, launch: null }]);
    expect(report.remarks).toEqual(['A layout is declared for "rot", but the trace has no such buffer.']);
  });

  test('a byte order mark, CRLF, comments and trailing commas change nothing', async () => {
    const text = `\uFEFF// ours\r\n{ "root": ${JSON.stringify(MISALIGNED)}, /* more later */\r\n}\r\n`;
    expect(await json('check', trace, '--layout', write('.json', text))).toEqual(
      await json('check', trace, '--layout', file({ root: MISALIGNED })),
    );
  });

  test.each([
    [Buffer.from('\uFEFF{}', 'utf16le'), 'is not UTF-8 text'],
    ['', 'is empty'],
    ['{\n"root": { "stride": 6 "fields": [] } }', 'line 2: not valid JSON: comma expected at "fields"'],
    ['{ "root": {},\n"root": {} }', 'line 2: "root" is given twice'],
    [JSON.stringify({ root: layout(4, ['a', 'int', 0]) }, null, 1), 'line 7: root.fields[0].type: Invalid option'],
  ])('bad file %# is refused with its cause', async (text, cause) => {
    const { status, stderr } = await kernelscope(['check', trace, '--layout', write('.json', text)]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  });

  test('stored layouts apply, in the job too, until a file overrides them', async () => {
    await engine.call('importLayouts', { trace, text: JSON.stringify({ root: MISALIGNED }) });
    expect(await engine.call('getLayouts', { trace })).toEqual({ root: MISALIGNED });
    const { job } = await engine.call('check', { trace });
    await expect.poll(() => events.find((e) => e.job === job && e.type === 'done')?.result.findings).toHaveLength(1);
    expect((await json('check', trace, '--layout', file({ root: ALIGNED }))).findings).toEqual([]);
    await engine.call('setLayout', { trace, buffer: 'root', layout: null });
    expect((await json('check', trace)).findings).toEqual([]);
  });

  test('a check can be cancelled', async () => {
    const { job } = await engine.call('check', { trace });
    await engine.call('cancelJob', { job });
    await expect
      .poll(() => events.findLast((e) => e.job === job))
      .toMatchObject({ type: 'failed', message: 'Cancelled.' });
  });

  async function view(declared, offset, size) {
    const { rows } = await engine.call('listBuffers', { trace, start: 0, count: 1 });
    const [left, right] = ['before', 'after'].map((at) => ({ run: 1, at, launch: 0 }));
    const diff = { trace, buffer: rows[0].id, offset, size, left, right, view: { as: 'layout', layout: declared } };
    const page = await engine.call('getDiffPage', { ...diff, start: 0, count: 100 });
    return { diff, rows: page.rows.map((row) => `${row.offset} ${row.path || row.typeName} ${row.left.join()}`) };
  }

  test('the view counts elements from the start of the buffer', async () => {
    const { diff, rows } = await view(MISALIGNED, 4, 12);
    expect(rows).toEqual(['4 unused 04,05', '6 [1].b 1798', '8 [1].i 185207048', '12 [2].b 3340', '14 unused 0e,0f']);
    expect(await engine.call('findElement', { ...diff, index: 2 })).toBe(3);
    expect(await engine.call('findElement', { ...diff, index: 0 })).toBeNull();
  });

  test('the view shows fields that overlap and overrun', async () => {
    const { diff, rows } = await view(layout(4, ['a', 'u16', 0], ['b', 'u8', 1], ['c', 'u16', 3]), 0, 8);
    expect(rows).toEqual([
      '0 [0].a 256',
      '1 [0].b 1',
      '2 [0] 02',
      '3 [0].c 1027',
      '4 [1].a 1284',
      '5 [1].b 5',
      '6 [1] 06',
      '7 unused 07',
    ]);
    expect(await engine.call('getDiffSummary', { ...diff, bins: 1 })).toMatchObject({
      totalValues: 5,
      changedValues: 3,
    });
  });

  test('dump prints the declared fields', async () => {
    const flags = ['--buffer', 'root', '--layout', file({ root: MISALIGNED }), '--count', 2];
    expect((await json('dump', trace, ...flags)).values).toEqual([
      { b: -1, i: 0x0504ffff },
      { b: 0x0706, i: 0x0b0a0908 },
    ]);
    expect((await kernelscope(['dump', trace, ...flags, '--start', 3])).stdout).toMatch(
      /\n +\[3\] {2}b = 4882 {2}i = 387323156\n$/,
    );
  });
});

describe('suppressions', () => {
  const ENTRY = { kind: 'layout-mismatch', kernel: null, buffer: 'root', variable: null, reason: 'Read "bytewise"' };
  const LINE = '{ "kind": "layout-mismatch", "buffer": "root", "reason": "Read \\"bytewise\\"" }';
  const OLD = '{ "kind": "aliased-binding", "reason": "old" }';

  test('a suppressed finding is listed apart, and an unused entry is remarked', async () => {
    const flags = [
      '--layout',
      file({ root: MISALIGNED }),
      '--suppressions',
      file([ENTRY, { ...ENTRY, kernel: 'gone' }]),
    ];
    expect((await kernelscope(['check', trace, ...flags])).status).toBe(0);
    expect(await json('check', trace, ...flags)).toMatchObject({
      findings: [],
      suppressed: [{ buffer: 'root', reason: ENTRY.reason }],
      remarks: ['The suppression of layout-mismatch, kernel gone, buffer root matches no finding.'],
    });
  });

  test('an entry without a reason is refused', async () => {
    const { status, stderr } = await kernelscope([
      'check',
      trace,
      '--suppressions',
      file([{ kind: 'layout-mismatch' }]),
    ]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('line 1: [0].reason: every entry needs a reason')]);
  });

  test('the file is found above the current folder, or else above the program', async () => {
    const [project, elsewhere] = [scratchFile(''), scratchFile('')];
    for (const folder of [project, elsewhere]) mkdirSync(join(folder, 'src'), { recursive: true });
    renameSync(program(PACKED), join(project, 'src/main.mjs'));
    const recorded = await record(join(project, 'src/main.mjs'));
    const [ours, theirs] = [project, elsewhere].map((folder) => join(folder, 'kernelscope-suppressions.json'));
    const inForce = async () =>
      JSON.parse((await kernelscope(['check', recorded.trace, '--json'], { cwd: join(elsewhere, 'src') })).stdout)
        .suppressionsFile;

    writeFileSync(ours, '[]');
    expect(await inForce()).toBe(ours);
    expect(await engine.call('suppressFinding', { trace: recorded.trace, ...ENTRY })).toBe(ours);
    expect(readFileSync(ours, 'utf8')).toBe(`[\n  ${LINE}\n]`);
    writeFileSync(theirs, '[]');
    expect(await inForce()).toBe(theirs);
  });

  test.each([
    ['', `[\n  ${LINE}\n]\n`],
    [
      `\uFEFF// ours\r\n[\r\n\t${OLD} // why, see ]\r\n]\r\n`,
      `\uFEFF// ours\r\n[\r\n\t${OLD}, // why, see ]\r\n\t${LINE}\r\n]\r\n`,
    ],
    [`[\n    ${OLD},\n]`, `[\n    ${OLD},\n    ${LINE},\n]`],
  ])('appending to text %# only inserts', (before, after) => {
    const path = write('.json', before);
    appendSuppression(path, ENTRY);
    expect(readFileSync(path, 'utf8')).toBe(after);
  });

  test('a link stays a link, and a broken or read-only file stays as it is', () => {
    const [target, link, broken] = [write('.json', '[]'), scratchFile('.json'), write('.json', '[{')];
    symlinkSync(target, link);
    appendSuppression(link, ENTRY);
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    chmodSync(target, 0o444);
    expect(() => appendSuppression(target, ENTRY)).toThrow('it is read-only');
    expect(() => appendSuppression(broken, ENTRY)).toThrow('not valid JSON');
    expect([target, broken].map((path) => readFileSync(path, 'utf8'))).toEqual([`[\n  ${LINE}\n]`, '[{']);
  });
});
