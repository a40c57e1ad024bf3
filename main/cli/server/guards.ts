/** Whoever gets past these can run commands as the user. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Any port, because `ssh -L` may forward from a different one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
export const BODY_LIMIT_BYTES = 1024 * 1024;

/** Keeps out other sites open in the same browser, also those that point their own name at 127.0.0.1. */
export function checkSource({ headers: { host = '', origin } }: IncomingMessage): void {
  if (!LOOPBACK_HOST.test(host)) throw new Refusal(403, 'Kernelscope answers only at 127.0.0.1 and localhost.');
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new Refusal(403, 'Kernelscope answers only its own page.');
  }
}

/** Keeps out other users of the machine. */
export function checkToken({ headers: { authorization = '' } }: IncomingMessage, token: string): void {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  if (!timingSafeEqual(digest(authorization), digest(`Bearer ${token}`))) {
    throw new Refusal(401, 'The token is missing or wrong. Open the address that `kernelscope serve` printed.');
  }
}

export async function readJson(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  // Read to the end even past the limit: hanging up on a client that is still sending loses the answer.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= BODY_LIMIT_BYTES) chunks.push(chunk);
  }
  if (size > BODY_LIMIT_BYTES) throw new Refusal(413, `A request may have at most ${BODY_LIMIT_BYTES} bytes.`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    throw new Refusal(400, 'The request is not JSON.');
  }
}
