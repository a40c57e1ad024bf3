/** The same commands in the same order, issued in the ways that CUDA and Vulkan programs usually issue them. */
import type { LaunchStyle } from '../../shared/profile.ts';
import type { Catalog } from '../trace/catalog.ts';
import type { Command } from '../trace/operations.ts';
import { withWaitsAsBarriers } from './recorded-sync.ts';
import { direct, MOST_COMMANDS, waitAfter, type Step } from './steps.ts';
import { resourcesOf } from './survey.ts';

/** `transfers` leaves the launches out, to time what is left. */
export type Style = LaunchStyle | 'transfers';

/** The program's own waits are dropped, but for one before each readback. */
export function* restyled(catalog: Catalog, steps: Iterable<Step>, style: Style): Generator<Step> {
  let batch: Command[] = [];
  const batched = new Set<number>();
  let isIdle = true;
  const flush = function* (): Generator<Step> {
    if (batch.length > 0) yield { kind: 'submit', commands: batch, continues: false };
    batch = [];
    batched.clear();
  };

  for (const step of withWaitsAsBarriers(catalog.api, steps)) {
    for (const command of step.commands) {
      const { operation, status, device } = command;
      if (status !== 'ran' || operation.kind === 'wait' || (style === 'transfers' && operation.kind === 'launch'))
        continue;
      const resources = resourcesOf(catalog, operation);
      // An upload may go ahead of a batch that has no use for its buffer.
      const mustFollow =
        step.kind === 'direct' && (operation.kind === 'readback' || resources.some((id) => batched.has(id)));
      if (mustFollow || batch.length === MOST_COMMANDS || batch[0]?.device !== device) yield* flush();
      if (operation.kind === 'readback' && !isIdle) yield waitAfter(command);
      isIdle = operation.kind === 'readback';
      if (step.kind === 'direct') {
        yield direct(command);
        continue;
      }
      batch.push(operation.kind === 'launch' ? { ...command, operation: { ...operation, pass: 0 } } : command);
      for (const id of resources) batched.add(id);
      if (operation.kind !== 'launch' || style === 'batched') continue;
      yield* flush();
      if (style === 'sync-each') yield waitAfter(command);
    }
  }
  yield* flush();
}
