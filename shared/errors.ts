/** A failure whose message tells the user the cause; anything else is a bug, and is shown with its stack. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const SYSTEM_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EFBIG: 'the disk is full',
  EDQUOT: 'the disk is over its quota',
};

export function codeOf(error: unknown): string {
  return (error as { readonly code?: string } | null | undefined)?.code ?? '';
}

/** A system error as a clause. `own` has the codes that mean something more exact to the caller. */
export function systemProblem(error: unknown, own: Readonly<Record<string, string>> = {}): string {
  return own[codeOf(error)] ?? SYSTEM_PROBLEMS[codeOf(error)] ?? messageOf(error);
}

export function describeFailure(error: unknown): string {
  return error instanceof Error && !(error instanceof UserError) ? (error.stack ?? error.message) : messageOf(error);
}
