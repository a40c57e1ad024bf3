/** Records the Taichi example anew, without this machine's paths, so that it can be shipped. */
import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { builtScript, examplesFolder, packageRoot } from '../main/host/paths.ts';
import { run } from '../main/host/setup/run.ts';
import { RECORDING } from '../main/trace/runs.ts';
import { sealRecording, sealRun } from '../main/trace/seal.ts';
import { Trace } from '../main/trace/trace.ts';
import { LAVAPIPE, TAICHI_SETTINGS, testPython } from './test-tools.ts';

const PROGRAM = 'resources/examples/taichi-fields.py';
const file = join(examplesFolder, 'taichi-fields.ktrace');

run(process.execPath, [builtScript('cli'), 'record', '--force', '-o', file, '--', testPython, PROGRAM], {
  ...LAVAPIPE,
  ...TAICHI_SETTINGS,
});
const trace = Trace.open(file);
trace.write(() => {
  // The others are in Taichi's own library, as it starts and ends.
  trace
    .sql("UPDATE sites SET stack = iif(instr(stack, ?), replace(stack, ?, ''), '[]')")
    .run(PROGRAM, packageRoot + sep);
  trace.sql('UPDATE runs SET command = ?').run(JSON.stringify(['python', PROGRAM]));
  sealRecording(trace);
  sealRun(trace, RECORDING);
});
trace.sql('VACUUM').run();
trace.close();
if (readFileSync(file).includes(packageRoot)) throw new Error(`${file} still names ${packageRoot}.`);
