import { defineConfig } from '@playwright/test';
import base from '../../playwright.config.ts';

// Installing from a git URL builds Kernelscope, and may compile SQLite.
export default defineConfig({
  ...base,
  testDir: '.',
  outputDir: '../../test-results/install',
  timeout: 900_000,
  workers: 1,
});
