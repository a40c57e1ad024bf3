import { basename } from 'node:path';
import { Option, type Command } from 'commander';
import { describeBarrier, describeCost, openQuestions, summarizeRecorded, verdictOf } from '../../shared/barriers.ts';
import type { BarrierReport } from '../../shared/barriers.ts';
import type { ScreenMode } from '../../shared/checked.ts';
import { formatCount, formatFrame, plural } from '../../shared/format.ts';
import type { Frame } from '../../shared/model.ts';
import { SUBGROUP_SIZES, USUAL_SUBGROUP_SIZE } from '../../shared/replay.ts';
import { describeDependency, describeStages } from '../../shared/synchronization.ts';
import { examineBarriers } from '../engine/analyses/barriers.ts';
import { chosenRun, listChanges, withRunOptions, type RunFlags } from './analysed-run.ts';
import { describeUnchecked } from './check.ts';
import { print, printJson, table } from './output.ts';
import { screenOption, secondsOption, workLimitOption } from './replay-options.ts';
import { allowUncheckedOption, verdictStatus, type VerdictOptions } from './verdict.ts';
import { inWorkspace } from './workspace.ts';

const MOST_ROWS = 30;

interface Flags extends VerdictOptions, RunFlags {
  readonly full?: true;
  readonly seconds?: number;
  readonly workLimit?: number;
  readonly subgroupSize: string;
  readonly screen?: ScreenMode;
  readonly cost: boolean;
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
    .slice(0, MOST_ROWS)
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
      (implied.length > MOST_ROWS ? '\nand more, which --json lists' : ''),
  ];
}

/** The path of a library would take the table's whole width. */
function shortFrame(frame: Frame): string {
  return formatFrame(frame.line > 0 ? frame : { ...frame, file: basename(frame.file) });
}

function describeRecorded(report: BarrierReport): string[] {
  const { recorded } = report;
  if (recorded.length === 0) return [];
  const isAdvised = ({ removable, tooWide }: (typeof recorded)[number]): number => Number(removable || tooWide);
  const rows = recorded
    .toSorted((a, b) => isAdvised(b) - isAdvised(a))
    .slice(0, MOST_ROWS)
    .map((row) => [
      row.site ? shortFrame(row.site.frame) : `command ${row.position}`,
      describeStages(row.dependencies),
      formatCount(row.count),
      verdictOf(row),
      describeCost(row.cost),
      row.enough ? `${row.reason} This would do: ${describeDependency(row.enough)}.` : row.reason,
    ]);
  return [
    summarizeRecorded(report).join('\n'),
    table(['Recorded at', 'Stages', 'Times', 'Verdict', 'Cost', 'Why'], rows, ['Times']) +
      (recorded.length > MOST_ROWS ? '\nand more, which --json lists' : ''),
  ];
}

function describeReport(report: BarrierReport): string {
  return [
    ...describeInKernels(report),
    ...describeImplied(report),
    ...describeRecorded(report),
    ...listChanges(report, describeBarrier),
    ...(report.gone.some(({ needed }) => needed)
      ? [`The recording needed a barrier that is gone, so the edit may race: \`check --run ${report.run}\` tells.`]
      : []),
    ...(report.screenedLaunches > 0
      ? [
          `A GPU ran ${plural(report.screenedLaunches, 'launch', 'launches')}, and the CPU only a few workgroups of them.`,
        ]
      : []),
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
    .option('--no-cost', 'do not replay the recording to time its needless barriers')
    .addOption(screenOption())
    .addOption(secondsOption())
    .addOption(workLimitOption())
    .addOption(allowUncheckedOption())
    .option('--json', 'print one JSON document')
    .action(async (trace: string, flags: Flags) => {
      const { full, seconds, workLimit, subgroupSize, screen, cost, json, allowUnchecked, ...choice } = flags;
      const request = {
        trace,
        full: full === true,
        seconds,
        workLimit,
        screen,
        cost,
        subgroupSize: Number(subgroupSize),
      };
      const report = await inWorkspace(async (workspace) =>
        examineBarriers(workspace, { ...request, run: await chosenRun(workspace, trace, choice) }),
      );
      process.exitCode = verdictStatus(report.conclusive || null, { allowUnchecked });
      if (json) printJson(report);
      else print(describeReport(report));
    });
}
