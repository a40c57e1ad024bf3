import { join } from 'node:path';
import { UserError } from '../../shared/errors.ts';
import type { Example } from '../../shared/model.ts';
import { examplesFolder } from './paths.ts';

/** The first is the one that `npm start` opens. */
export const EXAMPLES: readonly [Example, ...Example[]] = [
  {
    id: 'sort',
    title: 'A sort that needs a sync',
    description: '153 launches share one argument buffer. The keys come out sorted only with a sync after each launch.',
  },
  {
    id: 'prefix-sum',
    title: 'Prefix sum',
    description: 'Ten launches that pass 1,024 numbers back and forth between two buffers.',
  },
  {
    id: 'particles',
    title: 'Particles',
    description: 'An array of structs with padding, a counter, and an indirect launch sized on the GPU.',
  },
];

export function exampleCommand(id: string): string[] {
  if (!EXAMPLES.some((example) => example.id === id)) {
    throw new UserError(`There is no example "${id}". There are ${EXAMPLES.map((example) => example.id).join(', ')}.`);
  }
  return [process.execPath, join(examplesFolder, `${id}.mjs`)];
}
