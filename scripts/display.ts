import { hasDisplay } from '../main/host/system.ts';

/** The command that runs Node with `args`, on a virtual display where there is no real one. */
export function nodeOnDisplay(args: readonly string[]): [file: string, args: string[]] {
  const virtualDisplay = ['--auto-servernum', '--server-args=-screen 0 1920x1080x24'];
  return hasDisplay() ? [process.execPath, [...args]] : ['xvfb-run', [...virtualDisplay, process.execPath, ...args]];
}
