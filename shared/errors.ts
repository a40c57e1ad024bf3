/** A failure whose message tells the user the cause; anything else is a bug, and is shown with its stack. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
