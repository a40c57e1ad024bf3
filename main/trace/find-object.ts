import { UserError } from '../../shared/errors.ts';
import { formatBytes, formatFrame, nameOf, plural } from '../../shared/format.ts';
import {
  countObjects,
  findObject,
  findSite,
  listObjects,
  objectRef,
  objectsLabelled,
  type GpuObject,
  type ObjectKind,
} from './objects.ts';
import type { Trace } from './trace.ts';
import { variableNames } from './variable-names.ts';

const MOST_LISTED = 20;

type Sized = GpuObject<{ readonly size?: unknown }>;

function candidateLine(trace: Trace, { id, descriptor: { size }, site }: Sized): string {
  const frame = findSite(trace, site)?.frame;
  const facts = [typeof size === 'number' && formatBytes(size), frame && `created at ${formatFrame(frame)}`];
  return `  #${id}  ${facts.filter(Boolean).join(', ')}`;
}

/** Those with this label, or else the unlabelled ones that go by this variable. */
function objectsCalled<Descriptor>(trace: Trace, kind: ObjectKind, name: string): GpuObject<Descriptor>[] {
  const labelled = objectsLabelled<Descriptor>(trace, kind, name);
  if (labelled.length > 0) return labelled;
  return [...variableNames(trace)]
    .filter(([id, own]) => own === name || own === `${name} #${id}`)
    .sort(([a], [b]) => a - b)
    .flatMap(([id]) => findObject<Descriptor>(trace, id) ?? [])
    .filter((object) => object.kind === kind);
}

/** Takes a name, or an id with or without `#`. A label wins over a bare number. */
export function objectNamed<Descriptor>(trace: Trace, kind: ObjectKind, name: string): GpuObject<Descriptor> {
  const byId = /^#?\d+$/.test(name) ? findObject<Descriptor>(trace, Number(name.replace('#', ''))) : undefined;
  const labelled = byId?.kind === kind && name.startsWith('#') ? [] : objectsCalled<Descriptor>(trace, kind, name);
  if (labelled.length > 1) {
    const lines = labelled.slice(0, MOST_LISTED).map((object) => candidateLine(trace, object as Sized));
    if (labelled.length > MOST_LISTED) lines.push(`  and ${labelled.length - MOST_LISTED} more`);
    throw new UserError(
      `${plural(labelled.length, kind)} are ${labelled[0]?.label ? 'labelled' : 'called'} "${name}". Give one by its id:\n${lines.join('\n')}`,
    );
  }
  const found = labelled[0] ?? (byId?.kind === kind ? byId : undefined);
  if (found) return { ...found, ...objectRef(trace, found.id) };

  const names = listObjects(trace, kind, 0, MOST_LISTED).map(({ id }) => nameOf(objectRef(trace, id)));
  const known = [...new Set(names)].join(', ') || 'none';
  const more = countObjects(trace, kind) > MOST_LISTED ? ' and more' : '';
  throw new UserError(`The trace has no ${kind} "${name}". It has ${known}${more}.`);
}
