/** Follows the source maps that a compiler left beside its output. Reading them here costs the program nothing. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { AnyMap, originalPositionFor, type TraceMap } from '@jridgewell/trace-mapping';
import type { Frame } from '../../../../shared/model.ts';

function readText(file: string): string {
  return statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
}

function readMap(file: string): TraceMap | undefined {
  try {
    const [, link] = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(readText(file)) ?? [];
    if (!link) return undefined;
    const script = pathToFileURL(file);
    const [, inline] = /^data:[^,]*;base64,(.*)/.exec(link) ?? [];
    if (inline) return new AnyMap(Buffer.from(inline, 'base64').toString(), script.href);
    const url = new URL(link, script);
    return new AnyMap(readText(fileURLToPath(url)), url.href);
  } catch {
    // The frame keeps the place that ran.
    return undefined;
  }
}

export class SourceMaps {
  private readonly maps = new Map<string, TraceMap | undefined>();

  /** Only to a source that exists, since a bundler may name its sources in a way of its own. */
  follow(frame: Frame): Frame {
    const { file } = frame;
    if (!isAbsolute(file) || frame.line < 1 || /[\\/]node_modules[\\/]/.test(file)) return frame;
    if (!this.maps.has(file)) this.maps.set(file, readMap(file));
    const map = this.maps.get(file);
    const origin = map && originalPositionFor(map, { line: frame.line, column: Math.max(0, frame.column - 1) });
    if (!origin?.source?.startsWith('file:///') || !existsSync(new URL(origin.source))) return frame;
    return { ...frame, file: fileURLToPath(origin.source), line: origin.line, column: origin.column + 1 };
  }
}
