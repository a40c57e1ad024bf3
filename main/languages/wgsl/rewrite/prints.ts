import { orShaderError, ShaderError, withLocatedErrors } from '../../../ir/error.ts';
import { edited } from '../../text-edits.ts';
import { specifierOf } from '../semantics/type.ts';
import { parseModule } from '../syntax/parse.ts';
import { freeStatements } from './statements.ts';

const blank = (text: string): string => text.replace(/\S/g, ' ');

function silenced(code: string): string {
  if (parseModule(code).declarations.has('print')) return code;
  const edits = freeStatements(code).flatMap((node) => {
    const callee = node.kind === 'call' && specifierOf(node.call.function);
    if (!callee || callee.name !== 'print') return [];
    const { start } = callee;
    const rest = code.slice(start + callee.name.length, node.end).replace(/,(?=\s*\)\s*;?$)/, ' ');
    return { start, end: node.end, text: `_ =  ${rest}` };
  });
  const requirement = /\brequires\s+chromium_print\s*,?\s*;|\bchromium_print\s*,|\bchromium_print(?=\s*;)/g;
  return edited(code, edits).replace(requirement, blank);
}

/**
 * The same code with each `print` only evaluating its argument, and everything at the offset that it had. Dawn takes
 * `print` only behind a flag, and cannot compile it for Vulkan.
 */
export function withoutPrints(code: string): string {
  if (!/\b(chromium_)?print\b/.test(code)) return code;
  const changed = orShaderError(() => withLocatedErrors(code, () => silenced(code)));
  return changed instanceof ShaderError ? code : changed;
}
