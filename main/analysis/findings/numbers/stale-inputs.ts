/** `stale-input`: what a launch reads that was left in a buffer for another purpose. */
import { formatScalar, READ_SCALAR, viewOf } from '../../../../shared/scalars.ts';
import { endOf } from '../../../../shared/ranges.ts';
import { flowsOf } from '../../../ir/lowered/flows.ts';
import { targetsOf, type Memory } from '../../../ir/lowered/program.ts';
import { kindOf } from '../../../ir/scalars.ts';
import { isStored, runtimeArrayOf } from '../../../ir/types.ts';
import { declarationAt, type Catalog } from '../../../trace/catalog.ts';
import { describeEarlier, kernelName } from '../../../trace/describe.ts';
import { bindingOf } from '../../../trace/launch-memory.ts';
import { originsOf, type Origin } from '../../../trace/origins.ts';
import { fieldAt, type Field } from '../../buffers/fields.ts';
import type { Sample, Transfer, Watcher } from './sample.ts';

interface Read {
  readonly transfer: Transfer;
  readonly thread: number;
  readonly workgroup: number;
  readonly offset: number;
}

/** Keeps each site's first and farthest read of a value that is not zero and that the launch had not written. */
export class FirstReads implements Watcher {
  readonly reads = new Map<Transfer, [first: Read, farthest: Read]>();
  private readonly written = new Map<Memory, Set<number>>();

  constructor(private readonly sample: Sample) {}

  listenerFor(transfer: Transfer): ReturnType<NonNullable<Watcher['listenerFor']>> {
    const { sample, reads } = this;
    const { memory } = transfer.place;
    const bytes = sample.trial.inputs.bound.get(memory.id);
    const isAlone = sample.examined.run.regions.some(({ members }) => members.size === 1 && members.has(memory));
    if (memory.space !== 'storage' || !(bytes instanceof Uint8Array) || !isAlone) return undefined;
    const written = this.written.get(memory) ?? new Set();
    this.written.set(memory, written);
    let known: [Read, Read] | undefined;
    return (thread, offset) => {
      const isNews = transfer.op !== 'store' && offset > (known?.[1].offset ?? -1) && !written.has(offset);
      if (transfer.op !== 'load') written.add(offset);
      if (!isNews || !bytes.subarray(offset, offset + transfer.site.bytes).some(Boolean)) return;
      const read = { transfer, thread, workgroup: sample.workgroup, offset };
      reads.set(transfer, (known = [known?.[0] ?? read, read]));
    };
  }
}

/** What the launch that wrote these bytes took them for, if it has one type for them. */
function writtenAs(catalog: Catalog, { command, source }: Origin): Field | undefined {
  const operation = command?.operation;
  if (operation?.kind !== 'launch') return undefined;
  const [binding, other] = catalog
    .bindings(operation.bindingSet)
    .filter(
      ({ resource, range }) =>
        resource === source.buffer && range && range.offset <= source.offset && source.offset < endOf(range),
    );
  const type = binding && !other ? declarationAt(catalog.kernel(operation.kernel), binding)?.type : undefined;
  return type ? fieldAt(type, binding?.range?.offset ?? 0, source.offset) : undefined;
}

export function reportStaleInputs(sample: Sample, { reads }: FirstReads, catalog: Catalog, run: number): void {
  const { examined, trial } = sample;
  const { operation, position } = examined.command;
  const flows = flowsOf(trial.program);

  const explain = ({ transfer, offset }: Read, field: Field): { origin: Origin; why: string } | undefined => {
    const { memory } = transfer.place;
    const { resource = 0, range } = bindingOf(catalog, operation, memory) ?? {};
    const originAt = (at: number): Origin | undefined =>
      range ? originsOf(catalog.trace, run, resource, { offset: range.offset + at, size: 1 }, position)[0] : undefined;
    const origin = originAt(offset);
    const writer = origin?.command?.operation;
    if (!origin || !writer) return undefined;
    if (writer.kind === 'launch' && trial.written.includes(memory)) {
      const isIndex =
        transfer.op === 'update' && [...flows.from(targetsOf(transfer))].some((holder) => flows.indices.has(holder));
      if (isIndex && kernelName(catalog, writer.kernel) === kernelName(catalog, operation.kernel))
        return {
          origin,
          why: 'The kernel counts on from there, and indexes by the count. Clear it before each launch, unless it is meant to go on.',
        };
      const { scalar = field.scalar } = writtenAs(catalog, origin) ?? {};
      if ((kindOf(scalar) === 'float') !== (kindOf(field.scalar) === 'float'))
        return {
          origin,
          why: `That stored ${scalar} there, and this kernel builds on it as ${field.scalar}. If the buffer is used again from a pool, clear it first.`,
        };
    }
    const newer = writer.kind === 'upload' && runtimeArrayOf(memory.type) ? originAt(0)?.command : undefined;
    // Of a write through a mapping, only the bytes that it changed may be known.
    const isShorter =
      newer?.operation.kind === 'upload' &&
      newer.operation.arrayType !== null &&
      writer.kind === 'upload' &&
      newer.position > (origin.command?.position ?? 0);
    if (isShorter && newer.operation.offset === writer.offset && newer.operation.size < writer.size)
      return {
        origin,
        why: `A later upload replaced only the first ${newer.operation.size} of its ${writer.size} bytes. If that was all of the new data, give the kernel its length, or bind just that range.`,
      };
    return undefined;
  };

  const told = new Set<Memory>();
  for (const read of new Set([...reads.values()].flat())) {
    const { transfer, offset } = read;
    const { memory } = transfer.place;
    const field = isStored(memory.type) && !told.has(memory) ? fieldAt(memory.type, 0, offset) : undefined;
    const { origin, why } = (field && explain(read, field)) ?? {};
    if (!field || !origin?.command) continue;
    told.add(memory);
    const { command } = origin;
    const bytes = trial.inputs.bound.get(memory.id) as Uint8Array;
    const value = formatScalar(READ_SCALAR[field.scalar](viewOf(bytes), field.offset), field.scalar);
    const [element, writer] = [`${transfer.site.name}${field.path}`, describeEarlier(catalog, command)];
    examined.report({
      kind: 'stale-input',
      severity: 'note',
      memory,
      variable: transfer.site.name,
      spans: examined.spansOf([transfer.site]),
      example: () => ({
        message: `${examined.quote(transfer.site.span)} finds ${value} in ${element}, left by ${writer}. ${why}`,
        element: examined.element(memory, field.offset, field.size),
        thread: examined.threadRef(read),
        sites: [
          ['left at', command.site],
          ['launched at', examined.command.site],
        ],
        facts: [
          [element, value],
          ['Left by', writer],
        ],
      }),
    });
  }
}
