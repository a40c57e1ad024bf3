import type { Sink } from '../../../recording/frames.ts';
import { MESSAGE } from '../capture/page/settings.ts';

/**
 * What one page or worker sends. Its calls go to the spool after the verdicts on them, and wait here for those, because
 * it may end at any moment.
 */
export class PageStream {
  private readonly held: Buffer[] = [];

  constructor(
    readonly session: string,
    readonly context: number,
    private readonly sink: Sink,
  ) {}

  receive(message: string): void {
    const [kind, body] = [message[0], message.slice(1)];
    if (kind === MESSAGE.release) this.release(Number(body));
    else if (kind === MESSAGE.held) this.held.push(Buffer.from(body, 'base64'));
    else this.sink([Buffer.from(body, 'base64')]);
  }

  release(count = this.held.length): void {
    for (const bytes of this.held.splice(0, count)) this.sink([bytes]);
  }
}
