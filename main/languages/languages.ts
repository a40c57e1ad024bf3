import { ShaderError } from '../ir/error.ts';
import { indexSource } from '../ir/source.ts';
import * as all from './all.ts';
import type { Language, ShaderCode } from './language.ts';

/** A translated module is also valid in the language that it was translated to, so translators are asked first. */
export const LANGUAGES = (Object.values(all) as Language[]).sort(
  (a, b) => Number(!a.translator) - Number(!b.translator),
);

function refuse(): never {
  throw new ShaderError('The shader is in no language that Kernelscope reads', { line: 1, column: 1 });
}

const UNKNOWN: Language = {
  name: 'unknown',
  accepts: (code): code is ShaderCode => !LANGUAGES.some((language) => language.accepts(code)),
  sourceOf: (code) => indexSource(typeof code === 'string' ? code : ''),
  reflect: refuse,
  compile: refuse,
  entryPointsReaching: refuse,
};

export function languageOf(code: ShaderCode): Language {
  return LANGUAGES.find((language) => language.accepts(code)) ?? UNKNOWN;
}

/** What a driver is given, since only the cpu backend prints. */
export function withoutPrints<Code extends ShaderCode>(code: Code): Code {
  return (languageOf(code).withoutPrints?.(code) as Code | undefined) ?? code;
}
