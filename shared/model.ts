/** What the engine says about a trace. Times are nanoseconds on the run's host clock, from the run's start. */
import type { DataType, Scalar } from './data-type.ts';
import type { Range } from './ranges.ts';
import type { ReplayInfo } from './replay.ts';
import type { DependencyNames } from './synchronization.ts';

/** The id of a trace's first run. */
export const RECORDING = 1;

export interface AdapterInfo {
  readonly vendor: string;
  readonly architecture: string;
  readonly device: string;
  /** Names the driver and its version. */
  readonly description: string;
  /** Runs on the CPU, so its times say nothing about a GPU. */
  readonly software: boolean;
  /** The least and the most threads in one of its subgroups. */
  readonly subgroupSizes: readonly [number, number];
  /** The API under WebGPU, such as `Vulkan`. Absent for a native API, where the adapter does not say, and from older traces. */
  readonly beneath?: string;
}

export interface DeviceInfo {
  readonly id: number;
  readonly label: string;
  readonly adapter: AdapterInfo;
  readonly features: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
}

/** Timestamps and copies split passes and cost time, so times compare only between runs that agree on these. */
export interface Instrumentation {
  readonly timestamps: boolean;
  readonly contents: boolean;
}

export interface RunSummary {
  readonly id: number;
  readonly kind: 'recording' | 'replay';
  /** The API whose commands these are: the program's, in a replay too. */
  readonly api: string;
  /** What ran them. */
  readonly backend: string;
  /** Null for the recording. */
  readonly replay: ReplayInfo | null;
  readonly launches: number;
  readonly barriers: number;
  /** The program's exit was seen and everything was written. */
  readonly complete: boolean;
  /** How the run ended, in words. */
  readonly ending: string;
  readonly command: readonly string[];
  /** ISO 8601. */
  readonly startedAt: string;
  readonly durationNs: number;
  readonly instrumentation: Instrumentation;
  readonly devices: readonly DeviceInfo[];
  readonly submits: number;
  readonly waits: number;
  /** The times that a page drew to a canvas. */
  readonly frames: number;
  readonly errors: number;
  readonly refused: number;
  readonly dropped: number;
  /** Launches encoded in encoders that were never submitted. They have no number. */
  readonly unsubmitted: number;
  /** Launches that ran, but whose output is not in this run. */
  readonly withoutContents: number;
  /** Launches that ran, but have no GPU time. */
  readonly withoutTime: number;
}

export interface TraceSummary {
  /** Absolute. */
  readonly path: string;
  readonly bytes: number;
  /** New runs and layouts then go to a working copy, which lasts as long as the engine. */
  readonly readOnly: boolean;
  readonly runs: readonly RunSummary[];
}

export interface Frame {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly function: string;
}

export interface CallSite {
  /** The innermost frame outside `node_modules`, or else the innermost. */
  readonly frame: Frame;
  /** Innermost first. */
  readonly stack: readonly Frame[];
}

export type CommandStatus = 'ran' | 'refused' | 'dropped';
export type Access = 'read' | 'write' | 'read-write';
export type Hazard = 'read-after-write' | 'write-after-read' | 'write-after-write';
export type Grid = readonly [number, number, number];

export interface ObjectRef {
  readonly id: number;
  /** As the program gave it: often empty, and not unique. */
  readonly label: string;
  /** For a buffer or a texture without a label: its kernels' variable, such as `keys`, or `result #19` among several. */
  readonly name?: string;
}

/** What a launch took of the GPU. */
export interface Footprint {
  readonly workgroupSize: Grid;
  /** Of each thread. */
  readonly registers: number;
  /** Of each workgroup, static and dynamic. */
  readonly sharedBytes: number;
  /** Of each thread, in memory: its stack and what the registers could not hold. */
  readonly localBytes: number;
}

export interface KernelTotal {
  readonly name: string;
  readonly launches: number;
  /** The launches that `totalNs` sums. */
  readonly timed: number;
  readonly totalNs: number | null;
}

export interface LaunchRow {
  readonly launch: number;
  readonly kernel: string;
  /** Null for an indirect launch, whose grid is in its details. */
  readonly grid: Grid | null;
  readonly status: CommandStatus;
  /** GPU timestamps shifted onto the host clock; the time of its submit for a launch without them. */
  readonly startNs: number;
  /** Null when not measured. */
  readonly durationNs: number | null;
}

export interface BindingDetails {
  readonly group: number;
  readonly binding: number;
  /** Its index, where the slot holds an array of resources; otherwise 0. */
  readonly element: number;
  /** Null when the layout has the slot but the kernel does not use it. */
  readonly name: string | null;
  readonly kind: 'uniform' | 'storage' | 'texture' | 'storage-texture' | 'sampler';
  readonly access: Access;
  readonly typeName: string | null;
  readonly type: DataType | null;
  /** The line that declares it. */
  readonly line: number | null;
  readonly resource: ObjectRef;
  /** The bytes bound, dynamic offset included. Null unless the resource is a buffer. */
  readonly range: { readonly offset: number; readonly size: number } | null;
  /** Of a texture, where the bound view starts. */
  readonly view?: { readonly level: number; readonly layer: number };
}

export interface CommandRef {
  /** Its place in the run's queue order. */
  readonly position: number;
  /** Such as "launch 3 (reduce)" or "upload to args". */
  readonly description: string;
  readonly launch: number | null;
  readonly site: CallSite | null;
}

/** Implied by what two commands use. */
export interface BarrierDetails {
  readonly hazard: Hazard;
  readonly resource: ObjectRef;
  /** Null for a texture. */
  readonly range: { readonly offset: number; readonly size: number } | null;
  readonly waitsOn: CommandRef;
}

/** A barrier, a signal or a wait that the program made itself. */
export interface SyncDetails extends CommandRef {
  /** A barrier's, each with the memory that it is limited to. */
  readonly dependencies: readonly (DependencyNames & {
    readonly resource: ObjectRef | null;
    readonly range: Range | null;
  })[];
}

export interface LaunchDetails extends LaunchRow {
  /** Why the API refused or dropped it. */
  readonly reason: string | null;
  /** `grid` is null when the buffer's contents at this launch are not in the trace. */
  readonly indirect: { readonly buffer: ObjectRef; readonly offset: number; readonly grid: Grid | null } | null;
  readonly workgroupSize: Grid | null;
  /** These two where the API reports them, in place of the code. */
  readonly footprint?: Footprint;
  readonly declaration?: string;
  readonly entryPoint: string | null;
  readonly overrides: Readonly<Record<string, number>>;
  readonly shader: {
    readonly module: ObjectRef;
    readonly code: string;
    readonly entryLine: number | null;
    /** Why names and types could not be read from the code. */
    readonly problem: string | null;
  } | null;
  readonly bindings: readonly BindingDetails[];
  /** Under an API that implies them. */
  readonly barriers: readonly BarrierDetails[];
  /** Under any other: the last of those since the launch before. */
  readonly synchronization: { readonly commands: readonly SyncDetails[]; readonly omitted: number };
  readonly debugGroups: readonly string[];
  /** Null where a light recording did not sample it. */
  readonly site: CallSite | null;
  readonly encodedNs: number;
  readonly submit: {
    readonly number: number;
    readonly timeNs: number;
    readonly site: CallSite | null;
    /** Null where the run uses only one. */
    readonly queue: ObjectRef | null;
  };
}

export interface BufferRow extends ObjectRef {
  readonly size: number;
  /** Flag names, such as STORAGE. */
  readonly usage: readonly string[];
  readonly site: CallSite | null;
}

export interface ErrorRow {
  readonly type: 'validation' | 'out-of-memory' | 'internal' | 'exception' | 'device-lost';
  readonly message: string;
  /** The call that raised it, such as `finish`. */
  readonly call: string | null;
  readonly timeNs: number;
  readonly site: CallSite | null;
  /** The first launch that it made the API refuse. */
  readonly launch: number | null;
}

export type Lane = 'frames' | 'host' | 'submits' | 'launches' | 'barriers';

/** One event or, when `count` is over 1, all the events that start in one bucket. */
export interface TimelineItem {
  readonly startNs: number;
  /** Zero for an instant, and for a launch whose time was not measured. */
  readonly durationNs: number;
  readonly count: number;
  /** A call's, kernel's or hazard's name; empty for a bucket of different names. */
  readonly label: string;
  readonly kind:
    | 'call'
    | 'upload'
    | 'wait'
    | 'error'
    | 'submit'
    | 'launch'
    | 'refused'
    | 'render'
    | 'barrier'
    | 'frame'
    | 'signal'
    | 'hazard';
  /** The launch that a click selects: the launch itself, or the first one of the item. */
  readonly launch: number | null;
}

type Lanes<Name extends Lane> = Readonly<Record<Name, readonly TimelineItem[]>>;

export interface Timeline extends Lanes<Lane> {
  /** Empty unless the run uses several, and then `barriers` is. */
  readonly queues: readonly (Lanes<'launches' | 'barriers'> & { readonly queue: ObjectRef })[];
}

/** A point in a run. */
export type Moment =
  | { readonly run: number; readonly at: 'before' | 'after'; readonly launch: number }
  /** Just before the command at this place in the queue's order. */
  | { readonly run: number; readonly at: 'position'; readonly position: number }
  | { readonly run: number; readonly at: 'end' };

/** Where shown bytes come from. `missing`: some are not in the trace. */
export type Provenance = 'recorded' | 'replayed' | 'missing';

/** One scalar or vector of a buffer, a stretch of padding, or 16 bytes of hex. */
export interface DiffRow {
  readonly row: number;
  /** Bytes from the start of the buffer. */
  readonly offset: number;
  /** Such as `[3].position`; empty for a binding that is one scalar. */
  readonly path: string;
  readonly typeName: string;
  /** Of each component; a component of `hex` is one byte. */
  readonly scalar: Scalar | 'hex';
  readonly padding: boolean;
  /** One text for each component; null where the bytes are not in the trace. */
  readonly left: readonly (string | null)[];
  readonly right: readonly (string | null)[];
  readonly changed: readonly boolean[];
  /** In an expectation's diff, whose offsets are those of the test's file: the left buffer's, or null if it has none. */
  readonly storedAt?: number | null;
}

export interface DiffPage {
  readonly totalRows: number;
  readonly rows: readonly DiffRow[];
}

export interface DiffSummary {
  readonly totalRows: number;
  /** Components, padding aside. */
  readonly totalValues: number;
  readonly changedValues: number;
  readonly changedPaddingBytes: number;
  /** Bytes that one side lacks, which therefore were not compared. */
  readonly missingBytes: number;
  readonly left: Provenance;
  readonly right: Provenance;
  /** Changed rows in each of equal shares of the rows, for an overview strip. */
  readonly bins: readonly number[];
}

export interface RecentTrace {
  readonly path: string;
  /** ISO 8601. */
  readonly openedAt: string;
}

export interface Example {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  /** The bug report that it restates in WebGPU. */
  readonly report: string | null;
  /** The view that shows what is wrong. */
  readonly explainedIn: 'timeline' | 'findings' | 'compare' | 'profile';
  /** The example whose times are set beside its own. */
  readonly beside?: string;
}
