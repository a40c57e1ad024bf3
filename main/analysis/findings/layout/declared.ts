/** Fields of a declared layout that are misaligned, overlap or run past the stride. */
import { SCALAR_SIZES } from '../../../../shared/data-type.ts';
import type { FindingLocation, LaidField, Severity } from '../../../../shared/findings.ts';
import { nameOf } from '../../../../shared/format.ts';
import { layoutFor, type BufferLayout } from '../../../../shared/layout.ts';
import { Lru } from '../../../../shared/lru.ts';
import { between, endOf, intersect, type Range } from '../../../../shared/ranges.ts';
import type { LaunchCommand } from '../../../trace/commands.ts';
import { END_OF_RUN } from '../../../trace/contents.ts';
import { listObjects, objectRef } from '../../../trace/objects.ts';
import type { Binding, Command } from '../../../trace/operations.ts';
import { instancesOf } from '../../../ir/static/parts.ts';
import { declarationAt } from '../../../trace/catalog.ts';
import { describeBytes } from '../../buffers/fields.ts';
import { declarationLine } from '../kernels.ts';
import type { Example } from '../ledger.ts';
import type { CheckContext, FindingSource } from '../source.ts';
import { kernelFields, windowAround, withBytes } from './picture.ts';

const MOST_LISTED = 4;
const WORD_BYTES = 4;

type DeclaredField = BufferLayout['fields'][number] & Range;

interface Fault {
  readonly severity: Severity;
  readonly bytes: Range;
  readonly names: readonly string[];
  readonly text: string;
}

interface FaultyBuffer {
  readonly id: number;
  readonly layout: BufferLayout;
  /** The worst first. */
  readonly faults: readonly [Fault, ...Fault[]];
}

function fieldsOf({ fields }: BufferLayout): DeclaredField[] {
  return fields.map((field) => ({ ...field, size: SCALAR_SIZES[field.type] })).sort((a, b) => a.offset - b.offset);
}

function faultsOf(layout: BufferLayout): Fault[] {
  const { stride } = layout;
  const fields = fieldsOf(layout);
  const [errors, warnings]: [Fault[], Fault[]] = [[], []];
  const describe = (field: DeclaredField): string => `${field.name} (${field.type} at byte ${field.offset})`;
  fields.forEach((field, i) => {
    const { name, offset, size } = field;
    const add = (severity: Severity, text: string, bytes: Range = { offset, size }, names = [name]): void =>
      void (severity === 'error' ? errors : warnings).push({
        severity,
        bytes,
        names,
        text: `${describe(field)} ${text}`,
      });

    const earlier = fields.slice(0, i).find((other) => intersect(other, field));
    const shared = earlier && intersect(earlier, field);
    if (shared) add('error', `overlaps ${describe(earlier)} in ${describeBytes(shared)}`, shared, [name, earlier.name]);
    if (endOf(field) > stride) add('error', `runs past the stride of ${stride}, into the next element`);

    if (offset % size !== 0) {
      const word = Math.floor(offset / WORD_BYTES);
      const instead = describeBytes({ offset: word * WORD_BYTES, size: WORD_BYTES });
      const effect =
        size >= WORD_BYTES && offset % WORD_BYTES ? `, so offset >> 2 gives word ${word}, which is ${instead}` : '';
      add('warning', `is not aligned to ${size} bytes${effect}`);
    } else if (stride % size !== 0) {
      const second = { offset: stride + offset, size };
      add('warning', `is misaligned in element 1, which a stride of ${stride} puts at byte ${second.offset}`, second);
    }
  });
  return [...errors, ...warnings];
}

/** The same fields in the same order, each at its natural alignment. */
function describeAligned(layout: BufferLayout): string {
  let [end, align] = [0, 1];
  const moves = fieldsOf(layout).flatMap(({ name, offset, size }) => {
    const aligned = Math.ceil(Math.max(end, offset) / size) * size;
    [end, align] = [aligned + size, Math.max(align, size)];
    return aligned === offset ? [] : [`${name} at byte ${aligned}`];
  });
  const stride = Math.ceil(Math.max(end, layout.stride) / align) * align;
  const listed = moves.length > MOST_LISTED ? [...moves.slice(0, MOST_LISTED), 'and so on'] : moves;
  return [...listed, `a stride of ${stride}`].join(', ');
}

function declaredFields({ layout, faults }: FaultyBuffer, window: Range): LaidField[] {
  const { stride } = layout;
  const laid = fieldsOf(layout).flatMap(({ name, type, offset: first, size }) => {
    const faulty = faults.some(({ names }) => names.includes(name));
    const pattern = { offset: first, size, repeats: [{ stride, count: null }] };
    return [...instancesOf(pattern, window.offset, endOf(window))].map((offset) => {
      return { offset, size, name: `[${(offset - first) / stride}].${name}`, scalar: type, faulty };
    });
  });
  return laid.sort((a, b) => a.offset - b.offset);
}

/** A slot's declaration, and each line that touches it. */
export function accessLines({ catalog, kernels }: CheckContext, id: number, binding: Binding): FindingLocation[] {
  const kernel = kernels.get(id);
  const accesses = kernel?.locate(kernel.useOf(binding)?.accesses.map(({ span }) => span) ?? []) ?? [];
  return [...declarationLine(catalog.kernel(id), binding), ...accesses];
}

export class DeclaredLayouts implements FindingSource {
  private readonly faulty = new Map<number, FaultyBuffer>();
  private readonly bound = new Set<number>();
  private readonly lines = new Lru<string, FindingLocation[]>(1024);

  constructor(private readonly context: CheckContext) {
    const { catalog, layouts, ledger } = context;
    const unmatched = new Set(Object.keys(layouts));
    for (const { id } of unmatched.size > 0 ? listObjects(catalog.trace, 'buffer') : []) {
      const buffer = objectRef(catalog.trace, id);
      for (const name of [buffer.name ?? buffer.label, `#${id}`]) unmatched.delete(name);
      const layout = layoutFor(layouts, buffer);
      const [worst, ...others] = layout ? faultsOf(layout) : [];
      if (layout && worst) this.faulty.set(id, { id, layout, faults: [worst, ...others] });
    }
    for (const name of unmatched)
      ledger.remark(`A layout is declared for "${name}", but the trace has no such buffer.`);
  }

  visit(command: Command): void {
    if (command.operation.kind !== 'launch' || this.faulty.size === 0) return;
    for (const binding of this.context.catalog.bindings(command.operation.bindingSet)) {
      const buffer = binding.kernelAccess && this.faulty.get(binding.resource);
      if (!buffer) continue;
      this.bound.add(buffer.id);
      this.report(buffer, command as LaunchCommand, binding);
    }
  }

  finish(): void {
    for (const buffer of this.faulty.values()) if (!this.bound.has(buffer.id)) this.report(buffer);
  }

  private report(buffer: FaultyBuffer, command?: LaunchCommand, binding?: Binding): void {
    const { catalog, ledger } = this.context;
    const id = command?.operation.kernel ?? 0;
    ledger.add({
      kind: 'layout-mismatch',
      severity: buffer.faults[0].severity,
      launch: command?.launch ?? null,
      kernel: catalog.kernel(id),
      buffer: buffer.id,
      variable: binding?.name ?? null,
      topic: binding?.name ? undefined : nameOf(objectRef(catalog.trace, buffer.id)),
      locations: binding
        ? this.lines.get(`${id} ${binding.group} ${binding.binding}`, () => accessLines(this.context, id, binding))
        : [],
      example: () => this.describe(buffer, command, binding),
    });
  }

  private describe(buffer: FaultyBuffer, command?: LaunchCommand, binding?: Binding): Example {
    const { catalog } = this.context;
    const { id, layout, faults } = buffer;
    const listed = faults.slice(0, MOST_LISTED).map(({ text }) => text);
    if (faults.length > MOST_LISTED) listed.push(`and ${faults.length - MOST_LISTED} more`);
    const message =
      `In the layout declared for ${nameOf(objectRef(catalog.trace, id))}, ${listed.join('; ')}. ` +
      `A store to one field can then change another. Use ${describeAligned(layout)}.`;

    const size = catalog.bufferSize(id);
    const { bytes } = faults[0];
    const range = windowAround(bytes, size);
    const declared = command && binding && declarationAt(catalog.kernel(command.operation.kernel), binding);
    const visible = (binding?.range && intersect(range, binding.range)) ?? between(0, 0);
    const kernel = declared?.type
      ? {
          title: `Kernel: ${declared.typeName}`,
          fields: kernelFields(declared.type, binding?.range?.offset ?? 0, visible, bytes),
        }
      : { title: 'Kernel', fields: [] };
    const host = { title: `Declared: ${layout.stride} bytes each`, fields: declaredFields(buffer, range) };
    const slot = binding ? { group: binding.group, binding: binding.binding } : null;
    const element = intersect(bytes, { offset: 0, size });
    return {
      message,
      element: element && { ...element, buffer: id, slot },
      picture: withBytes(this.context, id, command?.position ?? END_OF_RUN, { range, host, kernel }),
      sites: [command ? ['launched at', command.site] : ['created at', catalog.object(id)?.site ?? null]],
    };
  }
}
