import { findSourceMap } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { Frame } from '../../../../../shared/model.ts';

/** The `webgpu` package wraps a few methods itself, between the program and us. */
const NOT_THE_PROGRAM = /^node:|[\\/]node_modules[\\/]webgpu[\\/]index\.js$/;

function asPath(file: string): string {
  return file.startsWith('file:') ? fileURLToPath(file) : file;
}

/** Follows the source map where Node has one, as it does under `tsx` or `--enable-source-maps`. */
export function resolveFrame(frame: Frame): Frame | null {
  if (NOT_THE_PROGRAM.test(frame.file)) return null;
  const origin = findSourceMap(frame.file)?.findOrigin(frame.line, frame.column);
  if (!origin || !('fileName' in origin)) return { ...frame, file: asPath(frame.file) };
  return { ...frame, file: asPath(origin.fileName), line: origin.lineNumber, column: origin.columnNumber };
}
