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
import { objectRef } from '../../trace/objects.ts';
import type { Trace } from '../../trace/trace.ts';
import { parseJson } from './commented-json.ts';
import { readText } from '../../host/text-file.ts';

const EXAMPLE = '{ "LABEL": { "stride": 8, "fields": [{ "name": "id", "type": "i16", "offset": 0 }] } }';

export function parseLayouts(text: string, name: string): Layouts {
  const layouts = parseJson(text, name, z.record(z.string(), newLayout), EXAMPLE);
  if (!layouts) throw new UserError(`${name} is empty. It should look like ${EXAMPLE}`);
  return layouts;
}

function readLayouts(path: string): Layouts {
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

/** The stored layouts, but for the buffers that the file declares. */
export function layoutsInForce(trace: Trace, file: string | undefined): Layouts {
  const given = file === undefined ? {} : readLayouts(file);
  // A layout stored by id would otherwise win over the file's for the name.
  const isKept = ([name]: [string, unknown]): boolean =>
    !/^#\d+$/.test(name) || !Object.hasOwn(given, nameOf(objectRef(trace, Number(name.slice(1)))));
  return { ...Object.fromEntries(Object.entries(getLayouts(trace)).filter(isKept)), ...given };
}
