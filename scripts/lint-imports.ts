/** Holds the source in the current folder to import-rules.ts. Types and lazy imports count, and tests are exempt. */
import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import ts from 'typescript';
import { importProblems, type Import } from './import-rules.ts';

function importsOf(from: string): Import[] {
  const text = readFileSync(from, 'utf8');
  const code = from.endsWith('.svelte')
    ? (text.match(/(?<=<script[^>]*>)[^]*?(?=<\/script>)/g) ?? []).join('\n')
    : text;
  return ts
    .preProcessFile(code)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => ({ from, to: posix.join(posix.dirname(from), fileName) }));
}

const files = ['main', 'renderer', 'shared']
  .flatMap((top) =>
    readdirSync(top, { recursive: true, encoding: 'utf8' }).map((file) => [top, ...file.split(sep)].join('/')),
  )
  .filter((file) => /(?<!\.test)\.(ts|svelte)$/.test(file));
for (const problem of importProblems(files.flatMap(importsOf))) {
  console.error(problem);
  process.exitCode = 1;
}
