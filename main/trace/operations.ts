/** What a command does, with objects as ids. Stored as JSON in `commands.operation`. */
import type { Immediates } from '../../shared/immediates.ts';
import type { Json } from '../../shared/json.ts';
import type { Access, BindingDetails, CommandStatus, Footprint, Grid } from '../../shared/model.ts';
import type { Range } from '../../shared/ranges.ts';
import type { Dependency, Stage, SyncPoint } from './synchronization.ts';

export interface BufferRange extends Range {
  readonly buffer: number;
}

/** A range of a buffer, or a whole texture. */
export interface Use {
  readonly resource: number;
  readonly range: Range | null;
  readonly access: Access;
}

export interface Upload extends BufferRange {
  readonly kind: 'upload';
  /** Such as `Float32Array`; null for bytes written through a mapping. */
  readonly arrayType: string | null;
  /** Nothing wrote these bytes: they are what the buffer's memory held at its first use. */
  readonly isLeftover?: true;
}

export interface Launch {
  readonly kind: 'launch';
  /** The compute pipeline; 0 when the program set none. */
  readonly kernel: number;
  readonly bindingSet: number;
  /** Launches with the same number shared one of the program's passes. */
  readonly pass: number;
  readonly groups: readonly (readonly [index: number, bindGroup: number, dynamicOffsets?: readonly number[]])[];
  readonly grid?: Grid;
  readonly indirect?: { readonly buffer: number; readonly offset: number };
  readonly immediates?: Immediates;
  readonly debugGroups?: readonly string[];
  /** Where the API reports it. */
  readonly footprint?: Footprint;
}

/** A copy or a fill of which only the size and the time are known. */
export interface Transfer {
  readonly kind: 'transfer';
  /** Such as "copy host to device". */
  readonly label: string;
  readonly size: number;
}

export interface Copy extends BufferRange {
  readonly kind: 'copy';
  readonly source: number;
  readonly sourceOffset: number;
}

export type RecordedCall = readonly [name: string, args: readonly Json[]];

/** Any call that moves texels, as the program made it. `Api.texelCopies` reads it. */
export interface TextureTransfer {
  readonly kind: 'texture';
  readonly call: RecordedCall;
  readonly uses: readonly Use[];
  /** The length of the data that came with it from the host. */
  readonly bytes?: number;
}

export interface RenderPass {
  readonly kind: 'render';
  readonly descriptor: Json;
  readonly calls: readonly RecordedCall[];
  readonly uses: readonly Use[];
}

/** A barrier that the program recorded itself. */
export interface RecordedBarrier {
  readonly kind: 'barrier';
  readonly dependencies: readonly Dependency[];
  /** For a barrier in two halves: its source is the work before these were signalled, not before itself. */
  readonly since?: readonly SyncPoint[];
}

/** A signal follows the earlier work of these stages on its queue. An await holds their later work back until one. */
export interface Signal extends SyncPoint {
  readonly kind: 'signal' | 'await';
  readonly stages: readonly Stage[];
}

/** The host has waited: for these signals, for one queue, or else for all that was submitted to its device. */
export interface Wait {
  readonly kind: 'wait';
  readonly signals?: readonly SyncPoint[];
  readonly queue?: number;
}

export type Operation =
  | Upload
  | Launch
  | Copy
  | Transfer
  | TextureTransfer
  | RenderPass
  | RecordedBarrier
  | Signal
  | Wait
  /** With zeros, or else with this u32 in every word. */
  | (BufferRange & { readonly kind: 'clear'; readonly value?: number })
  /** Query results written to a buffer. */
  | (BufferRange & { readonly kind: 'resolve' })
  /** Bytes that the program got from a mapping. */
  | (BufferRange & { readonly kind: 'readback' });

/** Other bytes for part of an upload. The offset is into the buffer. */
export interface Patch {
  readonly offset: number;
  readonly bytes: readonly number[];
}

/** One step in a run's queue order. */
export interface Command<Op extends Operation = Operation> {
  readonly position: number;
  readonly operation: Op;
  readonly device: number;
  /** Null for what the host does directly: uploads, waits and readbacks. */
  readonly submit: number | null;
  /** The recording's call that encoded it, by its place in host order. It names the same command in every run. */
  readonly call: number;
  readonly site: number | null;
  readonly status: CommandStatus;
  readonly reason: string | null;
  readonly launch: number | null;
  readonly startNs: number;
  readonly durationNs: number | null;
  /** Only in a plan. */
  readonly patches?: readonly Patch[];
}

export interface Binding {
  readonly group: number;
  readonly binding: number;
  /** Its index, where the slot holds an array of resources; otherwise 0. */
  readonly element: number;
  readonly name: string | null;
  readonly kind: BindingDetails['kind'];
  /** What the layout grants, which is what the API validates. */
  readonly access: Access;
  /** What the kernel declares; null when it does not use the slot. */
  readonly kernelAccess: Access | null;
  /** A buffer, a texture or a sampler. */
  readonly resource: number;
  readonly textureView: number | null;
  readonly range: Range | null;
}
