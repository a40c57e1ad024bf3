import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{main,renderer,shared,scripts,test}/**/*.test.ts'],
    globalSetup: 'scripts/test-environment.ts',
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: '100%',
    // Most tests run real programs on a software GPU.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
