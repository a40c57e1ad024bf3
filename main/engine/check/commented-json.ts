/** JSON as people write it, with comments and trailing commas. */
import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import type { z } from 'zod';
import { UserError } from '../../../shared/errors.ts';

function problemAt(name: string, text: string, offset: number, problem: string): UserError {
  return new UserError(`${name}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${problem}.`);
}

function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const keys = type === 'object' ? children.flatMap((property) => property.children?.[0] ?? []) : [];
  const seen = new Set<unknown>();
  return keys.find(({ value }) => seen.size === seen.add(value).size) ?? children.map(repeatedKey).find(Boolean);
}

/** Undefined for text that is empty or all comments. `name` is for messages. */
export function parseJsonTree(text: string, name: string): Node | undefined {
  if (text.includes('\0')) throw new UserError(`${name} is not UTF-8 text; save it as UTF-8.`);
  const errors: ParseError[] = [];
  const tree = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const problem = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    const near = text.slice(error.offset, error.offset + Math.min(error.length, 40));
    throw problemAt(name, text, error.offset, `not valid JSON: ${problem} ${near ? `at ${near}` : 'at the end'}`);
  }
  const repeated = tree && repeatedKey(tree);
  if (repeated) throw problemAt(name, text, repeated.offset, `"${String(repeated.value)}" is given twice`);
  return tree;
}

/** As far down the path as the text goes. */
function nodeAt(node: Node, [step, ...rest]: readonly PropertyKey[]): Node {
  const { type, children = [] } = node;
  const property = children.find((child) => child.children?.[0]?.value === step);
  const child = type === 'array' ? children[Number(step)] : property?.children?.[1];
  return step !== undefined && child ? nodeAt(child, rest) : node;
}

/** `example` shows the user a file that is right. */
export function parseJson<T>(text: string, name: string, schema: z.ZodType<T>, example: string): T | undefined {
  const tree = parseJsonTree(text, name);
  if (!tree) return undefined;
  const parsed = schema.safeParse(getNodeValue(tree));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 5).map(({ path, message }) => {
    const where = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('');
    const problem = where ? `${where.replace(/^\./, '')}: ${message}` : message;
    return problemAt(name, text, nodeAt(tree, path).offset, problem).message;
  });
  throw new UserError(`${problems.join('\n')}\nIt should look like ${example}`);
}
