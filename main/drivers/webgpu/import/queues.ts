/** Puts what a stream's queues and mappings do into the run, in the order in which it takes effect. */
import { idOf, type Json } from '../../../../shared/json.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { linkError } from '../../../trace/host-calls.ts';
import type { Operation } from '../../../trace/operations.ts';
import type { CollectedResults } from '../capture/collected-results.ts';
import type { Placed, RunBuilder } from '../../../recording/run-builder.ts';
import type { Encoders, Ingested } from './encoders.ts';
import { judgeSubmit, type Verdict } from './refusals.ts';
import { integer, textureTransfer } from './transfers.ts';

const RAN: Verdict = { status: 'ran', reason: null };
const DEVICE_GONE: Verdict = { status: 'dropped', reason: 'The device had been destroyed or lost.' };

export class Queues {
  /** By the id of a queue. */
  readonly devices = new Map<number, number>();
  /** Devices too. */
  private readonly destroyed = new Set<number>();
  private readonly mapped = new Set<number>();
  private readonly waits = new Map<number, Ingested>();
  private mappedWrites: [offset: number, bytes: Uint8Array][] = [];
  private readonly catalog: Catalog;

  constructor(
    private readonly builder: RunBuilder,
    private readonly encoders: Encoders,
    private readonly results: CollectedResults<Placed>,
  ) {
    this.catalog = builder.catalog;
  }

  accept(call: Ingested, bytes: Uint8Array | undefined): void {
    const { name, target, args, details } = call;
    if (name === 'submit') this.submit(call);
    else if (name === 'writeBuffer' && bytes) {
      const range = { buffer: idOf(args[0]), offset: integer(args[1]), size: bytes.length };
      const placed = this.direct(call, { kind: 'upload', ...range, arrayType: details.arrayType ?? '' });
      this.builder.addContents(placed, range.buffer, range.offset, bytes);
    } else if (name === 'writeTexture' || name === 'copyExternalImageToTexture') {
      const operation = textureTransfer(this.catalog, name, args, bytes?.length);
      const placed = this.direct(call, operation);
      if (bytes) this.builder.addContents(placed, operation.uses[0]?.resource ?? 0, 0, bytes);
    } else if (name === 'getMappedRange' && bytes) {
      const range = { buffer: target, offset: integer(args[0]), size: bytes.length };
      this.builder.addContents(this.direct(call, { kind: 'readback', ...range }), target, range.offset, bytes);
    } else if (name === 'unmap') this.unmap(call);
    else if (name === 'mapAsync' || name === 'onSubmittedWorkDone') {
      this.waits.set(call.id, call);
      if (name === 'mapAsync' && !call.error) this.mapped.add(target);
    } else if (name === 'destroy') this.destroy(target);
  }

  createdMapped(buffer: number): void {
    this.mapped.add(buffer);
  }

  destroy(id: number): void {
    this.destroyed.add(id);
    this.mapped.delete(id);
    this.builder.dependencies.forget(id);
  }

  /** Takes effect at the `unmap` that follows. */
  mappedWrite(offset: number, bytes: Uint8Array): void {
    this.mappedWrites.push([offset, bytes]);
  }

  waited(id: number, timeNs: number, hasFailed: boolean): void {
    const call = this.waits.get(id);
    this.waits.delete(id);
    if (!call) return;
    this.builder.endWait(call.seq, timeNs);
    if (!hasFailed) this.direct({ ...call, timeNs }, { kind: 'wait' });
  }

  private deviceOf(target: number): number {
    return this.devices.get(target) ?? this.catalog.object(target)?.device ?? 0;
  }

  /** A command that is not part of a submit. */
  private direct({ target, seq, site, timeNs, error }: Ingested, operation: Operation): Placed {
    const device = this.deviceOf(target);
    const isUpload = operation.kind === 'upload' || operation.kind === 'texture';
    const accepted = isUpload && this.destroyed.has(device) ? DEVICE_GONE : RAN;
    const verdict: Verdict = error ? { status: 'refused', reason: error.message.trim() } : accepted;
    return this.builder.addCommand({ operation, device, submit: null, call: seq, site, startNs: timeNs, ...verdict });
  }

  private unmap(call: Ingested): void {
    const buffer = call.target;
    this.mapped.delete(buffer);
    for (const [offset, bytes] of this.mappedWrites.splice(0)) {
      const placed = this.direct(call, { kind: 'upload', buffer, offset, size: bytes.length, arrayType: null });
      this.builder.addContents(placed, buffer, offset, bytes);
    }
  }

  private submit({ target, args, seq, site, timeNs, durationNs, error }: Ingested): void {
    const { builder, catalog } = this;
    const device = this.deviceOf(target);
    const commandBuffers = (args[0] as Json[]).flatMap((ref) => this.encoders.take(idOf(ref)) ?? []);
    const commands = commandBuffers.flatMap((buffer) => buffer.commands);
    const hasLaunches = commands.some(({ operation }) => operation.kind === 'launch');
    const submit = builder.addSubmit({ device, call: seq, timeNs, durationNs: durationNs ?? 0, site }, hasLaunches);

    const isUnavailable = (id: number): boolean => this.destroyed.has(id) || this.mapped.has(id);
    const firstLaunch = builder.counts.launches;
    const verdicts = error ? judgeSubmit(catalog, { commandBuffers, error, firstLaunch, isUnavailable }) : [];
    commands.forEach((encoded, i) => {
      const { operation, seq: call, site } = encoded;
      const { status, reason, error: caused } = verdicts[i] ?? (this.destroyed.has(device) ? DEVICE_GONE : RAN);
      const placed = builder.addCommand({ operation, device, submit, call, site, status, reason, startNs: timeNs });
      if (placed.launch !== null) builder.counts.unsubmitted--;
      if (placed.launch !== null && caused) linkError(catalog.trace, caused.id, placed.launch);
      if (status === 'ran') this.results.expect(placed, device, encoded);
    });
  }
}
