import { homedir } from 'node:os';

/** For a path typed into the app, which no shell has seen. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}
