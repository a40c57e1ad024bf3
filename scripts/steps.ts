import { UserError } from '../shared/errors.ts';

/** Says why a step of set-up failed, and goes on unless it is required. */
export function attempt(step: () => unknown, { required }: { required: boolean }): void {
  try {
    step();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    console.error(error.message);
    if (required) process.exit(2);
  }
}
