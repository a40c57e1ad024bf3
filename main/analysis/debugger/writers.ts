/** Which threads of a launch wrote some bytes. */
import type { ElementWrite, ElementWriters, WriterRequest } from '../../../shared/debugger.ts';
import { endOf, intersect, type Range } from '../../../shared/ranges.ts';
import type { Observer, SourceStep } from '../../simulator/flavour.ts';
import type { ThreadId } from '../../simulator/host.ts';
import { KernelFault, type LaunchRun } from '../../simulator/launch-run.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import type { Memory, AccessSite } from '../../ir/lowered/program.ts';
import { locate } from '../../ir/source.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import { bytesIn, type Trial } from '../execution/trial.ts';
import { RunContents } from '../buffers/moments.ts';
import { Pace, type Progress } from '../pace.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import { cannotRun, prepare } from '../execution/prepare.ts';
import { elementAt, formatStored } from './values.ts';

const MOST_LISTED = 100;

interface Write extends ThreadId {
  readonly site: AccessSite;
  readonly step: number;
  readonly offset: number;
  readonly bytes: Uint8Array;
}

/** Its arrays are by thread. */
interface StepCounter {
  readonly workgroup: number;
  readonly steps: Int32Array;
  /** By depth, the step of the statement that is running. A store may come after the steps of a call. */
  readonly running: Int32Array[];
}

/** Each range is into that memory's binding. */
function watch(
  trial: Trial,
  seed: number,
  ranges: ReadonlyMap<Memory, Range>,
): { run: LaunchRun; last: Write[]; total: number } {
  const last: Write[] = [];
  let total = 0;
  // A workgroup that polls gives way to others, and goes on later. One that ends hands its object to the next.
  const counters = new Map<Workgroup, StepCounter>();
  let current: StepCounter = { workgroup: 0, steps: new Int32Array(), running: [] };
  const observer: Observer = {
    enter(group) {
      const known = counters.get(group);
      current =
        known?.workgroup === group.index
          ? known
          : { workgroup: group.index, steps: new Int32Array(run.size), running: [] };
      counters.set(group, current);
    },
    wantsValues(step, thread) {
      const { depth } = run.compiled.steps[step] as SourceStep;
      (current.running[depth] ??= new Int32Array(run.size))[thread] = (current.steps[thread] as number)++;
      return false;
    },
    access(id, thread, _, offset) {
      const site = trial.program.sites[id] as AccessSite;
      const memory = site.memory as Memory;
      const range = ranges.get(memory) as Range;
      if (site.kind === 'load' || offset >= endOf(range) || offset + site.bytes <= range.offset) return;
      const step = current.running[site.callers.length]?.[thread] ?? 0;
      const bytes = bytesIn(run, memory).slice(offset, offset + site.bytes);
      last[total++ % MOST_LISTED] = { workgroup: current.workgroup, thread, site, step, offset, bytes };
    },
  };
  const observed = Array.from(ranges.keys(), ({ id }) => id);
  const run = trial.start({ seed, observer, flavour: { observesSteps: true, observed } });
  run.run(() => {
    trial.limits.tick();
    return true;
  });
  const oldest = total % MOST_LISTED;
  return { run, last: [...last.slice(oldest), ...last.slice(0, oldest)].reverse(), total };
}

function describe({ inputs, program }: Trial, { workgroup, thread, site, step, offset, bytes }: Write): ElementWrite {
  const { name, type } = elementAt(site, offset);
  return {
    thread: {
      workgroup: coordinatesOf(workgroup, inputs.grid),
      local: coordinatesOf(thread, program.kernel.workgroupSize),
    },
    step,
    line: locate(program.kernel.source, site.span.start).line,
    isAtomic: site.isAtomic,
    element: name,
    value: formatStored(type, { byte: bytes, mask: null }, 0),
  };
}

export async function findWriters(catalog: Catalog, request: WriterRequest, job: Progress): Promise<ElementWriters> {
  const pace = new Pace(job);
  const { command, trial } = await prepare(catalog, request, pace);
  // Only under an alias rule can several hold one byte.
  const holders = trial.written.flatMap((memory) => {
    const { resource, range: bound } = bindingOf(catalog, command.operation, memory) ?? {};
    const shared = resource === request.buffer && bound && intersect(bound, request);
    return shared ? [{ memory, shared, range: { offset: shared.offset - bound.offset, size: shared.size } }] : [];
  });
  const [first] = holders;
  if (!first) return { writes: [], total: 0, inTurn: false, matchesRecording: null, strayLine: null };

  await pace.step('Running the launch');
  try {
    const ranges = new Map(holders.map(({ memory, range }) => [memory, range]));
    const { run, last, total } = watch(trial, request.seed, ranges);
    const contents = new RunContents(catalog.trace, request.run);
    const stored = contents.side(request.buffer, command.position + 1).read(first.shared);
    const left = bytesIn(run, first.memory).subarray(first.range.offset, endOf(first.range));
    const stray = [...run.host.strays.values()].find(
      ({ site }) => site.kind !== 'load' && ranges.has(site.memory as Memory),
    );
    return {
      writes: last.map((write) => describe(trial, write)),
      total,
      inTurn: trial.program.sites.some(
        (site) => site.kind !== 'store' && trial.written.includes(site.memory as Memory),
      ),
      matchesRecording:
        contents.isRebuilt || stored.missing.length > 0 ? null : Buffer.compare(stored.bytes, left) === 0,
      strayLine: stray ? locate(trial.program.kernel.source, stray.site.span.start).line : null,
    };
  } catch (error) {
    throw error instanceof KernelFault ? cannotRun(request.launch, error) : error;
  }
}
