/** The one API behind the window, the browser view and the command line. */
import { z } from 'zod';
import type { BarrierReport } from './barriers.ts';
import type { CommandId, MenuState } from './commands.ts';
import type { Comparison, EditResult, HistoryPage, RepeatResult, Sweep } from './comparison.ts';
import { SCALAR_SIZES, type Scalar } from './data-type.ts';
import { debugRequest, writerRequest, type ElementWriters, type ThreadRun } from './debugger.ts';
import type { TraceDrivers } from './drivers.ts';
import { FINDING_KINDS, type CheckReport } from './findings.ts';
import type { FixReport } from './fixes.ts';
import { printRequest, type KernelPrints } from './kernel-prints.ts';
import { bufferLayout, newLayout, type Layouts } from './layout.ts';
import type {
  BufferRow,
  DiffPage,
  DiffSummary,
  ErrorRow,
  Example,
  KernelTotal,
  LaunchDetails,
  LaunchRow,
  ObjectRef,
  RecentTrace,
  RunSummary,
  Timeline,
  TraceSummary,
} from './model.ts';
import type { TestReport } from './pipeline.ts';
import {
  SERIES,
  type Channel,
  type DependencyGraph,
  type HeatMap,
  type Histogram,
  type LinePlot,
  type PointCloud,
} from './plots.ts';
import type { Printed } from './printed.ts';
import { profileSettings, type Profile } from './profile.ts';
import type { RecordedTimes } from './recorded-times.ts';
import type { ReferenceComparison } from './reference.ts';
import {
  DEFAULT_TOLERANCE,
  replaySettings,
  SUBGROUP_SIZES,
  USUAL_SUBGROUP_SIZE,
  type CompileMessage,
  type ReplayResult,
} from './replay.ts';
import { arrayShape } from './shape.ts';
import { tuning, type TunableKernel } from './tuning.ts';
import { TEXEL_CHANNELS } from './textures.ts';
import type { TexelValues, TextureFacts, TexturePictures, TextureSummary } from './textures.ts';
import { watchRequest, type Watched } from './watch.ts';

const whole = z.int().nonnegative();
const page = { start: whole, count: whole.max(2000) };
/** A trace is named by its path in every request, so a restarted engine needs no state. */
const inTrace = { trace: z.string() };
const inRun = { ...inTrace, run: whole };
/** What an analysis looks at: by default the recording, or a replay with its edits. */
const analysed = { ...inTrace, run: whole.default(1) };

/** A long query that has one, of the caller's choosing, can be ended by `cancelQuery`. */
const ticket = z.string().optional();

/** In the language of filter.ts. */
const filter = z.string().max(200).default('');
const scalar = z.enum(Object.keys(SCALAR_SIZES) as Scalar[]);
const settings = replaySettings.prefault({});

const moment = z.union([
  z.object({ run: whole, at: z.enum(['before', 'after']), launch: whole }),
  z.object({ run: whole, at: z.literal('position'), position: whole }),
  z.object({ run: whole, at: z.literal('end') }),
]);

const view = z.discriminatedUnion('as', [
  /** The type that the program gives the slot, or else this launch's kernel. */
  z.object({ as: z.literal('binding'), launch: whole, group: whole, binding: whole }),
  /** The type that the program gives a whole buffer. */
  z.object({ as: z.literal('program'), buffer: whole }),
  z.object({ as: z.literal('scalar'), scalar }),
  /** Counted from the start of the buffer. */
  z.object({ as: z.literal('layout'), layout: bufferLayout }),
  z.object({ as: z.literal('hex') }),
]);

const diff = z.object({
  ...inTrace,
  buffer: whole,
  offset: whole,
  size: whole,
  left: moment,
  right: moment,
  view,
  /** Of the outermost array. */
  shape: arrayShape.optional(),
  /** Where the right side is, when that is another trace. */
  other: z.object({ ...inTrace, buffer: whole, offset: whole }).optional(),
  /** Shows this one of a pipeline test's, by its rule and in its file's layout, in place of the range and `other`. */
  expectation: whole.optional(),
  ticket,
});

const textureSide = z.object({ ...inTrace, texture: whole, moment });
const textureDiff = z.object({ left: textureSide, right: textureSide, level: whole, layer: whole, ticket });
const texel = z.object({ x: whole, y: whole });

/** Answered with one picture for each series. */
const plot = diff.extend({ series: z.array(z.enum(SERIES)).min(1).max(SERIES.length) });

export type BufferView = z.infer<typeof view>;
/** What a buffer holds at some moment. */
export interface BufferType {
  readonly name: string;
  /** A kernel's name for it. */
  readonly variable: string | null;
  /** Null when its values have several. */
  readonly scalar: Scalar | null;
  readonly view: BufferView;
}

/** A range of one buffer at two moments, decoded one way. */
export type Diff = z.infer<typeof diff>;
/** One layer of a mip level at two moments. */
export type TextureDiff = z.infer<typeof textureDiff>;

export const requests = {
  /** Also puts it first among the recent traces. */
  openTrace: z.object({ path: z.string() }),
  listRecentTraces: z.object({}),
  /** Takes it off that list. The file stays. */
  forgetTrace: z.object({ path: z.string() }),
  /** The theme and the sizes of panes. */
  getPreferences: z.object({}),
  setPreference: z.object({ name: z.string().max(200), value: z.string().max(200) }),
  listExamples: z.object({}),
  /** The example that `kernelscope example` made the initial trace from. */
  getInitialExample: z.object({}),
  /** Where the record form starts. */
  getWorkingFolder: z.object({}),

  listRuns: z.object(inTrace),
  listLaunches: z.object({ ...inRun, ...page }),
  /** The most GPU time first. */
  listKernelTotals: z.object(inRun),
  getLaunch: z.object({ ...inRun, launch: whole }),
  searchLaunches: z.object({ ...inRun, filter, ...page }),
  listBuffers: z.object({ ...inTrace, filter, ...page }),
  /** Null unless the trace is of a pipeline test. */
  getTest: z.object(inTrace),
  listErrors: z.object({ ...inRun, ...page }),
  /** A lane with more events in the range than `buckets` comes back merged into that many. */
  getTimeline: z.object({ ...inRun, fromNs: z.number(), toNs: z.number(), buckets: whole.min(1).max(4000) }),

  getBufferType: z.object({ ...inTrace, buffer: whole, moment }),
  getDiffPage: diff.extend(page),
  getDiffSummary: diff.extend({ bins: whole.min(1).max(4000) }),
  /** The nearest changed row after or before `row`, which is -1 to search from the top. */
  findChange: diff.extend({ row: z.int().min(-1), direction: z.enum(['next', 'previous']) }),
  /** The first row of an element of the outermost array. */
  findElement: diff.extend({ index: whole }),
  /** The row that holds this byte of the buffer. */
  findOffset: diff.extend({ byte: whole }),
  /** The commands nearest to a moment that changed one row of a diff. */
  getHistory: z.object({
    ...inTrace,
    moment,
    toward: z.enum(['earlier', 'later', 'both']).default('both'),
    buffer: whole,
    offset: whole,
    scalar: scalar.or(z.literal('hex')),
    components: whole.min(1).max(16),
    ticket,
  }),

  getTexture: z.object({ ...inTrace, texture: whole }),
  getTextureSummary: textureDiff.extend({ after: texel.optional() }),
  /** At most `cells` along each side. */
  getTexturePictures: textureDiff.extend({
    window: texel.extend({ width: whole.min(1), height: whole.min(1) }),
    cells: whole.min(1).max(1024),
    channel: z.enum(TEXEL_CHANNELS).optional(),
  }),
  getTexel: textureDiff.extend({ texel }),
  cancelQuery: z.object({ ticket: z.string() }),

  listChannels: diff,
  getLinePlots: plot.extend({ channel: z.string(), start: whole, count: whole, columns: whole.min(1).max(4000) }),
  getHistograms: plot.extend({ channel: z.string(), bins: whole.min(1).max(1000) }),
  /** `width` values to a row, merged into at most `cells` along each side. */
  getHeatMaps: plot.extend({ channel: z.string(), width: whole.min(1), cells: whole.min(1).max(256) }),
  getPointClouds: plot.extend({ axes: z.array(z.string()).min(2).max(3), points: whole.min(1).max(20_000) }),
  getDependencyGraph: z.object({ ...inRun, launch: whole, depth: whole.min(1), expanded: z.array(whole) }),

  /** The edits of its shaders that were left unfinished. */
  listDrafts: z.object(inTrace),
  /** Null drops it. */
  saveDraft: z.object({ ...inTrace, module: z.number().int(), code: z.string().nullable() }),
  /** The layouts that are stored in the trace. */
  getLayouts: z.object(inTrace),
  /** A null layout removes it. */
  setLayout: z.object({ ...inTrace, buffer: z.string(), layout: newLayout.nullable() }),
  /** Stores the layouts of a layout file's text. */
  importLayouts: z.object({ ...inTrace, text: z.string() }),
  /** Adds an entry to the suppressions file. */
  suppressFinding: z.object({
    ...inTrace,
    kind: z.enum(FINDING_KINDS),
    kernel: z.string().nullable(),
    buffer: z.string().nullable(),
    variable: z.string().nullable(),
    message: z.string().nullable().default(null),
    reason: z.string().trim().min(1),
  }),

  /** The entries of the suppressions files in force. */
  listSuppressions: z.object(inTrace),
  removeSuppression: z.object({ ...inTrace, file: z.string(), text: z.string() }),

  deleteRun: z.object(inRun),
  /** The newest first. */
  listProfiles: z.object(inTrace),
  deleteProfile: z.object({ ...inTrace, id: whole }),
  /** What a backend compiles for this launch's kernel. Needs no GPU. */
  getGeneratedSource: z.object({ ...inRun, launch: whole, backend: z.string() }),
  /** What the adapter's compiler says of new code for a module. */
  compileShader: z.object({ ...inTrace, code: z.string() }),

  /** Runs `command` in the user's shell. Without `output`, the trace gets a new name in the user's data folder. */
  record: z.object({ command: z.string(), folder: z.string(), light: z.boolean(), output: z.string().optional() }),
  /** Opens the user's browser. It stops when that is closed or the job is cancelled, or at either limit. */
  recordPage: z.object({
    url: z.string(),
    headless: z.boolean(),
    light: z.boolean(),
    durationSeconds: z.number().positive().optional(),
    launches: whole.min(1).optional(),
  }),
  export: z.object({
    ...inTrace,
    output: z.string(),
    replace: z.boolean().default(false),
    subject: z.discriminatedUnion('format', [
      z.object({ format: z.literal('perfetto'), run: whole }),
      z.object({ format: z.literal('sarif'), run: analysed.run, full: z.boolean().default(false) }),
      /** By default the newest. */
      z.object({ format: z.literal('profile-csv'), profile: whole.optional() }),
      /** By default the whole buffer, by its declared layout or its type at that moment. */
      z.object({
        format: z.enum(['npy', 'csv', 'raw']),
        buffer: whole,
        moment,
        view: view.optional(),
        shape: arrayShape.optional(),
        range: z.object({ offset: whole, size: whole }).optional(),
      }),
    ]),
  }),
  /** Runs a pipeline test. So does `record`, when its command is the path of one. */
  recordTest: z.object({ path: z.string() }),
  recordExample: z.object({ id: z.string() }),
  /** Unless `full`, a long trace is sampled. The trace can keep the report, to `reuse` until it is told to `renew` it. */
  check: z.object({
    ...analysed,
    full: z.boolean().default(false),
    keeping: z.enum(['never', 'reuse', 'renew']).default('never'),
  }),
  /** Of the recording's findings, those that go with `only`. */
  fix: z.object({
    ...inTrace,
    full: z.boolean().default(false),
    only: z.object({ kind: z.enum(FINDING_KINDS), kernel: z.string().nullable() }).optional(),
  }),
  barriers: z.object({
    ...analysed,
    full: z.boolean().default(false),
    subgroupSize: z.literal(SUBGROUP_SIZES).default(USUAL_SUBGROUP_SIZE),
  }),
  /** Stores its result in the trace. */
  profile: z.object({ ...inTrace, settings: profileSettings.prefault({}) }),
  /** Of the two recordings. Runs nothing. */
  compareTimes: z.object({ ...inTrace, other: z.string() }),
  debugThread: debugRequest.extend(inTrace),
  findWriters: writerRequest.extend(inTrace),
  watch: watchRequest.extend(inTrace),
  listPrinted: printRequest.extend(inTrace),
  /** Whether the launch ran a kernel that has a `print` or a debug printf. */
  canPrint: z.object({ ...inRun, launch: whole }),
  replay: z.object({ ...inTrace, settings }),
  repeatReplay: z.object({ ...inTrace, settings, repeats: whole.min(1) }),
  /** Replays with `settings.edits`, and measures that against a replay without them. */
  replayEdit: z.object({ ...inTrace, settings }),
  /** With `code`, as the module would be after that edit. */
  listTunables: z.object({ ...inTrace, module: whole, code: z.string().optional() }),
  /** Does `replayEdit` for each combination. `choices` has a list of values for each thing that is set. */
  sweep: z.object({ ...inTrace, settings, choices: z.array(z.array(tuning).min(1)).min(1) }),
  /** Replays, if need be, so that the recording's contents around this launch, or at its end, can be shown. */
  rebuildContents: z.object({ ...inTrace, launch: whole.nullable() }),
  compare: z.object({
    left: z.object(inRun),
    right: z.object(inRun),
    tolerance: z.number().nonnegative().default(DEFAULT_TOLERANCE),
  }),
  /** `buffer` is a label or `#id`, and `reference` a .npy file. With `start`, the buffer may go on past the file's end. */
  compareReference: z.object({
    ...inTrace,
    buffer: z.string(),
    moment,
    reference: z.string(),
    tolerance: z.number().nonnegative().default(DEFAULT_TOLERANCE),
    as: scalar.optional(),
    start: whole.optional(),
  }),
  /** Replays with `settings.sync`, and compares the recording with that run. */
  compareSync: z.object({ ...inTrace, settings }),
  /** Without `output`, the new trace gets an unused name beside the old one. */
  reduce: z.object({ ...analysed, launch: whole, output: z.string().optional() }),
  /** A stopped recording still ends in `done`, with what it had recorded. */
  cancelJob: z.object({ job: z.string() }),
  /** Calls a job's method, and lists the job for later pages: while it runs or, with an owner, until it is dropped. */
  startJob: z.object({ title: z.string(), owner: z.string().nullable(), method: z.string(), request: z.unknown() }),
  listJobs: z.object({}),
  /** Sends the events that bring a page up to date. False if the job is not known. */
  resendJob: z.object({ job: z.string() }),
  /** Cancels it and takes it off the list. Answers once it has ended. */
  dropJob: z.object({ job: z.string() }),
} as const;

export interface OpenedSummary extends TraceSummary {
  readonly drivers: TraceDrivers;
}

export interface JobStarted {
  readonly job: string;
}

export interface ListedSuppression {
  readonly file: string;
  /** As the file has it. */
  readonly text: string;
  readonly entry: Readonly<Record<string, string | null | undefined>>;
}

export interface Exported {
  readonly path: string;
  /** The type that a buffer's values were read as. */
  readonly type: string | null;
  /** Why they may not be the program's. */
  readonly warning: string | null;
}

/** These methods answer with a job, whose `done` event then has this result. */
export interface JobResults {
  /** The new trace's path. */
  record: string;
  recordPage: string;
  recordTest: string;
  recordExample: string;
  reduce: string;
  export: Exported;
  check: CheckReport;
  fix: FixReport;
  barriers: BarrierReport;
  profile: Profile;
  compareTimes: RecordedTimes;
  debugThread: ThreadRun;
  findWriters: ElementWriters;
  watch: Watched;
  listPrinted: KernelPrints;
  replay: ReplayResult;
  repeatReplay: RepeatResult;
  replayEdit: EditResult;
  sweep: Sweep;
  rebuildContents: null;
  compare: Comparison;
  compareSync: Comparison;
  compareReference: ReferenceComparison & { readonly warning: string | null };
}

export type JobMethod = keyof JobResults;

const RECORD_METHODS = ['record', 'recordPage', 'recordTest', 'recordExample'] as const;
export type RecordMethod = (typeof RECORD_METHODS)[number];

export function isRecordMethod(method: JobMethod): method is RecordMethod {
  return RECORD_METHODS.some((each) => each === method);
}

export type JobEnding =
  | { readonly type: 'done'; readonly job: string; readonly result: JobResults[JobMethod] }
  | { readonly type: 'failed'; readonly job: string; readonly message: string };

export interface KeptJob extends JobStarted {
  readonly title: string;
  /** The page's name for what shows the result. */
  readonly owner: string | null;
  readonly method: JobMethod;
  readonly request: unknown;
  readonly printed: Printed;
  readonly ending: JobEnding | null;
}

export interface Responses extends Record<JobMethod, JobStarted> {
  canPrint: boolean;
  listTunables: readonly TunableKernel[];
  openTrace: OpenedSummary;
  listRecentTraces: RecentTrace[];
  forgetTrace: null;
  getPreferences: Record<string, string>;
  setPreference: null;
  listExamples: Example[];
  getInitialExample: Example | null;
  getWorkingFolder: string;
  listRuns: readonly RunSummary[];
  listLaunches: LaunchRow[];
  listKernelTotals: KernelTotal[];
  getLaunch: LaunchDetails;
  searchLaunches: { total: number; rows: LaunchRow[] };
  listBuffers: { total: number; rows: BufferRow[] };
  getTest: TestReport | null;
  listErrors: ErrorRow[];
  getTimeline: Timeline;
  getBufferType: BufferType | null;
  getDiffPage: DiffPage;
  getDiffSummary: DiffSummary;
  findChange: number | null;
  findElement: number | null;
  findOffset: number | null;
  getHistory: HistoryPage;
  getTexture: TextureFacts;
  getTextureSummary: TextureSummary;
  getTexturePictures: TexturePictures;
  getTexel: TexelValues;
  cancelQuery: null;
  listChannels: Channel[];
  getLinePlots: LinePlot[];
  getHistograms: Histogram[];
  getHeatMaps: HeatMap[];
  getPointClouds: PointCloud[];
  getDependencyGraph: DependencyGraph;
  listDrafts: { readonly module: ObjectRef; readonly original: string; readonly code: string }[];
  saveDraft: null;
  getLayouts: Layouts;
  setLayout: null;
  importLayouts: null;
  /** The file's path. */
  suppressFinding: string;
  listSuppressions: ListedSuppression[];
  removeSuppression: null;
  deleteRun: null;
  listProfiles: Profile[];
  deleteProfile: null;
  getGeneratedSource: string;
  compileShader: CompileMessage[];
  cancelJob: null;
  startJob: JobStarted;
  listJobs: KeptJob[];
  resendJob: boolean;
  dropJob: null;
}

export type Method = keyof typeof requests;
export type Request<M extends Method> = z.input<(typeof requests)[M]>;
/** With its defaults filled in. */
export type ParsedRequest<M extends Method> = z.output<(typeof requests)[M]>;

/** A job's events may arrive before the response that names the job. */
export type EngineEvent =
  | { readonly type: 'output'; readonly job: string; readonly stream: 'stdout' | 'stderr'; readonly text: string }
  | { readonly type: 'progress'; readonly job: string; readonly message: string; readonly fraction: number | null }
  /** All that a check has found so far. */
  | { readonly type: 'found'; readonly job: string; readonly findings: CheckReport['findings'] }
  /** Replaces the output so far. */
  | { readonly type: 'printed'; readonly job: string; readonly printed: Printed }
  | JobEnding;

export type HostEvent =
  /** From the command line, the File menu or the desktop. */
  | { readonly type: 'open'; readonly path: string }
  /** From the window's menus. */
  | { readonly type: 'command'; readonly id: CommandId }
  /** The browser view has lost its server. Events may be missed until it is `reconnected`. */
  | { readonly type: 'disconnected' | 'reconnected' }
  /** The engine died, its jobs with it, and a new one has been started. */
  | { readonly type: 'engine-restarted'; readonly message: string };

/** An error crosses process borders as its message. */
export type Reply<T = unknown> = { readonly value: T } | { readonly error: string };

/** What the preload exposes as `window.kernelscope`, and what the browser view builds over HTTP. */
export interface Bridge {
  call<M extends Method>(method: M, request: Request<M>): Promise<Reply<Responses[M]>>;
  /** Returns a function that ends the subscription. */
  subscribe(listener: (event: EngineEvent | HostEvent) => void): () => void;
  /** The trace named on the command line. */
  initialTrace(): Promise<string | null>;
  /** Native dialogs; absent in a browser, whose files are not the engine's. Null when cancelled. */
  readonly dialogs?: {
    pickTrace(): Promise<string | null>;
    pickFolder(): Promise<string | null>;
    pickOutput(suggested: string): Promise<string | null>;
  };
  /** Absent in a browser too. */
  readonly desktop?: {
    setMenus(state: MenuState): Promise<void>;
    /** Of a dropped file; empty if it is not on disk. */
    pathOf(file: File): string;
  };
}
