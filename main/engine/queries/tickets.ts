import { UserError } from '../../../shared/errors.ts';

/** The long queries under way, by the tickets that their callers gave them. */
export class Tickets {
  private readonly running = new Map<string, AbortController>();

  async use<T>(ticket: string | undefined, work: (signal?: AbortSignal) => Promise<T>): Promise<T> {
    if (ticket === undefined) return work();
    const control = new AbortController();
    this.running.set(ticket, control);
    try {
      return await work(control.signal);
    } finally {
      this.running.delete(ticket);
    }
  }

  cancel(ticket: string): void {
    this.running.get(ticket)?.abort(new UserError('Cancelled.'));
  }
}
