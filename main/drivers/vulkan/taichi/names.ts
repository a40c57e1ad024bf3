/** Gives what one process makes in Vulkan the names, types and lines that Taichi knows it by. */
import { Lru } from '../../../../shared/lru.ts';
import { pytestTest, withTest } from '../../../recording/running-test.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { addSite, findKernel, putKernel, setLabel } from '../../../trace/objects.ts';
import { addProgramTypes, type ProgramType } from '../../../trace/program-types.ts';
import { TEMPORARIES } from './random-seed.ts';
import { report, type Report } from './reports.ts';
import { argumentType, FieldTree, ndarrayType } from './types.ts';

type Entered = Exclude<Report, { call: 'leave' }>;
type Left = Extract<Report, { call: 'leave' }>;

/** One of Taichi's calls, with what it has made so far. */
interface Call {
  readonly report: Entered;
  readonly buffers: number[];
  readonly pipelines: number[];
  /** The labels and sizes of the storage buffers that it is yet to make, in order. */
  readonly expected: (readonly [label: string, size?: number])[];
}

const MODE_SUFFIXES = new Map([
  ['REVERSE', '.grad'],
  ['FORWARD', '.dual'],
]);
const LEAST_ARRAY_BYTES = 32;
const MIB = 2 ** 20;

function expectedOf(entered: Entered): Call['expected'] {
  if (entered.call === 'start')
    return [
      [TEMPORARIES.label, TEMPORARIES.size],
      ['lists', 32 * MIB],
    ];
  if (entered.call === 'read') return [['result']];
  if (entered.call !== 'launch') return [];
  const arrays = entered.arguments.flatMap(({ name, bytes }) =>
    bytes === undefined ? [] : [[name, Math.max(bytes, LEAST_ARRAY_BYTES)] as const],
  );
  return entered.returns ? [['result'], ...arrays] : arrays;
}

export class TaichiNames {
  /** By thread, outermost first. */
  private readonly calls = new Map<number, Call[]>();
  private readonly reports = new Lru<string, Report>(1024);
  private readonly sites = new Lru<string, number>(4096);
  /** Buffers, by the id of their ndarray. */
  private readonly unnamed = new Map<number, number>();
  private readonly nodeNames = new Map<number, string>();
  private trees = 0;

  constructor(private readonly catalog: Catalog) {}

  annotate(thread: number, text: string): void {
    const read = this.reports.get(text, () => {
      const json = JSON.parse(text) as { call?: unknown };
      // Another version of Taichi may give other values, and calls must still nest.
      return report.safeParse(json).data ?? { call: json.call === 'leave' ? 'leave' : 'other' };
    });
    const calls = this.calls.get(thread) ?? [];
    this.calls.set(thread, calls);
    if (read.call !== 'leave') return void calls.push(this.enter(read));
    const call = calls.pop();
    if (call) this.leave(call, read);
  }

  /** Where the program is, while this thread is inside Taichi. */
  site(thread: number): number | undefined {
    const { stack, test } = this.calls.get(thread)?.at(-1)?.report ?? {};
    if (!stack?.length) return undefined;
    return this.sites.get(JSON.stringify([stack, test]), () => {
      const frames = stack.map(([file, line, name]) => ({ file, line, column: 0, function: name }));
      return addSite(this.catalog.trace, withTest(frames, pytestTest(test)));
    });
  }

  /** Gives the label of a buffer that is being made. */
  addBuffer(thread: number, id: number, size: number, isUniform: boolean): string {
    const call = this.calls.get(thread)?.at(-1);
    if (!call) return '';
    const { report, buffers, expected } = call;
    buffers.push(id);
    if (report.call === 'tree') return this.trees++ === 0 ? 'root' : `root${this.trees - 1}`;
    if (report.call === 'array') return 'ndarray';
    if (isUniform) return 'args';
    const [label, expectedSize = size] = expected[0] ?? [];
    if (label === undefined || expectedSize !== size) return '';
    expected.shift();
    return label;
  }

  /** Once its kernel is stored. A kernel of several tasks makes a pipeline for each, before it launches any. */
  addPipeline(thread: number, id: number): void {
    const call = this.calls.get(thread)?.at(-1);
    const name = call && this.kernelName(call.report);
    if (!name) return;
    const { report, pipelines } = call;
    pipelines.push(id);
    if (pipelines.length === 2) this.rename(pipelines[0] as number, `${name}.0`);
    this.rename(id, pipelines.length === 1 ? name : `${name}.${pipelines.length - 1}`);
    if (report.call !== 'launch') return;
    const programTypes = (this.catalog.kernel(id)?.reflection?.resources ?? []).flatMap((resource) => {
      const type = argumentType(resource, report.arguments);
      return type ? [[resource.name, type] satisfies [string, ProgramType]] : [];
    });
    if (programTypes.length > 0) addProgramTypes(this.catalog, id, { programTypes });
  }

  private kernelName(entered: Entered): string | undefined {
    if (entered.call === 'launch')
      return entered.function.replace(/^.*<locals>\./, '') + (MODE_SUFFIXES.get(entered.mode ?? '') ?? '');
    if (entered.call === 'read' || entered.call === 'write')
      return `${this.nodeNames.get(entered.node) ?? 'field'}.${entered.call}`;
    return entered.call === 'graph' ? 'graph' : undefined;
  }

  private rename(id: number, name: string): void {
    const { trace, kernels } = this.catalog;
    const kernel = findKernel(trace, id);
    if (!kernel) return;
    putKernel(trace, { ...kernel, name });
    kernels.delete(id);
    for (const object of [id, kernel.module]) this.label(object, name);
  }

  private label(id: number, label: string): void {
    setLabel(this.catalog.trace, id, label);
    this.catalog.objects.delete(id);
  }

  private enter(entered: Entered): Call {
    for (const { array = NaN, variable, name } of entered.call === 'launch' ? entered.arguments : []) {
      const buffer = this.unnamed.get(array);
      if (buffer !== undefined) this.label(buffer, variable ?? name);
      this.unnamed.delete(array);
    }
    return { report: entered, buffers: [], pipelines: [], expected: expectedOf(entered) };
  }

  private leave({ buffers: [buffer] }: Call, { tree, fields = [], array }: Left): void {
    if (buffer === undefined) return;
    const fieldTree = tree && new FieldTree(tree, fields);
    for (const [id, name] of fieldTree?.names() ?? []) this.nodeNames.set(id, name);
    if (array) this.unnamed.set(array.id, buffer);
    const programType = fieldTree?.type() ?? (array && ndarrayType(array));
    // With another size, this version of Taichi lays it out otherwise.
    if (programType?.size === this.catalog.bufferSize(buffer)) addProgramTypes(this.catalog, buffer, { programType });
  }
}
