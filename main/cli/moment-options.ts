import { Option, type Command } from 'commander';
import { RECORDING, type Moment } from '../../shared/model.ts';
import { wholeNumber } from './output.ts';

export interface MomentFlags {
  readonly run: number;
  readonly before?: number;
  readonly after?: number;
}

export function runOption(): Option {
  return new Option('--run <id>', 'the run, with its edits').argParser(wholeNumber).default(RECORDING);
}

export function withMomentOptions(command: Command): Command {
  return command
    .addOption(runOption())
    .addOption(new Option('--before <launch>', 'just before this launch').argParser(wholeNumber).conflicts('after'))
    .option('--after <launch>', "just after this launch (default: the run's end)", wholeNumber);
}

export function momentOf({ run, before, after }: MomentFlags): Moment {
  if (before !== undefined) return { run, at: 'before', launch: before };
  return after === undefined ? { run, at: 'end' } : { run, at: 'after', launch: after };
}
