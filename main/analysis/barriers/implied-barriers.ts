/** Which implied barriers between launches carry a dependency between the bytes that the launches really touch. */
import type { ImpliedBarriers } from '../../../shared/barriers.ts';
import { nameOf } from '../../../shared/format.ts';
import { endOf, intersect, type Range } from '../../../shared/ranges.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { TOUCH_MARKS } from '../../simulator/flavour.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import { barriersBefore, getCommand, type ImpliedBarrier, type LaunchCommand } from '../../trace/commands.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import type { Trial } from '../execution/trial.ts';
import { runsOf } from '../screen/reach.ts';
import type { Screened } from '../screen/screen.ts';
import { INDIRECT_BYTES } from '../../trace/uses.ts';

const { load: READ, store: WRITTEN } = TOUCH_MARKS;

/** What one launch did to each word of a range. */
export interface Touched extends Range {
  readonly buffer: number;
  readonly words: Uint8Array;
}

/** For each word of a buffer, the last launch to write it and to read it, plus one. */
interface LastTouch {
  readonly writers: Int32Array;
  readonly readers: Int32Array;
}

/** With no marks yet. `marks` has the same words by memory id. */
function untouched(
  catalog: Catalog,
  { operation }: LaunchCommand,
  { memories }: Program,
): { touched: Touched[]; marks: (Uint8Array | undefined)[] } {
  const byMemory = memories.map((memory): Touched | null => {
    const { resource: buffer = 0, range } = bindingOf(catalog, operation, memory) ?? {};
    return range ? { buffer, ...range, words: new Uint8Array(Math.ceil(range.size / 4)) } : null;
  });
  const grid = operation.indirect && {
    ...operation.indirect,
    size: INDIRECT_BYTES,
    words: new Uint8Array(3).fill(READ),
  };
  return { touched: [...byMemory, grid].filter((touched) => !!touched), marks: byMemory.map((each) => each?.words) };
}

export function runNotingTouches(
  catalog: Catalog,
  command: LaunchCommand,
  trial: Trial,
): { run: LaunchRun; touched: Touched[] } {
  const { touched, marks } = untouched(catalog, command, trial.program);
  const marked = marks.flatMap((words, id) => (words ? id : []));
  return { run: trial.run({ marks, flavour: { marked } }), touched };
}

export function screenedTouches(catalog: Catalog, command: LaunchCommand, { result, reach }: Screened): Touched[] {
  const { touched, marks } = untouched(catalog, command, result.program);
  for (const each of reach) {
    const words = marks[each.memory.id] as Uint8Array;
    for (const { offset, size } of runsOf(each))
      for (let i = offset >>> 2; 4 * i < offset + size; i++) (words[i] as number) |= TOUCH_MARKS[each.kind];
  }
  return touched;
}

export class ImpliedBarrierJudge {
  private readonly buffers = new Map<number, LastTouch>();
  private readonly followed = new Set<number>();
  private readonly groups = new Map<string, ImpliedBarriers>();

  constructor(
    private readonly catalog: Catalog,
    private readonly run: number,
  ) {}

  get report(): ImpliedBarriers[] {
    return [...this.groups.values()];
  }

  /** Takes the launches that ran, in order. `touched` is null for one that was not followed. */
  add(command: LaunchCommand, touched: readonly Touched[] | null): void {
    const { catalog } = this;
    const { launch, position, operation } = command;
    for (const barrier of barriersBefore(catalog.trace, this.run, position)) {
      const earlier = getCommand(catalog.trace, this.run, barrier.waitsOn);
      if (earlier.launch === null || earlier.operation.kind !== 'launch') continue;
      const named = {
        kernel: kernelName(catalog, operation.kernel),
        waitsOn: kernelName(catalog, earlier.operation.kernel),
        buffer: nameOf(objectRef(catalog.trace, barrier.resource)),
        hazard: barrier.hazard,
      };
      const [dependency, reason] = this.judge(barrier, earlier.launch, touched);
      const key = JSON.stringify([named, dependency]);
      const group = this.groups.get(key) ?? {
        ...named,
        dependency,
        reason,
        count: 0,
        launch,
        waitsOnLaunch: earlier.launch,
      };
      this.groups.set(key, { ...group, count: group.count + 1 });
    }
    if (touched) this.followed.add(launch);
    for (const { buffer, offset, words } of touched ?? []) {
      const { writers, readers } = this.lastTouchOf(buffer);
      for (let i = 0, at = offset >>> 2; i < words.length; i++, at++) {
        if ((words[i] as number) & READ) readers[at] = launch + 1;
        if ((words[i] as number) & WRITTEN) writers[at] = launch + 1;
      }
    }
  }

  release(buffer: number): void {
    this.buffers.delete(buffer);
  }

  private lastTouchOf(buffer: number): LastTouch {
    const words = Math.ceil(this.catalog.bufferSize(buffer) / 4);
    const last = this.buffers.get(buffer) ?? { writers: new Int32Array(words), readers: new Int32Array(words) };
    this.buffers.set(buffer, last);
    return last;
  }

  private judge(
    { resource, range }: ImpliedBarrier,
    earlier: number,
    touched: readonly Touched[] | null,
  ): [ImpliedBarriers['dependency'], string] {
    if (!range) return ['unchecked', 'Texels are not followed.'];
    if (!touched || !this.followed.has(earlier)) return ['unchecked', 'One of the launches was not run on the CPU.'];
    const { writers, readers } = this.lastTouchOf(resource);
    let latest = 0;
    for (const own of touched) {
      const part = own.buffer === resource ? intersect(own, range) : null;
      for (let at = (part?.offset ?? 0) >>> 2; part && 4 * at < endOf(part); at++) {
        const mark = own.words[at - (own.offset >>> 2)] as number;
        const [writer, reader] = [mark ? (writers[at] as number) : 0, mark & WRITTEN ? (readers[at] as number) : 0];
        // A later reader hides the earlier launch's own read, but has to be waited for in its place.
        if (writer === earlier + 1 || reader > earlier) {
          const how =
            writer !== earlier + 1
              ? 'overwrites byte %, which the other read'
              : `${mark & READ ? 'reads' : 'overwrites'} byte %, which the other wrote`;
          return ['real', `It ${how.replace('%', String(4 * at))}.`];
        }
        latest = Math.max(latest, writer, reader);
      }
    }
    const further =
      latest > 0 ? ` It does depend on launch ${latest - 1}, which this barrier also orders it after.` : '';
    return ['shared', `Neither touches a byte that the other writes.${further}`];
  }
}
