/** Words for what two commands do to the same memory. */
import type { FindingLocation } from '../../../shared/findings.ts';
import { formatByteRange, nameOf } from '../../../shared/format.ts';
import { locateOrigin } from '../../ir/origins.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { describeCommand } from '../../trace/describe.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Overlap } from './last-touches.ts';
import type { Action, Touch } from './touches.ts';

const VERBS: Readonly<Record<Action, string>> = {
  read: 'reads',
  write: 'writes',
  rewrite: 'writes',
  update: 'atomically updates',
};

export function lineOf({ code }: Touch): FindingLocation | null {
  return code && locateOrigin(code.program.kernel.source, code.site.span.start);
}

export function describeActor(catalog: Catalog, { command, stage }: Touch): string {
  if (stage === 'host') return 'the host';
  return `${command.launch === null ? 'the ' : ''}${describeCommand(catalog, command)}`;
}

export function describeVerb({ action, isSure, stage }: Touch): string {
  if (!isSure) return `may ${action}`;
  return stage === 'indirect' ? 'takes its grid from' : VERBS[action];
}

export function isTexture(catalog: Catalog, resource: number): boolean {
  return catalog.object(resource)?.kind === 'texture';
}

/** Such as "launch 1 (b) reads bytes 0 to 3 of x, which launch 0 (a) writes". `after` goes on about each. */
export function describeOverlap(
  catalog: Catalog,
  { earlier, later, resource, range }: Overlap,
  after: (touch: Touch) => string = () => '',
): string {
  const part = isTexture(catalog, resource) ? 'texels' : formatByteRange(range);
  const [first, second] = [earlier, later].map((touch) => `${describeActor(catalog, touch)} ${describeVerb(touch)}`);
  return `${second} ${part} of ${nameOf(objectRef(catalog.trace, resource))}${after(later)}, which ${first}${after(earlier)}`;
}
