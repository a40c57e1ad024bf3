/** `portability`: results that change under another behaviour that the language allows. */
import { nameWithPath } from '../../../../shared/format.ts';
import { atomicRoles } from '../../../ir/lowered/atomic-roles.ts';
import type { Operation } from '../../../ir/lowered/flows.ts';
import { everyInstruction } from '../../../ir/lowered/program.ts';
import { exactly } from '../../../ir/primitives.ts';
import type { Flavour, Hook } from '../../../simulator/flavour.ts';
import { KernelFault, OutOfWork } from '../../../simulator/launch-run.ts';
import type { Span } from '../../../ir/source.ts';
import { usesAtomicOrder } from '../../compare/atomic-order.ts';
import { realDifference } from '../../execution/rounding.ts';
import { countChosen, Trial } from '../../execution/trial.ts';
import type { Examined } from '../kernel/examined.ts';
import { subgroupSpans } from '../kernel/subgroup-size.ts';
import type { Event, Sample, Watcher } from './sample.ts';

const LEAST_NORMAL = 2 ** -126;
/** A change below this is the flush itself, and not something that followed from it. */
const LEAST_EFFECT = 1e-30;
/** In operations, beyond what a workgroup takes when others run. */
const PATIENCE = 2e6;

const verdict = { kind: 'portability', severity: 'note' } as const;
const isSubnormal = (value: number): boolean => value !== 0 && value < LEAST_NORMAL && value > -LEAST_NORMAL;

export class Subnormals implements Watcher {
  first: Event | undefined;

  constructor(
    private readonly sample: Sample,
    private readonly flushes = false,
  ) {}

  hookFor(operation: Operation): Hook | undefined {
    const { primitive, args, target } = operation;
    const isArithmetic =
      !['move', 'select', 'bitcast'].includes(primitive) && args.every(({ scalar }) => scalar === 'f32');
    if (target.scalar !== 'f32' || !isArithmetic) return undefined;
    const flush = (value: number): number => (isSubnormal(value) ? 0 * value : value);
    return (thread, result, a, b, c) => {
      if (!isSubnormal(result) && !isSubnormal(a) && !isSubnormal(b)) return result;
      this.first ??= this.sample.eventOf(operation, thread, result, a, b, c);
      return this.flushes ? flush(exactly(primitive, 'f32', 'f32')(flush(a), flush(b), c) as number) : result;
    };
  }
}

export function reportSubnormals(sample: Sample, { first }: Subnormals): void {
  const effect = first && sample.effectOf(new Subnormals(sample, true));
  if (
    !first ||
    !effect ||
    [effect.example.left, effect.example.right].every((text) => Math.abs(Number(text)) < LEAST_EFFECT)
  )
    return;
  sample.report(verdict, first, effect, {
    what: 'with a subnormal number, which a GPU may take for zero',
    otherwise: 'on one that does',
    advice: 'Scale the values up, or if they are the bits of integers, keep them in integers.',
  });
}

interface Variation {
  readonly flavour: Flavour;
  readonly spans: () => readonly Span[];
  /** Heads the other value in the table. */
  readonly otherwise: string;
  /** `change` is a clause on the element that differs. */
  describe(change: string): string;
}

function reportIfChanged({ examined, trial, usual }: Sample, { flavour, spans, otherwise, describe }: Variation): void {
  const varied = trial.vary(usual, { flavour, observer: undefined });
  const { memory, example } = (varied && realDifference(trial, usual, varied)) ?? {};
  if (!memory || !example) return;
  const variable = memory.variable?.name ?? null;
  const element = nameWithPath(variable, example.path);
  examined.report({
    ...verdict,
    memory,
    variable,
    spans: spans(),
    example: () => ({
      message: describe(`${element} is ${example.right}, and not ${example.left}`),
      element: examined.element(memory, example.offset, 4),
      facts: [
        [element, example.left],
        [`${element} ${otherwise}`, example.right],
      ],
    }),
  });
}

export function reportLaneOrder(sample: Sample): void {
  const { program } = sample.trial;
  if (!program.usesSubgroups || usesAtomicOrder(program.kernel)) return;
  const { subgroupSize, lane } = program.kernel.rules.terms;
  reportIfChanged(sample, {
    flavour: { reversesSeats: true },
    spans: () => subgroupSpans(sample.examined),
    otherwise: 'with lanes reversed',
    describe: (change) =>
      `It takes a subgroup's lanes to be threads in the order of their local ids, which is usual but not promised. In the opposite order ${change}. ` +
      `Number the threads by their subgroup's id times ${subgroupSize}, plus ${lane}.`,
  });
}

export function reportWeakExchanges(sample: Sample): void {
  const { program } = sample.trial;
  const exchanges = [...everyInstruction(program.body)].flatMap((instruction) =>
    instruction.op === 'update' && instruction.update === 'compare' ? instruction.site : [],
  );
  if (!program.kernel.rules.exchangeMayFail || exchanges.length === 0) return;
  reportIfChanged(sample, {
    flavour: { failsExchanges: true },
    spans: () => sample.examined.spansOf(exchanges),
    otherwise: 'if exchanges fail',
    describe: (change) =>
      `A weak compare-exchange may fail though the values match, as on Apple's GPUs. If each does so once, ${change}. ` +
      'Go by its `exchanged`, and try again while the old value is the expected one.',
  });
}

/** `work` is what one workgroup takes, at most. */
export function reportWaits(examined: Examined, work: number): void {
  const { program, trial: whole } = examined;
  const { pollingLoops, deliberate } = atomicRoles(program);
  const polled = program.sites.filter(
    (site) =>
      site.memory?.space === 'storage' &&
      site.loop !== null &&
      site.isAtomic &&
      (site.kind === 'update' || deliberate.has(site)),
  );
  const last = countChosen({ ...whole.inputs, chosen: undefined }) - 1;
  if (pollingLoops.size === 0 || polled.length === 0 || last < 1) return;
  const trial = new Trial({ ...whole.inputs, chosen: [last] }, { ...whole.limits, workLimit: PATIENCE + 2 * work });
  let latest = polled[0];
  const observed = [...new Set(polled.map(({ memory }) => memory?.id ?? 0))];
  try {
    trial.run({
      flavour: { observed },
      observer: { access: (id) => (latest = polled.find((site) => site.id === id) ?? latest) },
    });
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
    if (!(error instanceof OutOfWork) || !latest) return;
    const site = latest;
    const workgroup = examined.describeWorkgroup(last);
    examined.report({
      ...verdict,
      memory: site.memory,
      variable: site.name,
      spans: examined.spansOf([site]),
      example: () => ({
        message:
          `Run by itself, ${workgroup} waits at ${examined.quote(site.span)} for another, which a GPU need not have started and may never start` +
          ' while this one holds its place. Draw the order from an atomic counter, or after a few looks do the missing work instead of waiting.',
        facts: [
          ['Waits', workgroup],
          ['At', examined.quote(site.span).slice(1, -1)],
        ],
      }),
    });
  }
}
