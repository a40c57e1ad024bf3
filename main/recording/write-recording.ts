import { dirname } from 'node:path';
import { setImmediate as yieldToMessages, setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../shared/errors.ts';
import { Catalog } from '../trace/catalog.ts';
import { decodeFrame, type DecodedFrame } from '../drivers/webgpu/capture/frames.ts';
import type { Note } from '../drivers/webgpu/capture/protocol.ts';
import { addRun, endRun } from '../trace/runs.ts';
import { sealRecording } from '../trace/seal.ts';
import { storeKernelNames } from '../trace/kernel-names.ts';
import { summarizeTimeline } from '../trace/timeline-summary.ts';
import { Trace } from '../trace/trace.ts';
import { RunBuilder } from './run-builder.ts';
import { ObjectWriter } from '../drivers/webgpu/import/objects.ts';
import { roomToKeep, SpoolReader, type SpoolStream } from './spool-reader.ts';
import { StreamIngest } from '../drivers/webgpu/import/stream.ts';
import type { Ending, ProgramExit, RecordingPlan, WriterJob } from './writer-messages.ts';

const POLL_MS = 100;
/** Writing beside the program doubles its time on two cores, even at low priority. A short one is left to finish. */
const HEAD_START_MS = 3000;
const HEAD_START_FILES = 4;
/** A transaction is what a full disk loses, and how long readers of the trace wait. */
const BATCH_MS = 250;
const BATCH_BYTES = 16 * 1024 * 1024;

export type Outcome = ProgramExit | Ending;

function ending(outcome: Outcome, spool: SpoolReader): [complete: boolean, text: string] {
  if ('text' in outcome) return [outcome.complete, outcome.text];
  if (outcome.signal) return [false, `the program was killed by ${outcome.signal}`];
  const streams = spool.streams();
  if (streams.length === 0)
    return [outcome.code === 0, `the command exited with status ${outcome.code} and never used WebGPU`];
  if (streams.every((stream) => spool.hasExited(stream)))
    return [true, `the program exited with status ${outcome.code}`];
  return [false, `the program crashed, was killed or was left running; the command exited with status ${outcome.code}`];
}

interface Source {
  readonly stream: SpoolStream;
  readonly ingest: StreamIngest;
  next?: { readonly frame: DecodedFrame<Note>; readonly bytes: number; readonly endNs: number };
}

class RecordingWriter {
  readonly builder: RunBuilder;
  private readonly objects: ObjectWriter;
  private readonly sources: Source[] = [];

  constructor(
    private readonly trace: Trace,
    private readonly job: RecordingPlan,
  ) {
    const catalog = new Catalog(trace);
    this.builder = new RunBuilder(
      catalog,
      trace.write(() => addRun(trace, job.run)),
    );
    this.objects = new ObjectWriter(catalog);
  }

  /** Whether there was anything to write. */
  writeBatch(spool: SpoolReader): boolean {
    for (const stream of spool.streams()) {
      if (this.sources.some((source) => source.stream === stream)) continue;
      this.sources.push({
        stream,
        ingest: new StreamIngest(this.builder, this.objects, this.sources.length, this.job.startMs),
      });
    }
    let source = this.earliest();
    if (!source) return false;
    const deadline = performance.now() + BATCH_MS;
    this.trace.write(() => {
      for (
        let bytes = 0;
        source?.next;
        source = bytes < BATCH_BYTES && performance.now() < deadline ? this.earliest() : undefined
      ) {
        source.ingest.accept(source.next.frame);
        bytes += source.next.bytes;
        source.next = undefined;
      }
      this.builder.save();
    });
    return true;
  }

  /** Of the threads' next frames, the one that was written first. */
  private earliest(): Source | undefined {
    // Twice, because a thread that had none may since have written the frame that led to another's.
    for (const source of this.sources.length > 1 ? [...this.sources, ...this.sources] : this.sources) {
      const encoded = source.next ? undefined : source.stream.nextFrame();
      if (!encoded) continue;
      const frame = decodeFrame<Note>(encoded);
      source.next = { frame, bytes: encoded.length, endNs: source.ingest.endOf(frame) };
    }
    const endOf = ({ next }: Source): number => next?.endNs ?? 0;
    return this.sources.filter(({ next }) => next).sort((a, b) => endOf(a) - endOf(b))[0];
  }

  /** Once there is no more to write. */
  seal(): void {
    storeKernelNames(this.trace);
    summarizeTimeline(this.trace, this.builder.run);
    sealRecording(this.trace);
  }

  end(complete: boolean, text: string): void {
    this.trace.write(() => endRun(this.trace, this.builder.run, complete, text));
  }
}

async function follow(
  writer: RecordingWriter,
  { isPrompt }: WriterJob,
  spool: SpoolReader,
  ended: Promise<Outcome>,
  onProgress: (launches: number) => void,
): Promise<Outcome> {
  let outcome: Outcome | undefined;
  void ended.then((value) => (outcome = value));
  const deadline = performance.now() + (isPrompt ? 0 : HEAD_START_MS);
  while (!outcome && performance.now() < deadline && spool.fileCount() <= HEAD_START_FILES) {
    await Promise.race([ended, sleep(POLL_MS)]);
  }
  for (;;) {
    const seen = outcome;
    const wrote = writer.writeBatch(spool);
    if (wrote) onProgress(writer.builder.counts.launches);
    else if (seen) return seen;
    await (wrote ? yieldToMessages() : Promise.race([ended, sleep(POLL_MS)]));
  }
}

/** Writes the trace while the program runs, and resolves once it is closed. */
export async function writeRecording(
  job: WriterJob,
  ended: Promise<Outcome>,
  onProgress: (launches: number) => void,
): Promise<void> {
  const spool = new SpoolReader(job.spool, roomToKeep(job.spool));
  let trace: Trace | undefined;
  let writer: RecordingWriter | undefined;
  try {
    trace = Trace.create(job.output.draft);
    writer = new RecordingWriter(trace, job);
    const outcome = await follow(writer, job, spool, ended, onProgress);
    const code = spool.failure();
    if (code) {
      const cause = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code) ? 'the disk is full' : code;
      throw new UserError(
        `The recorder could not write to ${dirname(job.spool)}: ${cause}. TMPDIR chooses that folder.`,
      );
    }
    writer.seal();
    writer.end(...ending(outcome, spool));
  } catch (error) {
    // First, since it may be what fills the disk.
    spool.remove();
    try {
      writer?.end(false, `recording stopped early: ${messageOf(error)}`);
    } catch {
      // The run is marked incomplete as it stands.
    }
    throw error;
  } finally {
    trace?.close();
    spool.remove();
  }
}

/** Writes all that a spool holds to `file`, as a recording that did not end. Leaves the spool as it is. */
export function rewriteRecording(plan: RecordingPlan, file: string, text: string): void {
  const spool = new SpoolReader(plan.spool);
  const trace = Trace.create(file);
  try {
    const writer = new RecordingWriter(trace, plan);
    while (writer.writeBatch(spool));
    writer.seal();
    writer.end(false, text);
  } finally {
    trace.close();
    spool.close();
  }
}
