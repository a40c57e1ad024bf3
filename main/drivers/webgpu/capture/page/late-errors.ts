/**
 * A browser reports errors later, and not which call raised them. So each call that can fail gets an error scope of its
 * own, and what that catches is passed on to wherever it would have gone.
 */
import type { Note } from '../protocol.ts';
import type { Call, Handler, Recorder } from '../recorder.ts';
import type { DeviceState, Encoding, Owned, TrackedEncoder } from '../tracked.ts';
import { tryAlone } from '../encoders.ts';

/** An encoder's commands fail at its `finish`. Requests reject, which the recorder sees anyway. */
const CAN_FAIL =
  /\.(create(?!CommandEncoder|\w+Async)|import|getBindGroupLayout|finish|submit|write|copyExternal|mapAsync)/;

interface ProgramScope {
  readonly filter: GPUErrorFilter;
  error: GPUError | null;
}

type AnyHandler = Handler<Owned, unknown[]>;

export class LateErrors {
  /** Settles when every call so far has its verdict. */
  settled: Promise<unknown> = Promise.resolve();
  private readonly scopes = new WeakMap<DeviceState, ProgramScope[]>();

  /** `emit` must get a note to the engine ahead of the call that it is about. */
  constructor(private readonly emit: (note: Note) => void) {}

  readonly decorate = (method: string, handler: AnyHandler): AnyHandler => {
    if (method === 'GPUDevice.pushErrorScope') return this.push;
    if (method === 'GPUDevice.popErrorScope') return this.pop;
    if (!CAN_FAIL.test(method)) return handler;
    return (recorder, call, target, self, args, native) => {
      const { device } = target;
      const { encoding } = target as Partial<TrackedEncoder>;
      const journal = encoding?.journal;
      const scope = this.scopes.get(device)?.findLast(({ filter }) => filter === 'validation');
      recorder.quietly(() => device.real.pushErrorScope('validation'));
      try {
        return handler(recorder, call, target, self, args, native);
      } finally {
        const verdict = popScope(recorder, device).then(async (error) => {
          if (error)
            await this.blame(recorder, call, device, error, scope, encoding && { ...encoding, journal: journal ?? [] });
        });
        this.settled = this.settled.then(() => verdict);
      }
    };
  };

  private readonly push: AnyHandler = (_recorder, _call, { device }, self, args, native) => {
    native.apply(self, args);
    this.scopes.set(device, [...(this.scopes.get(device) ?? []), { filter: args[0] as GPUErrorFilter, error: null }]);
  };

  /** The real scope has whatever no scope of ours caught. */
  private readonly pop: AnyHandler = (recorder, call, { device }, self, args, native) => {
    const scope = this.scopes.get(device)?.pop();
    const { settled } = this;
    return (native.apply(self, args) as Promise<GPUError | null>).then(async (real) => {
      await settled;
      if (real) recorder.reportError(scope?.filter ?? 'internal', real.message, call);
      return scope?.error ?? real;
    });
  };

  private async blame(
    recorder: Recorder,
    call: Call,
    device: DeviceState,
    error: GPUError,
    scope: ProgramScope | undefined,
    encoding: Encoding | undefined,
  ): Promise<void> {
    if (scope) scope.error ??= error;
    else {
      recorder.reported.add(error);
      const event = new GPUUncapturedErrorEvent('uncapturederror', { error, cancelable: true });
      if (device.real.dispatchEvent(event)) console.warn(error.message);
    }
    const alone = (encoding?.journal ?? []).map(async ([id, encode]): Promise<[number, string][]> => {
      recorder.quietly(() => {
        device.real.pushErrorScope('validation');
        tryAlone(device, encoding as Encoding, encode);
      });
      const own = await popScope(recorder, device);
      return own ? [[id, own.message]] : [];
    });
    this.emit({ type: 'blame', call: call.id, message: error.message, culprits: (await Promise.all(alone)).flat() });
  }
}

function popScope(recorder: Recorder, { real }: DeviceState): Promise<GPUError | null> {
  let popped: Promise<GPUError | null> = Promise.resolve(null);
  recorder.quietly(() => (popped = real.popErrorScope()));
  return popped.catch(() => null);
}
