/** Loaded with `--require` into every Node process of the recorded command. */
import { setTimeout } from 'node:timers';
import { isMainThread, threadId } from 'node:worker_threads';
import { DRIVER_NAME } from '../../name.ts';
import { FrameWriter } from '../words.ts';
import { follow, install } from '../install.ts';
import type { Note } from '../protocol.ts';
import { Recorder } from '../recorder.ts';
import { onDawnLoaded, supplyGlobals, withExactTimestamps, type Dawn } from './dawn.ts';
import { beforeReporting, watchWorkers } from './runner-workers.ts';
import { watchTests, type FindTest } from './running-test.ts';
import { SETTINGS_VARIABLE, type NodeSettings } from './settings.ts';
import { describeStack } from './source-frames.ts';
import { markExited, markResting, spoolSink, spoolNames, unmarkResting } from '../../../../recording/spool.ts';

const IDLE_FLUSH_MS = 50;

/** While a runner's worker is marked as resting: how many calls it had made. */
let restingAt: number | undefined;

function startRecorder(settings: NodeSettings, findTest: FindTest): Recorder {
  // A worker can be ended without notice, and nothing runs after the exit handlers: neither may hold events back.
  let writesThrough = !isMainThread;
  let isTimerSet = false;
  const sink = spoolSink(settings.spool, spoolNames.stream(DRIVER_NAME, process.pid, threadId));
  const log: FrameWriter<Note> = new FrameWriter(sink, () => {
    if (writesThrough || restingAt === recorder.callCount) return log.flush();
    if (restingAt !== undefined) unmarkResting(settings.spool);
    restingAt = undefined;
    if (isTimerSet) return;
    isTimerSet = true;
    setTimeout(() => {
      isTimerSet = false;
      log.flush();
    }, IDLE_FLUSH_MS).unref();
  });
  const recorder: Recorder = new Recorder(log, settings, { describe: describeStack, findTest });
  recorder.emit({ type: 'start', epochMs: performance.timeOrigin });
  log.flush();

  process.on('beforeExit', () => recorder.collectAll());
  process.prependListener('exit', () => {
    writesThrough = true;
    log.flush();
  });
  return recorder;
}

function watchExit(spool: string): void {
  let hasCrashed = false;
  process.on('uncaughtExceptionMonitor', () => {
    hasCrashed = process.listenerCount('uncaughtException') === 0 && !process.hasUncaughtExceptionCaptureCallback();
  });
  process.on('exit', () => hasCrashed || markExited(spool, DRIVER_NAME));
}

function main(settings: NodeSettings): void {
  let recorder: Recorder | undefined;
  let latest: Dawn | undefined;
  const testFinder = watchTests();
  onDawnLoaded((dawn) => {
    const active = (recorder ??= startRecorder(settings, testFinder()));
    const { create } = dawn;
    install(active, dawn.globals);
    dawn.create = (flags) =>
      follow(active, create(settings.light || !Array.isArray(flags) ? flags : withExactTimestamps(flags)));
    latest = dawn;
  });
  supplyGlobals(settings.webgpu, () => latest);
  watchWorkers(settings.spool);
  if (!isMainThread) return;
  watchExit(settings.spool);
  beforeReporting(() => {
    recorder?.flush();
    if (restingAt !== undefined || markResting(settings.spool, DRIVER_NAME)) restingAt = recorder?.callCount ?? 0;
  });
}

const settings = process.env[SETTINGS_VARIABLE];
if (settings) main(JSON.parse(settings) as NodeSettings);
