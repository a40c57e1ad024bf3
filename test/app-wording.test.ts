/** No sentence that can reach the app names an option of the command line there. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { inAppWords } from '../renderer/widgets/app-wording.ts';

const root = join(import.meta.dirname, '..');
/** The commands themselves, and what spells out other programs' command lines. */
const TERMINAL_ONLY = /^main\/(cli\/|host\/|engine\/doctor\.ts)|\.test\.ts$/;
const OPTION = /(^|[\s`(])--[a-z]/;
const ARGUMENT = /^--\S+( \S+)?$/;

/** With an X for each value that is filled in. */
function stringsIn(node: ts.Node): string[] {
  const own = ts.isTemplateExpression(node)
    ? [[node.head.text, ...node.templateSpans.map(({ literal }) => literal.text)].join('X')]
    : ts.isStringLiteralLike(node)
      ? [node.text]
      : [];
  ts.forEachChild(node, (child) => void own.push(...stringsIn(child)));
  return own;
}

test('rewords every option that the engine’s messages name', () => {
  const sentences = ['main', 'shared']
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, String(file))))
    .filter((file) => file.endsWith('.ts') && !TERMINAL_ONLY.test(file.replaceAll(sep, '/')))
    .map((file) => readFileSync(join(root, file), 'utf8'))
    .filter((code) => /--[a-z]/.test(code))
    .flatMap((code) => stringsIn(ts.createSourceFile('source.ts', code, ts.ScriptTarget.Latest)))
    .filter((text) => OPTION.test(text) && !ARGUMENT.test(text));
  expect(sentences.length).toBeGreaterThan(10);
  // What fails here needs a line in renderer/widgets/app-wording.ts.
  expect(sentences.map(inAppWords).filter((text) => OPTION.test(text.replace(/`npm [^`]*`/g, '')))).toEqual([]);
});

test.each([
  [
    'WebGPU cannot run without its implied barriers. Use `--sync none` with `--backend cpu` or `--backend cuda`.',
    'WebGPU cannot run without its implied barriers. Choose the cpu backend or the cuda backend.',
  ],
  ['It cannot be rebuilt for a run with `--alias d3d11`.', 'It cannot be rebuilt for a run with alias d3d11.'],
  ['Cannot run make --force --full: no such program.', 'Cannot run make --force --full: no such program.'],
])('words %j for the app', (terminal, app) => {
  expect(inAppWords(terminal)).toBe(app);
});
