/** Stores an edited shader as a new module, with a new kernel for each that used the old one. */
import { UserError } from '../../../shared/errors.ts';
import { nameOf, plural } from '../../../shared/format.ts';
import { labelOfKernel } from '../../../shared/kernel-label.ts';
import type { EditedShader, ReplaySettings, ShaderEdit } from '../../../shared/replay.ts';
import type { Tuning } from '../../../shared/tuning.ts';
import { editingFor } from '../drivers.ts';
import type { Editing } from '../../drivers/driver.ts';
import type { Workspace } from '../handlers.ts';
import type { ShaderCode } from '../../languages/language.ts';
import { describeKernel, type Catalog } from '../../trace/catalog.ts';
import { objectNamed } from '../../trace/find-object.ts';
import type { Adjustments } from '../../replay/adjustments.ts';
import { substituteKey, type Substitutes } from '../../replay/schedule.ts';
import { getLaunch, launchesOf } from '../../trace/commands.ts';
import { kernelNames, recordedKernels } from '../../trace/kernel-names.ts';
import {
  addBindingSet,
  objectsLabelled,
  putKernel,
  unusedObjectId,
  type StoredKernel,
  type GpuObject,
} from '../../trace/objects.ts';
import type { Launch } from '../../trace/operations.ts';
import { getRun, listRuns, RECORDING } from '../../trace/runs.ts';
import { adjustmentsFor, tunedOverrides, tuningsOf } from './tunings.ts';

export interface AppliedEdits {
  readonly edited: readonly EditedShader[];
  readonly substitutes: Substitutes;
  readonly adjustments?: Adjustments;
}

export const NO_EDITS: AppliedEdits = { edited: [], substitutes: new Map() };

export function editOf(module: number, code: ShaderCode): ShaderEdit {
  return typeof code === 'string'
    ? { module, code }
    : { module, code: Buffer.from(code).toString('base64'), isBase64: true };
}

function editedModules({ trace }: Catalog): EditedShader[] {
  return listRuns(trace).flatMap(({ replay }) => replay?.edits ?? []);
}

function namedKernels({ trace }: Catalog): StoredKernel[] {
  const names = kernelNames(trace);
  return recordedKernels(trace).map((kernel) => ({ ...kernel, name: names.get(kernel.id) ?? kernel.name }));
}

function listKernels(kernels: readonly StoredKernel[]): string {
  return `Its kernels include ${[...new Set(kernels.map(({ name }) => name))].slice(0, 20).join(', ') || 'none'}.`;
}

/** The recording's modules that a kernel's name, a module's label or an id stands for. Copies of one text count as one. */
function modulesNamed(catalog: Catalog, name: string): number[] {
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
  throw new UserError(`The trace has no shader or kernel "${name}". ${listKernels(kernels)}`);
}

/** `given` is NAME=FILE. A name may hold `=` itself, so each place to cut is tried. */
async function readEdit(catalog: Catalog, given: string): Promise<ShaderEdit[]> {
  let failure: unknown;
  for (const { index } of given.matchAll(/(?<=.)=/gs)) {
    let modules: number[];
    try {
      modules = modulesNamed(catalog, given.slice(0, index));
    } catch (error) {
      failure ??= error;
      continue;
    }
    const code = (await editingFor(catalog.api.name)).readFile(given.slice(index + 1));
    return modules.map((module) => editOf(module, code));
  }
  throw failure ?? new UserError(`"${given}" must be LABEL=FILE.`);
}

export function readEdits({ traces }: Workspace, path: string, given: readonly string[]): Promise<ShaderEdit[]> {
  return traces.use(path, async (catalog) => (await Promise.all(given.map((one) => readEdit(catalog, one)))).flat());
}

class Editor {
  readonly substitutes = new Map<string, Pick<Launch, 'kernel' | 'bindingSet'>>();
  readonly edited = new Map<number, EditedShader & { readonly bindingSets: number[] }>();
  private readonly kernels = new Map<number, number>();
  private nextId: number;

  constructor(
    private readonly catalog: Catalog,
    private readonly editing: Editing,
    private readonly tunings: readonly Tuning[],
  ) {
    this.nextId = unusedObjectId(catalog.trace);
  }

  addModule(original: number, code: ShaderCode): void {
    const object = this.catalog.object(original);
    if (object?.kind !== 'shader') throw new UserError(`The trace has no shader #${original}.`);
    if (this.edited.has(original)) throw new UserError(`Shader ${nameOf(object)} is edited twice.`);
    const copy = this.copyOf(original);
    this.editing.addModule(this.catalog, copy, code);
    this.edited.set(original, { original, module: copy.id, name: nameOf(object), bindingSets: [] });
  }

  addLaunch(launch: Launch): void {
    const { catalog } = this;
    const original = catalog.kernel(launch.kernel);
    const edit = original && this.edited.get(original.module);
    if (!edit || this.substitutes.has(substituteKey(launch))) return;
    const kernel = this.kernels.get(original.id) ?? this.addKernel(original, edit.module);
    const source = catalog.kernel(kernel);
    const bindings = this.editing.rebind(catalog, launch, source);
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

  private addKernel(stored: StoredKernel, module: number): number {
    const { catalog } = this;
    const { id: original, name, entryPoint } = stored;
    const overrides = tunedOverrides(catalog, { ...stored, module }, this.tunings);
    const copy = this.copyOf(original);
    const { id } = copy;
    const kernel = {
      id,
      name,
      module,
      entryPoint: this.editing.addPipeline(catalog, copy, module, overrides),
      overrides,
    };
    const found = describeKernel(kernel, catalog.module(module)).reflection?.entryPoint;
    putKernel(catalog.trace, { ...kernel, entryPoint: found ?? entryPoint });
    this.kernels.set(original, id);
    return id;
  }

  private copyOf(original: number): GpuObject {
    const object = this.catalog.object(original);
    if (!object) throw new UserError(`${this.catalog.trace.path} is damaged: it has no object #${original}.`);
    return { ...object, id: this.nextId++, error: null };
  }
}

/** Call in a transaction, on a catalog that is thrown away if that fails. */
export function applyEdits(catalog: Catalog, editing: Editing, { edits, tunings }: ReplaySettings): AppliedEdits {
  const editor = new Editor(catalog, editing, tunings);
  const earlier = editedModules(catalog);
  // An edit of an edit replaces the recording's module too.
  const given = edits.map(({ module, code, isBase64 }) => ({
    module: earlier.find((edit) => edit.module === module)?.original ?? module,
    code: isBase64 ? Buffer.from(code, 'base64') : code,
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
  for (const tuning of tunings) {
    const tuned = kernels.filter((kernel) => tuningsOf(kernel, [tuning]).length > 0);
    if (tuned.length === 0) throw new UserError(`The trace has no kernel "${tuning.kernel}". ${listKernels(kernels)}`);
    for (const { module } of tuned) if (!editor.edited.has(module)) editor.addModule(module, catalog.module(module));
  }
  for (const { operation } of launchesOf(catalog.trace, RECORDING)) editor.addLaunch(operation);
  const edited = [...editor.edited.values()];
  if (editor.substitutes.size === 0)
    throw new UserError(`No launch uses ${edited.map(({ name }) => name).join(' or ')}.`);
  const { substitutes } = editor;
  return { edited, substitutes, adjustments: adjustmentsFor(catalog, substitutes, tunings) };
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
