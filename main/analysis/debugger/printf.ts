/** The text of a `print`, or of a debug printf: C's conversions, with `%v3f` for a vector. */
import type { DataType } from '../../../shared/data-type.ts';
import type { ScalarValue } from '../../ir/scalars.ts';
import { scalarOf } from '../../ir/types.ts';
import type { Print } from '../../simulator/flavour.ts';
import { formatValue } from './values.ts';

/** `%ul` is how Vulkan's layer spelled `%lu` at first. */
const CONVERSION = /%%|%([-+ #0]*)(\d{0,3})(?:\.(\d{0,2}))?(?:v[2-4])?(?:ll?|hh?)?(ul(?!\w)|[diouxXpaAeEfFgG])/g;
const RADIXES: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  d: [10, ''],
  i: [10, ''],
  u: [10, ''],
  o: [8, '0'],
  x: [16, '0x'],
  p: [16, '0x'],
};

interface Conversion {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

/** C rounds a tie to even, where `toFixed` and `toExponential` round it up. */
function rounded(size: number, digits: number, notation: 'standard' | 'scientific'): string {
  const [longer, usual] = [100, digits].map((count) =>
    notation === 'standard' ? size.toFixed(count) : size.toExponential(count),
  ) as [string, string];
  const [whole = '', exponent] = longer.split('e');
  const kept = whole.slice(0, whole.indexOf('.') + 1 + digits).replace(/\.$/, '');
  const isEvenTie = /[02468]$/.test(kept) && /^\.?50*$/.test(whole.slice(kept.length));
  return isEvenTie ? kept + (exponent ? `e${exponent}` : '') : usual;
}

function fixed(size: number, digits: number): string {
  return size < 1e21 ? rounded(size, digits, 'standard') : BigInt(size) + (0).toFixed(digits).slice(1);
}

function exponential(size: number, digits: number): string {
  return rounded(size, digits, 'scientific').replace(/(?<=e[-+])(?=\d$)/, '0');
}

function floatDigits(size: number, { flags, precision, letter }: Conversion): string {
  if (!Number.isFinite(size)) return size > 0 ? 'inf' : 'nan';
  if (letter === 'f') return fixed(size, precision ?? 6);
  if (letter === 'e') return exponential(size, precision ?? 6);
  if (letter === 'a') {
    const estimate = size === 0 ? 0 : Math.floor(Math.log2(size));
    const power = size > 0 && 2 ** estimate > size ? estimate - 1 : estimate;
    return `0x${(size / 2 ** power).toString(16)}p${power < 0 ? '' : '+'}${power}`;
  }
  const digits = Math.max(1, precision ?? 6) - 1;
  const power = Number(exponential(size, digits).split('e')[1]);
  const text = power < -4 || power > digits ? exponential(size, digits) : fixed(size, Math.min(100, digits - power));
  return flags.includes('#') ? text : text.replace(/(\.\d*[1-9])0+(?=e|$)|\.0+(?=e|$)/, '$1');
}

/** Its sign or its prefix, and its digits. An integer's bits are read with the conversion's sign. */
function partsOf(value: ScalarValue, type: DataType, conversion: Conversion): [lead: string, digits: string] {
  const { flags, precision = 1, letter } = conversion;
  const signOf = (isNegative: boolean): string => (isNegative ? '-' : ([...'+ '].find((c) => flags.includes(c)) ?? ''));
  const { scalar = 'u32', size = 4 } = scalarOf(type) ?? {};
  const [radix, prefix] = RADIXES[letter] ?? [];
  if (!radix || scalar.startsWith('f')) {
    const number = Number(value);
    const digits = floatDigits(Math.abs(number), radix ? { ...conversion, letter: 'g' } : conversion);
    return [signOf(number < 0 || Object.is(number, -0)), digits];
  }
  const isSigned = 'di'.includes(letter);
  const whole = (isSigned ? BigInt.asIntN : BigInt.asUintN)(8 * size, BigInt(value));
  const isPrefixed = letter === 'p' || (flags.includes('#') && whole !== 0n);
  const lead = isSigned ? signOf(whole < 0n) : isPrefixed ? (prefix ?? '') : '';
  return [lead, (whole < 0n ? -whole : whole).toString(radix).padStart(precision, '0')];
}

function converted(value: ScalarValue, type: DataType, conversion: Conversion): string {
  const { flags, width, precision, letter } = conversion;
  const [lead, digits] = partsOf(value, type, conversion);
  if (flags.includes('-')) return (lead + digits).padEnd(width);
  const takesZeros = letter in RADIXES ? precision === undefined : Number.isFinite(Number(value));
  return (lead + digits.padStart(flags.includes('0') && takesZeros ? width - lead.length : 0, '0')).padStart(width);
}

/** Without the line break that ends it. A conversion that has no value stays as it is written. */
export function printedText(
  { format, types }: Pick<Print, 'format' | 'types'>,
  values: readonly ScalarValue[],
): string {
  const [scalars, unused] = [[...values], [...types]];
  if (format === null) return types.map((type) => formatValue(type, () => scalars.shift() ?? null)).join(' ');
  const replacement = (written: string, flags = '', width = '', digits?: string, given = ''): string => {
    const type = written === '%%' ? undefined : unused.shift();
    if (!type) return written === '%%' ? '%' : written;
    const precision = digits === undefined ? undefined : Number(digits);
    const conversion = { flags, width: Number(width), precision, letter: given.charAt(0).toLowerCase() };
    const parts = scalars.splice(0, type.kind === 'vector' ? type.count : 1);
    const text = parts.map((part) => converted(part, type, conversion)).join(', ');
    return /[A-Z]/.test(given) ? text.toUpperCase() : text;
  };
  return format.replace(/\n$/, '').replace(CONVERSION, replacement);
}
