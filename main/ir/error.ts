import { indexSource, locate, type Location, type Span } from './source.ts';

/** The shader is invalid, or has no such kernel. The message ends with the line. */
export class ShaderError extends Error {
  override readonly name: string = 'ShaderError';
  readonly line: number;
  readonly column: number;

  constructor(
    readonly reason: string,
    { line, column }: Pick<Location, 'line' | 'column'>,
  ) {
    super(`${reason} (line ${line})`);
    this.line = line;
    this.column = column;
  }
}

/** The shader may well be valid, but uses something that the IR cannot express. */
export class UnsupportedError extends ShaderError {
  override readonly name: string = 'UnsupportedError';
  readonly feature: string;

  constructor(feature: string, location: Pick<Location, 'line' | 'column'>) {
    super(`${feature} is not supported`, location);
    this.feature = feature;
  }
}

/** An error that knows only its offset, which spares the checker from passing the source to every helper. */
export class Rejection extends Error {
  readonly offset: number;
  readonly unsupported: boolean;

  constructor(message: string, offset: number, unsupported: boolean) {
    super(message);
    this.offset = offset;
    this.unsupported = unsupported;
  }
}

export function fail(span: Span, reason: string): never {
  throw new Rejection(reason, span.start, false);
}

export function unsupported(span: Span, feature: string): never {
  throw new Rejection(feature, span.start, true);
}

/** Runs `work`, turning its rejection into the public error with a line and a column. */
export function withLocatedErrors<T>(code: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    const location = locate(indexSource(code), error.offset);
    throw error.unsupported ? new UnsupportedError(error.message, location) : new ShaderError(error.message, location);
  }
}

/** For callers to whom a shader that cannot be read is an answer, not a failure. */
export function orShaderError<T>(work: () => T): T | ShaderError {
  try {
    return work();
  } catch (error) {
    if (error instanceof ShaderError) return error;
    throw error;
  }
}
