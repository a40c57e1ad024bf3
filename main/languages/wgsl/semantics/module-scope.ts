import type { FnElem } from 'wesl/core';
import { checkInitializer, checkOverride, checkStruct, checkVariable } from './declaration.ts';
import { expectConstant } from './expression.ts';
import { checkType } from './type.ts';
import { Rejection } from '../../../ir/error.ts';
import type { KernelFunction } from '../../../ir/ir.ts';
import type { Declaration, ParsedModule } from '../syntax/parse.ts';
import type { Meaning, Scope } from './scope.ts';
import { inDependencyOrder } from '../syntax/static-use.ts';

type FunctionChecker = (node: FnElem, scope: Scope) => KernelFunction;

/** Checks a module's declarations as they are asked for, so that what a kernel does not use cannot make it fail. */
export class ModuleScope implements Scope {
  readonly code: string;
  private readonly module: ParsedModule;
  private readonly overrides: Readonly<Record<string, number>>;
  private readonly checkFunction: FunctionChecker;
  private readonly checked = new Map<Declaration, Meaning | Rejection>();
  private ids = 0;

  constructor(module: ParsedModule, overrides: Readonly<Record<string, number>>, checkFunction: FunctionChecker) {
    this.code = module.source.code;
    this.module = module;
    this.overrides = overrides;
    this.checkFunction = checkFunction;
  }

  nextId(): number {
    return this.ids++;
  }

  lookup(name: string): Meaning | undefined {
    const declaration = this.module.declarations.get(name);
    if (!declaration) return undefined;
    if (!this.checked.has(declaration)) {
      // Dependencies go first, so that checking one declaration never recurses into another.
      for (const next of inDependencyOrder(this.module, declaration, (known) => this.checked.has(known))) {
        this.checked.set(next, this.tryCheck(next));
      }
    }
    const meaning = this.checked.get(declaration);
    if (meaning instanceof Rejection) throw meaning;
    return meaning;
  }

  /** A failure waits until the name is needed: the default of an override that was given a value never is. */
  private tryCheck(node: Declaration): Meaning | Rejection {
    try {
      return this.check(node);
    } catch (error) {
      if (error instanceof Rejection) return error;
      throw error;
    }
  }

  private check(node: Declaration): Meaning {
    switch (node.kind) {
      case 'alias':
        return { kind: 'type', type: checkType(node.typeRef, this, node) };
      case 'struct':
        return { kind: 'type', type: checkStruct(node, this) };
      case 'const':
        return { kind: 'constant', constant: expectConstant(checkInitializer(node, this)) };
      case 'override':
        return { kind: 'constant', constant: checkOverride(node, this, this.overrides) };
      case 'gvar':
        return { kind: 'variable', variable: checkVariable(node, this) };
      case 'fn':
        return { kind: 'function', callee: this.checkFunction(node, this) };
    }
  }
}
