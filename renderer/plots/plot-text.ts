import { formatCount } from '../../shared/format.ts';
import type { Channel, Oddities } from '../../shared/plots.ts';

export function formatValue(value: number): string {
  if (Number.isSafeInteger(value)) return formatCount(value);
  const short = Number(value.toPrecision(6));
  return Math.abs(short) < 1e-4 || Math.abs(short) >= 1e9 ? short.toExponential() : String(short);
}

/** With the digits that tell it from a value `step` away, and an exponent if it would be longer than `room`. */
export function formatAxisValue(value: number, step: number, room: number): string {
  if (value === 0) return '0';
  const magnitude = (of: number): number => Math.floor(Math.log10(Math.abs(of)));
  const short = Number(value.toPrecision(Math.min(17, Math.max(1, magnitude(value) - magnitude(step) + 1))));
  const plain = Number.isSafeInteger(short) ? formatCount(short) : String(short);
  const exponential = short.toExponential().replace('+', '');
  return plain.length > room && exponential.length < plain.length ? exponential : plain;
}

export function describeOddities({ nan, infinite, missing }: Oddities): string[] {
  const counts = Object.entries({ NaN: nan, infinite, missing });
  return counts.flatMap(([kind, count]) => (count > 0 ? `${formatCount(count)} ${kind}` : []));
}

export function describeIndices({ first }: Channel, start: number, count = 1): string {
  const from = formatCount(first + start);
  return count === 1 ? `[${from}]` : `[${from} to ${formatCount(first + start + count - 1)}]`;
}
