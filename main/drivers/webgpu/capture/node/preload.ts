/** Loaded with `--require` into every Node process of the recorded command. */
import { setTimeout } from 'node:timers';
import { isMainThread, threadId } from 'node:worker_threads';
import { FrameWriter } from '../frames.ts';
import { follow, install } from '../install.ts';
import type { Note } from '../protocol.ts';
import { Recorder } from '../recorder.ts';
import { onDawnLoaded, supplyGlobals, withExactTimestamps, type Dawn } from './dawn.ts';
import { resolveFrame } from './source-frames.ts';
import { markExited, SETTINGS_VARIABLE, spoolSink, type CaptureSettings } from '../../../../recording/spool.ts';

const IDLE_FLUSH_MS = 50;

function startRecorder(settings: CaptureSettings): Recorder {
  // A worker can be ended without notice, and nothing runs after the exit handlers: neither may hold events back.
  let writesThrough = !isMainThread;
  let isTimerSet = false;
  const log: FrameWriter<Note> = new FrameWriter(spoolSink(settings.spool, `${process.pid}-${threadId}`), () => {
    if (writesThrough) return log.flush();
    if (isTimerSet) return;
    isTimerSet = true;
    setTimeout(() => {
      isTimerSet = false;
      log.flush();
    }, IDLE_FLUSH_MS).unref();
  });
  const recorder = new Recorder(log, settings, resolveFrame);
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
  process.on('exit', () => hasCrashed || markExited(spool));
}

function main(settings: CaptureSettings): void {
  let recorder: Recorder | undefined;
  let latest: Dawn | undefined;
  onDawnLoaded((dawn) => {
    const active = (recorder ??= startRecorder(settings));
    const { create } = dawn;
    install(active, dawn.globals);
    dawn.create = (flags) =>
      follow(active, create(settings.light || !Array.isArray(flags) ? flags : withExactTimestamps(flags)));
    latest = dawn;
  });
  supplyGlobals(settings.webgpu, () => latest);
  if (isMainThread) watchExit(settings.spool);
}

const settings = process.env[SETTINGS_VARIABLE];
if (settings) main(JSON.parse(settings) as CaptureSettings);
