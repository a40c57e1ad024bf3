import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const TESTS = ['**/*.test.ts', 'test/**'];

/** scripts/import-rules.ts has the rules between folders. */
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
  {
    files: ['{shared,renderer}/**', 'main/drivers/webgpu/capture/{,page/}*.ts', 'main/recording/frames.ts'],
    ignores: TESTS,
    rules: { 'no-restricted-imports': ['error', { patterns: NO_NODE }] },
  },
);
