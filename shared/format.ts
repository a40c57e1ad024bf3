import type { AdapterInfo, Frame, ObjectRef } from './model.ts';

function scaled(value: number, step: number, units: readonly string[]): string {
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log(Math.abs(value)) / Math.log(step))));
  const amount = value / step ** power;
  return `${Number(amount.toFixed(Math.abs(amount) < 10 ? 2 : Math.abs(amount) < 100 ? 1 : 0))} ${units[power]}`;
}

export function formatDuration(ns: number): string {
  return scaled(ns, 1000, ['ns', 'µs', 'ms', 's']);
}

export function formatBytes(bytes: number): string {
  return scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB']);
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

export function formatByteRange({ offset, size }: { offset: number; size: number }): string {
  return size === 0 ? 'no bytes' : `bytes ${formatCount(offset)} to ${formatCount(offset + size - 1)}`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** Commands accept every form. */
export function nameOf({ id, label, name }: ObjectRef): string {
  return label || name || `#${id}`;
}

/** Native code without debug information has a module and a symbol, but no line. */
export function formatFrame({ file, line, function: name }: Frame): string {
  return line > 0 || !name ? `${file}:${line}` : `${file} (${name})`;
}

export function describeAdapter({ device, description, software, beneath }: AdapterInfo): string {
  const named = [device, description].filter(Boolean).join(', ') || 'unnamed adapter';
  return `${named}${beneath ? `, through ${beneath}` : ''}${software ? ' (software)' : ''}`;
}

/** Dawn spells `NVIDIA H100 80GB` as `nvidia-h100-80gb`. */
export function isSameGpuName(a: string, b: string): boolean {
  const [left, right] = [a, b].map((name) => name.toLowerCase().replace(/[^a-z\d]/g, ''));
  return left === right;
}

/** A path may start with a member's name, with its dot or without. */
export function nameWithPath(name: string | null | undefined, path: string): string {
  return `${name}${path.replace(/^(?=[^[. ])/, '.')}`;
}
