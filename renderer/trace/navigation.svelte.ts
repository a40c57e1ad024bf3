import type { Finding, Slot } from '../../shared/findings.ts';
import type { ObjectRef } from '../../shared/model.ts';
import type { DebugTarget } from './debug-target.ts';
import type { Decoding } from './decoding.ts';

export type View =
  | 'test'
  | 'timeline'
  | 'buffers'
  | 'findings'
  | 'profile'
  | 'barriers'
  | 'debug'
  | 'compare'
  | 'edit'
  | 'runs'
  | 'errors'
  | 'output';

/** What a jump points at within its launch. */
export interface Focus {
  /** Without a slot, the binding is whichever holds that byte. */
  readonly element?: { readonly buffer: number; readonly byte: number; readonly slot?: Slot | null };
  readonly line?: number;
}

/** What a reload, Back and Forward bring back. */
const SAVED = [
  'view',
  'run',
  'launch',
  'launchFilter',
  'bufferRow',
  'bufferFilter',
  'decoding',
  'focus',
  'binding',
  'finding',
  'findingFilter',
  'debugged',
  'debugStep',
  'testLine',
] as const;

export type Place = Pick<Navigation, (typeof SAVED)[number]>;

/** Where the user is in a trace. What is undefined, or no longer there, is shown as its default. */
export class Navigation {
  view = $state<View>();
  run = $state<number>();
  /** Launches have the same numbers in every run, so the selection carries over. */
  launch = $state(0);
  launchFilter = $state('');
  /** Among those that match the filter. */
  bufferRow = $state(0);
  bufferFilter = $state('');
  /** The one chosen in the Buffers view. */
  buffer = $state.raw<ObjectRef>();
  /** How the Buffers view and the launch's diff read their bytes, which an export starts from. */
  decoding = $state<Record<'buffers' | 'launch', Decoding>>({ buffers: 'layout', launch: 'layout' });
  focus = $state.raw<Focus>();
  /** Holds for every launch of its kernel, so that stepping through them follows one variable. */
  binding = $state.raw<{ readonly kernel: string; readonly slot: string }>();
  finding = $state.raw<Pick<Finding, 'scope' | 'message'>>();
  findingFilter = $state('');
  debugged = $state.raw<DebugTarget>();
  /** How far that thread has been followed. Another run may have other steps. */
  debugStep = $state.raw<{ readonly run: number; readonly step: number }>();
  testLine = $state.raw<{ readonly line: number }>();

  get saved(): Place {
    return Object.fromEntries(SAVED.map((name) => [name, this[name]])) as Place;
  }

  /** Leaves alone what is the same, since a new value restarts the debugger or scrolls a pane. */
  restore(place: Place): void {
    const changed = SAVED.filter((name) => JSON.stringify(place[name]) !== JSON.stringify(this[name]));
    Object.assign(this, Object.fromEntries(changed.map((name) => [name, place[name]])));
  }

  showLaunch(launch: number, run: number | undefined = this.run, focus?: Focus): void {
    this.view = 'timeline';
    this.run = run;
    this.launch = launch;
    this.focus = focus;
  }

  showTestLine(line: number): void {
    this.view = 'test';
    this.testLine = { line };
  }

  showFinding({ scope, message }: Finding): void {
    this.view = 'findings';
    this.finding = { scope, message };
  }

  debug(target: DebugTarget): void {
    this.view = 'debug';
    this.debugged = target;
    this.debugStep = undefined;
  }

  chooseBinding(kernel: string, slot: string): void {
    this.binding = { kernel, slot };
    this.focus = undefined;
  }
}
