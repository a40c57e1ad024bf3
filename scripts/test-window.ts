/** Runs the Playwright tests, on a virtual display where there is no real one. Arguments are passed on. */
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { hasDisplay } from '../main/engine/system.ts';
import enterTestEnvironment from './test-environment.ts';

const playwright = [createRequire(import.meta.url).resolve('@playwright/test/cli'), 'test', ...process.argv.slice(2)];
const virtualDisplay = ['--auto-servernum', '--server-args=-screen 0 1920x1080x24'];

const cleanUp = await enterTestEnvironment();
const { status, error } = hasDisplay()
  ? spawnSync(process.execPath, playwright, { stdio: 'inherit' })
  : spawnSync('xvfb-run', [...virtualDisplay, process.execPath, ...playwright], { stdio: 'inherit' });
cleanUp();
if (error) throw error;
process.exitCode = status ?? 1;
