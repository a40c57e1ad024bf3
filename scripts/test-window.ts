/** Runs the Playwright tests, on a virtual display where there is no real one. Arguments are passed on. */
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { nodeOnDisplay } from './display.ts';
import enterTestEnvironment from './test-environment.ts';

const playwright = [createRequire(import.meta.url).resolve('@playwright/test/cli'), 'test', ...process.argv.slice(2)];

const cleanUp = await enterTestEnvironment();
const { status, error } = spawnSync(...nodeOnDisplay(playwright), { stdio: 'inherit' });
cleanUp();
if (error) throw error;
process.exitCode = status ?? 1;
