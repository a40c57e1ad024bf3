/** `compare --reference`. */
import { Option, type Command } from 'commander';
import { SCALAR_SIZES } from '../../shared/data-type.ts';
import { formatCount, plural } from '../../shared/format.ts';
import type { ReferenceComparison } from '../../shared/reference.ts';
import type { Workspace } from '../engine/handlers.ts';
import { compareToReference, type ReferenceRequest } from '../engine/queries/reference.ts';
import { momentOf, withMomentOptions, type MomentFlags } from './moment-options.ts';
import { FOUND_SOMETHING, print, printable, printJson, wholeNumber } from './output.ts';
import { NOT_ALL_EXAMINED } from './verdict.ts';

export type ReferenceFlags = Omit<ReferenceRequest, 'trace' | 'moment'> & MomentFlags & { readonly json?: true };

export function withReferenceOptions(command: Command): Command {
  return withMomentOptions(command)
    .option('--reference <file>', 'a .npy file to hold one buffer against')
    .option('--buffer <label>', 'that buffer')
    .addOption(new Option('--as <type>', "its values' type (default: the kernel's)").choices(Object.keys(SCALAR_SIZES)))
    .option('--start <index>', 'where in it the reference starts, if that is of a part', wholeNumber);
}

function describe({ buffer, reference }: ReferenceFlags, result: ReferenceComparison): string {
  const { differing, total, worst, errors, patterns, tolerance } = result;
  const short = (value: number): string => String(Number(value.toPrecision(3)));
  const within = tolerance && errors.absolute > 0 ? `, within a tolerance of ${tolerance}` : '';
  const ulps = errors.ulps === null ? '' : `, ${plural(errors.ulps, 'ULP')}`;
  const writer =
    worst?.launch === null
      ? 'No launch wrote it.'
      : `Launch ${worst?.launch} wrote it: in the app, "Who wrote this?" in that launch's diff names the thread.`;
  return [
    worst
      ? `${formatCount(differing)} of ${plural(total, 'value')} of ${buffer} differ from ${reference}.`
      : `All ${plural(total, 'value')} of ${buffer} agree with ${reference}${within}.`,
    ...patterns,
    ...(worst
      ? [`The worst is [${worst.at.join(', ')}], which is ${worst.got} and should be ${worst.expected}. ${writer}`]
      : []),
    ...(errors.absolute > 0
      ? [`Largest errors: ${short(errors.absolute)} absolute, ${short(errors.relative)} relative${ulps}.`]
      : []),
  ].join('\n');
}

export async function compareReference(workspace: Workspace, trace: string, flags: ReferenceFlags): Promise<void> {
  const { warning, ...result } = await compareToReference(workspace, { ...flags, trace, moment: momentOf(flags) });
  if (warning) console.error(printable(warning));
  // Values that a differing replay supplied may not be the program's.
  process.exitCode = !result.equal ? FOUND_SOMETHING : warning ? NOT_ALL_EXAMINED : 0;
  if (flags.json) printJson(result);
  else print(describe(flags, result));
}
