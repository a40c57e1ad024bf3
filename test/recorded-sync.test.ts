// What each plan makes of a program's own barriers, signals and waits.
import { expect, test } from 'vitest';
import { RunBuilder } from '../main/recording/run-builder.ts';
import { schedule } from '../main/replay/schedule.ts';
import { Catalog } from '../main/trace/catalog.ts';
import { addRun } from '../main/trace/runs.ts';
import { Trace } from '../main/trace/trace.ts';
import { scratchFile } from './support.ts';

const scope = (stage) => ({ stages: [stage], accesses: [] });
const NARROW = { source: scope('compute'), destination: scope('compute') };
const WORD = { buffer: 2, offset: 0, size: 4 };
const POINT = { object: 3, value: 1 };
const OPERATIONS = {
  launch: { kind: 'launch', kernel: 0, bindingSet: 0, pass: 0, groups: [], grid: [1, 1, 1] },
  clear: { kind: 'clear', ...WORD },
  barrier: { kind: 'barrier', dependencies: [{ source: scope('clear'), destination: scope('compute') }] },
  signal: { kind: 'signal', ...POINT, stages: ['compute'] },
  await: { kind: 'await', ...POINT, stages: ['compute'] },
  wait: { kind: 'wait', signals: [POINT] },
  readback: { kind: 'readback', ...WORD },
};
const PROGRAM = '[clear barrier launch signal] wait [launch] [await launch] wait readback';

const trace = Trace.create(scratchFile('.ktrace'));
const catalog = new Catalog(trace, []);
trace.write(() => {
  const instrumentation = { timestamps: false, contents: false };
  const run = { kind: 'recording', api: 'toy', backend: 'toy', command: [], startedAt: '', instrumentation };
  const builder = new RunBuilder(catalog, addRun(trace, run));
  const common = { device: 1, call: 0, site: null, status: 'ran', reason: null, startNs: 0 };
  for (const [submit, [step, inside]] of [...PROGRAM.matchAll(/\[(.*?)\]|\w+/g)].entries()) {
    for (const name of (inside ?? step).split(' '))
      builder.addCommand({ ...common, operation: OPERATIONS[name], submit: inside ? submit : null });
  }
});

function nameOf({ operation: { kind, dependencies, signals } }) {
  if (kind === 'wait') return signals ? 'wait' : 'idle';
  const stages = dependencies?.[0].source.stages;
  return stages?.length > 1 ? 'FULL' : stages?.[0] === 'compute' ? 'narrow' : kind;
}

const planned = (plan) =>
  Array.from(schedule(catalog, { sync: 'recorded', substitutes: new Map(), ...plan }), ({ kind, commands }) =>
    kind === 'submit' ? `[${commands.map(nameOf).join(' ')}]` : nameOf(commands[0]),
  ).join(' ');

test.each([
  [{}, PROGRAM],
  [{ sync: 'none' }, PROGRAM.replace('barrier ', '')],
  [{ barriers: new Map([[1, []]]) }, PROGRAM.replace('barrier ', '')],
  [{ barriers: new Map([[1, [NARROW]]]) }, PROGRAM.replace('barrier', 'narrow')],
  [{ sync: 'each' }, '[clear] idle [launch] idle idle [launch] idle [launch] idle idle readback'],
  [{ sync: 'batched' }, '[clear barrier launch signal FULL launch await launch] idle readback'],
  [{ style: 'batched' }, '[clear barrier launch signal FULL launch await launch] idle readback'],
  [{ style: 'submit-each' }, '[clear barrier launch] [signal FULL launch] [await launch] idle readback'],
])('%o gives %s', (plan, steps) => expect(planned(plan)).toBe(steps));
