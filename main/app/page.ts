/** Serves the renderer from an origin of its own: under file://, `'self'` would mean every file on the machine. */
import { isAbsolute, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { net, protocol } from 'electron';
import { CONTENT_SECURITY_POLICY } from '../../shared/content-security-policy.ts';
import { rendererFolder } from '../host/paths.ts';

const SCHEME = 'kernelscope';
export const PAGE_ORIGIN = `${SCHEME}://app`;
export const PAGE_URL = `${PAGE_ORIGIN}/index.html`;

/** Electron accepts this only before it is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

export function servePage(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const file = join(rendererFolder, new URL(url).pathname);
    const within = relative(rendererFolder, file);
    if (within.startsWith('..') || isAbsolute(within)) return new Response(null, { status: 404 });
    const { body, headers } = await net.fetch(pathToFileURL(file).href);
    return new Response(body, {
      headers: {
        'Content-Type': headers.get('Content-Type') ?? 'application/octet-stream',
        'Content-Security-Policy': CONTENT_SECURITY_POLICY,
      },
    });
  });
}
