/** Where a result stands. GitHub takes paths from the repository's root with links resolved, and no URI but `file:`. */
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { CallSite, Frame } from '../../shared/model.ts';

export type Place = Pick<Frame, 'file' | 'line' | 'column'>;

export interface PhysicalLocation {
  readonly artifactLocation: { readonly uri: string };
  readonly region: Readonly<Record<'startLine' | 'startColumn' | 'endLine' | 'endColumn', number>>;
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** A page's server is taken to serve the current folder. */
function servedPath(url: URL): string {
  try {
    if (url.protocol === 'file:') return fileURLToPath(url);
    const path = decodeURIComponent(url.pathname).replace(/\/$/, '/index.html');
    // Vite's way to serve a file from elsewhere.
    return path.startsWith('/@fs/') ? path.slice('/@fs'.length) : `./${path}`;
  } catch {
    return `./${url.pathname}`;
  }
}

export class Places {
  private readonly root: string;
  private readonly lines = new Map<string, readonly string[]>();

  constructor(private readonly folder: string) {
    this.root = repositoryOf(folder) ?? folder;
  }

  /** The innermost of a call's frames that is the repository's own, where it has one. */
  frameOf({ frame, stack }: CallSite): Frame {
    const isOwn = ({ file, line }: Frame): boolean =>
      line > 0 && !/[\\/](node_modules|site-packages)[\\/]/.test(file) && this.isInside(this.pathOf(file));
    return stack.find(isOwn) ?? frame;
  }

  locate({ file, line, column }: Place): PhysicalLocation {
    const given = this.pathOf(file);
    // The trace may be a stranger's, so nothing outside the repository is touched.
    const path = this.isInside(given) && existsSync(given) ? realpathSync(given) : given;
    const isInside = this.isInside(path);
    const uri = isInside
      ? relative(this.root, path).split(sep).map(encodeURIComponent).join('/')
      : pathToFileURL(path).href;
    const [startLine, startColumn] = [Math.max(1, line), Math.max(1, column)];
    const length = (isInside && this.linesOf(path)[startLine - 1]?.length) || 0;
    const region = { startLine, startColumn, endLine: startLine, endColumn: Math.max(startColumn, length) + 1 };
    return { artifactLocation: { uri: uri || '.' }, region };
  }

  private pathOf(file: string): string {
    return resolve(this.folder, !isAbsolute(file) && URL.canParse(file) ? servedPath(new URL(file)) : file);
  }

  private isInside(path: string): boolean {
    const inside = relative(this.root, path);
    return inside.split(sep)[0] !== '..' && !isAbsolute(inside);
  }

  private linesOf(path: string): readonly string[] {
    if (!this.lines.has(path)) {
      const stats = existsSync(path) ? statSync(path) : undefined;
      // A native program without debug information is its own place, and so is a trace.
      const isSource = stats?.isFile() && stats.size < 2 ** 22;
      this.lines.set(path, isSource ? readFileSync(path, 'utf8').split(/\r?\n/) : []);
    }
    return this.lines.get(path) ?? [];
  }
}
