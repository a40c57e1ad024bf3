/** The renderer and the engine's API over HTTP; docs/setup.md has the protocol. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';
import { z } from 'zod';
import { CONTENT_SECURITY_POLICY } from '../../../shared/content-security-policy.ts';
import { messageOf, UserError } from '../../../shared/errors.ts';
import type { EngineSupervisor } from '../../engine/supervisor.ts';
import { checkSource, checkToken, readJson, Refusal } from './guards.ts';

type Engine = Pick<EngineSupervisor, 'call' | 'subscribe'>;

export interface ServerOptions {
  readonly engine: Engine;
  readonly staticFolder: string;
  readonly initialTrace: string | null;
  /** 0 takes any free port. */
  readonly port: number;
}

export interface RunningServer {
  readonly port: number;
  /** The token is in the fragment, which a browser never sends. */
  readonly url: string;
  close(): Promise<void>;
}

const HEADERS = new Map([
  ['Content-Security-Policy', CONTENT_SECURITY_POLICY],
  ['Cross-Origin-Opener-Policy', 'same-origin'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['X-Content-Type-Options', 'nosniff'],
  ['Cache-Control', 'no-store'],
]);
const EVENT_BACKLOG_LIMIT_BYTES = 64 * 1024 * 1024;
const callBody = z.object({ method: z.string(), request: z.unknown() });

export async function startServer({ engine, staticFolder, initialTrace, port }: ServerOptions): Promise<RunningServer> {
  const token = randomBytes(24).toString('base64url');
  // `dev` looks at the disk for each request, so a rebuild needs no restart.
  const serveFile = sirv(staticFolder, { dev: true });

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    checkSource(request);
    if (!request.url?.startsWith('/api/')) return serveFile(request, response);
    checkToken(request, token);
    switch (`${request.method} ${request.url}`) {
      case 'POST /api/call': {
        const { data } = callBody.safeParse(await readJson(request));
        if (!data) throw new Refusal(400, 'A call is { method, request }.');
        return sendJson(response, 200, await engine.call(data.method, data.request));
      }
      case 'GET /api/initial-trace':
        return sendJson(response, 200, initialTrace);
      case 'GET /api/events':
        return streamEvents(engine, response);
      default:
        throw new Refusal(404, 'There is no such endpoint.');
    }
  }

  const server = createServer((request, response) => {
    response.setHeaders(HEADERS);
    route(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, error instanceof Refusal ? error.status : 500, { error: messageOf(error) });
    });
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const inUse = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new UserError(`Cannot serve on port ${port}: ${inUse ? 'it is in use' : messageOf(error)}.`);
  }

  const address = server.address() as AddressInfo;
  return {
    port: address.port,
    url: `http://127.0.0.1:${address.port}/#token=${token}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
}

function streamEvents(engine: Engine, response: ServerResponse): void {
  const unsubscribe = engine.subscribe((event) => {
    // A stalled tunnel would otherwise keep all of a program's output in memory.
    if (response.writableLength > EVENT_BACKLOG_LIMIT_BYTES) response.destroy();
    else response.write(`${JSON.stringify(event)}\n`);
  });
  response.on('close', unsubscribe);
  response.writeHead(200, { 'Content-Type': 'application/x-ndjson' }).flushHeaders();
}
