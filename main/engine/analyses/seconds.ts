import { UserError } from '../../../shared/errors.ts';
import type { Effort } from '../../analysis/execution/sampling.ts';

const VARIABLE = 'KERNELSCOPE_SECONDS';

/** How long an analysis that is not told may take, if the user has set that. */
function usualSeconds(): number | undefined {
  const given = process.env[VARIABLE];
  if (given && !(Number(given) >= 0)) throw new UserError(`${VARIABLE} is "${given}", and has to be a number.`);
  return given ? Number(given) : undefined;
}

export function effortOf({ full = false, seconds = usualSeconds(), workLimit }: Partial<Effort>): Effort {
  return { full, seconds, workLimit };
}
