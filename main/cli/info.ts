import type { Command } from 'commander';
import { formatBytes, formatCount, formatDuration, formatFrame } from '../../shared/format.ts';
import { infoOf, type Info } from '../engine/queries/traces.ts';
import { print, printJson, table } from './output.ts';
import { describeTrace } from './summary.ts';

const MOST_ROWS = 20;

function section<Row>(rows: readonly Row[], head: string[], right: string[], cells: (row: Row) => string[]): string[] {
  if (rows.length === 0) return [];
  const more =
    rows.length > MOST_ROWS ? `\nand ${formatCount(rows.length - MOST_ROWS)} more; --json lists them all` : '';
  return [table(head, rows.slice(0, MOST_ROWS).map(cells), right) + more];
}

function describeInfo(info: Info): string {
  const [recording] = info.runs;
  const time = recording?.devices.some(({ adapter }) => adapter.software) ? 'Time (software)' : 'GPU time';
  return [
    `${describeTrace(info)}\nCommand: ${recording?.command.join(' ')}`,
    ...section(info.kernels, ['Kernel', 'Launches', 'Timed', time], ['Launches', 'Timed', time], (kernel) => [
      kernel.name,
      formatCount(kernel.launches),
      formatCount(kernel.timed),
      kernel.totalNs === null ? 'not measured' : formatDuration(kernel.totalNs),
    ]),
    ...section(info.buffers, ['Id', 'Buffer', 'Size', 'Created at'], ['Size'], ({ id, label, name, size, site }) => [
      `#${id}`,
      name ?? label,
      formatBytes(size),
      site ? formatFrame(site.frame) : '',
    ]),
    ...section(info.errors, ['Error in', 'Launch', 'Message'], [], ({ call, launch, message }) => [
      call ?? '',
      String(launch ?? ''),
      message.split('\n')[0] ?? '',
    ]),
  ].join('\n\n');
}

export function registerInfo(program: Command): void {
  program
    .command('info')
    .description("list a trace's runs, kernels, buffers and errors")
    .argument('<trace>')
    .option('--json', 'print one JSON document')
    .action(async (path: string, { json }: { json?: true }) => {
      const info = await infoOf(path);
      if (json) printJson(info);
      else print(describeInfo(info));
    });
}
