import { z } from 'zod';
import { UserError } from '../../../shared/errors.ts';
import { nameOf } from '../../../shared/format.ts';
import {
  declarationFor,
  layoutFor,
  layoutKey,
  newLayout,
  type BufferLayout,
  type Layouts,
} from '../../../shared/layout.ts';
import type { ObjectRef } from '../../../shared/model.ts';
import { getLayouts } from '../../trace/layouts.ts';
import { listObjects, objectRef } from '../../trace/objects.ts';
import type { Trace } from '../../trace/trace.ts';
import { parseJson } from './commented-json.ts';
import { readText } from '../../host/text-file.ts';

const MOST_LISTED = 12;
const EXAMPLE = '{ "LABEL": { "stride": 8, "fields": [{ "name": "id", "type": "i16", "offset": 0 }] } }';

export function parseLayouts(text: string, name: string): Layouts {
  const layouts = parseJson(text, name, z.record(z.string(), newLayout), EXAMPLE);
  if (!layouts) throw new UserError(`${name} is empty. It should look like ${EXAMPLE}`);
  return layouts;
}

export function readLayouts(path: string): Layouts {
  return parseLayouts(readText(path), path);
}

export function readLayoutOf(file: string, buffer: ObjectRef): { layout?: BufferLayout; shape?: number[] } {
  const layouts = readLayouts(file);
  if (layoutKey(layouts, buffer) !== undefined)
    return { layout: layoutFor(layouts, buffer), shape: declarationFor(layouts, buffer).shape };
  throw new UserError(
    `${file} has no layout for ${nameOf(buffer)}. It has ${Object.keys(layouts).join(', ') || 'none'}.`,
  );
}

/** One file may serve several programs, so it is refused only if none of it applies. */
export function requireMatch(trace: Trace, layouts: Layouts, name: string): Layouts {
  const buffers = listObjects(trace, 'buffer').map(({ id }) => objectRef(trace, id));
  if (buffers.some((buffer) => layoutKey(layouts, buffer) !== undefined)) return layouts;
  const listed = (names: readonly string[]): string =>
    [...names.slice(0, MOST_LISTED), ...(names.length > MOST_LISTED ? ['…'] : [])].join(', ') || 'none';
  throw new UserError(
    `${name} matches no buffer. It declares ${listed(Object.keys(layouts))}, and the trace has ${listed([...new Set(buffers.map(nameOf))])}.`,
  );
}

/** The stored layouts, but for the buffers that the file declares. */
export function layoutsInForce(trace: Trace, file: string | undefined): Layouts {
  const given = file === undefined ? {} : requireMatch(trace, readLayouts(file), file);
  // A layout stored by id would otherwise win over the file's for the name.
  const isKept = ([name]: [string, unknown]): boolean =>
    !/^#\d+$/.test(name) || !Object.hasOwn(given, nameOf(objectRef(trace, Number(name.slice(1)))));
  return { ...Object.fromEntries(Object.entries(getLayouts(trace)).filter(isKept)), ...given };
}
