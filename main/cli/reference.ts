/** `compare --reference`. */
import { Option, type Command } from 'commander';
import { SCALAR_SIZES } from '../../shared/data-type.ts';
import { describeReference } from '../../shared/reference.ts';
import type { Workspace } from '../engine/handlers.ts';
import { compareToReference, type ReferenceRequest } from '../engine/queries/reference.ts';
import { momentOf, withMomentOptions, type MomentFlags } from './moment-options.ts';
import { print, printable, printJson, wholeNumber } from './output.ts';
import { verdictStatus, type VerdictOptions } from './verdict.ts';

export type ReferenceFlags = Omit<ReferenceRequest, 'trace' | 'moment'> &
  MomentFlags &
  VerdictOptions & { readonly json?: true };

export function withReferenceOptions(command: Command): Command {
  return withMomentOptions(command)
    .option('--reference <file>', 'a .npy file to hold one buffer against')
    .option('--buffer <label>', 'that buffer')
    .addOption(new Option('--as <type>', "its values' type (default: the kernel's)").choices(Object.keys(SCALAR_SIZES)))
    .option('--start <index>', 'where in it the reference starts, if that is of a part', wholeNumber);
}

export async function compareReference(workspace: Workspace, trace: string, flags: ReferenceFlags): Promise<void> {
  const { warning, ...result } = await compareToReference(workspace, { ...flags, trace, moment: momentOf(flags) });
  if (warning) console.error(printable(warning));
  // Values that a differing replay supplied may not be the program's.
  process.exitCode = verdictStatus(result.equal && (warning ? null : true), flags);
  if (flags.json) return printJson(result);
  print(describeReference(flags.buffer, flags.reference, result).join('\n'));
  if (typeof result.worst?.launch === 'number')
    print(`In the app, "Who wrote this?" in that launch's diff names the thread.`);
}
