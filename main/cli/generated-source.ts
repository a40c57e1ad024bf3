import type { Command } from 'commander';
import { RECORDING } from '../../shared/model.ts';
import { ALL_BACKENDS } from '../engine/drivers.ts';
import { generatedSource } from '../engine/generated-source.ts';
import { wholeNumber } from './output.ts';
import { inWorkspace } from './workspace.ts';

/** One command for each backend that generates source, under that backend's name. */
export function registerGeneratedSources(program: Command): void {
  for (const { name: backend, generates } of ALL_BACKENDS) {
    if (!generates) continue;
    program
      .command(backend)
      .description(`print the ${generates.language} that the ${backend} backend compiles for a launch's kernel`)
      .argument('<trace>')
      .requiredOption('--launch <n>', 'the launch', wholeNumber)
      .option('--run <id>', 'the run, for an edited kernel', wholeNumber, RECORDING)
      .action(async (trace: string, { launch, run }: { launch: number; run: number }) => {
        process.stdout.write(
          await inWorkspace(({ traces }) => generatedSource(traces, { trace, backend, run, launch })),
        );
      });
  }
}
