// Starting Node and loading modules is most of a small command's time, so tests use a process for many commands.
// It has real pipes and starts real children. A command that ends it, or is killed, gives that process's status.
import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';

const END_MARK = `end of ${randomUUID()} `;
const ENDING = new RegExp(`${END_MARK}(\\d+)\\n$`);

function runIn(child, args) {
  return new Promise((resolve) => {
    const output = { stdout: '', stderr: '' };
    const finish = (status) => {
      for (const stream of Object.keys(output)) child[stream].removeAllListeners('data');
      child.off('close', finish);
      resolve({ status, ...output });
    };
    let open = 2;
    for (const stream of Object.keys(output)) {
      let tail = '';
      child[stream].on('data', (text) => {
        output[stream] += text;
        tail = (tail + text).slice(-2 * END_MARK.length);
        const [ending, status] = ENDING.exec(tail) ?? [];
        if (!ending) return;
        output[stream] = output[stream].slice(0, -ending.length);
        if (--open === 0) finish(Number(status));
      });
    }
    child.on('close', finish).send(args.map(String));
  });
}

export function warmCommands(cli, cwd) {
  const started = [];
  const idle = new Map();

  function start() {
    const child = fork(join(import.meta.dirname, 'warm-process.mjs'), [cli, END_MARK], {
      cwd,
      execArgv: [],
      silent: true,
    });
    child.stdout.setEncoding('utf8');
    child.stderr.setEncoding('utf8');
    started.push(child);
    return child;
  }

  return {
    async run(args) {
      // A process keeps what it has learnt from its environment, such as the adapter.
      const environment = JSON.stringify(process.env);
      const child = [...idle.keys()].find((one) => one.connected && idle.get(one) === environment) ?? start();
      idle.delete(child);
      const result = await runIn(child, args);
      idle.set(child, environment);
      return result;
    },
    close: () => started.forEach((child) => child.kill()),
  };
}
