/** Adapters, devices and their errors. */
import { messageOf } from '../../../../shared/errors.ts';
import { describeDevice } from '../../../host/describe-device.ts';
import { Collector } from './collector.ts';
import { ErrorScopes } from './error-scopes.ts';
import { overriding } from './overriding.ts';
import { plain } from './plain.ts';
import type { Call, Handler, Handlers, Recorder } from './recorder.ts';
import { isSequence, sequenceLike } from './sequences.ts';
import { track, trackedOf, type DeviceState, type Owned, type Tracked } from './tracked.ts';

const TIMESTAMPS = 'timestamp-query';

const FILTERS: Readonly<Record<string, GPUErrorFilter>> = {
  GPUValidationError: 'validation',
  GPUOutOfMemoryError: 'out-of-memory',
  GPUInternalError: 'internal',
};

/** A request is logged twice: when it is made, and as `NAME.resolved` when its object exists. */
export function whenCreated<T>(
  recorder: Recorder,
  call: Call,
  target: Tracked,
  promise: Promise<T>,
  adopt: (object: NonNullable<T>, resolution: Call) => void,
): Promise<T> {
  return promise.then(
    (object) => {
      if (object === null || object === undefined) return object;
      const resolution = recorder.followUp(call);
      adopt(object, resolution);
      recorder.commit(resolution, target, []);
      return object;
    },
    (failure: unknown) => {
      recorder.reportError('exception', messageOf(failure), call);
      throw failure;
    },
  );
}

function hideFeature(features: GPUSupportedFeatures, hidden: string): void {
  const visible = new Set([...features].filter((feature) => feature !== hidden));
  // Dawn's `keys` gives an array, where a browser's gives an iterator.
  const keys = Array.isArray(features.keys()) ? (): string[] => [...visible] : visible.keys.bind(visible);
  Object.defineProperties(features, { size: { value: visible.size }, keys: { value: keys } });
  for (const name of ['has', 'values', 'entries', 'forEach', Symbol.iterator] as const) {
    if (name in features) Object.defineProperty(features, name, { value: visible[name].bind(visible) });
  }
}

function watchErrors(recorder: Recorder, device: GPUDevice, scopes: ErrorScopes): void {
  // Added before the program has the device, so this listener runs before any of the program's.
  device.addEventListener('uncapturederror', (event) => {
    const { error } = event;
    const filter = FILTERS[error.constructor.name] ?? 'internal';
    const isOurs = recorder.swallows(error.message);
    if (!isOurs && !recorder.reported.has(error)) recorder.reportError(filter, error.message);
    if (isOurs || scopes.capture(filter, error)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  });
  void device.lost.then(({ reason, message }) => {
    // A browser may destroy it unasked.
    recorder.emit({ type: 'lost', device: trackedOf(device)?.id ?? 0 });
    if (reason !== 'destroyed') recorder.reportError('device-lost', message);
  });
}

const requestAdapter: Handler<Tracked, unknown[]> = (recorder, call, target, self, args, native) =>
  whenCreated(recorder, call, target, native.apply(self, args) as Promise<GPUAdapter | null>, (adapter, resolution) =>
    recorder.created(resolution, adapter, { id: recorder.nextObjectId(), device: null }),
  );

const requestDevice: Handler<Tracked, [GPUDeviceDescriptor?]> = (recorder, call, target, self, args, native) => {
  const adapter = self as GPUAdapter;
  const [descriptor] = args;
  const asked = descriptor?.requiredFeatures ?? [];
  // WebGPU should be the one to refuse anything else.
  const wantsTimestamps = isSequence(asked) && !recorder.options.light && adapter.features.has(TIMESTAMPS);
  const hidesTimestamps = wantsTimestamps && ![...asked].includes(TIMESTAMPS);
  const given = hidesTimestamps
    ? [overriding(descriptor ?? {}, { requiredFeatures: sequenceLike(asked, [...asked, TIMESTAMPS]) })]
    : args;
  const request = native.apply(self, given) as Promise<GPUDevice>;
  call.logged = [plain(descriptor ?? {})];

  return whenCreated(recorder, call, target, request, (real, resolution) => {
    const scopes = new ErrorScopes();
    const collector = new Collector(real, wantsTimestamps, recorder);
    const device: DeviceState = { real, scopes, collector, hidesTimestamps };
    if (hidesTimestamps) hideFeature(real.features, TIMESTAMPS);
    watchErrors(recorder, real, scopes);
    if (!recorder.options.light) collector.warmUp();
    const { id } = recorder.created(resolution, real, { id: recorder.nextObjectId(), device });
    const queue = track(real.queue, { id: recorder.nextObjectId(), device }).id;
    recorder.quietly(() => recorder.emit({ type: 'device', id, queue, ...describeDevice(adapter, real) }));
  });
};

const pushErrorScope: Handler<Owned, [GPUErrorFilter]> = (_recorder, _call, { device }, self, args, native) =>
  Object.values(FILTERS).includes(args[0]) ? device.scopes.push(args[0]) : native.apply(self, args);

const popErrorScope: Handler = (recorder, _call, { device }, self, args, native) => {
  const error = device.scopes.pop();
  if (error === undefined) return native.apply(self, args);
  // An empty real scope settles when the program's would have.
  recorder.quietly(() => device.real.pushErrorScope('validation'));
  return (native.apply(self, args) as Promise<unknown>).then(() => error);
};

const createQuerySet: Handler<Owned, [GPUQuerySetDescriptor]> = (recorder, call, { device }, self, args, native) => {
  if (device.hidesTimestamps && args[0]?.type === 'timestamp') {
    throw new TypeError(`A timestamp query set needs the ${TIMESTAMPS} feature.`);
  }
  const querySet = native.apply(self, args);
  recorder.created(call, querySet, { id: recorder.nextObjectId(), device });
  return querySet;
};

export const deviceHandlers: Handlers = {
  'GPU.requestAdapter': requestAdapter,
  'GPUAdapter.requestDevice': requestDevice,
  'GPUDevice.pushErrorScope': pushErrorScope,
  'GPUDevice.popErrorScope': popErrorScope,
  'GPUDevice.createQuerySet': createQuerySet,
};
