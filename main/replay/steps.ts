import type { Command } from '../trace/operations.ts';
import type { Dependency } from '../trace/synchronization.ts';

/** A longer submit is cut into parts, so that a plan never has to fit in memory. */
export const MOST_COMMANDS = 16_384;

/** Commands keep the recording's `position`, `call` and `launch`. */
export type Step =
  /** An upload, a wait or a readback. */
  | { readonly kind: 'direct'; readonly commands: readonly [Command] }
  | {
      readonly kind: 'submit';
      readonly commands: readonly Command[];
      /** It is a later part of the submit before. */
      readonly continues: boolean;
    };

export function direct(command: Command): Step {
  return { kind: 'direct', commands: [command] };
}

export function waitAfter(command: Command): Step {
  return direct({ ...command, operation: { kind: 'wait' }, submit: null, launch: null, status: 'ran', reason: null });
}

export function barrierBefore(command: Command, dependencies: readonly Dependency[]): Command {
  return { ...command, operation: { kind: 'barrier', dependencies }, launch: null, status: 'ran', reason: null };
}
