import type { Moment, Provenance } from '../../shared/model.ts';
import { getLaunch } from '../trace/commands.ts';
import { END_OF_RUN, extentsBefore, missingIn, readBefore } from '../trace/contents.ts';
import { getRun } from '../trace/runs.ts';
import type { Trace } from '../trace/trace.ts';
import type { Side } from './buffer-diff.ts';

/** The first command that has not yet run at that moment. */
export function positionOf(trace: Trace, moment: Moment): number {
  if (moment.at === 'end') return END_OF_RUN;
  return getLaunch(trace, moment.run, moment.launch).position + (moment.at === 'after' ? 1 : 0);
}

export function bufferAt(trace: Trace, buffer: number, moment: Moment): Side {
  const { run } = moment;
  const origin: Provenance = getRun(trace, run).kind === 'recording' ? 'recorded' : 'replayed';
  const position = positionOf(trace, moment);
  return {
    read: (range) => readBefore(trace, run, buffer, range, position),
    provenance: (range) =>
      missingIn(extentsBefore(trace, run, buffer, range, position)).length > 0 ? 'missing' : origin,
  };
}
