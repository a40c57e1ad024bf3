/** Where all threads of a workgroup are sure to pass together, so that a barrier may stand. It errs toward "not sure". */
import { isSubgroupBuiltin } from '../builtins.ts';
import type { BuiltinInput, Expression, Kernel, KernelFunction, Reference, Statement } from '../ir.ts';
import { childrenOf, rootOf } from '../walk.ts';

const UNIFORM_INPUTS: readonly BuiltinInput[] = [
  'workgroup_id',
  'workgroup_index',
  'num_workgroups',
  'subgroup_size',
  'num_subgroups',
];

export interface UniformGaps {
  readonly before: ReadonlySet<Statement>;
  readonly after: ReadonlySet<Statement>;
}

/** The labels that only some threads jump to. Null is the function's end. */
type Escapes = (number | null)[];

class Uniformity implements UniformGaps {
  readonly before = new Set<Statement>();
  readonly after = new Set<Statement>();
  /** Variables, named values and the results of functions. */
  private readonly varying = new Set<object>();
  /** Functions that only some threads call, and loops that threads leave at different times. */
  private readonly divergent = new Set<KernelFunction | Statement>();
  private current: KernelFunction;

  /** Whether a barrier may depend on what all threads load from one place in memory that can be written. */
  private readonly trustsSharedLoads: boolean;

  constructor({ functions, entryPoint, rules }: Kernel) {
    this.trustsSharedLoads = !rules.checksUniformity;
    this.current = entryPoint;
    for (let known = -1; known < this.varying.size + this.divergent.size;) {
      known = this.varying.size + this.divergent.size;
      this.before.clear();
      this.after.clear();
      for (this.current of functions) this.sequence(this.current.body, this.divergent.has(this.current));
    }
  }

  private sequence(body: readonly Statement[], isSplit: boolean): Escapes {
    const escapes: Escapes = [];
    for (const statement of body) {
      const startsSplit = isSplit || escapes.length > 0;
      if (!startsSplit) this.before.add(statement);
      escapes.push(...this.statement(statement, startsSplit));
      if (!isSplit && escapes.length === 0) this.after.add(statement);
    }
    return escapes;
  }

  private statement(node: Statement, isSplit: boolean): Escapes {
    const varies = (expression: Expression | Reference | null): boolean =>
      !!expression && this.varies(expression, isSplit);
    const taint = (target: object, isVarying: boolean): Escapes => {
      if (isVarying) this.varying.add(target);
      return [];
    };
    const leaving = (label: number | undefined, escapes: Escapes): Escapes => escapes.filter((to) => to !== label);
    switch (node.kind) {
      case 'block':
        return leaving(node.label, this.sequence(node.body, isSplit));
      case 'let':
        return taint(node.value, varies(node.initializer));
      case 'var':
        return taint(node.variable, varies(node.variable.initializer));
      case 'store': {
        const root = rootOf(node.reference);
        const isVarying = [node.reference, node.value].map(varies).includes(true) || isSplit;
        return root.kind === 'variable' ? taint(root.variable, isVarying) : [];
      }
      case 'evaluate':
        varies(node.expression);
        return [];
      case 'if': {
        const splits = varies(node.condition) || isSplit;
        return [node.accept, node.reject].flatMap((body) => this.sequence(body, splits));
      }
      case 'switch': {
        const splits = varies(node.selector) || isSplit;
        return leaving(
          node.label,
          node.cases.flatMap(({ body }) => this.sequence(body, splits)),
        );
      }
      case 'loop': {
        const splits = isSplit || this.divergent.has(node);
        const testsVary = [node.condition, node.breakIf].map((test) => !!test && this.varies(test, splits));
        const escapes = [node.body, node.continuing].flatMap((body) => this.sequence(body, splits));
        if (testsVary.includes(true) || escapes.length > 0) this.divergent.add(node);
        return leaving(node.label, escapes);
      }
      case 'return':
        taint(this.current, varies(node.value) || isSplit);
        return isSplit ? [null] : [];
      default:
        return isSplit ? [node.label] : [];
    }
  }

  /** For a reference, whether its place does. */
  private varies(node: Expression | Reference, isSplit: boolean): boolean {
    if (node.kind === 'logical') {
      const left = this.varies(node.left, isSplit);
      return this.varies(node.right, isSplit || left) || left;
    }
    const parts = childrenOf(node).map((child) => this.varies(child as Expression, isSplit));
    const isAny = parts.includes(true);
    switch (node.kind) {
      case 'value':
        return this.varying.has(node.value);
      case 'input':
        return !UNIFORM_INPUTS.includes(node.input);
      case 'atomic':
        return true;
      case 'builtin':
        return node.name !== 'workgroupUniformLoad' && (isAny || isSubgroupBuiltin(node.name));
      case 'load':
        return isAny || this.holdsVarying(node.reference);
      case 'address': {
        const root = rootOf(node.reference);
        // What is stored through a pointer is not followed.
        if (root.kind === 'variable') this.varying.add(root.variable);
        return isAny;
      }
      case 'call':
        if (isSplit) this.divergent.add(node.callee);
        node.callee.parameters.forEach((parameter, i) => parts[i] && this.varying.add(parameter));
        return this.varying.has(node.callee);
      default:
        return isAny;
    }
  }

  private holdsVarying(reference: Reference): boolean {
    const { space, access } = reference;
    if (access === 'read') return false;
    if (space !== 'function' && !this.trustsSharedLoads) return true;
    if (space !== 'function' && space !== 'private') return false;
    const root = rootOf(reference);
    return root.kind !== 'variable' || this.varying.has(root.variable);
  }
}

export function uniformGaps(kernel: Kernel): UniformGaps {
  return new Uniformity(kernel);
}
