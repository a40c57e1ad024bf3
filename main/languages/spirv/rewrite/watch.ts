/** Puts a user's expression into the kernel's IR, with the names that are in scope at its line. */
import { Rejection } from '../../../ir/error.ts';
import type { Expression, Kernel, NamedValue, Statement, Variable } from '../../../ir/ir.ts';
import { isSameSpan, locate, type Span } from '../../../ir/source.ts';
import { isStored } from '../../../ir/types.ts';
import { childListsOf } from '../../../ir/walk.ts';
import type { Entry } from '../../language.ts';
import { CannotRewrite, type StatementGap, type Watch, type WatchPoint } from '../../rewriter.ts';
import { compileKernel } from '../compile.ts';
import type { Reading } from '../reading.ts';
import { Constants } from '../semantics/constants.ts';
import { Nodes } from '../semantics/nodes.ts';
import { stepInto, type Pointer } from '../semantics/pointers.ts';
import { INPUTS } from '../semantics/subgroups.ts';
import { UnknownName, WrittenExpression, type Resolver } from './written-expression.ts';

/** No span of the source starts below zero, and no name of it has a space. */
const [ADDED, HOLDING, STOP] = [-4, -3, -2].map((start) => ({ start, end: -1 })) as [Span, Span, Span];
const NAME = 'watched value';
const ID = -(2 ** 30);

type Local = NamedValue | Variable;

interface Gap {
  readonly side: StatementGap['side'];
  readonly list: readonly Statement[];
  readonly at: number;
  /** Outermost first. */
  readonly locals: readonly Local[];
}

function declaredIn(statements: readonly Statement[]): Local[] {
  return statements.flatMap<Local>((node) =>
    node.kind === 'let' ? node.value : node.kind === 'var' && !node.variable.isTemporary ? node.variable : [],
  );
}

/** In the order in which they are tried. A loop's variable is only in scope in its body. */
function gapsAt({ source, functions }: Kernel, line: number): Gap[] {
  const search = (list: readonly Statement[], outer: readonly Local[]): Gap[] => {
    const gap = (side: Gap['side'], at: number): Gap => ({
      ...{ side, list, at },
      locals: [...outer, ...declaredIn(list.slice(0, at))],
    });
    const own = list.find(({ span }) => locate(source, span.start).line === line);
    const isOwn = ({ span }: Statement): boolean => !!own && isSameSpan(span, own.span);
    const inner = list.flatMap((node, i) => {
      const bodies = childListsOf(node);
      if (bodies.length === 0) return [];
      const { locals } = gap('before', i);
      const inBody =
        isOwn(node) && node.kind === 'loop' ? [{ side: 'before', list: node.body, at: 0, locals } as const] : [];
      return [...inBody, ...bodies.flatMap((body) => search(body, locals))];
    });
    if (!own) return inner;
    const gaps = [gap('before', list.indexOf(own)), ...inner, gap('after', list.findLastIndex(isOwn) + 1)];
    return gaps.sort((a, b) => b.side.localeCompare(a.side));
  };
  return functions.flatMap(({ body, parameters }) => search(body, parameters));
}

function pointerTo(n: Nodes, local: Local): Pointer {
  const { span } = n;
  if ('space' in local) {
    const { type, space, access, count } = local;
    const reference = { kind: 'variable', variable: local, type, space, access, span } as const;
    return count === undefined ? { kind: 'memory', reference } : { kind: 'descriptors', reference, isUnwrapped: false };
  }
  const value = n.node({ kind: 'value', value: local, type: local.type });
  if (local.type.kind !== 'pointer') return { kind: 'value', value };
  const { target: type, space, access } = local.type;
  return { kind: 'memory', reference: { kind: 'dereference', pointer: value, type, space, access, span } };
}

function resolver(reading: Reading, kernel: Kernel, constants: Constants, n: Nodes, { locals }: Gap): Resolver {
  return (name: string): Pointer | undefined => {
    const named = [...kernel.globals, ...locals].findLast((each) => each.name === name);
    if (named) return pointerTo(n, named);
    // GLSL's blocks need no instance name.
    for (const variable of kernel.globals) {
      const index =
        variable.type.kind === 'struct' ? variable.type.members.findIndex((each) => each.name === name) : -1;
      if (index >= 0 && variable.count === undefined) return stepInto(n, pointerTo(n, variable), n.u32(index));
    }
    const given = (value: Expression): Pointer => ({ kind: 'value', value });
    if (name === 'gl_WorkGroupSize') return given(n.constant(n.types.vector('u32', 3), kernel.workgroupSize));
    if (Object.hasOwn(INPUTS, name)) return given(INPUTS[name as keyof typeof INPUTS](n));
    const constant = reading.module.globals.find(
      ({ op, result }) => op.includes('Constant') && reading.names.of(result) === name,
    );
    return constant && given(constants.of(constant.result));
  };
}

export function withWatch(reading: Reading, entry: Entry, { line, expression, condition = 'true' }: Watch): WatchPoint {
  const constants = new Constants(reading, entry.overrides);
  const kernel = compileKernel(reading, entry, constants);
  const n = new Nodes(constants.types, constants.budget);
  let unknown: UnknownName | undefined;
  for (const gap of gapsAt(kernel, line)) {
    try {
      const written = new WrittenExpression(n, resolver(reading, kernel, constants, n, gap));
      const [initializer, test] = [written.read(expression), written.read(condition)];
      const { type } = initializer;
      if (!isStored(type)) throw new CannotRewrite(`it is a ${type.kind}, and has no value to show`);
      const value = { id: ID, name: NAME, type, span: HOLDING };
      const accept: Statement[] = [
        { kind: 'let', value, initializer, span: HOLDING },
        { kind: 'evaluate', expression: n.node({ kind: 'value', value, type }), span: STOP },
      ];
      (gap.list as Statement[]).splice(gap.at, 0, {
        kind: 'if',
        condition: written.test(test),
        accept,
        reject: [],
        span: ADDED,
      });
      return { kernel, name: NAME, side: gap.side, stop: STOP, added: ADDED };
    } catch (error) {
      if (error instanceof Rejection)
        throw new CannotRewrite('its types do not fit together, or it is a whole array of no fixed size');
      if (!(error instanceof UnknownName)) throw error;
      unknown = error;
    }
  }
  throw unknown ?? new CannotRewrite(`no statement of this kernel starts at line ${line}`);
}
