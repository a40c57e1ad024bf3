import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long a program gets to act on SIGTERM. */
const GRACE_MS = 2000;
export const HAS_GROUPS = process.platform !== 'win32';

/** A shell or `npm run` has children of its own, so the whole group that `leader` started is stopped. */
export async function stopGroup(leader: number | undefined): Promise<void> {
  if (leader === undefined) return;
  if (!HAS_GROUPS) return void execFile('taskkill', ['/pid', String(leader), '/t', '/f'], () => {});
  try {
    process.kill(-leader, 'SIGTERM');
    await sleep(GRACE_MS);
    process.kill(-leader, 'SIGKILL');
  } catch {
    // They have all ended.
  }
}
