import { readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { RECORDING } from '../main/trace/runs.ts';
import { sealRecording, sealRun } from '../main/trace/seal.ts';
import { Trace } from '../main/trace/trace.ts';

/** Takes the recording machine's paths out of a Python program's trace. `program` is relative to that machine's `root`. */
export function makeShippable(file: string, program: string, root: string): void {
  const trace = Trace.open(file);
  trace.write(() => {
    // The others are in Taichi's own library, as it starts and ends.
    trace.sql("UPDATE sites SET stack = iif(instr(stack, ?), replace(stack, ?, ''), '[]')").run(program, root + sep);
    trace.sql('UPDATE runs SET command = ?').run(JSON.stringify(['python', program]));
    sealRecording(trace);
    sealRun(trace, RECORDING);
  });
  trace.sql('VACUUM').run();
  trace.close();
  if (readFileSync(file).includes(root)) throw new Error(`${file} still names ${root}.`);
}
