import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'electron-vite';

const fromRoot = (path: string): string => join(import.meta.dirname, path);

const workers = readdirSync(fromRoot('main'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.worker.ts'))
  .map((file) => [basename(file, '.ts'), fromRoot(join('main', file))]);

const entries: Record<string, string> = {
  cli: fromRoot('main/cli/main.ts'),
  app: fromRoot('main/app/main.ts'),
  engine: fromRoot('main/engine/engine-process.ts'),
  'adapter-probe': fromRoot('main/host/adapter-probe.ts'),
  ...Object.fromEntries(workers),
};

/** Node loads a package's hundred files several times slower than one bundle of the parts that are used. */
const BUNDLED_PACKAGES = [
  '@jridgewell/trace-mapping',
  'cli-table3',
  'commander',
  'cross-spawn',
  'csv-stringify',
  'diff',
  'env-paths',
  'jsonc-parser',
  'sirv',
  'wesl',
  'yaml',
  'zod',
];

// No folder is emptied and no name is hashed, so a rebuild does not pull files from under a running program.
// scripts/build.ts removes what is left over.
export default defineConfig({
  main: {
    build: {
      // All but `app` run on the user's Node, which may be older than Electron's.
      target: 'node20.19',
      emptyOutDir: false,
      externalizeDeps: { exclude: BUNDLED_PACKAGES },
      rolldownOptions: {
        input: entries,
        output: {
          chunkFileNames: 'chunks/[name].js',
          minifyInternalExports: false,
          postBanner: ({ name }) => (name === 'cli' ? '#!/usr/bin/env node' : ''),
        },
      },
    },
  },
  preload: {
    build: {
      emptyOutDir: false,
      // A sandboxed preload can be neither an ES module nor require a package.
      externalizeDeps: false,
      rolldownOptions: {
        input: fromRoot('main/app/preload.ts'),
        output: { format: 'cjs', entryFileNames: 'preload.cjs' },
      },
    },
  },
  renderer: {
    root: fromRoot('renderer'),
    plugins: [svelte()],
    build: {
      // `serve` shows the same page in the user's own browser.
      target: 'es2023',
      emptyOutDir: false,
      minify: true,
      // Loaded from this machine, where splitting ECharts off gains nothing.
      chunkSizeWarningLimit: 2000,
      rolldownOptions: {
        input: fromRoot('renderer/index.html'),
        output: {
          entryFileNames: 'assets/[name].js',
          chunkFileNames: 'assets/[name].js',
          assetFileNames: 'assets/[name][extname]',
        },
      },
    },
  },
});
