/** Stores an edited shader as a new module, with a new kernel for each that used the old one. */
import { UserError } from '../../../shared/errors.ts';
import { nameOf, plural } from '../../../shared/format.ts';
import type { Json } from '../../../shared/json.ts';
import { labelOfKernel } from '../../../shared/kernel-label.ts';
import type { EditedShader, ShaderEdit } from '../../../shared/replay.ts';
import { resolveBindings } from '../../drivers/webgpu/import/bindings.ts';
import { describeKernel, type Catalog } from '../../trace/catalog.ts';
import { objectNamed } from '../../trace/find-object.ts';
import { substituteKey, type Substitutes } from '../../replay/schedule.ts';
import { getLaunch, launchesOf } from '../../trace/commands.ts';
import { kernelNames, recordedKernels } from '../../trace/kernel-names.ts';
import {
  addBindingSet,
  addObject,
  objectsLabelled,
  putKernel,
  unusedObjectId,
  type StoredKernel,
} from '../../trace/objects.ts';
import type { Launch } from '../../trace/operations.ts';
import { getRun, listRuns, RECORDING } from '../../trace/runs.ts';

export interface AppliedEdits {
  readonly edited: readonly EditedShader[];
  readonly substitutes: Substitutes;
}

function editedModules({ trace }: Catalog): EditedShader[] {
  return listRuns(trace).flatMap(({ replay }) => replay?.edits ?? []);
}

function namedKernels({ trace }: Catalog): StoredKernel[] {
  const names = kernelNames(trace);
  return recordedKernels(trace).map((kernel) => ({ ...kernel, name: names.get(kernel.id) ?? kernel.name }));
}

/** The recording's modules that a kernel's name, a module's label or an id stands for. Copies of one text count as one. */
export function modulesNamed(catalog: Catalog, name: string): number[] {
  const { trace } = catalog;
  const isEdited = new Set(editedModules(catalog).map(({ module }) => module));
  const kernels = namedKernels(catalog);
  const byKernel = kernels
    .filter((kernel) => [kernel.name, labelOfKernel(kernel.name), `#${kernel.id}`].includes(name))
    .map(({ module }) => module);
  const byLabel = objectsLabelled(trace, 'shader', name)
    .map(({ id }) => id)
    .filter((id) => !isEdited.has(id));
  const modules = [...new Set(byLabel.length > 0 ? byLabel : byKernel)];
  const oneOfEach = [...new Map(modules.toReversed().map((id) => [catalog.code(id), id])).values()].sort(
    (a, b) => a - b,
  );
  if (oneOfEach.length > 1) {
    const lines = oneOfEach.map((id) => {
      const kernel = kernels.find(({ module }) => module === id);
      return `  #${id}  ${plural(catalog.code(id).split('\n').length, 'line')}${kernel ? `, of the kernel ${kernel.name}` : ''}`;
    });
    throw new UserError(
      `${lines.length} different shaders are named "${name}". Give one by its id or its kernel's name:\n${lines.join('\n')}`,
    );
  }
  if (modules.length > 0) return modules;
  if (/^#?\d+$/.test(name)) return [objectNamed(trace, 'shader', name).id];
  const known = [...new Set(kernels.map((kernel) => kernel.name))].slice(0, 20).join(', ') || 'none';
  throw new UserError(`The trace has no shader or kernel "${name}". Its kernels include ${known}.`);
}

class Editor {
  readonly substitutes = new Map<string, Pick<Launch, 'kernel' | 'bindingSet'>>();
  readonly edited = new Map<number, EditedShader & { readonly bindingSets: number[] }>();
  private readonly kernels = new Map<number, number>();
  private nextId: number;

  constructor(private readonly catalog: Catalog) {
    this.nextId = unusedObjectId(catalog.trace);
  }

  addModule(original: number, code: string): void {
    const object = this.catalog.object(original);
    if (object?.kind !== 'shader') throw new UserError(`The trace has no shader #${original}.`);
    if (this.edited.has(original)) throw new UserError(`Shader ${nameOf(object)} is edited twice.`);
    const module = this.copy(original, { code });
    this.edited.set(original, { original, module, name: nameOf(object), bindingSets: [] });
  }

  addLaunch(launch: Launch): void {
    const { catalog } = this;
    const original = catalog.kernel(launch.kernel);
    const edit = original && this.edited.get(original.module);
    if (!edit || this.substitutes.has(substituteKey(launch))) return;
    const kernel = this.kernels.get(original.id) ?? this.addKernel(original, edit.module);
    const source = catalog.kernel(kernel);
    const bindings = resolveBindings(catalog, source, launch.groups);
    const unbound = source?.reflection?.resources.find(
      ({ group, binding }) => !bindings.some((bound) => bound.group === group && bound.binding === binding),
    );
    if (unbound) {
      const { name, line, group, binding } = unbound;
      throw new UserError(
        `${original.name}:${line}: the program binds nothing to ${name} (group ${group}, binding ${binding}).`,
      );
    }
    const bindingSet = addBindingSet(catalog.trace, bindings);
    edit.bindingSets.push(bindingSet);
    this.substitutes.set(substituteKey(launch), { kernel, bindingSet });
  }

  private addKernel({ id: original, name, entryPoint, overrides }: StoredKernel, module: number): number {
    const { catalog } = this;
    const compute = catalog.object<{ compute: { entryPoint?: string } }>(original)?.descriptor.compute;
    const id = this.copy(original, { compute: { ...compute, module: { $: module } } });
    const kernel = { id, name, module, entryPoint: compute?.entryPoint ?? null, overrides };
    const found = describeKernel(kernel, catalog.module(module)).reflection?.entryPoint;
    putKernel(catalog.trace, { ...kernel, entryPoint: found ?? entryPoint });
    this.kernels.set(original, id);
    return id;
  }

  private copy(original: number, changes: Record<string, Json>): number {
    const object = this.catalog.object<Record<string, Json>>(original);
    const id = this.nextId++;
    if (object)
      addObject(this.catalog.trace, { ...object, id, descriptor: { ...object.descriptor, ...changes }, error: null });
    return id;
  }
}

/** Call in a transaction, on a catalog that is thrown away if that fails. */
export function applyEdits(catalog: Catalog, edits: readonly ShaderEdit[]): AppliedEdits {
  if (edits.length === 0) return { edited: [], substitutes: new Map() };
  const editor = new Editor(catalog);
  const earlier = editedModules(catalog);
  // An edit of an edit replaces the recording's module too.
  const given = edits.map(({ module, code }) => ({
    module: earlier.find((edit) => edit.module === module)?.original ?? module,
    code,
  }));
  for (const { module, code } of given) editor.addModule(module, code);
  // A program may make one kernel many times, each from a module of its own.
  const kernels = namedKernels(catalog);
  const byModule = new Map(given.map(({ module, code }) => [module, code]));
  const byName = new Map(
    kernels.flatMap(({ name, module }) => (byModule.has(module) ? [[name, byModule.get(module)]] : [])),
  );
  for (const { name, module } of kernels) {
    const code = byName.get(name);
    if (code !== undefined && !editor.edited.has(module)) editor.addModule(module, code);
  }
  for (const { operation } of launchesOf(catalog.trace, RECORDING)) editor.addLaunch(operation);
  const edited = [...editor.edited.values()];
  if (editor.substitutes.size === 0)
    throw new UserError(`No launch uses ${edited.map(({ name }) => name).join(' or ')}.`);
  return { edited, substitutes: editor.substitutes };
}

/** Those that a stored run was made with. */
export function substitutesOf({ trace }: Catalog, run: number): Substitutes {
  const substitutes = new Map<string, Pick<Launch, 'kernel' | 'bindingSet'>>();
  if (!getRun(trace, run).replay?.edits.length) return substitutes;
  for (const { launch, operation } of launchesOf(trace, run)) {
    const recorded = getLaunch(trace, RECORDING, launch).operation;
    const { kernel, bindingSet } = operation;
    if (kernel !== recorded.kernel) substitutes.set(substituteKey(recorded), { kernel, bindingSet });
  }
  return substitutes;
}
