/** What all runs share: the program's objects, kernels, binding sets and call sites. */
import { UserError } from '../../shared/errors.ts';
import type { Json, Ref } from '../../shared/json.ts';
import type { CallSite, Frame, ObjectRef } from '../../shared/model.ts';
import { mayHoldUrl, withoutUrlSecrets } from '../../shared/url-secrets.ts';
import type { Binding } from './operations.ts';
import { parseStored } from './stored-json.ts';
import type { Trace } from './trace.ts';
import { variableNames } from './variable-names.ts';

const PAST_ANY_RECORDING = 1e12;

export type ObjectKind =
  | 'adapter'
  | 'device'
  | 'queue'
  | 'allocation'
  | 'buffer'
  | 'texture'
  | 'texture-view'
  | 'external-texture'
  | 'sampler'
  | 'query-set'
  | 'semaphore'
  | 'event'
  | 'fence'
  | 'shader'
  | 'bind-group-layout'
  | 'auto-bind-group-layout'
  | 'pipeline-layout'
  | 'bind-group'
  | 'compute-pipeline'
  | 'render-pipeline'
  | 'render-bundle';

export interface GpuObject<Descriptor = Json> extends ObjectRef {
  readonly kind: ObjectKind;
  /** The object whose method made it. */
  readonly parent: number;
  readonly device: number;
  /** That method's argument, with objects as references. */
  readonly descriptor: Descriptor;
  readonly site: number | null;
  /** Why the API made it invalid. */
  readonly error: string | null;
}

export type GpuBuffer = GpuObject<{
  readonly size: number;
  /** In its API's flags. */
  readonly usage: number;
  /** Where the program binds memory itself. Commands name one resource for all the buffers that share bytes. */
  readonly memory?: { readonly allocation: Ref; readonly offset: number };
  /** Its device address, in decimal. */
  readonly address?: string;
}>;

export interface StoredKernel {
  /** Its compute pipeline's. */
  readonly id: number;
  readonly name: string;
  readonly module: number;
  readonly entryPoint: string | null;
  readonly overrides: Readonly<Record<string, number>>;
}

type Stored<T, JsonColumn extends keyof T> = Omit<T, JsonColumn> & Record<JsonColumn, string>;

function parseObject<Descriptor>(row: Stored<GpuObject, 'descriptor'>): GpuObject<Descriptor> {
  return { ...row, descriptor: parseStored(row.descriptor) as Descriptor };
}

export function addObject(trace: Trace, { id, kind, parent, device, label, descriptor, site, error }: GpuObject): void {
  trace
    .sql('INSERT INTO objects VALUES (?, ?, ?, ?, ?, ?, ?, ?)')
    .run(id, kind, parent, device, label, JSON.stringify(descriptor), site, error);
}

/** The code of a shader object that is not text. */
export function addModule(trace: Trace, id: number, code: Uint8Array): void {
  trace.sql('INSERT INTO modules VALUES (?, ?)').run(id, code);
}

export function findModule(trace: Trace, id: number): Uint8Array | undefined {
  return trace.value<Uint8Array>('SELECT code FROM modules WHERE id = ?', id);
}

/** Past the ids of encoders and passes too, which are in `calls` alone. */
export function unusedObjectId(trace: Trace): number {
  const used = 'SELECT max(id) AS id FROM objects UNION ALL SELECT max(result) FROM calls';
  const next = (trace.value<number | null>(`SELECT max(id) FROM (${used})`) ?? 0) + 1;
  // A recording that is not sealed may still be making objects.
  return trace.value('SELECT 1 FROM seals') ? next : Math.max(next, PAST_ANY_RECORDING);
}

export function listKernels(trace: Trace): StoredKernel[] {
  const ids = trace.sql<number>('SELECT id FROM kernels ORDER BY id').pluck().all();
  return ids.flatMap((id) => findKernel(trace, id) ?? []);
}

export function setLabel(trace: Trace, id: number, label: string): void {
  trace.sql('UPDATE objects SET label = ? WHERE id = ?').run(label, id);
}

export function findObject<Descriptor = Json>(trace: Trace, id: number): GpuObject<Descriptor> | undefined {
  const row = trace.sql<Stored<GpuObject, 'descriptor'>>('SELECT * FROM objects WHERE id = ?').get(id);
  return row && parseObject(row);
}

export function objectRef(trace: Trace, id: number): ObjectRef {
  const { kind, label = '' } =
    trace.sql<Pick<GpuObject, 'kind' | 'label'>>('SELECT kind, label FROM objects WHERE id = ?').get(id) ?? {};
  const name = !label && (kind === 'buffer' || kind === 'texture') && variableNames(trace).get(id);
  return name ? { id, label, name } : { id, label };
}

export function countObjects(trace: Trace, kind: ObjectKind): number {
  return trace.value<number>('SELECT count(*) FROM objects WHERE kind = ?', kind) ?? 0;
}

export function listObjects<Descriptor>(
  trace: Trace,
  kind: ObjectKind,
  start = 0,
  count = -1,
): GpuObject<Descriptor>[] {
  return trace
    .sql<Stored<GpuObject, 'descriptor'>>('SELECT * FROM objects WHERE kind = ? ORDER BY id LIMIT ? OFFSET ?')
    .all(kind, count, start)
    .map((row) => parseObject<Descriptor>(row));
}

export function objectsLabelled<Descriptor>(trace: Trace, kind: ObjectKind, label: string): GpuObject<Descriptor>[] {
  return trace
    .sql<Stored<GpuObject, 'descriptor'>>('SELECT * FROM objects WHERE kind = ? AND label = ? ORDER BY id')
    .all(kind, label)
    .map((row) => parseObject<Descriptor>(row));
}

export function getBuffer(trace: Trace, id: number): GpuBuffer {
  const object = findObject<GpuBuffer['descriptor']>(trace, id);
  if (object?.kind !== 'buffer') throw new UserError(`The trace has no buffer #${id}.`);
  return object;
}

export function putKernel(trace: Trace, { id, name, module, entryPoint, overrides }: StoredKernel): void {
  trace
    .sql('INSERT OR REPLACE INTO kernels VALUES (?, ?, ?, ?, ?)')
    .run(id, name, module, entryPoint, JSON.stringify(overrides));
}

export function findKernel(trace: Trace, id: number): StoredKernel | undefined {
  const row = trace
    .sql<Stored<StoredKernel, 'overrides'>>(
      'SELECT id, name, module, entry_point AS entryPoint, overrides FROM kernels WHERE id = ?',
    )
    .get(id);
  return row && { ...row, overrides: parseStored(row.overrides) as StoredKernel['overrides'] };
}

/** The id of the new set; 0 for the empty one. */
export function addBindingSet(trace: Trace, bindings: readonly Binding[]): number {
  if (bindings.length === 0) return 0;
  const id = (trace.value<number | null>('SELECT max(binding_set) FROM bindings') ?? 0) + 1;
  // A bind group that was refused may name a slot twice.
  const insert = trace.sql('INSERT OR IGNORE INTO bindings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)');
  for (const { group, binding, name, kind, access, kernelAccess, resource, textureView, range, element } of bindings) {
    insert.run(
      id,
      group,
      binding,
      name,
      kind,
      access,
      kernelAccess,
      resource,
      textureView,
      range?.offset,
      range?.size,
      element,
    );
  }
  return id;
}

export function getBindingSet(trace: Trace, id: number): Binding[] {
  return trace
    .sql<Omit<Binding, 'range'> & { offset: number | null; size: number }>(
      `SELECT group_index AS "group", binding, name, kind, access, kernel_access AS kernelAccess, resource,
         texture_view AS textureView, offset, size, element
       FROM bindings WHERE binding_set = ? ORDER BY group_index, binding, element`,
    )
    .all(id)
    .map(({ offset, size, ...binding }) => ({ ...binding, range: offset === null ? null : { offset, size } }));
}

export function addSite(trace: Trace, stack: readonly Frame[]): number {
  return Number(trace.sql('INSERT INTO sites (stack) VALUES (?)').run(JSON.stringify(stack)).lastInsertRowid);
}

export function findSite(trace: Trace, id: number | null): CallSite | null {
  const json = trace.value<string>('SELECT stack FROM sites WHERE id = ?', id) ?? '[]';
  const stored = parseStored(json) as Frame[];
  // Older traces hold whole URLs.
  const stack = mayHoldUrl(json) ? withoutUrlSecrets(stored) : stored;
  const frame = stack.find(({ file }) => !/[\\/]node_modules[\\/]/.test(file)) ?? stack[0];
  return frame ? { frame, stack } : null;
}

/** Whether a test runner's test made any call. In JSON, a quote inside a string is escaped. */
export function hasTestSites(trace: Trace): boolean {
  return trace.value(`SELECT 1 FROM sites WHERE instr(stack, ',"test":"')`) !== undefined;
}
