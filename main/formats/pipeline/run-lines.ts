/** What a test's `RUN:` lines ask of the compiler. They are never executed, so each option is honoured, harmless or refused. */
import type { Macro } from '../../languages/translation.ts';
import { TestError, unsupported } from '../../languages/test-error.ts';

interface Word {
  readonly text: string;
  readonly line: number;
}

export interface CompilerOptions {
  readonly macros: readonly Macro[];
  readonly hasHalves: boolean;
  readonly entry: Word | null;
}

const WORD = /%(?:if|else)\b.*?%\{|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\d?>&|[^\s"'\\|&;])+|[|&;]+|\S/g;
const COMPILER = /^(?:.*[/%])?(?:clang[-_])?(?:dxc|clang)(?:_target(?:_lib)?|\.exe)?$/;
const RUNNER = /^(?:.*[/%])?offloader$/;
/** These take a value, which may also be the next word. */
const VALUED = /^(?:--?|\/)(HV|F[cdeho]|[DEIT])(.*)$/s;
/** Diagnostics, optimization, and what makes Vulkan agree with Direct3D, whose rules are followed anyway. */
const HARMLESS =
  /^(?:--?|\/)(?:O[0-3d]|Z[is]|Zpc|Gis|Vd|W.*|Q\w+|nologo|spirv|metal|fspv-[\w=.-]+|fvk-use-(?:dx|scalar)-layout)$/;
const HARMLESS_TO_RUN = /^--?(?:(?:validation|debug)-layer|warp|quiet|api|adapter-regex|[ro])(?:=|$)/;
const CONDITIONAL = /^%(?:if\b|else\b|\}$)/;
/** A file or a redirection. */
const OPERAND = /^(?:%[a-z]|\d?[<>]|[\w./][^=]*\.\w+$)/i;

function unquote(word: string): string {
  return word.replace(
    /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g,
    (_, double?: string, single?: string, escaped?: string) =>
      double?.replace(/\\(["\\])/g, '$1') ?? single ?? escaped ?? '',
  );
}

function commandsOf(text: string): Word[][] {
  const commands: Word[][] = [[]];
  for (const [index, whole] of text.split('\n').entries()) {
    const [, command, continues] = /^\W*RUN:(.*?)(\\?)$/.exec(whole.trimEnd()) ?? [];
    if (command === undefined) continue;
    for (const [word] of command.matchAll(WORD)) {
      if (/^["']$/.test(word)) throw new TestError(index + 1, `This ${word} is never closed.`);
      if (/^[|&;]+$/.test(word)) commands.push([]);
      else commands.at(-1)?.push({ text: unquote(word), line: index + 1 });
    }
    if (!continues) commands.push([]);
  }
  return commands;
}

function macroOf({ text, line }: Word): Macro {
  const [, name, value = '1'] = /^([a-z_]\w*(?:\([\w\s,.]*\))?)(?:=(.*))?$/i.exec(text) ?? [];
  if (!name) throw new TestError(line, `-D needs NAME or NAME=VALUE, and has "${text}".`);
  if (value.includes('%{')) throw unsupported(line, `the substitution in -D${text}`);
  return { name, value: value.replaceAll('%%', '%'), line };
}

function optionsOf(words: readonly Word[]): CompilerOptions {
  const macros = new Map<string, Macro>();
  let [hasHalves, isConditional] = [false, false];
  let entry: Word | null = null;
  const rest = words.values();
  for (const { text, line } of rest) {
    const [, option, joined] = VALUED.exec(text) ?? [];
    const value = option ? joined || (rest.next().value?.text ?? '') : '';
    const enablesHalves = /^(?:--?|\/)enable-16bit-types$/.test(text);
    if (isConditional && (enablesHalves || option === 'D' || option === 'E'))
      throw unsupported(line, `the compiler flag ${text} under %if`);

    if (CONDITIONAL.test(text)) isConditional = text !== '%}';
    else if (enablesHalves) hasHalves = true;
    else if (option === 'E') entry = { text: value, line };
    else if (option === 'D') {
      const macro = macroOf({ text: value, line });
      macros.set(macro.name, macro);
    } else if ((option === 'T' && !/^cs_/.test(value)) || (option === 'HV' && !/^202[1x]$/.test(value)))
      throw unsupported(line, `the compiler flag -${option} ${value}`);
    else if (!option && !HARMLESS.test(text) && !OPERAND.test(text))
      throw unsupported(line, `the compiler flag ${text}`);
  }
  return { macros: [...macros.values()], hasHalves, entry };
}

function meaningOf({ macros, hasHalves, entry }: CompilerOptions): string {
  return JSON.stringify([macros.map(({ name, value }) => [name, value]).sort(), hasHalves, entry?.text]);
}

/** As the suite's tests of its own runner are. */
export function isMeantToFail(text: string): boolean {
  return commandsOf(text).some((words) => words[0]?.text === 'not' && words.some((word) => RUNNER.test(word.text)));
}

/** Null when no line runs a compiler. */
export function compilerOptionsOf(text: string): CompilerOptions | null {
  let found: CompilerOptions | null = null;
  for (const words of commandsOf(text)) {
    const start = words.findIndex((word) => COMPILER.test(word.text) || RUNNER.test(word.text));
    const tool = words[start];
    const [before, after] = [words.slice(0, start), words.slice(start + 1)];
    if (!tool) {
      // A compiler under another name would otherwise lose its macros.
      const macro = words.some((word) => /\.hlsl$/i.test(word.text)) && words.find((word) => /^-D/.test(word.text));
      if (macro) throw unsupported(macro.line, `${macro.text} for ${words[0]?.text}, which is not %dxc_target`);
    } else if (RUNNER.test(tool.text)) {
      const flag = after.find((word) => word.text.startsWith('-') && !HARMLESS_TO_RUN.test(word.text));
      if (flag) throw unsupported(flag.line, `the runner's flag ${flag.text}`);
    } else if (before.some((word) => word.text === 'not')) {
      throw unsupported(tool.line, `\`not ${tool.text}\`, a shader that is meant not to compile`);
    } else {
      const options = optionsOf([...before, ...after]);
      if (found && meaningOf(found) !== meaningOf(options))
        throw unsupported(tool.line, 'a second compilation with other -D, -E or -enable-16bit-types flags');
      found = options;
    }
  }
  return found;
}
