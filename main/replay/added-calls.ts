/** The steps that the program would have made with more calls. */
import type { ApiTraits } from '../../shared/drivers.ts';
import type { AddedCall } from '../../shared/replay.ts';
import type { Command } from '../trace/operations.ts';
import type { Dependency } from '../trace/synchronization.ts';
import { barrierBefore, waitAfter, type Step } from './steps.ts';

type CallsBefore = (command: Command) => AddedCall['call'][];

/** Holds the host's commands back from the first that needs a submit, until it is known what was encoded before each. */
function* withSubmits(steps: Iterable<Step>, callsBefore: CallsBefore, waits: boolean): Generator<Step> {
  const submitsFirst = ({ commands: [command] }: Step): boolean => callsBefore(command as Command).includes('submit');
  let held: Step[] = [];
  for (const step of steps) {
    if (step.kind === 'direct') {
      const isUpload = step.commands[0].operation.kind === 'upload';
      held.push(step);
      if (!isUpload || !submitsFirst(held[0] as Step)) yield* held.splice(0);
      continue;
    }
    const { commands } = step;
    let [sent, released] = [0, 0];
    for (; released < held.length; released++) {
      const upload = held[released] as Step;
      const { call } = upload.commands[0] as Command;
      let end = sent;
      while (submitsFirst(upload) && (commands[end]?.call ?? Infinity) < call) end++;
      if (end > sent) {
        yield { ...step, commands: commands.slice(sent, end), continues: step.continues && sent === 0 };
        if (waits) yield waitAfter(commands[sent] as Command);
      }
      // The next submit may have been encoded before it too.
      if ((sent = end) === commands.length) break;
      yield upload;
    }
    held = held.slice(released);
    if (sent < commands.length)
      yield { ...step, commands: commands.slice(sent), continues: step.continues && sent === 0 };
  }
  yield* held;
}

export function* withAddedCalls(api: ApiTraits, steps: Iterable<Step>, added: readonly AddedCall[]): Generator<Step> {
  if (added.length === 0) return yield* steps;
  const callsBefore: CallsBefore = ({ site, operation }) =>
    added.filter((each) => each.site === site && each.before === operation.kind).map(({ call }) => call);
  const withBarrier = (command: Command): Command[] => {
    const dependencies = callsBefore(command).filter((call) => typeof call === 'object') as Dependency[];
    return dependencies.length > 0 ? [barrierBefore(command, dependencies), command] : [command];
  };
  for (const step of withSubmits(steps, callsBefore, !api.impliesBarriers)) {
    if (step.kind === 'submit') yield { ...step, commands: step.commands.flatMap(withBarrier) };
    else yield* callsBefore(step.commands[0]).includes('wait') ? [waitAfter(step.commands[0]), step] : [step];
  }
}
