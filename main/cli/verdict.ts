/** The exit status of a command that judges something. What was not examined is never fine. */
import { Option } from 'commander';
import { FOUND_SOMETHING } from './output.ts';

export const NOT_ALL_EXAMINED = 3;

export interface VerdictOptions {
  readonly allowUnchecked?: boolean;
}

export function allowUncheckedOption(): Option {
  return new Option('--allow-unchecked', 'exit with 0, not 3, when nothing was found but something was not examined');
}

/** `fine` is null when nothing was found, but something was not examined. */
export function verdictStatus(fine: boolean | null, { allowUnchecked }: VerdictOptions): number {
  if (fine === false) return FOUND_SOMETHING;
  return fine === null && !allowUnchecked ? NOT_ALL_EXAMINED : 0;
}

/** A replay is often meant to differ, so a difference does not fail it: `compare` does that. */
export function replayStatus(answers: readonly (boolean | null)[], options: VerdictOptions): number {
  return verdictStatus(answers.includes(false) || !answers.includes(null) || null, options);
}
