import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gpuEnvironment } from '../main/host/adapters.ts';

/** Gives every test an adapter, and keeps it out of the user's own data folder. Returns the clean-up. */
export default async function enterTestEnvironment(): Promise<() => void> {
  const home = mkdtempSync(join(tmpdir(), 'kernelscope-home-'));
  Object.assign(process.env, await gpuEnvironment(), { KERNELSCOPE_HOME: home });
  return () => rmSync(home, { recursive: true, force: true });
}
