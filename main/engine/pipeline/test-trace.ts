/** A pipeline test as the run of a program that uploads its buffers, launches its kernel and reads the results back. */
import { basename, extname } from 'node:path';
import type { Json } from '../../../shared/json.ts';
import type { DeviceInfo } from '../../../shared/model.ts';
import type { TestReport } from '../../../shared/pipeline.ts';
import { ARRAY_SCALARS } from '../../../shared/scalars.ts';
import { APIS } from '../../drivers/drivers.ts';
import { BUFFER_USAGE } from '../../drivers/webgpu/flags.ts';
import { DRIVER_NAME } from '../../drivers/webgpu/name.ts';
import { Catalog } from '../../trace/catalog.ts';
import { groupedBy } from '../../analysis/findings/kernel/examined.ts';
import { minimumSize, type BoundTest } from '../../formats/pipeline/bind.ts';
import { roundUp } from '../../../shared/ranges.ts';
import { toDevice, type Repacking } from '../../formats/pipeline/repacking.ts';
import type { TestBuffer } from '../../formats/pipeline/test-file.ts';
import { FORMATS } from '../../formats/pipeline/values.ts';
import type { Work } from '../../replay/backend.ts';
import { addSite, type ObjectKind } from '../../trace/objects.ts';
import type { Launch, Operation } from '../../trace/operations.ts';
import { addDevice, addRun, endRun, RECORDING } from '../../trace/runs.ts';
import { sealRecording } from '../../trace/seal.ts';
import { Trace } from '../../trace/trace.ts';
import { ObjectWriter } from '../../drivers/webgpu/import/objects.ts';
import { RunBuilder, type Placed } from '../../recording/run-builder.ts';

export const TEST_API = DRIVER_NAME;
export const DEVICE = 1;
const SHADER = 2;
const KERNEL = 3;
const FIRST_BUFFER = 4;

const NO_DEVICE: Omit<DeviceInfo, 'label'> = {
  id: DEVICE,
  adapter: { vendor: '', architecture: '', device: '', description: '', software: false, subgroupSizes: [4, 128] },
  features: [],
  limits: {},
};

/** A buffer as the trace holds it. */
export interface DeviceBuffer {
  readonly id: number;
  readonly bytes: Uint8Array;
  readonly repacking: Repacking | null;
  readonly arrayType: string;
}

export interface TestPlan extends BoundTest {
  readonly file: string;
  readonly buffers: ReadonlyMap<TestBuffer, DeviceBuffer>;
}

export interface Outcome {
  readonly report: TestReport;
  readonly device: Omit<DeviceInfo, 'label'>;
  readonly launch: Work;
  readonly durationNs: number;
}

export function planTest(file: string, boundTest: BoundTest): TestPlan {
  const { test, bound } = boundTest;
  const slotOf = (buffer?: TestBuffer): (typeof bound)[number] | undefined =>
    bound.find(({ resource }) => resource.buffer === buffer);
  const buffers = test.buffers.map((buffer, index): [TestBuffer, DeviceBuffer] => {
    const slot = slotOf(buffer);
    // Expected values move with the actual ones, so that the two line up in a diff.
    const { repacking = null } = slot ?? slotOf(test.results.find(({ expected }) => expected === buffer)?.actual) ?? {};
    const moved = repacking ? toDevice(repacking, buffer.bytes) : buffer.bytes;
    const bytes = new Uint8Array(roundUp(Math.max(moved.length, slot ? minimumSize(slot) : 0), 4));
    bytes.set(moved);
    const arrayType = Object.keys(ARRAY_SCALARS).find((name) => ARRAY_SCALARS[name] === FORMATS[buffer.Format]);
    return [buffer, { id: FIRST_BUFFER + index, bytes, repacking, arrayType: arrayType ?? 'ArrayBuffer' }];
  });
  return { ...boundTest, file, buffers: new Map(buffers) };
}

export function onDevice({ buffers }: TestPlan, buffer: TestBuffer): DeviceBuffer {
  return buffers.get(buffer) as DeviceBuffer;
}

class TestWriter {
  private readonly objects: ObjectWriter;
  private readonly builder: RunBuilder;

  constructor(
    private readonly trace: Trace,
    private readonly plan: TestPlan,
    private readonly outcome: Outcome | null,
  ) {
    const catalog = new Catalog(trace, APIS);
    const run = addRun(trace, {
      kind: 'recording',
      api: TEST_API,
      backend: outcome?.report.backend ?? TEST_API,
      command: [plan.file],
      startedAt: new Date().toISOString(),
      instrumentation: { timestamps: Boolean(outcome?.launch.time), contents: true },
    });
    this.objects = new ObjectWriter(catalog);
    this.builder = new RunBuilder(catalog, run);
  }

  write(): void {
    const { trace, plan, outcome, builder } = this;
    addDevice(trace, RECORDING, outcome?.device ?? NO_DEVICE);
    this.addObject(DEVICE, 'device', '', {});
    const test = (outcome?.report ?? null) as Json;
    this.addObject(SHADER, 'shader', basename(plan.file, extname(plan.file)), { code: plan.code, test });
    this.addObject(KERNEL, 'compute-pipeline', '', {
      layout: 'auto',
      compute: { module: { $: SHADER }, entryPoint: plan.entry },
    });
    for (const [buffer, held] of plan.buffers) this.upload(buffer, held);

    const placed = this.launch();
    const endNs = outcome?.durationNs ?? 0;
    if (outcome?.launch.time) builder.setTime(placed, outcome.launch.time.startNs, outcome.launch.time.durationNs);
    this.addDirect('onSubmittedWorkDone', { kind: 'wait' }, endNs);
    for (const { buffer, offset, bytes } of outcome?.launch.outputs ?? []) {
      const readback = this.addDirect(
        'getMappedRange',
        { kind: 'readback', buffer, offset, size: bytes.length },
        endNs,
      );
      for (const holder of [placed, readback]) builder.addContents(holder, buffer, offset, bytes);
    }
    builder.save();
    sealRecording(trace);
    endRun(trace, RECORDING, true, 'the test ran to its end');
  }

  private siteAt(line: number): number {
    return addSite(this.trace, [{ file: this.plan.file, line, column: 1, function: '' }]);
  }

  private addObject(id: number, kind: ObjectKind, label: string, descriptor: Json, site: number | null = null): void {
    const parent = kind === 'device' ? 0 : kind === 'auto-bind-group-layout' ? KERNEL : DEVICE;
    this.objects.add({ id, kind, parent, device: DEVICE, label, descriptor, site, error: null });
  }

  private addCall(name: string, timeNs: number, site: number | null): number {
    return this.builder.addCall({
      name,
      timeNs,
      site,
      target: DEVICE,
      durationNs: null,
      result: null,
      args: null,
      error: null,
    });
  }

  private addDirect(name: string, operation: Operation, startNs: number, site: number | null = null): Placed {
    const call = this.addCall(name, startNs, site);
    return this.builder.addCommand({
      operation,
      device: DEVICE,
      submit: null,
      call,
      site,
      status: 'ran',
      reason: null,
      startNs,
    });
  }

  private upload(buffer: TestBuffer, { id, bytes, arrayType }: DeviceBuffer): void {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = BUFFER_USAGE;
    const isUniform = this.plan.bound.some(
      ({ resource, declared }) => resource.buffer === buffer && declared.kind === 'uniform',
    );
    const [size, usage] = [bytes.length, (isUniform ? UNIFORM : STORAGE) | COPY_SRC | COPY_DST];
    const site = this.siteAt(buffer.lineOf());
    this.addObject(id, 'buffer', buffer.Name, { label: buffer.Name, size, usage }, site);
    const placed = this.addDirect('writeBuffer', { kind: 'upload', buffer: id, offset: 0, size, arrayType }, 0, site);
    this.builder.addContents(placed, id, 0, bytes);
  }

  private addGroups(): Launch['groups'] {
    const { plan } = this;
    return Array.from(
      groupedBy(plan.bound, ({ declared }) => declared.group),
      ([index, slots], i) => {
        const layout = FIRST_BUFFER + plan.buffers.size + 2 * i;
        const entries = slots.map(({ declared, resource }) => ({
          binding: declared.binding,
          resource: { buffer: { $: onDevice(plan, resource.buffer).id } },
        }));
        this.addObject(layout, 'auto-bind-group-layout', '', { index });
        this.addObject(layout + 1, 'bind-group', '', { layout: { $: layout }, entries });
        return [index, layout + 1] as const;
      },
    );
  }

  private launch(): Placed {
    const { grid, entryLine } = this.plan.test;
    const groups = this.addGroups();
    const bindingSet = this.objects.bindingSet(KERNEL, groups);
    const operation = { kind: 'launch', kernel: KERNEL, bindingSet, pass: 0, groups, grid } as const;
    const [site, startNs] = [this.siteAt(entryLine), this.outcome?.launch.startNs ?? 0];
    const call = this.addCall('dispatchWorkgroups', startNs, site);
    const submitted = {
      device: DEVICE,
      call: this.addCall('submit', startNs, site),
      timeNs: startNs,
      durationNs: 0,
      site,
    };
    const submit = this.builder.addSubmit(submitted, true);
    return this.builder.addCommand({
      operation,
      device: DEVICE,
      submit,
      call,
      site,
      status: 'ran',
      reason: null,
      startNs,
    });
  }
}

/** Without an outcome, the trace is only good for a backend to run. */
export function writeTestTrace(path: string, plan: TestPlan, outcome: Outcome | null): void {
  const trace = Trace.create(path);
  try {
    trace.write(() => new TestWriter(trace, plan, outcome).write());
  } finally {
    trace.close();
  }
}
