/** Colours WGSL, GLSL and HLSL alike. WGSL reserves the keywords that it lacks. */
import { StreamLanguage, type StringStream } from '@codemirror/language';

const KEYWORDS = new Set(
  `alias break case const const_assert continue continuing default diagnostic discard else enable fn for if let loop
  override requires return struct switch var while coherent do groupshared inout layout precise readonly restrict shared static
  volatile writeonly`.split(/\s+/),
);
const TYPE =
  /^(bool|[iuf]32|f16|vec[234][iufh]?|mat[234]x[234][fh]?|array|atomic|ptr|sampler(_comparison)?|texture_\w+)$/;
const C_TYPE =
  /^(void|(u?int|float|double)(\d+(_t|x\d)?)?|([biud]|[iuf]\d+)?(vec|mat)\d(x\d)?|[iu]?(image|sampler)\dD\w*)$/;
const NUMBER = /^(0x[\da-f]*\.?[\da-f]*(p[+-]?\d+)?|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)[iufh]?/i;
const WORD = /^[\p{XID_Start}_]\p{XID_Continue}*/u;
/** Address spaces and access modes are ordinary names outside a template list. */
const QUALIFIER = /^(function|private|workgroup|uniform|storage|read|write|read_write)$/;

interface State {
  /** WGSL's block comments nest. */
  commentDepth: number;
}

function blockComment(stream: StringStream, state: State): string {
  while (state.commentDepth > 0 && !stream.eol()) {
    if (stream.match('/*')) state.commentDepth++;
    else if (stream.match('*/')) state.commentDepth--;
    else stream.next();
  }
  return 'comment';
}

function token(stream: StringStream, state: State): string | null {
  if (state.commentDepth > 0) return blockComment(stream, state);
  if (stream.eatSpace()) return null;
  if (stream.match('/*')) {
    state.commentDepth = 1;
    return blockComment(stream, state);
  }
  if (stream.match(/^\/\/.*/)) return 'comment';
  if (stream.match(/^[@#]\w+/)) return 'annotation';
  if (stream.match(NUMBER)) return 'number';
  if (!stream.match(WORD)) {
    stream.next();
    return null;
  }
  const word = stream.current();
  if (KEYWORDS.has(word) || (QUALIFIER.test(word) && stream.match(/^\s*[,>]/, false))) return 'keyword';
  if ((word === 'buffer' || word === 'uniform') && stream.match(/^ \w/, false)) return 'keyword';
  if (word === 'true' || word === 'false') return 'bool';
  return TYPE.test(word) || C_TYPE.test(word) ? 'typeName' : 'variableName';
}

export const shaderLanguage = StreamLanguage.define<State>({
  name: 'shader',
  startState: () => ({ commentDepth: 0 }),
  token,
  languageData: { commentTokens: { line: '//', block: { open: '/*', close: '*/' } } },
});
