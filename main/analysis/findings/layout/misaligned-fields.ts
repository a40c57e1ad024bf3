/** Fields that the program itself lays out off their alignment, in a buffer that kernels index by element. */
import { packedSize, type DataType, scalarsIn } from '../../../../shared/data-type.ts';
import type { LaidField } from '../../../../shared/findings.ts';
import type { Range } from '../../../../shared/ranges.ts';
import { declarationAt } from '../../../trace/catalog.ts';
import type { LaunchCommand } from '../../../trace/commands.ts';
import type { Binding, Command } from '../../../trace/operations.ts';
import { programTypeOf, type ProgramType } from '../../../trace/program-types.ts';
import { describeBytes, fieldAt, fieldsIn, type Field } from '../../buffers/fields.ts';
import { listed } from '../kernel/examined.ts';
import type { Example } from '../ledger.ts';
import type { CheckContext, FindingSource } from '../source.ts';
import { accessLines } from './declared.ts';
import { kernelFields, windowAround, withBytes } from './picture.ts';

const MOST_LISTED = 4;

interface Misaligned extends Field {
  /** The innermost member that it is part of. */
  readonly owner: string;
}

/** An array's first two elements show every misalignment that its offset or its stride can cause. */
function* misalignedIn(type: DataType, offset: number, path: string, owner: string): Generator<Misaligned> {
  if (type.kind === 'struct') {
    for (const member of type.members)
      yield* misalignedIn(member.type, offset + member.offset, `${path}.${member.name}`, member.name);
  } else if (type.kind === 'array') {
    for (let i = 0; i < Math.min(2, type.count ?? 2); i++) {
      const found = [...misalignedIn(type.element, offset + i * type.stride, `${path}[${i}]`, owner)];
      yield* found;
      if (found.length > 0) return;
    }
  } else {
    const [first] = fieldsIn(type, offset, { offset, size: packedSize(type) }, path);
    if (first && offset % first.size !== 0) yield { ...first, owner };
  }
}

/** The picture has little room, and the members' own names tell shared cells apart. */
function withoutArrayName(fields: readonly LaidField[]): LaidField[] {
  return fields.map((field) => ({
    ...field,
    name: field.name.replace(/^[^[]+((?:\[\d+\])+)\.(?![xyzw]$)(.+)/, '$2$1'),
  }));
}

export class MisalignedFields implements FindingSource {
  /** By buffer, until it is reported. */
  private readonly pending = new Map<number, readonly Misaligned[]>();

  constructor(private readonly context: CheckContext) {}

  visit(command: Command): void {
    const { catalog, ledger } = this.context;
    const { operation, launch } = command;
    if (operation.kind !== 'launch') return;
    for (const binding of catalog.bindings(operation.bindingSet)) {
      const program = binding.kernelAccess && programTypeOf(catalog, binding.resource);
      if (!program) continue;
      const all = this.pending.get(binding.resource) ?? [...misalignedIn(program.type, 0, '', '')];
      this.pending.set(binding.resource, all);
      const declared = all.length > 0 && declarationAt(catalog.kernel(operation.kernel), binding)?.type;
      if (!declared) continue;
      // A kernel that gathers a field from narrower pieces can reach it anywhere.
      const bits = scalarsIn(declared).map((scalar) => scalar.slice(1));
      const field = all.find(({ scalar }) => bits.every((width) => width === scalar.slice(1)));
      if (!field) continue;
      this.pending.set(binding.resource, []);
      ledger.add({
        kind: 'layout-mismatch',
        severity: 'warning',
        launch,
        kernel: catalog.kernel(operation.kernel),
        buffer: binding.resource,
        variable: binding.name,
        locations: accessLines(this.context, operation.kernel, binding),
        example: () => this.describe(command as LaunchCommand, binding, program, declared, field, all),
      });
    }
  }

  private describe(
    { position, site }: LaunchCommand,
    { resource: buffer, group, binding, range: bound }: Binding,
    { name, type }: ProgramType,
    declared: DataType,
    field: Misaligned,
    all: readonly Misaligned[],
  ): Example {
    const { offset, size, scalar, path, owner } = field;
    const reached: Range = { offset: offset - (offset % size), size };
    const neighbour = fieldAt(type, 0, reached.offset);
    const others = [...new Set(all.map((each) => each.owner))].filter((other) => other !== owner);
    const shown = others.length > MOST_LISTED ? [...others.slice(0, MOST_LISTED), 'more'] : others;
    const message =
      `The field ${owner} is not aligned to its ${size} bytes: ${name}${path} (${scalar}) is at byte ${offset}. ` +
      `Kernels index the buffer in steps of ${size} bytes, so they reach ${describeBytes(reached)} instead` +
      (neighbour ? `, where ${name}${neighbour.path} lies. A store to one then changes the other. ` : '. ') +
      (others.length > 0 ? `Also misaligned: ${listed(shown)}. ` : '') +
      `Widen or pad the narrower fields before it, so that they fill a multiple of ${size} bytes.`;
    const range = windowAround(field, this.context.catalog.bufferSize(buffer));
    const host = { title: `Program: ${name}`, fields: withoutArrayName(kernelFields(type, 0, range, field)) };
    const kernel = {
      title: `Kernel: ${declared.name}`,
      fields: kernelFields(declared, bound?.offset ?? 0, range, reached),
    };
    return {
      message,
      element: { offset, size, buffer, slot: { group, binding } },
      picture: withBytes(this.context, buffer, position, { range, host, kernel }),
      sites: [['launched at', site]],
    };
  }
}
