/** A failure whose message tells the user the cause; anything else is a bug, and is shown with its stack. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function describeFailure(error: unknown): string {
  return error instanceof Error && !(error instanceof UserError) ? (error.stack ?? error.message) : messageOf(error);
}
