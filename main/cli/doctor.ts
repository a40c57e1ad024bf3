import type { Command } from 'commander';
import { describeAdapter } from '../../shared/format.ts';
import { examineMachine, type DoctorReport } from '../engine/doctor.ts';
import { COULD_NOT, print, printJson } from './output.ts';

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('list the adapters, and what this machine is missing')
    .option('--json', 'print one JSON document')
    .action(async ({ json }: { json?: boolean }) => {
      const report = await examineMachine();
      if (json) printJson(report);
      else print(formatReport(report));
      if (report.problems.some(({ prevents }) => prevents === 'recording')) process.exitCode = COULD_NOT;
    });
}

function formatReport(report: DoctorReport): string {
  const { node, adapters, adapter, environment, electron, display, dataFolder, problems } = report;
  const facts: Record<string, string[]> = {
    Node: [`${node.version} (${node.path})`],
    Adapters: adapters.map(({ name, backend }) => `${name}, on ${backend}`),
    'Records on': adapter
      ? [describeAdapter(adapter), ...Object.entries(environment).map((pair) => pair.join('='))]
      : [],
    Timestamps: adapter?.timestamps ? ['yes'] : [],
    Electron: electron ? [`${electron.version} (${electron.path})`] : [],
    Display: display ? ['yes'] : [],
    'Data folder': [dataFolder],
  };
  const width = Math.max(...Object.keys(facts).map((label) => label.length)) + 2;
  const table = Object.entries(facts).map(
    ([label, lines]) => label.padEnd(width) + (lines.join('\n'.padEnd(width + 1)) || 'none'),
  );
  const advice = problems.map(({ prevents, message, fix }) => `No ${prevents}: ${message}\n  Fix: ${fix}`);
  return [...table, '', ...(advice.length > 0 ? advice : ['Nothing is missing.'])].join('\n');
}
