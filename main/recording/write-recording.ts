import { dirname } from 'node:path';
import { setImmediate as yieldToMessages, setTimeout as sleep } from 'node:timers/promises';
import { NO_API } from '../../shared/drivers.ts';
import { messageOf, UserError, systemProblem } from '../../shared/errors.ts';
import { apiNamed } from '../trace/api.ts';
import { Trace } from '../trace/trace.ts';
import type { ImportedApi } from './importer.ts';
import { RecordingWriter } from './recording-writer.ts';
import { roomToKeep, SpoolReader } from './spool-reader.ts';
import type { Ending, ProgramExit, RecordingPlan, WriterJob } from './writer-messages.ts';

const POLL_MS = 100;
/** Writing beside the program doubles its time on two cores, even at low priority. A short one is left to finish. */
const HEAD_START_MS = 3000;
const HEAD_START_FILES = 4;

export type Outcome = ProgramExit | Ending;

function endingOf(outcome: Outcome, spool: SpoolReader, apis: readonly ImportedApi[]): Ending {
  if ('text' in outcome) return outcome;
  if (outcome.signal) return { complete: false, text: `the program was killed by ${outcome.signal}` };
  const streams = spool.streams();
  const status = `exited with status ${outcome.code}`;
  if (streams.length === 0) {
    const hasTried = apis.some((api) => api.explainAbsence?.(spool.folder));
    const unused = hasTried ? '' : ` and never used ${apiNamed(apis, NO_API).title}`;
    return { complete: outcome.code === 0, text: `the command ${status}${unused}` };
  }
  if (streams.every((stream) => spool.hasExited(stream))) return { complete: true, text: `the program ${status}` };
  return { complete: false, text: `the program crashed, was killed or was left running; the command ${status}` };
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
    if (wrote) onProgress(writer.launches);
    else if (seen) return seen;
    await (wrote ? yieldToMessages() : Promise.race([ended, sleep(POLL_MS)]));
  }
}

/** Writes the trace while the program runs, and resolves once it is closed. */
export async function writeRecording(
  job: WriterJob,
  apis: readonly ImportedApi[],
  ended: Promise<Outcome>,
  onProgress: (launches: number) => void,
): Promise<void> {
  const spool = new SpoolReader(job.spool, roomToKeep(job.spool));
  let trace: Trace | undefined;
  let writer: RecordingWriter | undefined;
  try {
    trace = Trace.create(job.output.draft);
    writer = new RecordingWriter(trace, job, apis);
    const outcome = await follow(writer, job, spool, ended, onProgress);
    const code = spool.failure();
    if (code) {
      const cause = systemProblem(Object.assign(new Error(code), { code }));
      throw new UserError(
        `The recorder could not write to ${dirname(job.spool)}: ${cause}. TMPDIR chooses that folder.`,
      );
    }
    writer.finish(endingOf(outcome, spool, apis));
  } catch (error) {
    // First, since it may be what fills the disk.
    spool.remove();
    try {
      writer?.abandon(`recording stopped early: ${messageOf(error)}`);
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
export function rewriteRecording(plan: RecordingPlan, apis: readonly ImportedApi[], file: string, text: string): void {
  const spool = new SpoolReader(plan.spool);
  const trace = Trace.create(file);
  try {
    const writer = new RecordingWriter(trace, plan, apis);
    while (writer.writeBatch(spool));
    writer.finish({ complete: false, text });
  } finally {
    trace.close();
    spool.close();
  }
}
