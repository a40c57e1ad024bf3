/** Loads NVIDIA's libraries, which are there only where a driver or a toolkit is installed. */
import koffi from 'koffi';
import { UserError } from '../../../shared/errors.ts';

/** A handle or a device address. */
export type Handle = number | bigint;

export interface Library {
  /** Binds a function that returns a status, and throws for any but success. Types are in koffi's notation. */
  bind(name: string, parameters: string): (...args: unknown[]) => void;
  /** The same, returning whatever it returns. */
  raw<Result>(declaration: string): (...args: unknown[]) => Result;
}

export function loadLibrary(
  names: readonly string[],
  missing: string,
  explain: (library: Library, name: string, status: number) => string,
): Library {
  for (const name of names) {
    let loaded: ReturnType<typeof koffi.load>;
    try {
      loaded = koffi.load(name);
    } catch {
      continue;
    }
    const library: Library = {
      raw: (declaration) => loaded.func(declaration),
      bind(symbol, parameters) {
        const call = library.raw<number>(`int ${symbol}(${parameters})`);
        return (...args) => {
          const status = call(...args);
          if (status !== 0) throw new UserError(explain(library, symbol, status));
        };
      },
    };
    return library;
  }
  throw new UserError(missing);
}

/** Calls a function whose first parameter is where it puts its result. */
export function output<T = Handle>(call: (...args: unknown[]) => void, ...rest: unknown[]): T {
  const result = [0];
  call(result, ...rest);
  return result[0] as T;
}

export function cString(bytes: Buffer): string {
  return bytes.toString('utf8', 0, bytes.indexOf(0));
}
