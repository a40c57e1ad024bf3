import { Command, CommanderError } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { describeFailure } from '../../shared/errors.ts';
import { registerBarriers } from './barriers.ts';
import { registerCheck } from './check.ts';
import { registerCompare } from './compare.ts';
import { registerDoctor } from './doctor.ts';
import { registerDump } from './dump.ts';
import { registerExample } from './example.ts';
import { registerExport } from './export.ts';
import { registerInfo } from './info.ts';
import { registerOpen } from './open.ts';
import { COULD_NOT, printable } from './output.ts';
import { registerProfile } from './profile.ts';
import { registerRecord } from './record.ts';
import { registerReduce } from './reduce.ts';
import { registerReplay } from './replay.ts';
import { registerRuns } from './runs.ts';
import { registerServe } from './serve.ts';
import { registerSetup } from './setup.ts';

// As in `kernelscope dump ... | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

const program = new Command('kernelscope')
  .description(packageJson.description)
  .version(packageJson.version)
  .enablePositionalOptions()
  .exitOverride();
for (const register of [
  registerOpen,
  registerRecord,
  registerInfo,
  registerDump,
  registerCheck,
  registerBarriers,
  registerReplay,
  registerCompare,
  registerProfile,
  registerReduce,
  registerExport,
  registerRuns,
  registerServe,
  registerExample,
  registerSetup,
  registerDoctor,
]) {
  register(program);
}

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  if (!isUsage) console.error(printable(describeFailure(error)));
  process.exitCode = isUsage && error.exitCode === 0 ? 0 : COULD_NOT;
}
