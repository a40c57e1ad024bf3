/** Bridges HLSL and what Slang takes for WGSL. No change moves a line. */
import { unsupported } from '../test-error.ts';
import type { TranslationRequest } from '../translation.ts';

const UPDATES = ['Add', 'And', 'Or', 'Xor', 'Min', 'Max', 'Exchange'];

/** atomics.ts finishes these in the WGSL. */
function interlocked(type: string): string {
  const define = (
    name: string,
    atomic: string,
    names: readonly string[],
    [bare, withOld]: readonly string[],
  ): string => {
    const parameters = `__ref ${type} place, ${names.map((each) => `${type} ${each}`).join(', ')}`;
    const call = `ks_${name}(place, ${names.join(', ')})`;
    return `
${type} ks_${name}(${parameters}) { __intrinsic_asm "${atomic}(&$0, ${names.map((_, i) => `$${i + 1}`).join(', ')})"; }
[ForceInline] void ks_Interlocked${bare}(${parameters}) { ${call}; }
[ForceInline] void ks_Interlocked${withOld}(${parameters}, out int old) { ${type} was = ${call}; old = int(was); }
[ForceInline] void ks_Interlocked${withOld}(${parameters}, out uint old) { ${type} was = ${call}; old = uint(was); }`;
  };
  return [
    ...UPDATES.map((name) => define(name, `atomic${name}`, ['value'], [name, name])),
    define('Swap', 'atomicCompareExchangeWeak', ['compared', 'value'], ['CompareStore', 'CompareExchange']),
  ].join('');
}

const COUNT_BITS = `
uint ks_WaveActiveCountBits(bool bit) { return WaveActiveSum(uint(bit)); }
uint ks_WavePrefixCountBits(bool bit) { return WavePrefixSum(uint(bit)); }`;

function overloads(types: readonly string[], define: (type: string, count: string) => string): string {
  return types.flatMap((type) => ['', '2', '3', '4'].map((count) => define(type + count, count))).join('\n');
}

/** Intrinsics that Slang has for other targets only, by the names that they replace. */
const INTRINSICS: readonly (readonly [names: string, definitions: string])[] = [
  [`Interlocked(?:${UPDATES.join('|')}|CompareStore|CompareExchange)`, interlocked('uint') + interlocked('int')],
  ['Wave(?:Active|Prefix)CountBits', COUNT_BITS],
  [
    'WaveActiveAllEqual',
    `bool ks_same(bool each) { return WaveActiveAllTrue(each); }
vector<bool, N> ks_same<let N : int>(vector<bool, N> each) {
  for (int i = 0; i < N; i++) each[i] = WaveActiveAllTrue(each[i]);
  return each;
}
${overloads(['int', 'uint', 'float', 'half'], (type, count) => `bool${count} ks_WaveActiveAllEqual(${type} x) { return ks_same(x == WaveReadLaneFirst(x)); }`)}
${overloads(['bool'], (type, count) => `${type} ks_WaveActiveAllEqual(${type} x) { return ks_WaveActiveAllEqual(uint${count}(x)); }`)}`,
  ],
  [
    'mad',
    overloads(
      ['int', 'uint', 'float', 'half'],
      (type) => `${type} ks_mad(${type} a, ${type} b, ${type} c) { return a * b + c; }`,
    ),
  ],
];

const REFUSED: readonly (readonly [RegExp, string])[] = [
  [/^[ \t]*#[ \t]*include\b/m, '#include; a test holds all of its source'],
  [/^[ \t]*#[ \t]*pragma\s+pack_matrix/m, '#pragma pack_matrix'],
  [/\bpackoffset\b/, 'packoffset'],
  [/\b(?:double|float64_t)(?:[1-4](?:x[1-4])?)?\b/, 'double, which WGSL lacks'],
  [/\bu?int64_t/, '64-bit integers, which WGSL lacks'],
  [/\bu?int16_t/, '16-bit integers, which WGSL lacks'],
];

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

export function withoutComments(source: string): string {
  return source.replace(/"[^"\n]*"|\/\/.*|\/\*[^]*?\*\//g, (text) => (text.startsWith('"') ? text : blank(text)));
}

export function lineAtOffset(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** Slang ends every case with a break, and says nothing. */
function refuseFallThrough(source: string): void {
  for (const { 1: last = '', 0: whole, index } of source.matchAll(
    /(?<=[;{}])([^;{}]*);[\s}]*\b(?:case\b|default\s*:)/g,
  )) {
    if (!/^(\s*(case\b[^:]*|default\s*):)*\s*(break|return|continue)\b/.test(last))
      throw unsupported(lineAtOffset(source, index + whole.length), 'a case that falls through to this one');
  }
}

export interface Adapted {
  readonly prelude: string;
  readonly source: string;
  /** What `[WaveSize]` asks for. */
  readonly subgroupSize: number | null;
}

const WAVE_SIZE = /\[\s*WaveSize\s*\(\s*([^,)]*)[^)]*\)\s*\]/i;

/** `whole` ends with the macros of the command line. */
function waveSizeOf(whole: string): number | null {
  const found = WAVE_SIZE.exec(whole);
  if (!found) return null;
  const given = found[1]?.trim();
  const defined = [...whole.matchAll(/^[ \t]*#[ \t]*define[ \t]+(\w+)(.*)/gm)].filter(([, name]) => name === given);
  const size = Number(defined.length === 1 ? defined[0]?.[2] : given);
  if (size > 0) return size;
  throw unsupported(lineAtOffset(whole, found.index), `a WaveSize of ${given}; give a number, or a macro defined once`);
}

/** `given` has no comments. */
export function adapt(given: string, { macros, hasHalves }: TranslationRequest): Adapted {
  for (const [pattern, feature] of REFUSED) {
    const found = pattern.exec(given);
    const line = found ? lineAtOffset(given, found.index) : macros.find(({ value }) => pattern.test(value))?.line;
    if (line) throw unsupported(line, feature);
  }
  refuseFallThrough(given);
  // The macros are adapted after the source, where they move no line, and then go before it.
  const whole = [given, ...macros.map(({ name, value }) => `#define ${name} ${value}`)].join('\n');
  let source = whole
    .replace(WAVE_SIZE, blank)
    // Resources are matched by their registers.
    .replace(/\[\[\s*vk::binding\s*\([^)]*\)\s*\]\]/g, blank)
    // WGSL has no typed buffers, and Slang reads raw ones only if they are writable.
    .replace(/\b(RW)?Buffer(?=\s*<)/g, '$1StructuredBuffer')
    .replace(/(\bByteAddressBuffer\s+\w+\s*:\s*register\s*\(\s*)t/g, '$1u')
    .replace(/\bByteAddressBuffer\b/g, 'RWByteAddressBuffer')
    .replace(/\[(?:branch|flatten|forcecase|call)\](?=\s*switch)/g, blank)
    .replace(/\bunsigned[ \t]+int/g, 'uint')
    // Slang's default is the opposite of HLSL's, so all matrices are made opposite, and packing.ts transposes them.
    .replace(/\b(row|column)_major\b/g, (_, order) => (order === 'row' ? 'column_major' : 'row_major'));
  if (!hasHalves) source = source.replace(/\bhalf(?=([1-4](x[1-4])?)?\b)/g, 'float');

  let prelude = '';
  for (const [names, definitions] of INTRINSICS) {
    const renamed = source.replace(new RegExp(`(?<![\\w.])(?=(?:${names})\\s*\\()`, 'g'), 'ks_');
    if (renamed !== source) prelude += `${definitions}\n`;
    source = renamed;
  }
  const lines = source.split('\n');
  for (const definition of lines.splice(lines.length - macros.length)) prelude += `${definition}\n`;
  return { prelude, source: lines.join('\n'), subgroupSize: waveSizeOf(whole) };
}
