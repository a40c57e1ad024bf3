/** How the terminal and the window word a run. */
import { NO_API, type BackendTraits, type ApiTraits } from './drivers.ts';
import { plural } from './format.ts';
import type { Instrumentation, RunSummary } from './model.ts';
import type { ALIAS_RULES, SyncMode } from './replay.ts';
import { describeTunings } from './tuning.ts';

export const SOFTWARE_CAVEAT = 'This adapter runs on the CPU, so its times say nothing about a GPU.';
export const READ_ONLY_CAVEAT = 'This trace is read-only, so new runs and layouts last only until Kernelscope closes.';

export const SYNC_TEXTS: Record<SyncMode, { readonly phrase: string; readonly asks: string; readonly does: string }> = {
  recorded: { phrase: 'as recorded', asks: 'Does it happen again?', does: 'Keeps the program’s batching.' },
  each: {
    phrase: 'with a sync after each launch',
    asks: 'Would a sync after every launch fix it?',
    does: 'Submits each launch alone, and waits.',
  },
  batched: {
    phrase: 'with the syncs taken out',
    asks: 'Can I take my syncs out?',
    does: 'Merges the submits between two readbacks.',
  },
  none: {
    phrase: 'without barriers',
    asks: 'Which barriers matter?',
    does: 'Drops the barriers, on a backend that can.',
  },
};

export const ALIAS_TEXTS: Record<
  (typeof ALIAS_RULES)[number],
  { readonly name: string; readonly phrase: string; readonly does: string }
> = {
  vulkan: { name: 'vulkan', phrase: "Vulkan's rule", does: 'Aliased slots share their bytes.' },
  d3d11: {
    name: 'd3d11 (model)',
    phrase: 'a model of Direct3D 11',
    does: 'A model, not Direct3D itself: one of two aliased slots reads zero and drops writes.',
  },
};

export function describeSync(sync: SyncMode): string {
  return SYNC_TEXTS[sync].phrase;
}

/** A word or two that tell a run from the others. */
export function nicknameOf({ replay }: RunSummary): string {
  if (!replay) return 'recording';
  if (replay.alias) return ALIAS_TEXTS[replay.alias].name;
  if (replay.addedCalls) return 'calls added';
  return replay.edits.length > 0 ? 'edited' : replay.sync === 'recorded' ? 'replay' : `sync ${replay.sync}`;
}

function describeOrigin({ kind, backend }: RunSummary): string {
  return backend === NO_API ? kind : `${kind} on ${backend}`;
}

/** Short enough for a list to choose from. */
export function describeRun(run: RunSummary): string {
  const { id, replay } = run;
  const sync = replay && replay.sync !== 'recorded' ? `, sync ${replay.sync}` : '';
  const added = replay?.addedCalls ? ', calls added' : '';
  const alias = replay?.alias ? `, alias ${ALIAS_TEXTS[replay.alias].name}` : '';
  return `Run ${id}: ${describeOrigin(run)}${sync}${alias}${replay?.edits.length ? ', edited' : ''}${added}`;
}

/** With all its settings. */
export function describeRunInFull(run: RunSummary, backend: BackendTraits | undefined): string {
  const { id, replay } = run;
  const settings = replay && [
    `sync ${replay.sync}`,
    ...(backend?.choosesSchedule ? [`seed ${replay.seed}`] : []),
    ...(replay.alias ? [`aliasing by ${ALIAS_TEXTS[replay.alias].phrase}`] : []),
    ...replay.edits.map(({ name }) => `${name} edited`),
    ...(replay.tunings ? [describeTunings(replay.tunings)] : []),
    ...(replay.addedCalls ? [`${plural(replay.addedCalls.length, 'call')} added`] : []),
  ];
  return `Run ${id}, ${describeOrigin(run)}${settings ? ` (${settings.join(', ')})` : ''}`;
}

export function countLaunches(count: number): string {
  return plural(count, 'launch', 'launches');
}

export function describeCounts({ launches, barriers, submits, waits }: RunSummary, api: ApiTraits): string[] {
  return [
    countLaunches(launches),
    ...(api.isTimesOnly
      ? []
      : [plural(barriers, api.impliesBarriers ? 'implied barrier' : 'barrier'), plural(submits, 'submit')]),
    plural(waits, 'wait'),
  ];
}

/** Null for a run whose schedule was the driver's. */
export function describeSchedule({ replay, devices }: RunSummary, backend: BackendTraits | undefined): string | null {
  if (!backend?.choosesSchedule || !replay) return null;
  const size = devices[0]?.adapter.subgroupSizes[0];
  return `seed ${replay.seed}${size === undefined ? '' : `, subgroups of ${size}`}`;
}

export function describeInstrumentation({ timestamps, contents }: Instrumentation): string {
  if (timestamps) return contents ? 'timestamps and contents' : 'timestamps, no contents';
  return contents ? 'contents, no timestamps' : 'no timestamps or contents';
}
