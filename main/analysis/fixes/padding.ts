/** Whether what lies past a matrix's edge counts for nothing, judged on a kernel in which every such access leaves its buffer. */
import type { Scalar } from '../../../shared/data-type.ts';
import { READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { AccessSite, Memory } from '../../ir/lowered/program.ts';
import type { Type } from '../../ir/types.ts';
import type { Stray } from '../../simulator/host.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import { bytesIn, type Trial } from '../execution/trial.ts';
import { edgeWorkgroups } from '../execution/workgroup-sample.ts';
import { differingWords, extremesFor, scalarOf, WORD } from './neutral-value.ts';
import { leaveSame } from './outputs.ts';
import { isRead, sitesInBuffers, Touches } from './touches.ts';
import { lineOf } from './workbench.ts';

/** Of a step's size, for rounding. */
const UNEVENNESS = 1e-3;

/** Repeated, it is a large positive number in any float, whose products are still finite. */
const POSITIVE_BYTE = 0x48;

const idOf = ({ memory }: AccessSite): number => (memory as Memory).id;

/** Of the last element of the array that it ends in, and at least a word. */
function lastBytes(type: Type): number {
  const member = type.kind === 'struct' && type.members.at(-1);
  return member ? lastBytes(member.type) : Math.max(WORD, type.kind === 'array' ? type.stride : 0);
}

export class Padding {
  /** With zero for all padding. */
  private readonly zero: LaunchRun;
  private readonly strays: readonly Stray[];
  private blankRun: LaunchRun | undefined;

  constructor(private readonly trial: Trial) {
    this.zero = trial.run();
    this.strays = [...this.zero.host.strays.values()];
  }

  /** `guarded` names the buffers that get a test of their length. */
  doubt(guarded: ReadonlySet<string>): string | undefined {
    const line = ({ span }: AccessSite): number => lineOf(this.trial.program.kernel, span);
    const { site: write } = this.strays.find((stray) => !isRead(stray.site) && !this.writesPadding(stray)) ?? {};
    if (write)
      return `What line ${line(write)} writes past the edge is not known to be mere padding: an index may be wrong, here or in a read, or ${write.name} too small.`;
    const { site: read } = this.strays.find(({ site }) => isRead(site) && !this.isNeutral(site)) ?? {};
    if (read)
      return `What line ${line(read)} reads past the edge reaches the output. Zero is known to be right only in a sum of products whose other factor is past its edge too.`;
    if (!this.countsEverywhere())
      return 'Only some of the output adds up what is past the edge, so the rest may be reading on into the next matrix.';
    const unreached = this.unreached(guarded);
    if (unreached)
      return `The launch does not come to the end of ${unreached}, so its length is no edge: the grid may be wrong, or the matrix only a part of it.`;
    const { site: padded } = this.strays.find(({ site }) => !isRead(site) && !this.endsInData(site)) ?? {};
    return (
      padded &&
      `The last element of ${padded.name} gets only padding, so the matrix may be a part of it: test the row and the column against the matrix's own size.`
    );
  }

  private bytesOf(site: AccessSite): Uint8Array {
    return this.trial.inputs.bound.get(idOf(site)) as Uint8Array;
  }

  private with(buffers: readonly (readonly [number, Uint8Array])[]): Trial {
    return this.trial.aside({ bound: new Map([...this.trial.inputs.bound, ...buffers]) });
  }

  /** The buffers that the tiles are read from, with each byte the same. Where some are read in a loop, the others are a bias. */
  private filled(byte: number): [number, Uint8Array][] {
    const all = sitesInBuffers(this.trial).filter(isRead);
    const looped = all.filter(({ loop }) => loop !== null);
    return (looped.length > 0 ? looped : all).map((site) => [
      idOf(site),
      new Uint8Array(this.bytesOf(site).length).fill(byte),
    ]);
  }

  /** With zero for the tiles' data too. */
  private get blank(): LaunchRun {
    return (this.blankRun ??= this.with(this.filled(0)).run());
  }

  /** The recorded data may give it the same as none does, as under a ReLU. */
  private endsInData(site: AccessSite): boolean {
    const memory = site.memory as Memory;
    const endOf = (run: LaunchRun | null): string =>
      String(run && bytesIn(run, memory).subarray(-lastBytes(memory.type)));
    const edges = { chosen: edgeWorkgroups(this.trial.inputs.grid) };
    const real = this.trial.aside(edges).run();
    const given = (byte: number): string => endOf(this.with(this.filled(byte)).aside(edges).vary(real, {}));
    const blank = given(0);
    return endOf(real) !== blank || given(POSITIVE_BYTE) !== blank;
  }

  private unreached(guarded: ReadonlySet<string>): string | undefined {
    const { trial } = this;
    const sites = sitesInBuffers(trial).filter(({ name }) => guarded.has(name));
    const touches = new Touches(trial, edgeWorkgroups(trial.inputs.grid), sites);
    const isAtEnd = (site: AccessSite, offset: number): boolean =>
      this.bytesOf(site).length - offset <= lastBytes((site.memory as Memory).type);
    return [...guarded].find((name) => !touches.find((site, at) => site.name === name && isAtEnd(site, at)));
  }

  /** With room for a spare thread's writes, they are zeros, or a bias that the tiles' data does not change. */
  private writesPadding({ site, highest, limit }: Stray): boolean {
    const bytes = this.bytesOf(site);
    const roomy = new Uint8Array(bytes.length * Math.ceil((highest + 1) / limit));
    roomy.set(bytes);
    const writtenWith = (inputs: readonly [number, Uint8Array][]): number[] | undefined => {
      const written: number[] = [];
      let group: Workgroup | undefined;
      const access = (id: number, _thread: number, _cell: number, offset: number): void => {
        const view = id === site.id && offset >= bytes.length ? group?.views[idOf(site)]?.byte : undefined;
        if (view) written.push(...view.subarray(offset, offset + site.bytes));
      };
      const { host } = this.with([...inputs, [idOf(site), roomy]]).run({
        flavour: { observed: [idOf(site)] },
        observer: { enter: (entered) => (group = entered), access },
      });
      return host.strays.has(site.id) ? undefined : written;
    };
    const written = writtenWith([]);
    return (
      !!written && (written.every((byte) => byte === 0) || String(writtenWith(this.filled(0))) === String(written))
    );
  }

  private high(site: AccessSite): number {
    return extremesFor(this.trial, site)[0];
  }

  /** All sums of a launch are equally long, so padding that is in one of a buffer's is in all. */
  private countsEverywhere(): boolean {
    const { trial, zero } = this;
    const high = trial.run({ strayValue: (site) => this.high(site) });
    if (leaveSame(zero, high)) return true;
    return trial.written.every((memory) => {
      const own = bytesIn(zero, memory);
      const changedIn = (run: LaunchRun): number[] => differingWords([own, bytesIn(run, memory)], 0, own.length);
      const moved = new Set(changedIn(high));
      return moved.size === 0 || changedIn(this.blank).every((at) => moved.has(at));
    });
  }

  /** Whether its value is discarded, or only meets the padding of another read, in a product that is added up. */
  private isNeutral(site: AccessSite): boolean {
    const giving = (own: number, others: (at: AccessSite) => number): LaunchRun =>
      this.trial.run({ strayValue: (at) => (at === site ? own : others(at)) });
    const [high, , low] = extremesFor(this.trial, site);
    const counts = (others: (at: AccessSite) => number, zero = giving(0, others)): boolean =>
      [high, low].some((value) => !leaveSame(zero, giving(value, others)));
    if (counts(() => 0, this.zero)) return false;
    return !counts((at) => this.high(at)) || this.movesEvenly([0, 1, 2].map((value) => giving(value, () => 1)));
  }

  /** A minimum or a maximum that the padding wins does too, but then has nothing of the real data in it. */
  private movesEvenly(runs: readonly LaunchRun[]): boolean {
    const verdicts = sitesInBuffers(this.trial).flatMap((store) => {
      if (isRead(store)) return [];
      const [without, ...all] = [this.blank, ...runs].map((run) => bytesIn(run, store.memory as Memory)) as [
        Uint8Array,
      ];
      const moved = differingWords(all, 0, without.length - (without.length % WORD));
      const read = READ_SCALAR[scalarOf(this.trial, store) as Scalar];
      const isEven = (at: number): boolean => {
        const [none, a = 0, b = 0, c = 0] = [without, ...all].map((bytes) => Number(read(viewOf(bytes), at)));
        return a !== none && Math.abs(c - b - (b - a)) < UNEVENNESS * Math.abs(b - a);
      };
      return moved.length > 0 ? [moved.some(isEven)] : [];
    });
    return verdicts.length > 0 && verdicts.every(Boolean);
  }
}
