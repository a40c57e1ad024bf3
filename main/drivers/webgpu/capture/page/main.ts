/** Runs in each page, iframe and worker before its own scripts. It can send frames to the engine, and ask it nothing. */
import { frameOf } from '../call-sites.ts';
import { FrameWriter } from '../words.ts';
import { follow, install, type Interfaces } from '../install.ts';
import type { Note } from '../protocol.ts';
import { Recorder } from '../recorder.ts';
import { followCanvases } from './canvases.ts';
import { LateErrors } from './late-errors.ts';
import { MESSAGE, SCRIPT_NAME, type PageSettings } from './settings.ts';

const FLUSH_MS = 50;
/** Sending takes the page's own time, so copies beyond this rate are left to replay. */
const COPY_RATE = { bytesPerSecond: 16 * 2 ** 20, burst: 128 * 2 ** 20 };
/** A message to the engine holds at most this much, and a frame may take several. */
const MESSAGE_BYTES = 8 * 2 ** 20;

/** The engine puts this around the script. */
declare const settings: PageSettings;

type Encodable = Uint8Array & { toBase64(): string };

function encode(parts: readonly Uint8Array[]): string[] {
  const whole = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return Array.from({ length: Math.ceil(whole.length / MESSAGE_BYTES) }, (_, i) =>
    (whole.subarray(i * MESSAGE_BYTES, (i + 1) * MESSAGE_BYTES) as Encodable).toBase64(),
  );
}

function start(send: (message: string) => void): void {
  // A page's fake timers would stop the recorder's.
  const later = setTimeout.bind(globalThis);
  const sendFrame = (kind: string, parts: readonly Uint8Array[]): number => {
    const messages = encode(parts);
    for (const message of messages) send(kind + message);
    return messages.length;
  };
  const ahead = new FrameWriter<Note>((parts) => sendFrame(MESSAGE.ahead, parts));
  const errors = new LateErrors((note) => {
    ahead.add(note);
    ahead.flush();
  });
  ahead.add({ type: 'start', epochMs: performance.timeOrigin });

  let isTimerSet = false;
  const log: FrameWriter<Note> = new FrameWriter(
    (parts) => {
      ahead.flush();
      const count = sendFrame(MESSAGE.held, parts);
      const release = (): void => send(MESSAGE.release + count);
      // The call that filled the frame has yet to ask for its verdict.
      queueMicrotask(() => (errors.settled = errors.settled.then(release)));
    },
    () => {
      if (isTimerSet) return;
      isTimerSet = true;
      later(() => {
        isTimerSet = false;
        // A page that only draws never waits, so nothing else would ask for its results.
        recorder.collectAll();
        log.flush();
      }, FLUSH_MS);
    },
  );
  const recorder = new Recorder(
    log,
    { ...settings, copyRate: COPY_RATE },
    {
      describe: (stack) => stack.flatMap((raw) => frameOf(raw) ?? []).filter(({ file }) => file !== SCRIPT_NAME),
    },
  );
  install(recorder, globalThis as unknown as Interfaces, (method, handler) => {
    const judged = errors.decorate(method, handler);
    if (method !== 'GPUQueue.submit') return judged;
    return (...call) => {
      // A worker may be ended, or a page left, before the timer runs.
      queueMicrotask(recorder.flush);
      return judged(...call);
    };
  });
  followCanvases(recorder, GPUCanvasContext.prototype);
  follow(recorder, navigator.gpu);

  addEventListener('pagehide', recorder.flush);
  Object.defineProperty(globalThis, settings.finisher, {
    async value() {
      await recorder.stop();
      await errors.settled;
      log.flush();
    },
  });
}

const send = Reflect.get(globalThis, settings.binding) as ((message: string) => void) | undefined;
Reflect.deleteProperty(globalThis, settings.binding);
if (send && 'GPUDevice' in globalThis && !(settings.finisher in globalThis)) start(send);
