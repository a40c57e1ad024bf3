import { UserError } from '../../shared/errors.ts';

/** Why a test cannot run, at a line of its file if one is to blame. */
export class TestError extends UserError {
  constructor(
    readonly line: number | null,
    message: string,
  ) {
    super(message);
  }
}

/** `feature` is a noun phrase. */
export function unsupported(line: number | null, feature: string): TestError {
  return new TestError(line, `Not supported: ${feature}.`);
}

/** Starts the message of a `TestError` with its place, as compilers do. */
export async function inFile<T>(file: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TestError)) throw error;
    throw new UserError(`${file}${error.line ? `:${error.line}` : ''}: ${error.message}`);
  }
}
