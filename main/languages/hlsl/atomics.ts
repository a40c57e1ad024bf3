/** HLSL updates plain integers atomically. In WGSL the variable is atomic, and so is every other access to it. */
import { unsupported } from '../test-error.ts';

/** Slang passes a part of a variable through a copy. */
const THROUGH_COPY = /^ *var (\w+) : \w+ = (.+);\n((?:.*\n)??.*\batomic\w+\(&\()\1(\).*\n) *\2 = \1;\n/gm;
const UPDATED = /\batomic\w+\(&\((\w+)/g;
const SWAP = /^( *)var (\w+) : (\w+) = \(atomicCompareExchangeWeak\((.*)\)\);$/gm;

/** Past the subscripts that start at `offset`. */
function endOfSubscripts(text: string, offset: number): number {
  let [end, depth] = [offset, 0];
  for (; end < text.length && (depth > 0 || text[end] === '['); end++)
    depth += Number(text[end] === '[') - Number(text[end] === ']');
  return end;
}

function withAtomicAccesses(line: string, name: string): string {
  // From the right, so that an index is rewritten before the access that holds it.
  return [...line.matchAll(new RegExp(`(?<![\\w.]|&\\(?)${name}\\b`, 'g'))].reduceRight((text, { index }) => {
    const end = endOfSubscripts(text, index + name.length);
    const [before, place, after] = [text.slice(0, index), text.slice(index, end), text.slice(end)];
    const stored = before.trim() === '' ? /^ = (.*);$/.exec(after)?.[1] : undefined;
    return before + (stored ? `atomicStore(&${place}, ${stored});` : `atomicLoad(&${place})${after}`);
  }, line);
}

/** WGSL's may fail for no reason, and HLSL's may not. */
function strongSwap(_: string, indent: string, result: string, type: string, operands: string): string {
  let depth = 0;
  const commas = [...operands.matchAll(/[(),]/g)].filter(([char]) => {
    depth += Number(char === '(') - Number(char === ')');
    return char === ',' && depth === 0;
  });
  const [first = 0, second = 0] = commas.map(({ index }) => index);
  return [
    `var ${result} : ${type};`,
    `let ${result}_compared = ${operands.slice(first + 2, second)};`,
    `let ${result}_value = ${operands.slice(second + 2)};`,
    'loop {',
    `    let attempt = atomicCompareExchangeWeak(${operands.slice(0, first)}, ${result}_compared, ${result}_value);`,
    `    ${result} = attempt.old_value;`,
    `    if (attempt.exchanged || ${result} != ${result}_compared) { break; }`,
    '}',
  ]
    .map((line) => indent + line)
    .join('\n');
}

export function finishAtomics(given: string): string {
  let code = given.replace(THROUGH_COPY, '$3$2$4').replace(SWAP, strongSwap);
  for (const name of new Set(Array.from(code.matchAll(UPDATED), ([, updated = '']) => updated))) {
    const declaration = new RegExp(`^(.*var<(?:workgroup|storage)[^>]*> ${name} : (?:array<)*)([iu]32)\\b`);
    const lines = code.split('\n');
    if (!lines.some((line) => declaration.test(line)))
      throw unsupported(null, 'Interlocked functions on anything but an integer or an array of them');
    code = lines
      .map((line) =>
        declaration.test(line) ? line.replace(declaration, '$1atomic<$2>') : withAtomicAccesses(line, name),
      )
      .join('\n');
  }
  return code;
}
