/** What a tuning can name in each kernel of a module, with the value that its first launch had. */
import type { ParsedRequest } from '../../../shared/api.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { DataType } from '../../../shared/data-type.ts';
import type { Tunable, TunableKernel } from '../../../shared/tuning.ts';
import { bufferAt } from '../../analysis/buffers/moments.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import type { Variable } from '../../ir/ir.ts';
import { isIndexable, partOffset, partType } from '../../ir/types.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { languageOf } from '../../languages/languages.ts';
import type { Catalog, KernelSource } from '../../trace/catalog.ts';
import { launchesOf, type LaunchCommand } from '../../trace/commands.ts';
import { kernelName } from '../../trace/describe.ts';
import { immediateBytes } from '../../trace/launch-memory.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Field } from './tunings.ts';

/** Of one variable. Others can still be typed in by name on the command line. */
const MOST_FIELDS = 64;

/** A long array is data, and not a setting. */
function* fieldsOf(
  name: string,
  type: DataType,
  offset: number,
): Generator<Omit<Field, 'variable'> & { name: string }> {
  if (type.kind === 'scalar') return yield { name, type, offset };
  const count = type.kind === 'struct' ? type.members.length : isIndexable(type) ? (type.count ?? 0) : 0;
  for (let i = 0; i < (type.kind === 'array' && count > 4 ? 0 : count); i++) {
    const step =
      type.kind === 'struct' ? `.${type.members[i]?.name}` : type.kind === 'vector' ? `.${'xyzw'[i]}` : `[${i}]`;
    yield* fieldsOf(name + step, partType(type, i), offset + partOffset(type, i));
  }
}

function uniformsOf(catalog: Catalog, { operation, launch }: LaunchCommand, variable: Variable): Tunable[] {
  const { slot, name, type, space } = variable;
  const bound = catalog
    .bindings(operation.bindingSet)
    .find(({ group, binding }) => group === slot?.group && binding === slot.binding);
  const bytesAt = (offset: number, size: number): Uint8Array | null => {
    if (space === 'immediate') return immediateBytes(operation, variable).subarray(offset, offset + size);
    if (!bound?.range || offset + size > bound.range.size) return null;
    const contents = bufferAt(catalog.trace, bound.resource, { run: RECORDING, at: 'before', launch });
    const { bytes, missing } = contents.read({ offset: bound.range.offset + offset, size });
    return missing.length > 0 ? null : bytes;
  };
  return [...fieldsOf(name, type as DataType, 0)].slice(0, MOST_FIELDS).map((field) => {
    const { scalar, size } = field.type;
    const bytes = bytesAt(field.offset, size);
    const value = bytes && formatScalar(READ_SCALAR[scalar](viewOf(bytes), 0), scalar);
    return { name: field.name, kind: space === 'immediate' ? 'push constant' : 'uniform', value };
  });
}

function tunablesOf(catalog: Catalog, command: LaunchCommand, code: ShaderCode): Tunable[] {
  const { grid, kernel: id } = command.operation;
  const [language, entry] = [languageOf(code), catalog.kernel(id) as KernelSource];
  const kernel = orShaderError(() => language.compile(code, entry));
  const globals = kernel instanceof ShaderError ? [] : kernel.globals;
  const constants = (language.constantNames?.(code) ?? []).flatMap((name): Tunable[] => {
    const { value, type } = language.constantNamed?.(code, entry, name) ?? {};
    if (value === undefined || !type) return [];
    return [
      { name, kind: 'constant', value: typeof value === 'boolean' ? String(value) : formatScalar(value, type.scalar) },
    ];
  });
  return [
    ...constants,
    ...(grid ? [{ name: 'grid', kind: 'workgroups', value: grid.join('x').replace(/(x1)+$/, '') } as const] : []),
    ...globals
      .filter(({ space, count }) => count === undefined && (space === 'uniform' || space === 'immediate'))
      .flatMap((variable) => (variable.type.kind === 'buffer' ? [] : uniformsOf(catalog, command, variable))),
  ];
}

/** `code` stands in for the module's own, since an edit may add a constant. That of a binary is only its source. */
export function listTunables(catalog: Catalog, { module, code }: ParsedRequest<'listTunables'>): TunableKernel[] {
  const own = catalog.module(module);
  const firsts = new Map<string, LaunchCommand>();
  for (const command of launchesOf(catalog.trace, RECORDING)) {
    const { kernel } = command.operation;
    const name = catalog.kernel(kernel)?.module === module ? kernelName(catalog, kernel) : undefined;
    if (name !== undefined && !firsts.has(name)) firsts.set(name, command);
  }
  return Array.from(firsts, ([kernel, command]) => ({
    kernel,
    launch: command.launch,
    tunables: tunablesOf(catalog, command, typeof own === 'string' ? (code ?? own) : own),
  }));
}
