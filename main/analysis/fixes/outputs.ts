/** What a fix's experiments compare between a kernel and a change to it. */
import type { LaunchRun, RunOptions } from '../../simulator/launch-run.ts';
import { bytesIn, writtenMemories, type Trial } from '../execution/trial.ts';

/** Each written buffer and texture. A rewrite keeps their order. */
export function outputsOf(run: LaunchRun): Uint8Array[] {
  return writtenMemories(run.setup.program).map((memory) => bytesIn(run, memory));
}

export function leaveSame(a: LaunchRun, b: LaunchRun): boolean {
  const [ours, theirs] = [outputsOf(a), outputsOf(b)];
  return (
    ours.length === theirs.length && ours.every((bytes, i) => Buffer.compare(bytes, theirs[i] as Uint8Array) === 0)
  );
}

/** Threads take turns here, forward and then backward, so even a kernel that races has one output for each. */
export function computeSame(a: Trial, b: Trial, forward: [LaunchRun, LaunchRun] = [a.run(), b.run()]): boolean {
  return leaveSame(...forward) && leaveSame(a.run({ seed: 2 }), b.run({ seed: 2 }));
}

/** The elements that get a plain store: in buffers, and in each workgroup's memory between each two barriers. */
export function storedElements(trial: Trial, options: Partial<RunOptions> = {}): Set<string> {
  const { sites, memories } = trial.program;
  const observed = memories.filter(({ space }) => space === 'storage' || space === 'workgroup').map(({ id }) => id);
  const stored = new Set<string>();
  let [workgroup, phase] = [0, 0];
  trial.run({
    ...options,
    flavour: { observed },
    observer: {
      enter: ({ index }) => ([workgroup, phase] = [index, 0]),
      barrier: () => phase++,
      access(id, _thread, _cell, offset) {
        const { kind, name, memory } = sites[id] ?? {};
        const when = memory?.space === 'workgroup' ? `${workgroup} ${phase}` : '';
        if (kind === 'store') stored.add(`${name} ${when} ${offset}`);
      },
    },
  });
  return stored;
}
