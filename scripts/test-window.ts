/** Runs the Playwright tests in the tests' environment. Arguments are passed on. */
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import enterTestEnvironment from './test-environment.ts';

const playwright = [createRequire(import.meta.url).resolve('@playwright/test/cli'), 'test', ...process.argv.slice(2)];

const cleanUp = await enterTestEnvironment();
const { status, error } = spawnSync(process.execPath, playwright, { stdio: 'inherit' });
cleanUp();
if (error) throw error;
process.exitCode = status ?? 1;
