/** Hands a spool's frames to the importer of their API, in the order in which they were written. */
import { NO_API } from '../../shared/drivers.ts';
import { apiNamed } from '../trace/api.ts';
import { Catalog } from '../trace/catalog.ts';
import { storeKernelNames } from '../trace/kernel-names.ts';
import { addRun, endRun, setApi, setTimesOnly } from '../trace/runs.ts';
import { sealRecording } from '../trace/seal.ts';
import { summarizeTimeline } from '../trace/timeline-summary.ts';
import type { Trace } from '../trace/trace.ts';
import { openFrame } from './frames.ts';
import type { ImportedApi, Importer, ReadFrame } from './importer.ts';
import { RunBuilder } from './run-builder.ts';
import type { SpoolReader, SpoolStream } from './spool-reader.ts';
import type { Ending, RecordingPlan } from './writer-messages.ts';

/** A transaction is what a full disk loses, and how long readers of the trace wait. */
const BATCH_MS = 250;
const BATCH_BYTES = 16 * 1024 * 1024;

interface Pending {
  readonly stream: SpoolStream;
  readonly frame: ReadFrame;
  readonly bytes: number;
}

export class RecordingWriter {
  private readonly builder: RunBuilder;
  /** A run has one API: the first that is used, and one that gives only times if no other ever is. */
  private api = NO_API;
  private importer: Importer | undefined;
  private spool: SpoolReader | undefined;
  private readonly leftOut = new Set<string>();
  private readonly pending = new Map<SpoolStream, Pending>();

  constructor(
    private readonly trace: Trace,
    private readonly plan: RecordingPlan,
    private readonly apis: readonly ImportedApi[],
  ) {
    const run = trace.write(() => addRun(trace, plan.run));
    this.builder = new RunBuilder(new Catalog(trace, apis), run);
  }

  get launches(): number {
    return this.builder.counts.launches;
  }

  /** Whether there was anything to write. */
  writeBatch(spool: SpoolReader): boolean {
    this.spool = spool;
    const streams = this.keptOf(spool.streams());
    let next = this.earliest(streams);
    if (!next) return false;
    const deadline = performance.now() + BATCH_MS;
    this.trace.write(() => {
      for (let bytes = 0; next;) {
        next.frame.write();
        bytes += next.bytes;
        this.pending.delete(next.stream);
        next = bytes < BATCH_BYTES && performance.now() < deadline ? this.earliest(streams) : undefined;
      }
      this.builder.save();
    });
    return true;
  }

  /** Once there is no more to write. */
  finish({ complete, text }: Ending): void {
    const { trace, builder, spool } = this;
    if (spool && !this.importer) {
      this.begin(spool.streams(), this.apis);
      while (this.writeBatch(spool));
    }
    const lacking = trace.write(() => {
      const clause = this.importer?.finish?.();
      builder.save();
      return clause;
    });
    const others = Array.from(this.leftOut, (api) => apiNamed(this.apis, api).title).join(' and ');
    const absences = this.importer ? [] : this.absences();
    const gaps = [
      lacking,
      others && `its ${others} calls were left out, since a trace holds one API's`,
      ...absences,
    ].filter(Boolean);
    storeKernelNames(trace);
    summarizeTimeline(builder.catalog, builder.run);
    sealRecording(trace);
    trace.write(() => endRun(trace, builder.run, complete && gaps.length === 0, [text, ...gaps].join('; ')));
  }

  abandon(text: string): void {
    this.trace.write(() => endRun(this.trace, this.builder.run, false, text));
  }

  /** A run with one is that API's, though it is empty. */
  private absences(): string[] {
    return this.apis.flatMap((api) => {
      const why = api.explainAbsence?.(this.plan.spool);
      if (why) this.nameApi(api);
      return why ? `it started ${api.title}, which could not be recorded: ${why}` : [];
    });
  }

  private keptOf(streams: readonly SpoolStream[]): SpoolStream[] {
    const preferred = this.apis.filter(({ isTimesOnly }) => !isTimesOnly);
    if (!this.importer) this.begin(streams, preferred);
    if (!this.importer) return [];
    for (const stream of streams.filter(({ api }) => api !== this.api)) {
      this.leftOut.add(stream.api);
      // So that they do not fill the disk.
      while (stream.nextFrame());
    }
    return streams.filter(({ api }) => api === this.api);
  }

  private begin(streams: readonly SpoolStream[], apis: readonly ImportedApi[]): void {
    const [first] = streams
      .flatMap((stream) => apis.filter(({ name }) => name === stream.api).map((api) => ({ api, stream })))
      .sort((a, b) => a.stream.startedMs - b.stream.startedMs);
    if (!first) return;
    this.nameApi(first.api);
    this.importer = first.api.createImporter(this.builder, this.plan.startMs);
  }

  private nameApi({ name, isTimesOnly }: ImportedApi): void {
    this.api = name;
    this.trace.write(() => {
      setApi(this.trace, this.builder.run, name);
      if (isTimesOnly) setTimesOnly(this.trace, this.builder.run);
    });
  }

  /** Of the streams' next frames, the one that was written first. */
  private earliest(streams: readonly SpoolStream[]): Pending | undefined {
    // Twice, because a thread that had none may since have written the frame that led to another's.
    for (const stream of streams.length > 1 ? [...streams, ...streams] : streams) {
      const encoded = this.pending.has(stream) ? undefined : stream.nextFrame();
      const frame = encoded && this.importer?.read(stream.name, openFrame(encoded));
      if (frame) this.pending.set(stream, { stream, frame, bytes: encoded.length });
    }
    return streams
      .flatMap((stream) => this.pending.get(stream) ?? [])
      .sort((a, b) => a.frame.timeNs - b.frame.timeNs)[0];
  }
}
