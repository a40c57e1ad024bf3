/** `driver-mismatch`: a NaN or an infinity in a launch's recorded output that the simulator does not make. */
import { scalarsIn } from '../../../../shared/data-type.ts';
import { formatScalar } from '../../../../shared/scalars.ts';
import type { Operation } from '../../../ir/lowered/flows.ts';
import type { Memory } from '../../../ir/lowered/program.ts';
import type { Primitive } from '../../../ir/primitives.ts';
import { isStored } from '../../../ir/types.ts';
import type { Hook } from '../../../simulator/flavour.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { bindingOf } from '../../../trace/launch-memory.ts';
import type { RunContents } from '../../buffers/moments.ts';
import { bytesIn, Trial } from '../../execution/trial.ts';
import { scalarPathIn, type Examined } from '../kernel/examined.ts';
import { computesIn, isNotFinite, wordsOf } from '../kernel/tagged-floats.ts';
import { Sample, type Event, type Watcher } from './sample.ts';

const round = Math.fround;

interface Shortcut {
  /** As drivers are known to compute it, in f32. */
  compute(a: number, b: number): number;
  readonly formula: string;
  readonly advice: string;
}

const HALVED_EXP: Shortcut = {
  compute: (x) => (Math.sign(x) * round(Math.exp(Math.abs(x)))) / 2,
  formula: 'from exp, which overflows sooner',
  advice: 'Keep its argument within ±88.',
};

const SHORTCUTS: Partial<Record<Primitive, Shortcut>> = {
  tanh: {
    compute: (x) => (round(Math.exp(2 * x)) - 1) / (round(Math.exp(2 * x)) + 1) + 0 * round(Math.exp(-x)),
    formula: 'from exp, which overflows',
    advice: 'Clamp its argument to about ±10, past which the result is ±1 anyway.',
  },
  sinh: HALVED_EXP,
  cosh: HALVED_EXP,
  pow: {
    compute: (x, y) => 2 ** (y * Math.log2(x)),
    formula: 'as exp2(y * log2(x))',
    advice: 'Keep the base above zero, or treat that case apart.',
  },
  atan2: {
    compute: (y, x) => Math.atan(y / x),
    formula: 'from y / x',
    advice: 'Treat the origin apart.',
  },
  asinh: {
    compute: (x) => Math.log(round(x + round(Math.sqrt(round(round(x * x) + 1))))),
    formula: 'as log(x + sqrt(x * x + 1))',
    advice: 'Take it of the absolute value, bounded, and put the sign back.',
  },
};

class Shortcuts implements Watcher {
  readonly failures = new Map<Operation, Event>();

  /** Only the chosen one gives what the shortcut does. */
  constructor(
    private readonly sample: Sample,
    private readonly chosen?: Operation,
  ) {}

  hookFor(operation: Operation): Hook | undefined {
    const shortcut = operation.target.scalar === 'f32' ? SHORTCUTS[operation.primitive] : undefined;
    return (
      shortcut &&
      ((thread, result, a, b, c) => {
        const other = round(shortcut.compute(a, b));
        if (Number.isFinite(other) || !Number.isFinite(result)) return result;
        if (!this.failures.has(operation))
          this.failures.set(operation, this.sample.eventOf(operation, thread, result, a, b, c));
        return operation === this.chosen ? other : result;
      })
    );
  }
}

function floatsOf(bytes: Uint8Array): Float32Array {
  const { buffer, byteOffset, length } = wordsOf(bytes);
  return new Float32Array(buffer, byteOffset, length);
}

/** The words that the launch left not finite, and that were otherwise before it. */
function freshIn(before: Uint8Array, after: Uint8Array): number[] {
  const [old, words] = [wordsOf(before), wordsOf(after)];
  const found: number[] = [];
  for (let i = 0; i < words.length; i++) if (isNotFinite(words[i] as number) && words[i] !== old[i]) found.push(i);
  return found;
}

/** `afford` says whether the whole launch may run a few more times. */
export function reportDriverMismatch(
  examined: Examined,
  catalog: Catalog,
  contents: RunContents,
  afford: () => boolean,
): void {
  const { trial: given, command, program } = examined;
  if (!computesIn(given, 'f32')) return;
  const suspects = given.written.flatMap((memory): { memory: Memory; recorded: Float32Array; words: number[] }[] => {
    if (!isStored(memory.type) || scalarsIn(memory.type).includes('f16')) return [];
    const { resource = 0, range } = bindingOf(catalog, command.operation, memory) ?? {};
    const { bytes, missing } = range
      ? contents.side(resource, command.position + 1).read(range)
      : { bytes: null, missing: [] };
    const words = bytes && missing.length === 0 ? freshIn(given.inputs.bound.get(memory.id) as Uint8Array, bytes) : [];
    return bytes && words.length > 0 ? [{ memory, recorded: floatsOf(bytes), words }] : [];
  });
  if (suspects.length === 0 || !afford()) return;

  const trial = new Trial({ ...given.inputs, chosen: undefined, isSample: false }, given.limits);
  const usual = trial.run();
  const sample = new Sample(examined, trial);
  let shortcuts: Shortcuts | undefined;
  for (const { memory, recorded, words } of usual.isDone ? suspects : []) {
    const simulated = floatsOf(bytesIn(usual, memory));
    const word = words.find((each) => Number.isFinite(simulated[each]));
    if (word === undefined) continue;
    if (!shortcuts) sample.run((shortcuts = new Shortcuts(sample)));
    const event = [...shortcuts.failures.values()].find(({ operation }) => {
      const changed = sample.run(new Shortcuts(sample, operation));
      return changed && !Number.isFinite(floatsOf(bytesIn(changed, memory))[word]);
    });
    const [left = '', right = ''] = [simulated, recorded].map((floats) => formatScalar(floats[word] as number, 'f32'));
    const example = { path: scalarPathIn(memory.type, 4 * word), offset: 4 * word, left, right };
    const shortcut = event && SHORTCUTS[event.operation.primitive];
    if (event && shortcut) {
      const what = `but some drivers compute it ${shortcut.formula}, and doing so here spoils the same element`;
      const words = { what, otherwise: 'in the recording', advice: shortcut.advice };
      sample.report({ kind: 'driver-mismatch', severity: 'warning' }, event, { memory, example }, words);
      continue;
    }
    const element = `${memory.variable?.name}${example.path}`;
    examined.report({
      kind: 'driver-mismatch',
      severity: 'note',
      memory,
      variable: memory.variable?.name ?? null,
      spans: examined.spansOf(program.sites.filter((site) => site.memory === memory && site.kind !== 'load')),
      example: () => ({
        message: `The recording has ${right} in ${element}, where the CPU computes ${left} from the same inputs. No operation was found that explains it: debug the thread that wrote it, and look for values near the ends of the type's range.`,
        element: examined.element(memory, 4 * word, 4),
        facts: [
          [element, left],
          [`${element} in the recording`, right],
        ],
      }),
    });
  }
}
