import { Option, type Command } from 'commander';
import { describeBarrier, openQuestions, type BarrierReport } from '../../shared/barriers.ts';
import { formatCount } from '../../shared/format.ts';
import { SUBGROUP_SIZES, USUAL_SUBGROUP_SIZE } from '../../shared/replay.ts';
import { analyse } from '../engine/kernel-handlers.ts';
import { chosenRun, listChanges, withRunOptions, type RunFlags } from './analysed-run.ts';
import { describeUnchecked } from './check.ts';
import { print, printJson, table } from './output.ts';
import { workLimitOption } from './replay-options.ts';
import { allowUncheckedOption, verdictStatus, type VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

const MOST_IMPLIED = 30;

interface Flags extends VerdictOptions, RunFlags {
  readonly full?: true;
  readonly workLimit?: number;
  readonly subgroupSize: string;
  readonly json?: true;
}

const answer = (value: boolean | null): string => (value === null ? 'unknown' : value ? 'yes' : 'no');

function describeInKernels({ barriers, kernels, subgroupSize }: BarrierReport): string[] {
  if (barriers.length === 0) return ['No kernel that was run has a barrier.'];
  const rows = barriers.map(({ kernel, line, source, name, needed, revealed, reason }) => [
    kernel,
    source ? `${source === 'hlsl' ? 'HLSL' : 'generated WGSL'} ${line}` : String(line),
    name,
    answer(needed),
    needed ? answer(revealed) : '',
    reason,
  ]);
  return [
    table(['Kernel', 'Line', 'Barrier', 'Needed', 'Revealed', 'Why'], rows, ['Line']),
    [
      ...kernels.map(({ summary }) => summary),
      `This holds for the recorded inputs; "revealed" assumes subgroups of ${subgroupSize}.`,
    ].join('\n'),
  ];
}

function describeImplied({ implied }: BarrierReport): string[] {
  if (implied.length === 0) return [];
  const count = (dependency: string): string =>
    formatCount(implied.reduce((sum, group) => sum + (group.dependency === dependency ? group.count : 0), 0));
  const rows = implied
    .toSorted((a, b) => Number(b.dependency === 'shared') - Number(a.dependency === 'shared'))
    .slice(0, MOST_IMPLIED)
    .map((group) => [
      group.kernel,
      group.waitsOn,
      group.buffer,
      formatCount(group.count),
      group.dependency,
      `Launch ${group.launch} after ${group.waitsOnLaunch}: ${group.reason}`,
    ]);
  return [
    `Implied barriers between launches: ${count('real')} real, ${count('shared')} that only share a buffer, ${count('unchecked')} unchecked.`,
    table(['Kernel', 'Waits on', 'Buffer', 'Times', 'Dependency', 'Example'], rows, ['Times']) +
      (implied.length > MOST_IMPLIED ? '\nand more, which --json lists' : ''),
  ];
}

function describeReport(report: BarrierReport): string {
  return [
    ...describeInKernels(report),
    ...describeImplied(report),
    ...listChanges(report, describeBarrier),
    ...describeUnchecked(report.unchecked),
    ...(report.conclusive ? [] : [`Not everything was examined: ${openQuestions(report).join('; ')}.`]),
  ].join('\n\n');
}

export function registerBarriers(program: Command): void {
  withRunOptions(program.command('barriers'))
    .description('say which barriers a trace needs, inside its kernels and between its launches')
    .argument('<trace>')
    .option('--full', 'run every launch to its end, where a long trace would be sampled')
    .addOption(
      new Option('--subgroup-size <threads>', 'for judging whether the output would show a removal')
        .choices(SUBGROUP_SIZES.map(String))
        .default(String(USUAL_SUBGROUP_SIZE)),
    )
    .addOption(workLimitOption())
    .addOption(allowUncheckedOption())
    .option('--json', 'print one JSON document')
    .action(async (trace: string, { full, workLimit, subgroupSize, json, allowUnchecked, ...choice }: Flags) => {
      const request = { trace, full: full === true, workLimit, subgroupSize: Number(subgroupSize) };
      const report = await inWorkspace(async (workspace) =>
        analyse(workspace, 'barriers', { ...request, run: await chosenRun(workspace, trace, choice) }),
      );
      process.exitCode = verdictStatus(report.conclusive || null, { allowUnchecked });
      if (json) printJson(report);
      else print(describeReport(report));
    });
}
