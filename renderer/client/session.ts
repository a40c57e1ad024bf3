/** What one window or tab keeps through a reload. */

export function readSession<T>(name: string): T | undefined {
  return (JSON.parse(sessionStorage.getItem(name) ?? 'null') as T | null) ?? undefined;
}

export function writeSession(name: string, value: unknown): void {
  sessionStorage.setItem(name, JSON.stringify(value));
}
