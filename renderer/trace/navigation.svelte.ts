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

/** Where the user is in a trace. What is undefined, or no longer there, is shown as its default. */
export class Navigation {
  view = $state<View>();
  run = $state<number>();
  /** Launches have the same numbers in every run, so the selection carries over. */
  launch = $state(0);
  launchFilter = $state('');
  /** The one chosen in the Buffers view. */
  buffer = $state.raw<ObjectRef>();
  /** How the Buffers view and the launch's diff read their bytes, which an export starts from. */
  decoding = $state<Record<'buffers' | 'launch', Decoding>>({ buffers: 'layout', launch: 'layout' });
  focus = $state.raw<Focus>();
  /** Holds for every launch of its kernel, so that stepping through them follows one variable. */
  binding = $state.raw<{ readonly kernel: string; readonly slot: string }>();
  finding = $state.raw<Finding>();
  debugged = $state.raw<DebugTarget>();
  testLine = $state.raw<{ readonly line: number }>();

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

  showFinding(finding: Finding): void {
    this.view = 'findings';
    this.finding = finding;
  }

  debug(target: DebugTarget): void {
    this.view = 'debug';
    this.debugged = target;
  }

  chooseBinding(kernel: string, slot: string): void {
    this.binding = { kernel, slot };
    this.focus = undefined;
  }
}
