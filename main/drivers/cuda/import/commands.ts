/** Writes a host call, and the work that it gave the GPU. */
import type { ErrorRow } from '../../../../shared/model.ts';
import type { NewCommand, RunBuilder } from '../../../recording/run-builder.ts';
import type { Operation } from '../../../trace/operations.ts';
import type { Event } from './events.ts';
import { Objects } from './objects.ts';
import type { GpuRecord } from './records.ts';

/** The runtime and the driver number these alike. */
const ERRORS: Readonly<Record<number, readonly [ErrorRow['type'], string]>> = {
  1: ['validation', 'invalid argument'],
  2: ['out-of-memory', 'out of memory'],
  9: ['validation', 'invalid launch configuration'],
  209: ['validation', 'no kernel image for this device'],
  700: ['device-lost', 'illegal memory access'],
  701: ['validation', 'too many resources requested for the launch'],
  702: ['device-lost', 'the launch timed out'],
  710: ['device-lost', 'a device-side assertion failed'],
  715: ['device-lost', 'illegal instruction'],
  716: ['device-lost', 'misaligned address'],
  719: ['device-lost', 'launch failure'],
};

/** What stands for a call that was not traced. A poll that finds the work done is a wait too. */
const STAND_INS = {
  kernel: 'launch',
  copy: 'copy',
  fill: 'fill',
  event: 'wait for event',
  stream: 'wait for stream',
  context: 'wait for device',
  'stream-for-event': 'stream waits for event',
};

export class Commands {
  private readonly objects: Objects;
  /** By process, for a wait, whose record names none. */
  private readonly lastDevice = new Map<Event['process'], number>();

  constructor(private readonly builder: RunBuilder) {
    this.objects = new Objects(builder);
  }

  readonly write = (event: Event): void => {
    const { builder, objects } = this;
    const { process, call, sync, work, timeNs } = event;
    const { startNs = null, endNs = null } = call ?? sync ?? {};
    const durationNs = startNs === null || endNs === null ? null : endNs - startNs;
    const name = call?.name ?? STAND_INS[work[0]?.type ?? sync?.subject ?? 'context'];
    const error = call?.status ? this.addError(name, call.status, timeNs) : null;
    const seq = builder.addCall({ name, timeNs, durationNs, target: 0, result: null, args: [], site: null, error });
    const common = { call: seq, site: null, status: 'ran', reason: null } as const;

    // A graph's work lies on several streams, and a submit is to one.
    let submit: { readonly number: number; readonly queue: number } | undefined;
    work.sort((a, b) => (a.startNs ?? Infinity) - (b.startNs ?? Infinity) || 0);
    for (const record of work) {
      const device = objects.device(process, record.device);
      const queue = objects.stream(process, record.stream, device);
      this.lastDevice.set(process, device);
      if (submit?.queue !== queue) {
        const hasLaunches = work.some(({ type, stream }) => type === 'kernel' && stream === record.stream);
        const made = { device, queue, call: seq, timeNs, durationNs: durationNs ?? 0, site: null };
        submit = { queue, number: builder.addSubmit(made, hasLaunches) };
      }
      this.addWork(record, { ...common, device, submit: submit.number, startNs: record.startNs ?? timeNs });
    }

    if (!sync || sync.subject === 'stream-for-event') return;
    const queue = objects.knownStream(process, sync.stream);
    const operation: Operation = { kind: 'wait', ...(sync.subject === 'event' ? { signals: [] } : { queue }) };
    const device = this.lastDevice.get(process) ?? 0;
    builder.addCommand({ ...common, operation, device, submit: null, startNs: timeNs });
  };

  private addWork(record: GpuRecord, command: Omit<NewCommand, 'operation'>): void {
    const placed = this.builder.addCommand({ ...command, operation: this.operationOf(record, command) });
    const { startNs, endNs } = record;
    if (startNs !== null && endNs !== null) this.builder.setTime(placed, startNs, endNs - startNs);
  }

  private operationOf(record: GpuRecord, { device, call }: Omit<NewCommand, 'operation'>): Operation {
    if (record.type !== 'kernel') {
      const { type, direction, size } = record;
      return { kind: 'transfer', label: direction ? `${type} ${direction}` : type, size };
    }
    const { grid, block, registers, sharedBytes, localBytes, graph } = record;
    return {
      kind: 'launch',
      kernel: this.objects.kernel(record, device),
      bindingSet: 0,
      pass: call,
      groups: [],
      grid,
      footprint: { workgroupSize: block, registers, sharedBytes, localBytes },
      ...(graph !== 0 && { debugGroups: [`graph ${graph}`] }),
    };
  }

  private addError(call: string, status: number, timeNs: number): number {
    const [type, meaning] = ERRORS[status] ?? ['internal'];
    const message = `CUDA error ${status}${meaning ? `: ${meaning}` : ''}`;
    return this.builder.addError({ type, message, call, timeNs, site: null });
  }
}
