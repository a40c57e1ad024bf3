/** Why a program that started CUDA left no recording. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FRAME_HEADER_BYTES, frameLength, openFrame } from '../../../recording/frames.ts';
import { describeCupti, entriesOf, IDLE_SUFFIX, OWN_PROFILER, textOf, type Entry } from './protocol.ts';

const ADVICE =
  "CUPTI 12 or 13, no newer than the driver, comes with the CUDA toolkit (set CUDA_HOME), conda-forge's cuda-cupti, " +
  "and pip's nvidia-cuda-cupti or nvidia-cuda-cupti-cu12";

function* entriesIn(file: string): Generator<Entry> {
  for (let rest = readFileSync(file); rest.length >= FRAME_HEADER_BYTES && rest.length >= frameLength(rest);) {
    yield* entriesOf(openFrame(rest.subarray(0, frameLength(rest))).bytes);
    rest = rest.subarray(frameLength(rest));
  }
}

function problemIn(file: string): string | undefined {
  const last = new Map(Array.from(entriesIn(file), (entry) => [entry.tag, entry]));
  if (last.has('stepped-aside')) return OWN_PROFILER;
  if (last.has('clock')) return last.has('ended') ? undefined : 'the process ended abruptly, before CUPTI reported';
  const [refused, unknown] = [last.get('refused'), last.get('bad-version')];
  if (refused) return `${describeCupti(Number(refused.key))} refused with ${textOf(refused)}. ${ADVICE}`;
  return `${unknown ? `it found only ${describeCupti(Number(unknown.key))}` : 'no CUPTI for this driver was found'}. ${ADVICE}`;
}

export function explainAbsence(spool: string): string | undefined {
  const files = readdirSync(spool).filter((name) => name.startsWith('cuda-') && name.endsWith(IDLE_SUFFIX));
  return files.map((name) => problemIn(join(spool, name))).find(Boolean);
}
