/** Runs a plan's commands on one Vulkan device. */
import { RangeMap } from '../../../../shared/range-map.ts';
import type { Work } from '../../../replay/backend.ts';
import { onlyOrders } from '../../../replay/recorded-sync.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { Launch, Upload, Use, Wait } from '../../../trace/operations.ts';
import type { TextureContents } from '../../../trace/textures.ts';
import type { Device } from './device.ts';
import { encodeImageTransfer, readImage } from './image-transfers.ts';
import { Launches } from './launches.ts';
import { Ordering } from './ordering.ts';
import { Outputs } from './outputs.ts';
import { Queue } from './queue.ts';
import { Relocator, type Bytes } from './relocator.ts';
import { Resources } from './resources.ts';
import { Staging, type Staged } from './staging.ts';
import { Timestamps } from './timestamps.ts';

/** What `vkCmdUpdateBuffer` takes. */
const UPDATE = { mostBytes: 65_536, alignment: 4 };
/** An upload grows by less than this where it ends inside addresses. */
const UPLOAD_MARGIN = 16;

export class Runner {
  readonly queue: Queue;
  readonly resources: Resources;
  readonly relocator: Relocator;
  readonly launches: Launches;
  private readonly ordering: Ordering;
  private readonly staging: Staging;
  private readonly outputs: Outputs;
  private readonly timestamps: Timestamps;
  /** For each buffer that the host writes directly in this window, the last submit to use each byte. */
  private readonly lastUsers = new Map<number, RangeMap<number>>();
  private readonly sharedUses = new Map<Work, readonly Use[]>();

  /** With `overlaps`, it puts no barrier of its own between a submit's commands. */
  constructor(
    private readonly catalog: Catalog,
    readonly device: Device,
    private readonly overlaps: boolean,
  ) {
    this.queue = new Queue(device);
    this.resources = new Resources(catalog, device, this.queue);
    this.relocator = new Relocator(catalog, this.resources);
    this.launches = new Launches(catalog, device, this.resources, this.relocator);
    this.ordering = new Ordering(device, this.queue, this.resources);
    this.staging = new Staging(this.resources);
    this.outputs = new Outputs(catalog, this.queue, this.resources, this.staging, this.ordering);
    this.timestamps = new Timestamps(device);
  }

  prepare(works: readonly Work[]): void {
    const { catalog, resources } = this;
    this.launches.forget();
    resources.sweep();
    for (const { command } of works)
      for (const { resource } of catalog.uses(command.operation)) resources.use(resource);
    this.ordering.separate();
    this.queue.finish();
    this.staging.reserve(
      works.flatMap(({ written, data }) => [
        ...written.map(({ size }) => size),
        data ? data.length + UPLOAD_MARGIN : 0,
      ]),
    );
    this.timestamps.reserve(works.filter(({ isTimed }) => isTimed).length);
    this.relocator.prepare(works);
    this.launches.prepare(works);
    this.ordering.prepare(works);
    this.findSharedUses(works);
  }

  /** The host writes mapped bytes itself, as the program did, unless a command still has a use for them. */
  upload(work: Work): void {
    const { operation } = work.command;
    if (operation.kind === 'upload') {
      const { buffer } = operation;
      const data = this.relocator.uploaded(work, operation);
      const range = { offset: data.offset, size: data.bytes.length };
      const users = this.lastUsers.get(buffer);
      if (users?.within(range).every(({ state }) => state <= this.queue.finished))
        return this.resources.buffer(buffer).placement.mapped?.set(data.bytes, data.offset);
      users?.set(range, this.queue.next);
      this.stage(buffer, data);
    } else if (!onlyOrders(operation)) {
      this.ordering.separate();
      this.encode(work);
      this.noteUses(work);
      this.ordering.separate();
    }
  }

  submit(works: readonly Work[]): void {
    this.launches.unbind();
    for (const work of works) {
      this.encode(work);
      this.noteUses(work);
      if (!this.overlaps) this.outputs.keep(work);
    }
    if (this.overlaps) this.outputs.keepLast(works);
    this.queue.submit();
  }

  readBack(work: Work): void {
    this.outputs.keep(work);
    this.noteUses(work);
  }

  wait(wait: Wait): Promise<void> {
    return this.queue.wait(this.ordering.submitOf(wait));
  }

  release(resource: number, willReturn = false): void {
    this.resources.release(resource, willReturn);
    this.relocator.release(resource);
  }

  async drain(): Promise<void> {
    await this.queue.wait();
    this.outputs.collect(this.relocator);
    this.timestamps.collect();
  }

  readImage(id: number): TextureContents[] {
    return readImage(this.queue, this.resources, this.ordering, id);
  }

  private findSharedUses(works: readonly Work[]): void {
    const { lastUsers, sharedUses } = this;
    lastUsers.clear();
    sharedUses.clear();
    for (const { operation, submit } of works.map(({ command }) => command)) {
      if (operation.kind === 'upload' && submit === null && this.resources.buffer(operation.buffer).placement.mapped)
        lastUsers.set(operation.buffer, new RangeMap(0));
    }
    for (const work of works) {
      const uses = this.catalog.uses(work.command.operation).filter(({ resource }) => lastUsers.has(resource));
      if (uses.length > 0) sharedUses.set(work, uses);
    }
  }

  private noteUses(work: Work): void {
    for (const { resource, range } of this.sharedUses.get(work) ?? [])
      if (range) this.lastUsers.get(resource)?.set(range, this.queue.next);
  }

  private encode(work: Work): void {
    const { queue, resources } = this;
    const { operation } = work.command;
    if (operation.kind === 'launch') this.launch(work, operation);
    else if (onlyOrders(operation)) this.ordering.encode(work);
    else if (operation.kind === 'texture') encodeImageTransfer(queue, resources, operation, this.staged(work.data));
    else if (!('offset' in operation) || operation.size === 0) return;
    else if (operation.kind === 'copy') {
      const { source, sourceOffset: srcOffset, buffer, offset: dstOffset, size } = operation;
      const [from, to] = [resources.buffer(source).handle, resources.buffer(buffer).handle];
      queue.encode('vkCmdCopyBuffer', from, to, 1, [{ srcOffset, dstOffset, size }]);
    } else if (operation.kind === 'clear') {
      const { buffer, offset, size, value } = operation;
      queue.encode('vkCmdFillBuffer', resources.buffer(buffer).handle, offset, size, value);
    } else if (operation.kind === 'upload') this.update(work, operation);
    // Queries would come out differently each time, so the program's own results stand in.
    else if (work.data) this.stage(operation.buffer, { offset: operation.offset, bytes: work.data });
  }

  private launch(work: Work, launch: Launch): void {
    const { launches, timestamps } = this;
    const { commands } = this.queue;
    const isTimed = work.isTimed && timestamps.areOffered;
    launches.bind(commands, work);
    if (isTimed && !this.overlaps) this.ordering.separate();
    if (isTimed) timestamps.begin(commands);
    launches.dispatch(commands, launch);
    if (isTimed) timestamps.end(commands, work);
  }

  private update(work: Work, upload: Upload): void {
    const data = this.relocator.uploaded(work, upload);
    const { offset, bytes } = data;
    if (bytes.length > UPDATE.mostBytes || offset % UPDATE.alignment || bytes.length % UPDATE.alignment)
      this.stage(upload.buffer, data);
    else
      this.queue.encode('vkCmdUpdateBuffer', this.resources.buffer(upload.buffer).handle, offset, bytes.length, bytes);
  }

  private staged(bytes: Uint8Array | null): Staged | null {
    const staged = bytes && this.staging.take(bytes.length);
    if (bytes) staged?.mapped.set(bytes);
    return staged;
  }

  private stage(buffer: number, { offset: dstOffset, bytes }: Bytes): void {
    const staged = this.staged(bytes);
    if (!staged || bytes.length === 0) return;
    const region = { srcOffset: staged.offset, dstOffset, size: bytes.length };
    this.ordering.separate();
    this.queue.encode('vkCmdCopyBuffer', staged.buffer, this.resources.buffer(buffer).handle, 1, [region]);
    this.ordering.separate();
  }
}
