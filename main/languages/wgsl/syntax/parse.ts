import {
  firstError,
  parseSrcModule,
  WeslParseError,
  type AliasElem,
  type ConstAssertElem,
  type ConstElem,
  type DeclIdentElem,
  type ExpressionElem,
  type FnElem,
  type GlobalVarElem,
  type HasAttributes,
  type ModuleElem,
  type OverrideElem,
  type StructElem,
  type TypedDeclElem,
} from 'wesl/core';
import { formatBytes } from '../../../../shared/format.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { nameInvisible } from '../../../../shared/stray-character.ts';
import { fail, unsupported } from '../../../ir/error.ts';
import { indexSource, type Source, type Span } from '../../../ir/source.ts';
import { maskForWesl } from './wesl-fixes.ts';

export type Declaration = AliasElem | ConstElem | FnElem | GlobalVarElem | OverrideElem | StructElem;

export interface ParsedModule {
  readonly source: Source;
  readonly declarations: ReadonlyMap<string, Declaration>;
  readonly assertions: readonly ConstAssertElem[];
  /** Those named by `enable` and `requires`. */
  readonly extensions: readonly string[];
}

/** One module often backs many pipelines, created close together. */
const CACHED_MODULES = 32;
const leastRecentFirst = new Map<string, ParsedModule>();

export function parseModule(code: string): ParsedModule {
  const module = leastRecentFirst.get(code) ?? collect(code, parseSyntax(code));
  leastRecentFirst.delete(code);
  leastRecentFirst.set(code, module);
  for (const oldest of leastRecentFirst.keys()) {
    if (leastRecentFirst.size <= CACHED_MODULES) break;
    leastRecentFirst.delete(oldest);
  }
  return module;
}

function reject(code: string, span: Span, message: string): never {
  const name = nameInvisible(code.slice(span.start));
  return fail(span, name ? `WGSL does not allow ${name} here` : message);
}

function parseSyntax(code: string): ModuleElem {
  if (code.length > LIMITS.shaderCharacters)
    unsupported({ start: 0, end: 0 }, `A shader of over ${formatBytes(LIMITS.shaderCharacters)}`);
  try {
    const module = { modulePath: 'package::shader', debugFilePath: 'shader.wgsl', src: maskForWesl(code) };
    const { moduleElem, diagnostics } = parseSrcModule(module, { keepComments: false });
    const error = firstError(diagnostics);
    return error ? reject(code, error, error.message) : moduleElem;
  } catch (error) {
    if (!(error instanceof WeslParseError)) throw error;
    const [start, end] = error.span;
    return reject(code, { start, end }, firstError(error.diagnostics)?.message ?? 'Invalid syntax');
  }
}

function collect(code: string, module: ModuleElem): ParsedModule {
  const declarations = new Map<string, Declaration>();
  const assertions: ConstAssertElem[] = [];
  const extensions = new Set<string>();
  for (const node of module.decls) {
    switch (node.kind) {
      case 'alias':
      case 'const':
      case 'fn':
      case 'gvar':
      case 'override':
      case 'struct':
        if (declarations.has(nameOf(node))) fail(node, `'${nameOf(node)}' is declared twice`);
        declarations.set(nameOf(node), node);
        break;
      case 'assert':
        assertions.push(node);
        break;
      case 'directive':
        if (node.directive.kind !== 'diagnostic') node.directive.extensions.forEach(({ name }) => extensions.add(name));
        break;
      case 'import':
        fail(node, 'WGSL has no imports');
    }
  }
  return { source: indexSource(code), declarations, assertions, extensions: [...extensions] };
}

export function nameOf({ name }: { name: DeclIdentElem | TypedDeclElem }): string {
  return (name.kind === 'typeDecl' ? name.decl : name).ident.originalName;
}

/** The attribute's arguments, or undefined when the node does not have it. */
export function attributeOf(node: HasAttributes, name: string): ExpressionElem[] | undefined {
  for (const { attribute } of node.attributes ?? []) {
    if (attribute.kind !== '@attribute' || attribute.name !== name) continue;
    return attribute.params?.map(({ expression }) => expression) ?? [];
  }
  return undefined;
}

export function builtinAttributeOf(node: HasAttributes): string | null {
  for (const { attribute } of node.attributes ?? []) if (attribute.kind === '@builtin') return attribute.param.name;
  return null;
}

export function findEntryPoint(module: ParsedModule, name: string | undefined): FnElem {
  const kernels = [...module.declarations.values()].filter(
    (node): node is FnElem => node.kind === 'fn' && attributeOf(node, 'compute') !== undefined,
  );
  const [match, another] = kernels.filter((kernel) => name === undefined || nameOf(kernel) === name);
  if (another) fail(another.name, `The module has several compute entry points: ${kernels.map(nameOf).join(', ')}`);
  const wanted = name === undefined ? '' : ` named '${name}'`;
  return match ?? fail({ start: 0, end: 0 }, `The module has no compute entry point${wanted}`);
}
