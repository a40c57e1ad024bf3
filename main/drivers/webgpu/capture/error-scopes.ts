/**
 * The program's error scopes, kept here instead of in Dawn. A real scope hides all but its first error, and says
 * nothing of the call that raised it. With none open, Dawn reports each error during that very call.
 */
export class ErrorScopes {
  private readonly open: { readonly filter: GPUErrorFilter; error: GPUError | null }[] = [];

  push(filter: GPUErrorFilter): void {
    this.open.push({ filter, error: null });
  }

  /** Undefined when no scope is open. */
  pop(): GPUError | null | undefined {
    return this.open.pop()?.error;
  }

  /** Whether a scope takes this error, which is then not an uncaptured one. */
  capture(filter: GPUErrorFilter, error: GPUError): boolean {
    const scope = this.open.findLast((candidate) => candidate.filter === filter);
    if (scope) scope.error ??= error;
    return scope !== undefined;
  }
}
