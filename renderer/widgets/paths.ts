/** The path is the engine's, whose system may not be this page's, so either separator counts. */
export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

export function folderOf(path: string): string {
  return path.slice(0, -fileName(path).length);
}
