/**
 * Flags races. A cell's mark is one word, of a phase, a kind of access and an owner, and it only changes by an atomic
 * maximum. Of any two accesses one therefore sees the other's mark or a higher one, under any schedule and memory model.
 */
import { paddedSize } from '../../types.ts';
import { atomicRoles } from '../atomic-roles.ts';
import type { AccessSite, Atom, Barrier, Memory, Program, Register } from '../program.ts';
import { FLAG, KIND, OWNER_BITS, type ScreenShape } from './contract.ts';
import { phaseStarts } from './phases.ts';
import { word, type Area, type WordBuilder } from './words.ts';

/** One more than a workgroup's threads need, since the highest owner stands for several. */
const THREAD_BITS = 11;
const PHASE_SHIFT = THREAD_BITS + 2;
const SPACES = ['workgroup', 'storage'] as const;

export interface Watcher {
  readonly thread: Atom;
  readonly workgroup: Atom;
  readonly threads: number;
  flag(flag: number, condition?: Atom): void;
}

/** The marks of one memory, among the threads of a workgroup or, without a phase, throughout the launch. */
interface Marks {
  readonly area: Area;
  readonly owner: Atom;
  readonly phase: Atom | null;
}

interface Watch {
  readonly kind: number;
  readonly shift: number;
  /** The region is both read and updated. */
  readonly isMixed: boolean;
  readonly marks: Marks[];
}

/** A cell of storage then needs two marks: one among workgroups, and one among the threads of the one that has it. */
export function hasStoragePhases({ barriers }: Program): boolean {
  return barriers.some(({ orders }) => orders.includes('storage'));
}

export class RaceMarks {
  private readonly watches = new Map<AccessSite, Watch>();
  private readonly phases: Record<(typeof SPACES)[number], Register>;

  constructor(
    private readonly b: WordBuilder,
    private readonly program: Program,
    { regions }: ScreenShape,
    private readonly watcher: Watcher,
  ) {
    this.phases = { workgroup: b.variable(word(0)), storage: b.variable(word(0)) };
    const { deliberate } = atomicRoles(program);
    const kindOf = (site: AccessSite): number =>
      site.kind === 'load' ? KIND.read : site.kind === 'update' || deliberate.has(site) ? KIND.update : KIND.write;
    const starts = phaseStarts(program, 'workgroup');
    for (const { members, shift } of regions) {
      if (shift === null) continue;
      const sites = program.sites.filter(
        (site) => members.includes(site.memory?.id ?? -1) && !(site.kind === 'load' && deliberate.has(site)),
      );
      const phasesOf = (kind: number): bigint =>
        sites.reduce((all, site) => (kindOf(site) === kind ? all | (starts.get(site) ?? 0n) : all), 0n);
      const [reads, updates, writes] = [phasesOf(KIND.read), phasesOf(KIND.update), phasesOf(KIND.write)];
      const marks = new Map<Memory, Marks[]>();
      for (const site of sites) {
        const [kind, memory] = [kindOf(site), site.memory as Memory];
        // Most loads of a tile lie between two barriers with no store, and need no mark.
        const rivals = writes | (kind === KIND.read ? updates : reads);
        if (memory.space === 'workgroup' && ((starts.get(site) ?? 0n) & rivals) === 0n) continue;
        marks.set(memory, marks.get(memory) ?? this.marksFor(memory, shift));
        this.watches.set(site, { kind, shift, isMixed: !!reads && !!updates, marks: marks.get(memory) as Marks[] });
      }
    }
  }

  /** `cellAt` gives where the site's cell starts, in units of so many bytes. */
  touch(site: AccessSite, cellAt: (bytes: number) => Atom): void {
    const watch = this.watches.get(site);
    if (!watch) return;
    const first = cellAt(2 ** watch.shift);
    for (let i = 0; i < site.cellBytes / 2 ** watch.shift; i++)
      for (const marks of watch.marks) this.mark(marks, this.b.sum(first, word(i)), watch);
  }

  pass({ orders }: Barrier): void {
    for (const space of SPACES) {
      if (!orders.includes(space)) continue;
      const phase = this.b.set(this.phases[space], '+', [this.phases[space], word(2 ** PHASE_SHIFT)]);
      // Once phases wrap, marks tell nothing.
      this.watcher.flag(FLAG.race, this.b.op('==', phase, 0));
    }
  }

  private marksFor({ id, space, type }: Memory, shift: number): Marks[] {
    const { b, phases } = this;
    const { thread, workgroup, threads } = this.watcher;
    if (space === 'workgroup') {
      const area = b.own(space, Math.ceil(paddedSize(type) / 2 ** shift));
      return [{ area, owner: thread, phase: phases.workgroup }];
    }
    const area = b.arena('marks', `marks ${id}`);
    if (!hasStoragePhases(this.program))
      return [{ area, owner: b.early(() => b.sum(b.op('*', workgroup, threads), thread)), phase: null }];
    // Workgroups that share a cell without a race all touch it in one way, so their phases may mix.
    return [
      { area, owner: workgroup, phase: null },
      { area: b.arena('marks', `phases ${id}`), owner: thread, phase: phases.storage },
    ];
  }

  private mark({ area, owner, phase }: Marks, cell: Atom, { kind, isMixed }: Watch): void {
    const { b } = this;
    const bits = phase ? THREAD_BITS : OWNER_BITS;
    const anyone = 2 ** bits - 1;
    const stamp = (as: number, by: Atom): Atom => b.sum(phase ?? word(0), word(as * 2 ** bits), by);
    const raise = (to: Atom): Atom => b.update(area, cell, 'max', to);
    const isOthers = (mark: Atom): Atom => b.op('!=', b.op('&', mark, anyone), owner);
    const isUnlike = (mark: Atom): Atom => b.op('!=', b.op('&', b.op('>>', mark, bits), 3), kind);
    const isCurrent = (mark: Atom): Atom => b.op('>=', mark, stamp(KIND.read, word(0)));
    const race = (): void => {
      this.watcher.flag(phase ? FLAG.race : FLAG.storageRace);
      // From here on, and in a second run, every workgroup that touches the cell is flagged.
      if (!phase) raise(word(-1));
    };

    if (kind === KIND.write) {
      const old = raise(stamp(kind, owner));
      return b.branch(b.op('&', isCurrent(old), isOthers(old)), race);
    }
    const several = stamp(kind, word(anyone));
    b.branch(b.op('!=', b.load(area, cell, true), several), () => {
      const old = raise(stamp(kind, owner));
      const share = (): void => b.branch(isUnlike(raise(several)), race);
      // To read and to update conflicts with every other access, as a write does.
      const claim = (): void =>
        b.branch(isUnlike(old), () => b.branch(isOthers(raise(stamp(KIND.write, owner))), race));
      b.branch(isCurrent(old), () =>
        b.branch(isOthers(old), () => b.branch(isUnlike(old), race, share), isMixed ? claim : undefined),
      );
    });
  }
}
