import { findSourceMap } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { Frame } from '../../../../../shared/model.ts';
import { frameOf, type RawFrame } from '../call-sites.ts';

/** The `webgpu` package wraps a few methods itself, between the program and us. */
const NOT_THE_PROGRAM = /^node:|[\\/]node_modules[\\/]webgpu[\\/]index\.js$/;
const IN_PACKAGE = /[\\/]node_modules[\\/]/;
/** The last line of a formatted stack: `at name (place)` or `at place`. */
const FORMATTED = /\n\s*at (?:.*? \((.+):(\d+):(\d+)\)|(?:async )?(.+):(\d+):(\d+))$/;

type Place = Omit<Frame, 'function'>;

function asPath(file: string): string {
  return file.startsWith('file:') ? fileURLToPath(file) : file;
}

/** Node has a map under `tsx` or `--enable-source-maps`. */
function mappedByNode({ file, line, column }: Frame): Place | undefined {
  const origin = findSourceMap(file)?.findOrigin(line, column);
  if (!origin || !('fileName' in origin)) return undefined;
  return { file: origin.fileName, line: origin.lineNumber, column: origin.columnNumber };
}

/** Vitest, Jest and ts-node keep their maps to themselves, and apply them in the stack formatter that they install. */
function mappedByFormatter(raw: RawFrame): Place | undefined {
  try {
    const text: unknown = Error.prepareStackTrace?.({ name: 'Error', message: '' }, [raw as NodeJS.CallSite]);
    const [file, line, column] = FORMATTED.exec(String(text))?.slice(1).filter(Boolean) ?? [];
    return file ? { file, line: Number(line), column: Number(column) } : undefined;
  } catch {
    // It is the program's, and may be for anything.
    return undefined;
  }
}

/** In the source that the user wrote, as far as this process knows it. */
export function describeStack(stack: readonly RawFrame[]): Frame[] {
  // What lies beyond is the test that started this one.
  const end = stack.findIndex((raw) => raw.getFileName()?.startsWith('node:internal/test_runner/'));
  return stack.slice(0, end < 0 ? undefined : end).flatMap((raw) => {
    const frame = frameOf(raw);
    if (!frame || NOT_THE_PROGRAM.test(frame.file)) return [];
    const place = mappedByNode(frame) ?? (IN_PACKAGE.test(frame.file) ? undefined : mappedByFormatter(raw)) ?? frame;
    return { ...frame, ...place, file: asPath(place.file) };
  });
}
