import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import type { EngineEvent } from '../../../shared/api.ts';
import { CONTENT_SECURITY_POLICY } from '../../../shared/content-security-policy.ts';
import { UserError } from '../../../shared/errors.ts';
import { BODY_LIMIT_BYTES } from './guards.ts';
import { startServer, type RunningServer } from './server.ts';

const folder = mkdtempSync(join(tmpdir(), 'kernelscope-server-'));
const staticFolder = join(folder, 'renderer');
mkdirSync(staticFolder);
writeFileSync(join(staticFolder, 'index.html'), 'the page');
writeFileSync(join(folder, 'private.txt'), 'not for the browser');
afterAll(() => rmSync(folder, { recursive: true }));

const listeners = new Set<(event: EngineEvent) => void>();
const engine = {
  call: vi.fn(async (method: string, request: unknown) => ({ value: [method, request] })),
  subscribe(listener: (event: EngineEvent) => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  },
};
const options = { engine, staticFolder, initialTrace: '/traces/a.ktrace', port: 0 };
const CALL = JSON.stringify({ method: 'listExamples', request: {} });

let server: RunningServer;
beforeEach(async () => {
  engine.call.mockClear();
  server = await startServer(options);
});
afterEach(() => server.close());

const bearer = ({ url }: RunningServer) => ({ authorization: `Bearer ${url.split('#token=')[1]}` });

/** Not fetch(), which lets no one set Host. */
async function open(path: string, headers: OutgoingHttpHeaders, body?: string): Promise<IncomingMessage> {
  const method = body === undefined ? 'GET' : 'POST';
  const sent = request({ host: '127.0.0.1', port: server.port, path, method, headers }).end(body);
  return (await once(sent, 'response'))[0];
}

async function ask(path: string, headers: OutgoingHttpHeaders = {}, body?: string) {
  const response = await open(path, headers, body);
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test('the page needs no token, and comes with the content security policy', async () => {
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  expect(await ask('/')).toMatchObject({
    status: 200,
    body: 'the page',
    headers: { 'content-security-policy': CONTENT_SECURITY_POLICY },
  });
});

test('calls reach the engine, and the initial trace is told', async () => {
  expect((await ask('/api/call', bearer(server), CALL)).body).toBe('{"value":["listExamples",{}]}');
  expect((await ask('/api/initial-trace', bearer(server))).body).toBe('"/traces/a.ktrace"');
});

test('events arrive one to a line until the page goes', async () => {
  const response = await open('/api/events', bearer(server));
  const event: EngineEvent = { type: 'output', job: '1', stream: 'stdout', text: 'two\nlines' };
  for (const listener of listeners) listener(event);
  const lines = createInterface(response);
  expect(JSON.parse((await once(lines, 'line'))[0])).toEqual(event);
  lines.close();
  response.destroy();
  await expect.poll(() => listeners.size, { timeout: 60_000 }).toBe(0);
});

test.each([
  ['/api/call', CALL],
  ['/api/initial-trace', undefined],
  ['/api/events', undefined],
])("%s wants this server's token", async (path, body) => {
  const other = await startServer(options);
  onTestFinished(() => other.close());
  for (const headers of [{}, { authorization: 'Bearer ' }, bearer(other)]) {
    expect((await ask(path, headers, body)).status).toBe(401);
  }
  expect(engine.call).not.toHaveBeenCalled();
});

test.each([
  { host: 'other.example' },
  { host: '127.0.0.1.other.example' },
  { host: 'other.example', origin: 'http://other.example' },
  { origin: 'https://other.example' },
  { origin: 'null' },
  { host: 'localhost:9000', origin: 'http://localhost:9001' },
])('a request with the headers %o is refused, token or not', async (headers) => {
  expect((await ask('/api/call', { ...bearer(server), ...headers }, CALL)).status).toBe(403);
  expect((await ask('/', headers)).status).toBe(403);
  expect(engine.call).not.toHaveBeenCalled();
});

test.each(['localhost:9000', '127.0.0.1:9000', '[::1]:9000'])('a tunnel that starts at %s works', async (host) => {
  expect((await ask('/api/call', { ...bearer(server), host, origin: `http://${host}` }, CALL)).status).toBe(200);
});

test.each([
  ['is not JSON', '{', 400],
  ['is not a call', '{"method":1}', 400],
  ['is too large', CALL.padEnd(BODY_LIMIT_BYTES + 1), 413],
])('a body that %s is refused with a reason', async (_, body, status) => {
  const response = await ask('/api/call', bearer(server), body);
  expect([response.status, JSON.parse(response.body)]).toEqual([status, { error: expect.any(String) }]);
  expect(engine.call).not.toHaveBeenCalled();
});

test.each(['/../private.txt', '/%2e%2e/private.txt', '/..%2fprivate.txt'])('%s is not served', async (path) => {
  expect((await ask(path)).status).toBe(404);
});

test('an impossible range costs only its own request', async () => {
  await expect(ask('/', { range: 'bytes=5-2' })).rejects.toThrow('socket hang up');
  expect((await ask('/')).status).toBe(200);
});

test('a port in use is a user error', async () => {
  await expect(startServer({ ...options, port: server.port })).rejects.toEqual(
    new UserError(`Cannot serve on port ${server.port}: it is in use.`),
  );
});
