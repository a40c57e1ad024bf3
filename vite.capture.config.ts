import { defineConfig } from 'vite';

// One self-contained CommonJS file: it is loaded with `--require` into programs that have none of our packages.
export default defineConfig({
  root: import.meta.dirname,
  ssr: { noExternal: true },
  build: {
    ssr: 'main/drivers/webgpu/capture/node/preload.ts',
    outDir: 'out/capture',
    emptyOutDir: false,
    target: 'node20',
    minify: false,
    rolldownOptions: { output: { format: 'cjs', entryFileNames: 'preload.cjs', codeSplitting: false } },
  },
});
