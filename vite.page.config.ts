import { defineConfig } from 'vite';

// One script that defines no globals: it runs in the user's pages, before their own.
export default defineConfig({
  root: import.meta.dirname,
  build: {
    lib: {
      entry: 'main/drivers/webgpu/capture/page/main.ts',
      formats: ['iife'],
      name: 'capture',
      fileName: () => 'capture.js',
    },
    outDir: 'out/page',
    emptyOutDir: false,
    target: 'chrome140',
    minify: false,
  },
});
