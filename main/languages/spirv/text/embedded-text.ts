/**
 * Spans into the source that a module carries. A statement is its line. A load, a store, a call or a barrier is the
 * mention of its name there: the first goes with the first, and so on, round and round where a loop was unrolled.
 */
import { lineAt, type Source, type Span } from '../../../ir/source.ts';
import type { Instruction } from '../binary/instruction.ts';
import type { SpirvFunction } from '../binary/module.ts';
import { isPath } from '../outline/folding.ts';
import type { Step, Test } from '../outline/steps.ts';
import type { Reading } from '../reading.ts';
import type { EmbeddedFiles } from './embedded-files.ts';
import { Mentions, type Mention } from './mentions.ts';
import { START, type ModuleText } from './module-text.ts';

/** How far a pointer is followed back to a name. */
const MOST_STEPS = 16;

type Use = 'load' | 'store' | 'any';

/** What a compound assignment loads comes after its right side. */
function inOrder(mentions: readonly Mention[], use: Use): Mention[] {
  const other = use === 'load' ? 'store' : use === 'store' ? 'load' : null;
  return mentions
    .filter((mention) => mention.use !== other)
    .sort(
      (a, b) => a.semicolon - b.semicolon || Number(a.use === 'update') - Number(b.use === 'update') || a.end - b.end,
    );
}

export class EmbeddedText implements ModuleText {
  readonly source: Source;
  private readonly mentions: Mentions;
  private readonly lines = new Map<number, Span>();
  private readonly turns = new Map<string, { readonly mentions: readonly Span[]; taken: number }>();
  private spans: Map<Instruction, Span> | undefined;

  constructor(
    private readonly reading: Reading,
    private readonly files: EmbeddedFiles,
  ) {
    this.source = files.source;
    this.mentions = new Mentions(files.source.code);
  }

  declaration(id: number): Span {
    const { module, names } = this.reading;
    const name = names.inSource(id);
    const start = this.mentions.declarations.get(name);
    if (start !== undefined) return { start, end: start + name.length };
    return this.lineSpan(module.definition(id));
  }

  extent({ definition, blocks }: SpirvFunction): Span {
    const { start } = this.declaration(definition.result);
    const ends = Array.from(blocks.values(), ({ exit }) => this.lineSpan(exit).end);
    return { start, end: ends.reduce((last, end) => Math.max(last, end), start + 1) };
  }

  statement({ at }: Step | Test): Span {
    return this.lineSpan(at);
  }

  spanOf(instruction: Instruction): Span | undefined {
    return (this.spans ??= this.findAll()).get(instruction);
  }

  private lineSpan({ from }: Instruction): Span {
    const line = this.files.lineOf(from);
    if (line === undefined) return START;
    let span = this.lines.get(line);
    if (span) return span;
    const [text, offset] = [lineAt(this.source, line), this.source.lineStarts[line - 1] ?? 0];
    const start = offset + Math.max(0, text.search(/\S/));
    this.lines.set(line, (span = { start, end: Math.max(start + 1, offset + text.trimEnd().length) }));
    return span;
  }

  private findAll(): Map<Instruction, Span> {
    const spans = new Map<Instruction, Span>();
    for (const { blocks } of this.reading.module.functions.values())
      for (const { body } of blocks.values()) for (const each of body) spans.set(each, this.find(each));
    return spans;
  }

  private find(instruction: Instruction): Span {
    const { op, operands } = instruction;
    const [first = 0] = operands;
    if (op === 'ControlBarrier' || op === 'MemoryBarrier')
      return this.next(instruction, 'barrier', 'any') ?? this.ownColumn(instruction);
    if (op === 'FunctionCall')
      return this.next(instruction, this.reading.names.inSource(first), 'any') ?? this.ownColumn(instruction);
    const use = op === 'Load' ? 'load' : op === 'Store' ? 'store' : /^(Atomic|Image([RWFGD]|Sample))/.test(op) && 'any';
    for (const name of use && !isPath(this.reading.module, instruction) ? this.namesOf(first) : []) {
      const span = this.next(instruction, name, use as Use);
      if (span) return span;
    }
    return this.lineSpan(instruction);
  }

  private next({ from }: Instruction, name: string, use: Use): Span | undefined {
    const line = this.files.lineOf(from) ?? 0;
    const key = `${line} ${use} ${name}`;
    const turn = this.turns.get(key) ?? { mentions: inOrder(this.mentions.on(line, name), use), taken: 0 };
    this.turns.set(key, turn);
    const mention = turn.mentions[turn.taken++ % turn.mentions.length];
    return mention && { start: mention.start, end: mention.end };
  }

  /** A barrier or a call is known by where it starts, so those that a macro hides get a column each. */
  private ownColumn(instruction: Instruction): Span {
    const { start, end } = this.lineSpan(instruction);
    const turn = this.turns.get(String(start)) ?? { mentions: [], taken: 0 };
    this.turns.set(String(start), turn);
    return { start: start + (turn.taken++ % Math.max(1, end - start)), end };
  }

  /** The variable that a pointer or an image comes from, with its member, or either alone, which is all that GLSL may show. */
  private namesOf(id: number): string[] {
    const { module, names } = this.reading;
    let member: number | undefined;
    let source = module.definitions.get(id);
    for (let steps = 0; source && steps < MOST_STEPS && (source.op === 'Load' || isPath(module, source)); steps++) {
      member = module.definitions.get(source.operands[1] ?? 0)?.operands[0];
      source = module.definitions.get(source.operands[0] ?? 0);
    }
    if (!source) return [];
    const inBlock = names.givenToMember(module.pointeeOf(source.result)?.result ?? 0, member ?? -1);
    const variable = names.inSource(source.result);
    return inBlock ? [`${variable}.${inBlock}`, variable, inBlock] : [variable];
  }
}
