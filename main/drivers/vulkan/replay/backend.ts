/** Replays a Vulkan recording on one queue of this machine's driver, whichever driver it was made on. */
import type { Compiled } from '../../../../shared/bounds.ts';
import { describeAdapter } from '../../../../shared/format.ts';
import type { DeviceInfo } from '../../../../shared/model.ts';
import type { ReplaySettings } from '../../../../shared/replay.ts';
import type { Backend, Work } from '../../../replay/backend.ts';
import { Clocks } from '../../../replay/clocks.ts';
import { cannotRun, missingDrawings } from '../../../replay/lowered-programs.ts';
import type { Survey } from '../../../replay/survey.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { kernelName } from '../../../trace/describe.ts';
import type { Wait } from '../../../trace/operations.ts';
import { getRun, RECORDING } from '../../../trace/runs.ts';
import type { TextureContents } from '../../../trace/textures.ts';
import { Adapter } from './adapter.ts';
import { Device } from './device.ts';
import { deviceRequest } from './features.ts';
import { VulkanError } from './loader.ts';
import { followsAddresses } from './relocator.ts';
import { launchesByKernel, shortfalls } from './requirements.ts';
import { Runner } from './runner.ts';
import { spinOn, timeEmptyLaunches } from './spin.ts';
import { describePipeline } from './statistics.ts';

export class VulkanBackend implements Backend {
  private readonly recorded: readonly DeviceInfo[];
  private readonly adapter: Adapter;
  private readonly surveys: Survey[] = [];
  /** Made by `accept`. */
  private runner!: Runner;
  private clocks: Clocks | undefined;

  constructor(
    private readonly catalog: Catalog,
    private readonly settings: ReplaySettings,
  ) {
    this.recorded = getRun(catalog.trace, RECORDING).devices;
    this.adapter = Adapter.choose(settings.gpuName ?? this.recorded[0]?.adapter.device ?? '');
  }

  async accept(survey: Survey): Promise<number> {
    const { catalog, adapter } = this;
    const problems = [...shortfalls(catalog, survey, adapter), ...missingDrawings(catalog, survey)];
    if (problems.length > 0) throw cannotRun(describeAdapter(adapter.info), problems);
    this.surveys.push(survey);
    if (this.openDevice()) for (const earlier of this.surveys.slice(0, -1)) this.compile(earlier);
    const start = process.hrtime.bigint();
    this.compile(survey);
    return Number(process.hrtime.bigint() - start);
  }

  describeCompiled(kernel: number): Compiled | null {
    const { device, launches } = this.runner;
    const pipeline = launches.pipelines.get(kernel);
    return pipeline ? describePipeline(device, pipeline.handle) : null;
  }

  devices(): Omit<DeviceInfo, 'label'>[] {
    const { info: adapter, limits } = this.adapter;
    const ids = new Set(this.surveys.flatMap(({ devices }) => [...devices]));
    return Array.from(ids, (id) => ({ id, adapter, features: this.runner.device.features, limits }));
  }

  beginPass(): void {
    this.runner.relocator.beginPass();
  }

  prepare(works: readonly Work[]): void {
    this.runner.prepare(works);
  }

  async raiseClocks(): Promise<void> {
    if (!this.adapter.info.software) await (this.clocks ??= new Clocks(spinOn(this.runner))).raise();
  }

  timeEmptyLaunches(count: number): Promise<number[]> {
    return timeEmptyLaunches(this.runner, count);
  }

  upload(work: Work): void {
    this.runner.upload(work);
  }

  submit(works: readonly Work[]): void {
    this.runner.submit(works);
  }

  wait(_device: number, wait: Wait): Promise<void> {
    return this.runner.wait(wait);
  }

  readBack(work: Work): void {
    this.runner.readBack(work);
  }

  release(resource: number, willReturn?: boolean): void {
    this.runner.release(resource, willReturn);
  }

  drain(): Promise<void> {
    return this.runner.drain();
  }

  async readTexture(id: number): Promise<TextureContents[]> {
    return this.runner.readImage(id);
  }

  /** Anew, if the plans so far need more than the device that is open has. */
  private openDevice(): boolean {
    const { catalog, adapter } = this;
    const launches = this.surveys.flatMap((survey) => survey.launches);
    const kernels = new Set(launches.map(({ kernel }) => kernel));
    const declared = new Set([...kernels].flatMap((id) => catalog.kernel(id)?.reflection?.extensions ?? []));
    const request = deviceRequest(
      adapter,
      declared,
      this.recorded.flatMap(({ features }) => features),
    );
    const hasAddresses = launches.some((launch) => followsAddresses(catalog, launch));
    const open = this.surveys.length > 1 ? this.runner.device : undefined;
    if (open?.hasAddresses === hasAddresses && open.features.length === request.names.length) return false;
    this.runner = new Runner(catalog, new Device(adapter, request, hasAddresses), this.settings.sync === 'none');
    return true;
  }

  private compile(survey: Survey): void {
    const problems: string[] = [];
    for (const [kernel, launches] of launchesByKernel(survey)) {
      try {
        this.runner.launches.compile(kernel, launches);
      } catch (error) {
        if (!(error instanceof VulkanError)) throw error;
        problems.push(`${kernelName(this.catalog, kernel)}: ${error.message}`);
      }
    }
    if (problems.length > 0) throw cannotRun(describeAdapter(this.adapter.info), problems);
    this.runner.relocator.accept(survey);
  }
}
