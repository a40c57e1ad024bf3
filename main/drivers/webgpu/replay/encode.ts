/** Encodes one submit's commands, with the timestamps and copies that the run asks for. */
import type { Json } from '../../../../shared/json.ts';
import { BUFFER_USAGE } from '../flags.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { Collector, Ticket } from '../capture/collector.ts';
import type { Reservation, Slot } from '../capture/protocol.ts';
import type { Launch, RenderPass } from '../../../trace/operations.ts';
import type { Work } from '../../../replay/backend.ts';
import type { GpuObjects } from './objects.ts';

/** A launch with its objects looked up beforehand, so that encoding it costs no more than it cost the program. */
export interface ReadyLaunch {
  readonly pipeline: GPUComputePipeline;
  readonly groups: readonly (readonly [index: number, group: GPUBindGroup, offsets?: readonly number[]])[];
}

export function readyLaunch(catalog: Catalog, objects: GpuObjects, launch: Launch): ReadyLaunch {
  const bindings = catalog.bindings(launch.bindingSet);
  return {
    pipeline: objects.get(launch.kernel),
    groups: launch.groups
      .filter(([index]) => bindings.some(({ group }) => group === index))
      .map(([index, group, offsets]) => [index, objects.bindGroup(group, launch.kernel, index), offsets]),
  };
}

interface OpenPass {
  readonly real: GPUComputePassEncoder;
  /** The program's pass. */
  readonly id: number;
  last: ReadyLaunch | null;
}

export class SubmitEncoder {
  readonly ticket: Ticket = [];
  readonly reservations: [Work, Reservation][] = [];
  private readonly encoder: GPUCommandEncoder;
  private pass: OpenPass | null = null;

  constructor(
    private readonly device: GPUDevice,
    private readonly collector: Collector,
    private readonly objects: GpuObjects,
  ) {
    this.encoder = device.createCommandEncoder();
  }

  launch(work: Work, launch: Launch, ready: ReadyLaunch): void {
    const timer = work.isTimed ? this.collector.timer(this.ticket) : null;
    if (timer || this.pass?.id !== launch.pass) this.endPass();
    const pass = (this.pass ??= {
      real: timer ? this.encoder.beginComputePass({ timestampWrites: timer.writes }) : this.encoder.beginComputePass(),
      id: launch.pass,
      last: null,
    });
    const { real, last } = pass;
    if (last?.pipeline !== ready.pipeline) real.setPipeline(ready.pipeline);
    if (last !== ready) {
      for (const [index, group, offsets] of ready.groups) {
        if (offsets) real.setBindGroup(index, group, offsets);
        else real.setBindGroup(index, group);
      }
    }
    pass.last = ready;
    const { grid, indirect, immediates } = launch;
    if (immediates) for (const [offset, bytes] of immediates) real.setImmediates(offset, Uint8Array.from(bytes));
    if (grid) real.dispatchWorkgroups(grid[0], grid[1], grid[2]);
    else if (indirect) real.dispatchWorkgroupsIndirect(this.objects.get(indirect.buffer), indirect.offset);
    this.collect(work, timer?.slot ?? null);
  }

  other(work: Work): void {
    const { encoder, objects } = this;
    const { operation } = work.command;
    this.endPass();
    if (operation.kind === 'copy') {
      const { source, sourceOffset, buffer, offset, size } = operation;
      encoder.copyBufferToBuffer(objects.get(source), sourceOffset, objects.get(buffer), offset, size);
    } else if (operation.kind === 'clear') {
      encoder.clearBuffer(objects.get(operation.buffer), operation.offset, operation.size);
    } else if (operation.kind === 'resolve' && work.data?.length) {
      // Queries would come out differently each time, so the program's own results stand in.
      const { buffer, offset, size } = operation;
      const results = this.device.createBuffer({ size, usage: BUFFER_USAGE.COPY_SRC | BUFFER_USAGE.COPY_DST });
      this.device.queue.writeBuffer(results, 0, work.data);
      encoder.copyBufferToBuffer(results, 0, objects.get(buffer), offset, size);
    } else if (operation.kind === 'texture') objects.call(encoder, operation.call);
    else if (operation.kind === 'render') this.render(operation);
    this.collect(work, null);
  }

  finish(): GPUCommandBuffer {
    this.endPass();
    return this.encoder.finish();
  }

  private render({ descriptor, calls }: RenderPass): void {
    const untimed = { ...(descriptor as Record<string, Json>), timestampWrites: undefined };
    const pass = this.encoder.beginRenderPass(this.objects.revive(untimed));
    for (const call of calls) this.objects.call(pass, call);
    pass.end();
  }

  private endPass(): void {
    this.pass?.real.end();
    this.pass = null;
  }

  private collect(work: Work, timer: Slot | null): void {
    if (!timer && work.written.length + work.texels.length === 0) return;
    this.endPass();
    const { collector, objects, ticket } = this;
    const snapshots = [
      ...work.written.map(({ buffer: id, offset, size }) =>
        collector.snapshot(ticket, { id, real: objects.get(id) }, offset, size),
      ),
      ...work.texels.map((level) => collector.snapshotLevel(ticket, objects.get(level.buffer), level)),
    ];
    for (const snapshot of snapshots) snapshot.encode(this.encoder);
    const pieces = snapshots.flatMap((snapshot) => snapshot.pieces);
    this.reservations.push([work, { timer, pieces }]);
  }
}
