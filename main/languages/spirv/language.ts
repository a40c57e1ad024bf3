import { indexSource } from '../../ir/source.ts';
import type { Language } from '../language.ts';
import { isSpirv } from './binary/module.ts';
import { compileKernel } from './compile.ts';
import { Reading } from './reading.ts';
import { read, withReading } from './readings.ts';
import { reflectKernel } from './reflect.ts';
import { constantNamed, constantNames } from './specialization.ts';
import { describeRejection } from './text/listing.ts';

export const spirv: Language<Uint8Array> = {
  name: 'spv',
  accepts: (code): code is Uint8Array => typeof code !== 'string' && isSpirv(code),
  sourceOf(code) {
    const reading = read(code);
    return reading instanceof Reading ? reading.text.source : indexSource(`${describeRejection(reading)}\n`);
  },
  reflect: (code, entry) => withReading(code, (reading) => reflectKernel(reading, entry)),
  // Embedded source may be shared by any of them.
  entryPointsReaching: (code) => withReading(code, ({ module }) => module.entryPoints.map(({ name }) => name)),
  compile: (code, entry) => withReading(code, (reading) => compileKernel(reading, entry)),
  constantNames: (code) => (read(code) instanceof Reading ? withReading(code, constantNames) : []),
  constantNamed: (code, entry, name) =>
    read(code) instanceof Reading ? withReading(code, (reading) => constantNamed(reading, entry, name)) : undefined,
  loadRewriter: async () => (await import('./rewrite/rewriter.ts')).rewriter,
};
