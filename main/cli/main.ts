import { Command, CommanderError } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { describeFailure } from '../../shared/errors.ts';
import { commandsFor } from './commands.ts';
import { COULD_NOT, printable } from './output.ts';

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

try {
  for (const register of await commandsFor(process.argv[2])) register(program);
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  if (!isUsage) console.error(printable(describeFailure(error)));
  process.exitCode = isUsage && error.exitCode === 0 ? 0 : COULD_NOT;
}
