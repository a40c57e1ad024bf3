import { Lru } from '../../../shared/lru.ts';
import { Rejection, withLocatedErrors } from '../../ir/error.ts';
import { Reading } from './reading.ts';

/** A module is read for its text, then for what it binds and then for its code, and for each pipeline that is made of it. */
const readings = new Lru<string, Reading | Rejection>(16);

export function read(code: Uint8Array): Reading | Rejection {
  return readings.get(Buffer.from(code.buffer, code.byteOffset, code.length).toString('latin1'), () => {
    try {
      return new Reading(code);
    } catch (error) {
      if (error instanceof Rejection) return error;
      throw error;
    }
  });
}

export function withReading<T>(code: Uint8Array, work: (reading: Reading) => T): T {
  const reading = read(code);
  return withLocatedErrors(reading instanceof Reading ? reading.text.source.code : '', () => {
    if (reading instanceof Rejection) throw reading;
    return work(reading);
  });
}
