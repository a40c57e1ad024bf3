/** From a kernel's symbol to the name that its author knows it by. */
import koffi from 'koffi';

/** PyTorch's run to a thousand characters. */
const LONGEST_NAME = 100;

let demangler: ((symbol: string, into: null, size: null, status: null) => string | null) | undefined;

/** Its whole declaration, or the symbol itself unless that is C++'s. */
export function demangle(symbol: string): string {
  // Anything else would be read as a type: `f` is float.
  if (!symbol.startsWith('_Z')) return symbol;
  demangler ??= koffi.load('libstdc++.so.6').func('str! __cxa_demangle(const char *, void *, void *, void *)');
  return demangler(symbol, null, null, null) ?? symbol;
}

/** Without its result and its parameters. Template arguments tell kernels apart, so they lose only their namespaces. */
export function shortName(declaration: string): string {
  let end = declaration.length;
  if (declaration.endsWith(')')) {
    let depth = 0;
    do depth += { ')': 1, '(': -1 }[declaration.charAt(--end)] ?? 0;
    while (depth > 0 && end > 0);
  }
  const name = declaration
    .slice(0, end)
    .replace(/^void /, '')
    .replaceAll('(anonymous namespace)::', '')
    .replace(/<.*/, (template) => template.replace(/\b[a-z_]\w*::/g, ''));
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
}

/** Such as `step_c80_0_kernel_1_range_for`: the function, its number, its template instance, its mode and the task. */
const TAICHI_TASK =
  /^(?<kernel>(?:(?<name>.+)_c\d+_\d+(?:_(?<mode>reverse|forward|validate)_grad)?|snode_(?<verb>read|writ)er_\d+))_kernel_(?<task>\d+)_(?:serial|range_for|struct_for|mesh_for|listgen|gc)/;
const MODE_SUFFIXES: Readonly<Record<string, string>> = { reverse: '.grad', forward: '.dual' };

export interface TaichiTask {
  /** The same for all the tasks of one compiled kernel. */
  readonly kernel: string;
  /** As under Vulkan, but that the symbol names neither a method's class nor a field. */
  readonly name: string;
  readonly task: number;
}

export function taichiTaskOf(symbol: string): TaichiTask | undefined {
  const { kernel, name, mode = '', verb, task } = TAICHI_TASK.exec(symbol)?.groups ?? {};
  if (!kernel) return undefined;
  const accessor = verb === 'read' ? 'field.read' : 'field.write';
  return { kernel, name: name ? name + (MODE_SUFFIXES[mode] ?? '') : accessor, task: Number(task) };
}
