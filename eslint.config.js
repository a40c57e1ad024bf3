import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const TESTS = ['**/*.test.ts', 'test/**'];

/** Imports run one way; docs/architecture.md has the order. */
function forbidImports(files, folders, more = []) {
  const patterns = [{ regex: `^(\\.\\./)+(main/)?(${folders.join('|')})/`, message: 'Imports run one way.' }, ...more];
  return { files, ignores: TESTS, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const ABOVE_ENGINE = ['app', 'cli', 'renderer'];
const ABOVE_ANALYSIS = [...ABOVE_ENGINE, 'engine'];
const ABOVE_TRACE = [...ABOVE_ANALYSIS, 'analysis', 'replay', 'formats'];
const NO_NODE = [{ regex: '^node:', message: 'This code also runs in a page.' }];

export default defineConfig(
  { ignores: ['out', 'dist', '.runtime', '.gpu', 'test-results'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  {
    languageOptions: {
      globals: {
        ...globals.node,
        ...globals.browser,
        GPUBufferUsage: 'readonly',
        GPUMapMode: 'readonly',
        GPUShaderStage: 'readonly',
        GPUTextureUsage: 'readonly',
      },
    },
    rules: { eqeqeq: 'error' },
  },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    files: ['{main,renderer,shared}/**/*.{ts,svelte}'],
    ignores: TESTS,
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  forbidImports(['main/engine/**'], ABOVE_ENGINE),
  forbidImports(['main/{analysis,replay,formats}/**'], ABOVE_ANALYSIS),
  forbidImports(['main/{trace,wgsl}/**'], ABOVE_TRACE),
  forbidImports(['main/drivers/webgpu/capture/{,page/}*.ts'], [...ABOVE_TRACE, 'trace', 'wgsl'], NO_NODE),
  forbidImports(['shared/**', 'renderer/**'], ['main'], NO_NODE),
);
