/** Works out what each tuning names in its kernel, and how the recording's commands change with it. */
import type { DataType, ScalarType } from '../../../shared/data-type.ts';
import { UserError } from '../../../shared/errors.ts';
import { withImmediates } from '../../../shared/immediates.ts';
import { labelOfKernel } from '../../../shared/kernel-label.ts';
import type { Grid } from '../../../shared/model.ts';
import { perAxis } from '../../../shared/thread-text.ts';
import type { Tuning } from '../../../shared/tuning.ts';
import { ShaderError } from '../../ir/error.ts';
import type { Variable } from '../../ir/ir.ts';
import { parseScalar } from '../../ir/scalars.ts';
import { heldAs, isIndexable, partOffset, partType } from '../../ir/types.ts';
import { encode } from '../../ir/values.ts';
import { languageOf } from '../../languages/languages.ts';
import type { Adjustments } from '../../replay/adjustments.ts';
import { substituteKey, type Substitutes } from '../../replay/schedule.ts';
import type { Catalog, KernelSource } from '../../trace/catalog.ts';
import { launchesOf, type LaunchCommand } from '../../trace/commands.ts';
import type { StoredKernel } from '../../trace/objects.ts';
import type { Launch, Patch } from '../../trace/operations.ts';
import { originsOf } from '../../trace/origins.ts';
import { RECORDING } from '../../trace/runs.ts';

export interface Field {
  readonly variable: Variable;
  readonly type: ScalarType;
  readonly offset: number;
}

export function tuningsOf({ name }: Pick<StoredKernel, 'name'>, tunings: readonly Tuning[]): Tuning[] {
  return tunings.filter(({ kernel }) => kernel === name || kernel === labelOfKernel(name));
}

function refuse({ kernel, name, value }: Tuning, why: string): never {
  throw new UserError(`Cannot set ${kernel}:${name}=${value}: ${why}.`);
}

function valueOf(tuning: Tuning, type: ScalarType): NonNullable<ReturnType<typeof parseScalar>> {
  return parseScalar(heldAs(type), tuning.value) ?? refuse(tuning, `that is no value of ${type.name}`);
}

/** The kernel's constants, with those that the tunings name changed. */
export function tunedOverrides(
  catalog: Catalog,
  kernel: StoredKernel,
  tunings: readonly Tuning[],
): StoredKernel['overrides'] {
  const code = catalog.module(kernel.module);
  const changed = tuningsOf(kernel, tunings).flatMap((tuning) => {
    const constant = languageOf(code).constantNamed?.(code, kernel, tuning.name);
    return constant ? [[constant.key, constant.store(valueOf(tuning, constant.type))] as const] : [];
  });
  return { ...kernel.overrides, ...Object.fromEntries(changed) };
}

function fieldIn(variable: Variable, path: readonly string[]): Field | undefined {
  let [type, offset] = [variable.type as DataType, 0];
  for (const step of path) {
    const members =
      type.kind === 'struct' ? type.members.map(({ name }) => name) : type.kind === 'vector' ? [...'xyzw'] : [];
    const index = isIndexable(type) && /^\d+$/.test(step) ? Number(step) : members.indexOf(step);
    if (index < 0 || (isIndexable(type) && index >= (type.count ?? 0))) return undefined;
    [type, offset] = [partType(type, index), offset + partOffset(type, index)];
  }
  return type.kind === 'scalar' ? { variable, type, offset } : undefined;
}

/** GLSL writes the members of a block with no name before them. */
function fieldOf(catalog: Catalog, kernel: number, tuning: Tuning): Field {
  const typed = catalog.typedKernel(kernel);
  if (typed instanceof ShaderError) refuse(tuning, typed.message);
  const [first, ...rest] = tuning.name.split(/[.[\]]+/).filter(Boolean);
  const inputs = typed.globals.filter(
    ({ space, access }) => space === 'immediate' || (access === 'read' && space !== 'handle'),
  );
  const [field] = [
    ...inputs.flatMap((variable) => (variable.name === first && fieldIn(variable, rest)) || []),
    ...inputs.flatMap((variable) => fieldIn(variable, [first ?? '', ...rest]) ?? []),
  ];
  return field ?? refuse(tuning, 'the kernel has no constant of that name, and no such scalar among its uniforms');
}

function gridOf(tuning: Tuning): Grid {
  if (!/^\d{1,9}(x\d{1,9}){0,2}$/.test(tuning.value)) refuse(tuning, 'a grid is X, XxY or XxYxZ');
  const sizes = tuning.value.split('x').map(Number);
  return perAxis((axis) => sizes[axis] ?? 1);
}

class Adjuster {
  readonly adjustments = new Map<number, { launch?: Pick<Launch, 'grid' | 'immediates'>; patches?: Patch[] }>();

  constructor(
    private readonly catalog: Catalog,
    private readonly tunings: readonly Tuning[],
  ) {}

  add(command: LaunchCommand, substitute: number): void {
    const { catalog } = this;
    const [original, tuned] = [command.operation.kernel, substitute].map((id) => catalog.kernel(id)) as [
      KernelSource,
      KernelSource,
    ];
    const code = catalog.module(tuned.module);
    let { grid, immediates } = command.operation;
    for (const tuning of tuningsOf(original, this.tunings)) {
      const isConstant = languageOf(code).constantNamed?.(code, tuned, tuning.name);
      const [before, after] = [original, tuned].map(({ reflection }) => reflection?.workgroupSize);
      if (isConstant && (!before || !after || String(before) === String(after))) continue;
      if (isConstant || tuning.name === 'grid') {
        const { grid: recorded = refuse(tuning, `launch ${command.launch} takes its grid from a buffer`) } =
          command.operation;
        // Another workgroup size keeps the number of threads, unless the grid is given too.
        if (!isConstant) grid = gridOf(tuning);
        else if (grid === recorded)
          grid = perAxis((axis) => Math.ceil((recorded[axis] * (before?.[axis] ?? 1)) / (after?.[axis] ?? 1)));
        continue;
      }
      const field = fieldOf(catalog, substitute, tuning);
      const bytes = [...encode(valueOf(tuning, field.type), field.type)].slice(0, field.type.size);
      if (field.variable.slot) this.patchUploads(command, field, bytes, tuning);
      else immediates = withImmediates(immediates ?? [], field.offset, bytes);
    }
    this.adjustments.set(command.position, { launch: { ...(grid && { grid }), ...(immediates && { immediates }) } });
  }

  private patchUploads(
    { operation, position, launch }: LaunchCommand,
    field: Field,
    bytes: number[],
    tuning: Tuning,
  ): void {
    const { catalog } = this;
    const { slot } = field.variable;
    const { resource, range } =
      catalog
        .bindings(operation.bindingSet)
        .find((each) => each.group === slot?.group && each.binding === slot.binding) ?? {};
    if (resource === undefined || !range) refuse(tuning, `launch ${launch} binds no buffer there`);
    const start = range.offset + field.offset;
    for (const origin of originsOf(
      catalog.trace,
      RECORDING,
      resource,
      { offset: start, size: bytes.length },
      position,
    )) {
      const { command, source } = origin;
      if (command?.operation.kind !== 'upload')
        refuse(tuning, `launch ${launch} does not get that value from an upload`);
      const offset = source.offset - (origin.offset - start);
      const { patches = [] } = this.adjustments.get(command.position) ?? {};
      if (!patches.some((patch) => patch.offset === offset))
        this.adjustments.set(command.position, { patches: [...patches, { offset, bytes }] });
    }
  }
}

/** `substitutes` has each launch of a tuned kernel. */
export function adjustmentsFor(catalog: Catalog, substitutes: Substitutes, tunings: readonly Tuning[]): Adjustments {
  const adjuster = new Adjuster(catalog, tunings);
  for (const command of tunings.length > 0 ? launchesOf(catalog.trace, RECORDING) : []) {
    const substitute = substitutes.get(substituteKey(command.operation));
    if (substitute) adjuster.add(command, substitute.kernel);
  }
  return adjuster.adjustments;
}
