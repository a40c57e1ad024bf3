/** Which commands of a failed submit WebGPU refused, and which it only dropped along with them. */
import { idOf, type Json } from '../../../../shared/json.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { describeCommand } from '../../../trace/describe.ts';
import { resourcesOf } from '../../../replay/survey.ts';
import type { Command, Operation } from '../../../trace/operations.ts';
import type { CommandBuffer, Encoded, RaisedError } from './encoders.ts';

export interface Verdict extends Pick<Command, 'status' | 'reason'> {
  /** The error that a refused command caused. */
  readonly error?: RaisedError;
}

export interface FailedSubmit {
  readonly commandBuffers: readonly CommandBuffer[];
  readonly error: RaisedError;
  readonly firstLaunch: number;
  /** Destroyed or mapped. */
  isUnavailable(resource: number): boolean;
}

/** "Invalid due to a previous error" helps no one, so the reason goes on to that error. */
function earlierError(catalog: Catalog, operation: Operation): string | undefined {
  const groups = operation.kind === 'launch' ? operation.groups.map(([, group]) => group) : [];
  const kernel = operation.kind === 'launch' ? operation.kernel : 0;
  const layouts = [kernel, ...groups].map((id) => idOf(catalog.object<{ layout?: Json }>(id)?.descriptor.layout));
  const resources = catalog.uses(operation).map(({ resource }) => resource);
  // In the order in which one makes the next invalid.
  const suspects = [...resources, catalog.kernel(kernel)?.module ?? 0, ...layouts, kernel, ...groups];
  return suspects.map((id) => catalog.object(id)?.error).find(Boolean) ?? undefined;
}

/** One verdict for each command, in order. */
export function judgeSubmit(catalog: Catalog, submit: FailedSubmit): Verdict[] {
  const { commandBuffers, error } = submit;
  const firstFault = commandBuffers.find(({ fault }) => fault)?.fault;

  const refusal = ({ fault }: CommandBuffer, { id, operation }: Encoded): Verdict | undefined => {
    const own = fault?.culprits.get(id);
    if (fault && own !== undefined) {
      const earlier = earlierError(catalog, operation);
      const reason = earlier ? `${own.trim()}\n\nThe earlier error:\n${earlier.trim()}` : own.trim();
      return { status: 'refused', reason, error: fault.error };
    }
    const isBlamed = !firstFault && resourcesOf(catalog, operation).some(submit.isUnavailable);
    return isBlamed ? { status: 'refused', reason: error.message.trim(), error } : undefined;
  };

  const commands = commandBuffers.flatMap((buffer) => buffer.commands);
  const refusals = commandBuffers.flatMap((buffer) => buffer.commands.map((command) => refusal(buffer, command)));
  const index = refusals.findIndex(Boolean);
  const culprit = commands[index]?.operation;
  const launch =
    submit.firstLaunch + commands.slice(0, index).filter(({ operation }) => operation.kind === 'launch').length;
  const reason = culprit
    ? `WebGPU dropped the whole submit, because it refused ${describeCommand(catalog, { operation: culprit, launch })}.`
    : `WebGPU dropped the whole submit: ${(firstFault?.error ?? error).message.trim()}`;
  return refusals.map((verdict) => verdict ?? { status: 'dropped', reason });
}
