import { Option, type Command } from 'commander';
import type { Comparison } from '../../shared/comparison.ts';
import { UserError } from '../../shared/errors.ts';
import { RECORDING } from '../../shared/model.ts';
import { SYNC_MODES } from '../../shared/replay.ts';
import type { Workspace } from '../engine/handlers.ts';
import { runAt } from '../engine/queries/traces.ts';
import { compare, compareSync } from '../engine/replay/compare.ts';
import { describeComparison, describeSyncCost } from './comparison-text.ts';
import { print, printJson } from './output.ts';
import { compareReference, withReferenceOptions, type ReferenceFlags } from './reference.ts';
import { noteIfReadOnly, settingsOf, withReplayOptions, type ReplayFlags } from './replay-options.ts';
import { verdictStatus } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

const USAGE =
  'TRACE RUN RUN | TRACE OTHER_TRACE | TRACE RUN OTHER_TRACE RUN | TRACE --sync [MODE] | TRACE --buffer LABEL --reference FILE';

async function comparisonFor(
  workspace: Workspace,
  trace: string,
  rest: string[],
  flags: ReplayFlags,
): Promise<Comparison> {
  const shape = rest.map((word) => (/^\d{1,15}$/.test(word) ? 'run' : 'trace')).join(' ');
  if (flags.sync && shape === '') {
    const comparison = await compareSync(workspace, trace, await settingsOf(workspace, trace, flags));
    await noteIfReadOnly(workspace, trace);
    return comparison;
  }
  const [first = '', second = '', third = ''] = rest;
  const sides = {
    'run run': [first, trace, second],
    trace: [RECORDING, first, RECORDING],
    'run trace run': [first, second, third],
  }[shape];
  if (!sides || flags.sync) throw new UserError(`Give compare one of: ${USAGE}.`);
  if (flags.backend ?? flags.shader ?? flags.seed)
    throw new UserError('--backend, --shader and --seed go with --sync.');
  if (flags.alias ?? flags.nullSlot ?? flags.subgroupSize ?? flags.math)
    console.error('--alias, --null-slot, --subgroup-size and --math have no effect without --sync.');
  const [leftRun, other, rightRun] = sides;
  return compare(
    workspace,
    { trace, run: Number(leftRun) },
    { trace: String(other), run: Number(rightRun) },
    flags.tolerance,
  );
}

export function registerCompare(program: Command): void {
  const command = withReplayOptions(
    program
      .command('compare')
      .description('find the first launch at which two runs differ, and why')
      .usage(USAGE)
      .argument('<trace>')
      .argument('[runs...]')
      .addOption(
        new Option('--sync [mode]', 'replay this way, and compare the recording with that')
          .choices(SYNC_MODES)
          .preset('each'),
      ),
  );
  withReferenceOptions(command).action((trace: string, rest: string[], flags: ReplayFlags & Partial<ReferenceFlags>) =>
    inWorkspace(async (workspace) => {
      const { reference, buffer, before, after, as, start, run: given } = flags;
      if ([reference, buffer, before, after, as, start].some((flag) => flag !== undefined) || given !== RECORDING) {
        if (reference === undefined || buffer === undefined || rest.length > 0 || flags.sync || flags.shader)
          throw new UserError(`Give compare one of: ${USAGE}.`);
        return compareReference(workspace, trace, flags as ReferenceFlags);
      }
      const comparison = await comparisonFor(workspace, trace, rest, flags);
      process.exitCode = verdictStatus(comparison.equal, flags);
      if (flags.json) return printJson(comparison);
      const { right, syncCost } = comparison;
      const run = await runAt(workspace, right);
      print([describeComparison(comparison), ...(syncCost ? [describeSyncCost(syncCost, run)] : [])].join('\n\n'));
    }),
  );
}
