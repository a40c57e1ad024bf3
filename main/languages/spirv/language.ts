import { Lru } from '../../../shared/lru.ts';
import { Rejection, withLocatedErrors } from '../../ir/error.ts';
import { indexSource } from '../../ir/source.ts';
import type { Language } from '../language.ts';
import { isSpirv } from './binary/module.ts';
import { compileKernel } from './compile.ts';
import { Reading } from './reading.ts';
import { reflectKernel } from './reflect.ts';
import { describeRejection } from './text/listing.ts';

/** A module is read for its text, then for what it binds and then for its code, and for each pipeline that is made of it. */
const readings = new Lru<string, Reading | Rejection>(16);

function read(code: Uint8Array): Reading | Rejection {
  return readings.get(Buffer.from(code.buffer, code.byteOffset, code.length).toString('latin1'), () => {
    try {
      return new Reading(code);
    } catch (error) {
      if (error instanceof Rejection) return error;
      throw error;
    }
  });
}

function withReading<T>(code: Uint8Array, work: (reading: Reading) => T): T {
  const reading = read(code);
  return withLocatedErrors(reading instanceof Reading ? reading.text.source.code : '', () => {
    if (reading instanceof Rejection) throw reading;
    return work(reading);
  });
}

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
};
