/** Small JSON files in the data folder, which the app can do without. */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { z } from 'zod';
import { messageOf, UserError } from '../../shared/errors.ts';
import { dataFolder } from '../host/paths.ts';

/** Undefined if there is none yet, or it is damaged; the next write starts a new one. */
export function readDataFile<T>(name: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(join(dataFolder(), name), 'utf8')));
  } catch {
    return undefined;
  }
}

export function writeDataFile(name: string, value: unknown): void {
  const file = join(dataFolder(), name);
  try {
    mkdirSync(dataFolder(), { recursive: true });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(value));
    renameSync(`${file}.${process.pid}`, file);
  } catch (error) {
    throw new UserError(`${file} could not be written: ${messageOf(error)}`);
  }
}
