/**
 * Which slots a shader may write, from its declarations alone. It runs inside the program, where a parse would cost
 * milliseconds a shader, so it errs toward "may write"; the engine, which parses, drops the copies it does not need.
 */
export type WritableSlots = (group: number, binding: number) => boolean;

const WRITABLE_VARIABLE = /\bvar\s*<\s*storage\s*,\s*read_write\b|\bvar\b[^]*:\s*texture_storage_\w+\s*<[^>]*write\b/;

function withoutComments(code: string): string {
  let kept = '';
  let start = 0;
  let depth = 0;
  const marks = /\/\*|\*\/|\/\//g;
  const restOfLine = /[^\n\v\f\r\u0085\u2028\u2029]*/y;
  for (let mark = marks.exec(code); mark; mark = marks.exec(code)) {
    if (depth === 0) {
      // In `a*/* note */b` the slash belongs to the comment.
      if (mark[0] === '*/') {
        marks.lastIndex--;
        continue;
      }
      kept += `${code.slice(start, mark.index)} `;
    }
    if (mark[0] !== '//') depth += mark[0] === '/*' ? 1 : -1;
    else if (depth > 0) marks.lastIndex--;
    else {
      restOfLine.lastIndex = marks.lastIndex;
      restOfLine.test(code);
      marks.lastIndex = restOfLine.lastIndex;
    }
    start = marks.lastIndex;
  }
  return kept + code.slice(start);
}

/** Undefined when the attribute holds an expression. */
function literal(declaration: string, attribute: RegExp): number | undefined {
  const digits = attribute.exec(declaration)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function writableSlots(code: string): WritableSlots {
  const slots = withoutComments(code)
    .split(/[;}]/)
    .filter((declaration) => WRITABLE_VARIABLE.test(declaration))
    .map((declaration) => ({
      group: literal(declaration, /@\s*group\s*\(\s*(\d+)[ui]?\s*,?\s*\)/),
      binding: literal(declaration, /@\s*binding\s*\(\s*(\d+)[ui]?\s*,?\s*\)/),
    }));
  return (group, binding) =>
    slots.some((slot) => (slot.group ?? group) === group && (slot.binding ?? binding) === binding);
}
