/** Keeps the shaders that are being edited in the data folder, so that closing the window loses no edit. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../shared/errors.ts';
import { objectRef } from '../trace/objects.ts';
import { getRun, RECORDING } from '../trace/runs.ts';
import type { Trace } from '../trace/trace.ts';
import type { HandlerKit, Handlers } from './handlers.ts';
import { dataFolder } from '../host/paths.ts';

/** A new recording at the same path has other modules. */
function folderOf(trace: Trace): string {
  const key = createHash('sha256').update(`${getRun(trace, RECORDING).startedAt} ${trace.path}`);
  return join(dataFolder(), 'edits', key.digest('hex').slice(0, 32));
}

export function draftHandlers(kit: HandlerKit): Handlers<'listDrafts' | 'saveDraft'> {
  return {
    listDrafts: kit.query((catalog) => {
      const folder = folderOf(catalog.trace);
      const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+\.wgsl$/.test(name)) : [];
      return names.map((name) => {
        const module = objectRef(catalog.trace, parseInt(name));
        return { module, original: catalog.code(module.id), code: readFileSync(join(folder, name), 'utf8') };
      });
    }),
    saveDraft: kit.query(({ trace }, { module, code }) => {
      const folder = folderOf(trace);
      const file = join(folder, `${module}.wgsl`);
      try {
        if (code === null) rmSync(file, { force: true });
        else {
          mkdirSync(folder, { recursive: true, mode: 0o700 });
          writeFileSync(`${file}.${process.pid}`, code);
          renameSync(`${file}.${process.pid}`, file);
        }
        return null;
      } catch (error) {
        throw new UserError(`The edit could not be kept, so save it as a file before you close: ${messageOf(error)}`);
      }
    }),
  };
}
