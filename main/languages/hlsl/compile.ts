/** HLSL to WGSL, with what it takes to bind the test's buffers. */
import { GENERATED_HEADER } from './source-map.ts';
import { TestError, unsupported } from '../test-error.ts';
import type { Translation, TranslationRequest } from '../translation.ts';
import { finishAtomics } from './atomics.ts';
import { adapt, lineAtOffset, withoutComments } from './dialect.ts';
import { addMarkers, MARKER_DEFINITION, resolveMarkers } from './line-markers.ts';
import { restoreLostNames } from './lost-names.ts';
import type { Slang, SlangParameter } from './slang.ts';

export interface HlslResource extends SlangParameter {
  readonly line: number | null;
  /** The letter of its `register(…)`, if it has one. */
  readonly registerClass: string | null;
}

export interface CompiledHlsl extends Omit<Translation, 'resources'> {
  /** Null for one that is no global of the HLSL. */
  readonly resources: readonly (HlslResource | null)[];
}

const hlslName = (name: string): string => name.replace(/_\d+$/, '');

function refusal(diagnostics: string, { entry, entryLine }: TranslationRequest): TestError {
  const [, file, line, code, message] = /^(.*)\((\d+)\): (?:\w+ )?error (\d+): (.*)/m.exec(diagnostics) ?? [];
  const [, useLine, used] = /^test\((\d+)\): note: see using of '(\w+)'/m.exec(diagnostics) ?? [];
  if (code === '36107')
    return unsupported(Number(useLine ?? line), `${used ?? 'something here'}, which Slang cannot write as WGSL`);
  if (file !== 'test' && message?.includes(`'${entry}'`))
    return new TestError(entryLine, `The shader has no function named ${entry}.`);
  const reason = message ?? /error.*/.exec(diagnostics)?.[0] ?? diagnostics.trim();
  return new TestError(file === 'test' ? Number(line) : null, `Slang, the HLSL compiler, says: ${reason}`);
}

/** Slang numbers every name. No word of WGSL's but these two starts with a capital, so such names are safe to restore. */
function withHlslNames(code: string): string {
  const words = new Set([...(code.match(/\w+/g) ?? []), 'NULL', 'Self']);
  const globals = new Set(code.match(/(?<=var<(?:storage|uniform|workgroup)[^>]*> )[A-Z]\w*_0\b/g));
  return code.replace(/\w+/g, (word) => (globals.has(word) && !words.has(hlslName(word)) ? hlslName(word) : word));
}

export function compileHlsl(slang: Slang, request: TranslationRequest): CompiledHlsl {
  const { text, entry } = request;
  const bare = withoutComments(request.source);
  const { prelude, source, subgroupSize } = adapt(bare, request);
  const attempt = (body: string): ReturnType<Slang> =>
    slang(`${MARKER_DEFINITION}${prelude}#line 1 "test"\n${body}`, entry);
  // Macros can hide where statements start, and the markers then break the source.
  const marked = attempt(addMarkers(source));
  const output = 'code' in marked ? marked : attempt(source);
  if (!('code' in output)) throw refusal(output.diagnostics, request);

  const firstMention = (name: string): number => bare.search(new RegExp(`\\b${name}\\b`));
  const lineOf = (name: string): number | undefined =>
    firstMention(name) < 0 ? undefined : lineAtOffset(bare, firstMention(name));
  const resources: (HlslResource | null)[] = [];
  // Registers of different classes share numbers, and WGSL's bindings may not.
  let code = output.code.replace(/^@binding\(\d+\) @group\(\d+\)( var\S*(?: \w+>)? (\w+))/gm, (_, rest, variable) => {
    const name = hlslName(variable);
    const parameter = output.parameters.find((each) => each.name === name);
    const registerClass =
      new RegExp(`\\b${name}\\s*:\\s*register\\s*\\(\\s*([a-z])`, 'i').exec(bare)?.[1]?.toLowerCase() ?? null;
    resources.push(parameter ? { ...parameter, line: lineOf(name) ?? null, registerClass } : null);
    return `@group(0) @binding(${resources.length - 1})${rest}`;
  });
  // HLSL lets the threads of a wave diverge around its intrinsics.
  code = code
    .replace('enable subgroups;\n', '')
    .replace(/^(?:enable .*\n)*/, (enables) =>
      /subgroup|quad[SB]/.test(code) ? `${enables}enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n` : enables,
    );
  code = resolveMarkers(
    withHlslNames(finishAtomics(restoreLostNames(code))),
    text,
    (name) => lineOf(name) ?? lineOf(hlslName(name)),
  );
  return {
    code: GENERATED_HEADER + code,
    entry: /^@workgroup_size.*\nfn (\w+)/m.exec(code)?.[1] ?? entry,
    resources,
    subgroupSize,
    hasLines: output === marked,
  };
}
