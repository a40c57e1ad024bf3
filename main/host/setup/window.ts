import { hasDisplay, missingLibraries, WINDOW_LIBRARIES, type SystemPackages } from '../system.ts';
import { ensureElectron } from './electron.ts';
import { installSystemPackages } from './system-packages.ts';

/** `needs` are the packages of a caller that opens windows even where there is no display. */
export function ensureWindow(needs?: readonly SystemPackages[]): void {
  // Also without a display, for its software adapter.
  const { executable } = ensureElectron();
  if (!needs && !hasDisplay()) return;
  installSystemPackages([...(missingLibraries(executable).length > 0 ? [WINDOW_LIBRARIES] : []), ...(needs ?? [])]);
}
