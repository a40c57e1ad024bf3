/** What tunings change in the recording's commands. */
import type { Grid } from '../../shared/model.ts';
import type { Launch, Patch } from '../trace/operations.ts';
import type { Step } from './steps.ts';

/** By the recording's position. */
export type Adjustments = ReadonlyMap<
  number,
  { readonly launch?: Pick<Launch, 'immediates'> & { readonly grid?: Grid }; readonly patches?: readonly Patch[] }
>;

export function withAdjustments(step: Step, adjustments: Adjustments | undefined): Step {
  if (!adjustments?.size) return step;
  const commands = step.commands.map((command) => {
    const { launch, patches } = adjustments.get(command.position) ?? {};
    const { operation } = command;
    if (launch && operation.kind === 'launch') return { ...command, operation: { ...operation, ...launch } };
    return patches && operation.kind === 'upload' ? { ...command, patches } : command;
  });
  return { ...step, commands } as Step;
}
