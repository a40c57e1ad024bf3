/** YAML whose every value is text, and whose mistakes have a line. */
import { isCollection, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Node } from 'yaml';
import type { z } from 'zod';
import { TestError } from '../../languages/test-error.ts';

export type Path = readonly PropertyKey[];
export type LineOf = (...path: Path) => number;

const TAB_COLUMNS = 8;

function expandTabs(line: string): string {
  return line.split('\t').reduce((done, part) => done + ' '.repeat(TAB_COLUMNS - (done.length % TAB_COLUMNS)) + part);
}

/**
 * LLVM lets a `[…]` continue at any indentation, repeat a comma, or touch a comment. YAML allows none of that, nor tabs,
 * nor the no-break spaces of text that was copied from a page.
 */
function tighten(text: string): string {
  const opened: { line: number; indent: number }[] = [];
  const lines = text.split('\n').map((given, index) => {
    const line = expandTabs(given)
      .replace(/\p{Zs}/gu, ' ')
      .replace(/([,[\]])#/, '$1 #')
      .replace(/,(\s*,)+/g, ',');
    const [outer] = opened;
    const code = line.replace(/"[^"]*"|'[^']*'|(^|\s)#.*/g, '');
    if (outer && /:(\s|$)/.test(code) && !/[{},]/.test(code))
      throw new TestError(outer.line, 'This `[` is never closed.');
    for (const bracket of code.matchAll(/[[\]]/g)) {
      if (bracket[0] === '[') opened.push({ line: index + 1, indent: bracket.index + 1 });
      else opened.pop();
    }
    return ' '.repeat(outer?.indent ?? 0) + line;
  });
  if (opened[0]) throw new TestError(opened[0].line, 'This `[` is never closed.');
  return lines.join('\n');
}

function describeIssue(issue: z.core.$ZodIssue): [Path, string] {
  const { path, input } = issue;
  const key = String(path.findLast((step) => typeof step === 'string') ?? 'The pipeline');
  if (issue.code === 'unrecognized_keys') return [[...path, issue.keys[0] ?? ''], `Unknown key ${issue.keys[0]}.`];
  if (input === undefined) return [path, `${key} is missing.`];
  if (issue.code === 'invalid_value')
    return [path, `${key} is ${JSON.stringify(input)}, and must be one of ${issue.values.join(', ')}.`];
  if (issue.code !== 'invalid_type') return [path, `${key} ${issue.message}.`];
  const wanted = { array: 'a list', tuple: 'a list', object: 'keys and values' }[issue.expected as string];
  return [path, `${key} needs ${wanted ?? 'a single value'} here.`];
}

export class LocatedYaml {
  private readonly lines = new LineCounter();
  private readonly document;

  constructor(text: string) {
    const options = { schema: 'failsafe', lineCounter: this.lines, prettyErrors: false } as const;
    this.document = parseDocument(tighten(text), options);
    const [error] = this.document.errors;
    if (error) {
      const tabs = /^ *\t/m.test(text) ? ` It is indented with tabs, which count as ${TAB_COLUMNS} columns.` : '';
      throw new TestError(this.lines.linePos(error.pos[0]).line, `This is not YAML: ${error.message}.${tabs}`);
    }
    const refuse = (node: Node, reason: string): never => {
      throw new TestError(this.lines.linePos(node.range?.[0] ?? 0).line, reason);
    };
    visit(this.document, {
      Alias: (_, node) => refuse(node, 'YAML aliases, which begin with `*`, are not supported.'),
      Pair: (_, { key }) => (isCollection(key) ? refuse(key, 'A key must be a single word.') : undefined),
    });
  }

  /** Of the nearest thing on the path that exists. */
  readonly lineOf: LineOf = (...path) => {
    let node: unknown = this.document.contents;
    let marked = node;
    for (const step of path) {
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      marked = pair?.key ?? node ?? marked;
    }
    return this.lines.linePos((isNode(marked) && marked.range?.[0]) || 0).line;
  };

  read<T>(schema: z.ZodType<T>): T {
    const result = schema.safeParse(this.document.toJS(), { reportInput: true });
    if (result.success) return result.data;
    const { issues } = result.error;
    // A misspelt key is also a missing one.
    const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);
    const [path, message] = describeIssue(issue);
    throw new TestError(this.lineOf(...path), message);
  }
}
