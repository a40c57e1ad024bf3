/** Keeps one access within its array. */
import type { Span } from '../../../ir/source.ts';
import { GLSL_TERMS } from '../../../ir/terms.ts';
import { CANNOT_RETURN, type Guard } from '../../rewriter.ts';
import { NO_SUCH_ROW, rowTestsAt, rowTestText, valuesIn, type RowTest } from '../../row-tests.ts';
import { STORAGE } from '../binary/enumerants.ts';
import { idOperands, operand, type Instruction } from '../binary/instruction.ts';
import type { Reading } from '../reading.ts';
import { Ahead } from './ahead.ts';
import { algebraOf, operandText } from './algebra.ts';
import { accessesAt, between, codeOf, functionOf, pathOf, refuseAt, throughCalls, usersOf } from './code.ts';
import { addReturn, firstOf, NEEDS_OTHERS } from './early-return.ts';
import type { Cursor, Patcher } from './patcher.ts';
import { heldType, placeText, soleMention, typesAlong, typeText, type PlaceText } from './places.ts';
import { assignedIn, quoted, startsStatement, statementsAround, withoutComments } from './statement-text.ts';
import { following, stepsTo } from './steps.ts';

class Guarding {
  private readonly reading: Reading;
  private readonly span: Span;
  private readonly pointer: number;
  /** Of the pointer's indices, the one that leaves its array. */
  private readonly depth: number;
  private readonly index: number;
  private readonly rows: readonly RowTest<number>[];

  constructor(
    private readonly patcher: Patcher,
    private readonly access: Instruction,
    { access: span, limit, rows = [] }: Guard,
  ) {
    const { module } = patcher;
    [this.reading, this.span, this.pointer] = [patcher.reading, span, operand(access, 0)];
    const types = typesAlong(this.reading, this.pointer);
    const isFixed = ({ op, operands }: Instruction): boolean =>
      op === 'TypeArray' && module.definition(operands[1] ?? 0).operands[0] === limit;
    const endless = types[1]?.op === 'TypeRuntimeArray' ? 1 : -1;
    this.depth = types.some(isFixed) ? types.findIndex(isFixed) : endless;
    this.index = pathOf(module, this.pointer).indices[this.depth] ?? 0;
    if (module.typeOf(this.index)?.operands[0] !== 32) this.refuse('has no index that can be tested ahead of it');
    const algebra = algebraOf(module, codeOf(functionOf(module, access)));
    this.rows = rowTestsAt(algebra, this.index, rows) ?? this.refuse(NO_SUCH_ROW);
  }

  returnEarly(ahead = this.span): void {
    const [position, deeper] = stepsTo(this.reading, this.access);
    if (deeper || position?.step.kind === 'loop') this.refuse(CANNOT_RETURN);
    addReturn(this.patcher, this.access, ahead, {
      operands: [this.index],
      build: (cursor, [index = 0]) => this.test(cursor, index, 'UGreaterThanEqual'),
      text: () => this.testText('>='),
    });
  }

  /** A load is skipped only as a part of an atomic's statement. */
  skip(): void {
    const { patcher, reading } = this;
    const { module } = reading;
    const whole = functionOf(module, this.access);
    const position = stepsTo(reading, this.access).at(-1);
    const cannot = (): never => this.refuse('is in a statement that cannot be skipped');
    const isLoad = this.access.op === 'Load';
    const access = (isLoad ? position?.step.at : this.access) ?? cannot();
    if (
      !position ||
      (isLoad && !access.op.startsWith('Atomic')) ||
      (access.result && usersOf(module, access).length > 0)
    )
      return cannot();
    const statement = patcher.source ? this.statementText(access) : reading.text.statement(position.step);
    const start = firstOf(reading, position, statement) ?? cannot();
    const code = between(module, start, access);
    const ahead = new Ahead(module, code);
    const results = new Set(code.map(({ result }) => result));
    const isNeededLater = codeOf(whole).some(
      (user) => user !== access && !code.includes(user) && idOperands(user).some((id) => results.has(id)),
    );
    const skipsAll = !isNeededLater && [this.index, ...this.rows.flatMap(valuesIn)].every((id) => ahead.canGive(id));
    // The source skips the whole statement, which is the same only if the rest of it has no effect.
    const isTemporary = ({ operands: [pointer = 0] }: Instruction): boolean =>
      module.storageOf(pointer) === STORAGE.function &&
      module.definition(pointer).op === 'Variable' &&
      usersOf(module, module.definition(pointer)).every((user) => code.includes(user));
    const hasEffect = code.some((each) =>
      each.op === 'Store' ? !isTemporary(each) : each.form === 'acting' && each.op !== 'Phi',
    );
    const waits = throughCalls(module, code).some(({ op }) => NEEDS_OTHERS.test(op));
    if (skipsAll ? waits : isLoad || (patcher.source && hasEffect)) cannot();

    const cursor = patcher.before(skipsAll ? start : access);
    const merge = cursor.open(this.isWithin(cursor, (id) => (skipsAll ? ahead.give(id, cursor) : id)));
    patcher.before(following(whole, access) as Instruction).close(merge);
    if (!patcher.source) return;
    const [open, close] = startsStatement(reading.text.source.code, statement.start) ? ['', ''] : ['{ ', ' }'];
    patcher.source.replace({ start: statement.start, end: statement.start }, `${open}if (${this.withinText()}) { `);
    patcher.source.replace({ start: statement.end, end: statement.end }, ` }${close}`);
  }

  readLast(): void {
    const { patcher, index } = this;
    if (patcher.source) {
      this.soleRead();
      const text = this.indexText();
      patcher.source.replace(text.bracket, `min(${text.index}, ${text.length} - 1)`);
    }
    this.moveTo((cursor, type) => {
      const last = cursor.value('ISub', type, [this.length(cursor), patcher.constant(1)]);
      return cursor.value('Select', type, [this.test(cursor, index), index, last]);
    });
  }

  displace(by: number): void {
    const { patcher, index } = this;
    this.moveTo((cursor, type) => {
      const beyond = cursor.value('IAdd', type, [index, patcher.constant(by)]);
      return this.rowTests(cursor).reduce((kept, test) => cursor.value('Select', type, [test, kept, beyond]), index);
    });
  }

  readZero(): void {
    const { patcher, reading, access } = this;
    const type = heldType(reading, access, this.span);
    if (patcher.source) {
      const place = this.soleRead();
      patcher.source.replace(place, `(${this.withinText()} ? ${place.text} : ${typeText(reading, type)}(0))`);
    }
    const cursor = patcher.replace(access);
    const local = patcher.variable(functionOf(reading.module, access), type);
    cursor.add('Store', local, patcher.zero(type));
    const merge = cursor.open(this.isWithin(cursor));
    cursor.add('Store', local, cursor.copy(access));
    cursor.close(merge);
    cursor.value('Load', type.result, [local], access.result);
  }

  private moveTo(indexOf: (cursor: Cursor, type: number) => number): void {
    const { patcher, access, pointer } = this;
    const { module } = patcher;
    const cursor = patcher.replace(access);
    const { root, indices } = pathOf(module, pointer);
    const path = [root.result, ...indices.with(this.depth, indexOf(cursor, module.definition(this.index).type))];
    const operands = [cursor.value('AccessChain', module.definition(pointer).type, path), ...access.operands.slice(1)];
    if (access.result) cursor.value(access.op, access.type, operands, access.result);
    else cursor.add(access.op, ...operands);
  }

  private soleRead(): PlaceText {
    const { reading, access } = this;
    const rest = withoutComments(reading.text.source.code).slice((reading.text.spanOf(access) as Span).end);
    if (assignedIn(`it${rest.slice(0, 8)}`).includes('it')) this.refuse('is in a statement that cannot be skipped');
    return soleMention(reading, access);
  }

  private refuse(why: string): never {
    return refuseAt(this.reading, this.span, why);
  }

  /** In the source, from what it assigns to, or from the atomic's name. */
  private statementText(write: Instruction): Span {
    const { text } = this.reading;
    const { code } = text.source;
    const { start } = text.spanOf(write) as Span;
    const statement = statementsAround(code, start).at(-1);
    const lead = statement && quoted(code, { start: statement.start, end: start });
    return statement?.kind === 'other' && /^(\+\+|--|\w+\s*\()?$/.test(lead ?? '')
      ? statement
      : this.refuse('is in a statement that cannot be skipped');
  }

  private test(cursor: Cursor, index: number, op: 'ULessThan' | 'UGreaterThanEqual' = 'ULessThan'): number {
    return cursor.value(op, this.patcher.type('TypeBool'), [index, this.length(cursor)]);
  }

  /** `give` has a value as it is at the cursor. */
  private rowTests(cursor: Cursor, give = (id: number): number => id): number[] {
    const joined = (op: 'IAdd' | 'IMul', ids: readonly number[]): number =>
      ids.reduce((a, b) => cursor.value(op, this.patcher.uint(), [a, b]));
    return this.rows.map(({ column, width }) => {
      const terms = column.map((factors) => joined('IMul', factors.map(give)));
      return cursor.value('ULessThan', this.patcher.type('TypeBool'), [joined('IAdd', terms), give(width)]);
    });
  }

  private isWithin(cursor: Cursor, give = (id: number): number => id): number {
    const tests = [...this.rowTests(cursor, give), this.test(cursor, give(this.index))];
    return tests.reduce((a, b) => cursor.value('LogicalAnd', this.patcher.type('TypeBool'), [a, b]));
  }

  private withinText(): string {
    const spell = (id: number, isFactor: boolean): string => operandText(this.reading, id, this.span, isFactor);
    return [...this.rows.map((test) => rowTestText(test, spell)), this.testText('<')].join(' && ');
  }

  private length(cursor: Cursor): number {
    const { patcher, pointer } = this;
    const { root, indices } = pathOf(patcher.module, pointer);
    const array = typesAlong(this.reading, pointer)[this.depth] as Instruction;
    if (array.op === 'TypeArray') return operand(array, 1);
    const member = operand(patcher.module.definition(indices[0] ?? 0), 0);
    return cursor.value('ArrayLength', patcher.uint(), [root.result, member]);
  }

  private testText(comparison: string): string {
    const { index, length } = this.indexText();
    return `${index} ${comparison} ${length}`;
  }

  private indexText(): { bracket: Span; index: string; length: string } {
    const { reading } = this;
    const { code } = reading.text.source;
    if (reading.dialect.terms !== GLSL_TERMS) this.refuse("is in a language with no expression for a buffer's length");
    const place = placeText(reading, this.access);
    const outer = typesAlong(reading, this.pointer).slice(0, this.depth);
    const bracket = place.indices[outer.filter(({ op }) => op !== 'TypeStruct').length];
    const written = bracket ? quoted(code, bracket) : '';
    if (!bracket || assignedIn(written).length > 0) this.refuse('has no index that can be tested ahead of it');
    const isSigned = reading.module.typeOf(this.index)?.operands[1] === 1;
    const index = isSigned ? `uint(${written})` : /[&|^<>?]/.test(written) ? `(${written})` : written;
    return { bracket, index, length: `${quoted(code, { start: place.start, end: bracket.start - 1 })}.length()` };
  }
}

export function addGuard(patcher: Patcher, guard: Guard): void {
  const all = accessesAt(patcher.reading, guard.access);
  const isMeant = ({ op }: Instruction): boolean => guard.way === 'displace' || (op === 'Load') === guard.isLoad;
  const accesses = guard.way === 'return' ? all.slice(0, 1) : all.filter(isMeant);
  if (accesses.length === 0) refuseAt(patcher.reading, guard.access, 'is not a plain access');
  for (const access of accesses) {
    const guarding = new Guarding(patcher, access, guard);
    if (guard.way === 'return') guarding.returnEarly(guard.ahead);
    else if (guard.way === 'skip') guarding.skip();
    else if (guard.way === 'last') guarding.readLast();
    else if (guard.way === 'displace') guarding.displace(guard.limit);
    else guarding.readZero();
  }
}
