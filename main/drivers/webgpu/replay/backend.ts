import { UserError } from '../../../../shared/errors.ts';
import { describeAdapter, nameOf } from '../../../../shared/format.ts';
import { refsIn } from '../../../../shared/json.ts';
import type { DeviceInfo } from '../../../../shared/model.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { Collector } from '../capture/collector.ts';
import { objectRef } from '../../../trace/objects.ts';
import type { TextureTransfer } from '../../../trace/operations.ts';
import { getRun, RECORDING } from '../../../trace/runs.ts';
import { indexSource, lineAt } from '../../../ir/source.ts';
import type { Backend, Work } from '../../../replay/backend.ts';
import { Clocks } from '../../../replay/clocks.ts';
import { CollectedResults } from '../capture/collected-results.ts';
import { cannotRun, missingImages } from '../../../replay/lowered-programs.ts';
import { resourcesOf, type Survey } from '../../../replay/survey.ts';
import type { TextureContents } from '../../../trace/textures.ts';
import { ReplayDevice } from './device.ts';
import { readyLaunch, SubmitEncoder, type ReadyLaunch } from './encode.ts';
import { GpuObjects } from './objects.ts';
import { shortfalls } from './requirements.ts';
import { spinOn } from './spin.ts';
import { readTexture } from './textures.ts';

interface Queue {
  readonly device: ReplayDevice;
  readonly collector: Collector;
  clocks?: Clocks;
}

export class WebGpuBackend implements Backend {
  private readonly objects: GpuObjects;
  private readonly queues = new Map<number, Queue>();
  private readonly ready = new Map<Work, ReadyLaunch>();
  private ids = 0;
  private readonly results = new CollectedResults<Work>({
    addContents: (work, buffer, offset, bytes) => work.outputs.push({ buffer, offset, bytes }),
    setTime: (work, startNs, durationNs) => (work.time = { startNs, durationNs }),
  });

  constructor(private readonly catalog: Catalog) {
    this.objects = new GpuObjects(catalog, (id) => this.device(id).real);
  }

  devices(): Omit<DeviceInfo, 'label'>[] {
    return Array.from(this.queues, ([id, { device }]) => ({ id, ...device.info }));
  }

  async accept(survey: Survey): Promise<number> {
    for (const { id, features } of getRun(this.catalog.trace, RECORDING).devices) {
      if (survey.devices.has(id) && !this.queues.has(id)) await this.open(id, features);
    }
    const [first] = this.devices();
    const problems = first ? [...shortfalls(this.catalog, survey, first), ...missingImages(this.catalog, survey)] : [];
    const start = process.hrtime.bigint();
    if (problems.length === 0) problems.push(...(await this.compileAll(survey)));
    if (first && problems.length > 0) throw cannotRun(describeAdapter(first.adapter), problems);
    return Number(process.hrtime.bigint() - start);
  }

  prepare(works: readonly Work[]): void {
    const { catalog, objects } = this;
    objects.forgetShortLived();
    this.ready.clear();
    const alike = new Map<string, ReadyLaunch>();
    for (const work of works) {
      const { operation, device } = work.command;
      const error = this.device(device).attempt(() => {
        for (const resource of resourcesOf(catalog, operation)) objects.get(resource);
        if (operation.kind === 'render') for (const id of refsIn(operation.calls)) objects.get(id);
        if (operation.kind !== 'launch') return;
        const key = `${operation.kernel} ${operation.groups.join(' ')}`;
        const ready = alike.get(key) ?? readyLaunch(catalog, objects, operation);
        alike.set(key, ready);
        this.ready.set(work, ready);
      });
      work.refusal = error ?? null;
    }
  }

  async zeroNewBuffers(): Promise<void> {
    for (const [id, { device }] of this.queues) {
      // A buffer that could not be made refuses the commands that use it.
      device.attempt(() => this.objects.zeroNewBuffers(id));
      await device.waitForQueue();
    }
  }

  async raiseClocks(): Promise<void> {
    for (const queue of this.queues.values())
      if (!queue.device.info.adapter.software) await (queue.clocks ??= new Clocks(spinOn(queue.device))).raise();
  }

  upload(work: Work): void {
    const { operation, device: id } = work.command;
    const device = this.device(id);
    const data = work.data ?? new Uint8Array();
    const error = device.attempt(() => {
      const { queue } = device.real;
      if (operation.kind === 'upload')
        return queue.writeBuffer(this.objects.get(operation.buffer), operation.offset, data);
      const [, args] = (operation as TextureTransfer).call;
      const [destination, , layout, size] =
        this.objects.revive<[GPUTexelCopyTextureInfo, null, GPUTexelCopyBufferLayout, GPUExtent3D]>(args);
      queue.writeTexture(destination, data, layout, size);
    });
    work.refusal ??= error ?? null;
  }

  submit(works: readonly Work[]): void {
    const id = works[0]?.command.device ?? 0;
    const { device, collector } = this.queue(id);
    const encoder = new SubmitEncoder(device.real, collector, this.objects);
    const error = device.attempt(() => {
      for (const work of works) {
        const { operation } = work.command;
        const ready = this.ready.get(work);
        if (operation.kind !== 'launch') encoder.other(work);
        else if (ready) encoder.launch(work, operation, ready);
      }
      device.real.queue.submit([encoder.finish()]);
    });
    if (error === undefined) {
      collector.submitted(encoder.ticket);
      for (const [work, reservation] of encoder.reservations) this.results.expect(work, id, reservation);
    } else {
      collector.giveUp(encoder.ticket);
      const reason = works.find(({ refusal }) => refusal)?.refusal ?? error;
      for (const work of works) work.refusal = reason;
    }
  }

  readBack(work: Work): void {
    this.submit([work]);
  }

  async wait(id: number): Promise<void> {
    await this.device(id).waitForQueue();
  }

  release(resource: number, willReturn?: boolean): void {
    this.objects.release(resource, willReturn);
  }

  async drain(): Promise<void> {
    for (const { device, collector } of this.queues.values())
      await Promise.all([collector.flush(), device.waitForQueue()]);
  }

  readTexture(id: number): Promise<TextureContents[]> {
    const texture = this.objects.get<GPUTexture>(id);
    return readTexture(this.device(this.catalog.object(id)?.device ?? 0), id, texture);
  }

  private device(id: number): ReplayDevice {
    return this.queue(id).device;
  }

  private queue(id: number): Queue {
    const queue = this.queues.get(id);
    if (!queue) throw new UserError(`${this.catalog.trace.path} is damaged: it has no device #${id}.`);
    return queue;
  }

  private async open(id: number, features: readonly string[]): Promise<void> {
    const adapter = this.catalog.object<GPURequestAdapterOptions>(this.catalog.object(id)?.parent ?? 0);
    const device = await ReplayDevice.open(features, adapter?.descriptor.powerPreference);
    const collector = new Collector(device.real, device.real.features.has('timestamp-query'), {
      // The bytes are mapped memory, which the collector takes back.
      emit: (note, bytes) => this.results.accept(note, () => bytes?.slice() ?? new Uint8Array()),
      nextId: () => ++this.ids,
      quietly: (work) => device.attempt(work),
    });
    collector.warmUp();
    this.queues.set(id, { device, collector });
  }

  /** Dawn's own messages name whatever else the adapter lacks. */
  private async compileAll({ launches, computedOn }: Survey): Promise<string[]> {
    const { catalog, objects } = this;
    const textures = [...computedOn].filter((id) => catalog.object(id)?.kind === 'texture');
    const problems: string[] = [];
    for (const id of [...new Set(launches.map(({ kernel }) => kernel)), ...textures]) {
      const device = this.device(catalog.object(id)?.device ?? 0);
      const error = device.attempt(() => objects.get(id));
      const kernel = catalog.kernel(id);
      if (!kernel) objects.release(id);
      if (error === undefined) continue;
      const name = kernel?.name ?? nameOf(objectRef(catalog.trace, id));
      const source = indexSource(kernel?.code ?? '');
      const atLines = (kernel ? await device.compile(kernel.code) : [])
        .filter(({ severity }) => severity === 'error')
        .map(({ line, column, message }) => `${name}:${line}:${column}: ${message}\n${lineAt(source, line).trim()}`);
      problems.push(...(atLines.length > 0 ? atLines : [`${name}: ${error}`]));
    }
    return problems;
  }
}
