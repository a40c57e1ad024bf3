/** Lists the entries of the suppressions files, and takes one out. */
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ListedSuppression } from '../../../shared/api.ts';
import { UserError } from '../../../shared/errors.ts';
import type { Trace } from '../../trace/trace.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { itemTexts, withoutItem } from './json-list.ts';
import { findSuppressionsFiles, readSuppressions, replaceFile } from './suppressions.ts';

function listSuppressions(trace: Trace): ListedSuppression[] {
  const files = findSuppressionsFiles(trace).filter((file) => existsSync(file));
  return files.flatMap((file) => {
    // First, since it refuses a file that is not right.
    readSuppressions(file);
    return itemTexts(readFileSync(file, 'utf8'), file).map(({ text, value }) => ({
      file: resolve(file),
      text,
      entry: value as ListedSuppression['entry'],
    }));
  });
}

export function suppressionHandlers(kit: HandlerKit): Handlers<'listSuppressions' | 'removeSuppression'> {
  return {
    listSuppressions: kit.query(({ trace }) => listSuppressions(trace)),
    removeSuppression: kit.query(({ trace }, { file, text }) => {
      // By its text and not its place, since the user may have edited the file meanwhile.
      const inFile = listSuppressions(trace).filter((listed) => listed.file === file);
      const index = inFile.findIndex((listed) => listed.text === text);
      if (index < 0) throw new UserError(`${file} no longer has that entry.`);
      replaceFile(file, withoutItem(readFileSync(file, 'utf8'), file, index));
      return null;
    }),
  };
}
