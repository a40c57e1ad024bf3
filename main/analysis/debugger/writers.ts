/** Which threads of a launch wrote some bytes. */
import type { ElementWrite, ElementWriters, WriterRequest } from '../../../shared/debugger.ts';
import { endOf, intersect, type Range } from '../../../shared/ranges.ts';
import type { Observer, Step } from '../../replay/cpu/flavour.ts';
import type { ThreadId } from '../../replay/cpu/host.ts';
import { KernelFault, type LaunchRun } from '../../replay/cpu/launch-run.ts';
import { bindingOf } from '../../replay/cpu/resources.ts';
import type { Workgroup } from '../../replay/cpu/workgroup.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Memory, Site } from '../../wgsl/lowered/program.ts';
import { locate } from '../../wgsl/source.ts';
import type { Catalog } from '../catalog.ts';
import { bytesIn, coordinatesOf, type Trial } from '../execution/trial.ts';
import { RunContents } from '../moments.ts';
import { Pace, type Progress } from '../pace.ts';
import { cannotRun, prepare } from './prepare.ts';
import { elementAt, formatStored } from './values.ts';

const MOST_LISTED = 100;

interface Write extends ThreadId {
  readonly site: Site;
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

/** `range` is into the binding. */
function watch(
  trial: Trial,
  seed: number,
  memory: Memory,
  range: Range,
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
      const { depth } = run.compiled.steps[step] as Step;
      (current.running[depth] ??= new Int32Array(run.size))[thread] = (current.steps[thread] as number)++;
      return false;
    },
    access(id, thread, _, offset) {
      const site = trial.program.sites[id] as Site;
      if (site.kind === 'load' || offset >= endOf(range) || offset + site.bytes <= range.offset) return;
      const step = current.running[site.callers.length]?.[thread] ?? 0;
      const bytes = contents.slice(offset, offset + site.bytes);
      last[total++ % MOST_LISTED] = { workgroup: current.workgroup, thread, site, step, offset, bytes };
    },
  };
  const run = trial.start({ seed, observer, flavour: { observesSteps: true, observed: [memory.id] } });
  const contents = bytesIn(run, memory);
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
    value: formatStored(type, bytes, 0),
  };
}

export async function findWriters(catalog: Catalog, request: WriterRequest, job: Progress): Promise<ElementWriters> {
  const pace = new Pace(job);
  const { command, trial } = await prepare(catalog, request, pace);
  // WebGPU refuses writable bindings that overlap, so one at most holds a byte.
  for (const memory of trial.written) {
    const { resource, range: bound } = bindingOf(catalog, command.operation, memory) ?? {};
    const shared = resource === request.buffer && bound && intersect(bound, request);
    if (!shared) continue;
    const range = { offset: shared.offset - bound.offset, size: shared.size };
    await pace.step('Running the launch');
    try {
      const { run, last, total } = watch(trial, request.seed, memory, range);
      const recorded = new RunContents(catalog.trace, RECORDING).side(resource, command.position + 1).read(shared);
      const left = bytesIn(run, memory).subarray(range.offset, endOf(range));
      return {
        writes: last.map((write) => describe(trial, write)),
        total,
        inTurn: trial.program.sites.some(
          (site) => site.kind !== 'store' && trial.written.includes(site.memory as Memory),
        ),
        matchesRecording: recorded.missing.length > 0 ? null : Buffer.compare(recorded.bytes, left) === 0,
      };
    } catch (error) {
      throw error instanceof KernelFault ? cannotRun(request.launch, error) : error;
    }
  }
  return { writes: [], total: 0, inTurn: false, matchesRecording: null };
}
