// Runs the built command again for each message, with its modules already loaded. warm-commands.ts is the other side.
import { pathToFileURL } from 'node:url';

const [cli, endMark] = process.argv.slice(2);
let runs = 0;

process.on('message', async (args) => {
  process.argv = [process.execPath, cli, ...args];
  // A command is over when its own process would have ended, so one that leaks a handle hangs here too.
  process.channel.unref();
  let hasReturned = false;
  process.once('beforeExit', () => {
    // Node's own status for an entry module that is still waiting.
    if (!hasReturned) process.exit(13);
    process.channel.ref();
    process.stdout.removeAllListeners('error');
    for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${process.exitCode ?? 0}\n`);
    process.exitCode = undefined;
  });
  await import(`${pathToFileURL(cli)}?run=${runs++}`);
  hasReturned = true;
});
