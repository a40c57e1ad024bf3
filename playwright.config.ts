import { defineConfig } from '@playwright/test';
import { hasDisplay } from './main/host/system.ts';

export default defineConfig({
  testDir: 'test/e2e',
  testMatch: '*.spec.ts',
  outputDir: 'test-results/window',
  // Windows on one display take focus and the pointer from each other.
  workers: hasDisplay() ? 1 : '100%',
  reporter: 'list',
  forbidOnly: Boolean(process.env.CI),
  // Tests record real programs on a software GPU, often on a busy machine.
  timeout: 180_000,
  expect: { timeout: 60_000 },
});
