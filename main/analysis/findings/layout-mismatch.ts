/** Host data that disagrees with the type that a kernel gives it. layout/ has a file for each way that it can. */
import { nameOf } from '../../../shared/format.ts';
import { objectRef } from '../../trace/objects.ts';
import { Lru } from '../../../shared/lru.ts';
import type { Range } from '../../../shared/ranges.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import type { Binding, Command, Launch, Use } from '../../trace/operations.ts';
import { listBufferBindings } from '../../trace/surveys.ts';
import { isFollowed } from '../../ir/static/accesses.ts';
import { isStored } from '../../ir/types.ts';
import { declarationAt } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import type { UploadCommand } from '../../trace/overwritten-uploads.ts';
import { writtenBuffers } from '../../trace/uses.ts';
import { fieldAt } from '../buffers/fields.ts';
import { CompiledKernel } from './kernels.ts';
import type { BoundSlot, Mismatch } from './layout/bound-slot.ts';
import { countElements, type LaunchShape } from './layout/element-counts.ts';
import { floatBitsMismatch, isIntegerUse } from './layout/float-bits.ts';
import { HostBytes, type HostData } from './layout/host-data.ts';
import { filledGaps, packedUploadMismatch, paddingMismatch, type FilledGap } from './layout/padding.ts';
import { kernelFields, uploadedFields, windowAround, withBytes } from './layout/picture.ts';
import { reportRowPitch } from './layout/row-pitch.ts';
import { shapeOf } from './layout/shape.ts';
import { hasFragileStride, strideMismatch } from './layout/stride.ts';
import { tightUploadMismatch } from './layout/tight-upload.ts';
import { Views } from './layout/views.ts';
import { isWorse, type Example } from './ledger.ts';
import type { CheckContext, FindingSource } from './source.ts';

/** A slot of one kernel and binding set. Its data is whatever the buffer holds when that is asked for. */
interface Watched extends BoundSlot {
  readonly binding: Binding & { readonly range: Range };
  readonly isSuspect: boolean;
  /** What follows from the data alone, which holds until that changes. */
  verdict?: { readonly data: HostData; readonly filled: FilledGap[]; readonly mismatches: Mismatch[] };
}

export class LayoutMismatches implements FindingSource {
  private readonly host: HostBytes;
  private readonly watched = new Lru<string, Watched[]>(512);
  private views: Views | undefined;

  constructor(private readonly context: CheckContext) {
    this.host = new HostBytes(context.catalog.trace, context.run.id);
  }

  visit(command: Command, uses: readonly Use[]): void {
    const { operation, status } = command;
    if (status !== 'ran') return;
    if (operation.kind === 'upload') return this.host.upload(command as UploadCommand);
    if (operation.kind === 'copy') return this.host.copy(operation);
    if (operation.kind === 'clear') return this.host.clear(operation.buffer, operation);
    reportRowPitch(this.context, this.host, command);
    if (operation.kind === 'launch' && this.checkLaunch(command as LaunchCommand)) return;
    for (const written of writtenBuffers(uses)) this.host.writeOnDevice(written.buffer, written);
  }

  /** Whether the kernel could be read. */
  private checkLaunch(command: LaunchCommand): boolean {
    const { catalog, kernels, ledger } = this.context;
    const { operation, launch } = command;
    const kernel = kernels.attempt(operation.kernel);
    if (!(kernel instanceof CompiledKernel)) {
      // A kernel that does not compile is listed once, as one that could not be run.
      const reason = `Its layouts were not checked: ${kernel.message}.`;
      if (catalog.typedKernel(operation.kernel) !== kernel)
        ledger.skip(launch, kernelName(catalog, operation.kernel), { reason, sampled: false });
      return false;
    }
    const slots = this.watched.get(`${operation.kernel} ${operation.bindingSet}`, () => this.watch(kernel, operation));
    const shape = { grid: operation.grid ?? null, workgroupSize: kernel.ir.workgroupSize, slots };
    for (const slot of slots) {
      const mismatches = slot.isSuspect ? this.mismatchesOf(slot, shape) : [];
      if (mismatches.length > 0) this.report(command, kernel, slot, mismatches);
    }
    for (const { accesses, binding } of slots) {
      if (accesses.some(({ kind }) => kind === 'store')) this.host.writeOnDevice(binding.resource, binding.range);
    }
    for (const { resource, range, kernelAccess, ...slot } of catalog.bindings(operation.bindingSet))
      if (range && kernelAccess?.includes('write') && !isFollowed(kernel.ir, slot))
        this.host.writeOnDevice(resource, range);
    return true;
  }

  private watch(kernel: CompiledKernel, { bindingSet }: Launch): Watched[] {
    const { host } = this;
    const { catalog } = this.context;
    // Such data was written for the original's types, which test-buffers.ts judges. Tests put junk in padding on purpose.
    const isTranslated = kernel.ir.source.map !== undefined;
    return catalog.bindings(bindingSet).flatMap((binding): Watched[] => {
      const { resource, range } = binding;
      const use = kernel.useOf(binding);
      if (!use || !range || !isStored(use.variable.type)) return [];
      const { type } = use.variable;
      const shape = shapeOf(type);
      const slot = {
        ...use,
        ...shape,
        type,
        buffer: nameOf(objectRef(catalog.trace, resource)),
        size: range.size,
        binding: { ...binding, range },
        isSuspect:
          !isTranslated &&
          !use.hasOtherViews &&
          (shape.gaps.length > 0 || hasFragileStride(shape.array) || use.consumptions.some(isIntegerUse)),
        get data() {
          return host.dataIn(resource, range);
        },
      };
      return [slot];
    });
  }

  private mismatchesOf(slot: Watched, launch: LaunchShape): Mismatch[] {
    const { data } = slot;
    if (slot.verdict?.data !== data) {
      const filled = filledGaps(slot);
      const padding = paddingMismatch(slot, filled, (byte) => this.hasFieldAt(slot.binding, byte));
      const mismatches = [
        tightUploadMismatch(slot, filled) ?? padding ?? packedUploadMismatch(slot),
        floatBitsMismatch(slot),
      ].filter((mismatch) => mismatch !== undefined);
      slot.verdict = { data, filled, mismatches };
    }
    const { filled, mismatches } = slot.verdict;
    const stride = hasFragileStride(slot.array) && strideMismatch(slot, countElements(slot, launch), filled);
    // At the wrong stride, all else is wrong too. A note only suspects one.
    return stride && (stride.severity !== 'note' || mismatches.length === 0) ? [stride] : mismatches;
  }

  /** Whether any kernel's type for this buffer has a field at this byte of the binding. */
  private hasFieldAt({ resource, range }: Watched['binding'], byte: number): boolean {
    const { catalog } = this.context;
    this.views ??= new Views(listBufferBindings(catalog.trace, this.context.run.id));
    const at = range.offset + byte;
    return this.views.at(resource, at).some((view) => {
      const type = declarationAt(catalog.kernel(view.kernel), view)?.type;
      return type && fieldAt(type, view.offset, at);
    });
  }

  private report(command: LaunchCommand, kernel: CompiledKernel, slot: Watched, mismatches: readonly Mismatch[]): void {
    const worst = mismatches.reduce((a, b) => (isWorse(b.severity, a.severity) ? b : a));
    this.context.ledger.add({
      kind: 'layout-mismatch',
      severity: worst.severity,
      launch: command.launch,
      kernel: this.context.catalog.kernel(command.operation.kernel),
      buffer: slot.binding.resource,
      variable: slot.variable.name,
      locations: kernel.locate([slot.variable.span, ...mismatches.flatMap(({ spans }) => spans)]),
      example: () => this.describe(command, slot, worst),
    });
  }

  private describe({ position, site }: LaunchCommand, slot: Watched, mismatch: Mismatch): Example {
    const { message, bytes, upload } = mismatch;
    const { resource: buffer, group, binding, range: bound } = slot.binding;
    const range = windowAround(bytes, bound.size);
    const host = {
      title: mismatch.host?.title ?? `Host: ${upload?.operation.arrayType ?? 'mapped memory'}`,
      fields: mismatch.host?.fields(range) ?? uploadedFields(slot.data.piecesIn(range), range, bytes),
    };
    const kernel = { title: `Kernel: ${slot.type.name}`, fields: kernelFields(slot.type, 0, range, bytes) };
    return {
      message,
      element: { offset: bound.offset + bytes.offset, size: bytes.size, buffer, slot: { group, binding } },
      picture: withBytes(this.context, buffer, position, { range, host, kernel }, bound.offset),
      sites: [
        ['uploaded at', upload?.site ?? null],
        ['launched at', site],
      ],
    };
  }
}
