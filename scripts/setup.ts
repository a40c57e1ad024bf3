/** Makes a checkout ready to run, skipping each step that is already done. With `--tests`, ready to test. */
import { UserError } from '../shared/errors.ts';
import { findBrowser } from '../main/engine/page/browser.ts';
import {
  BROWSER,
  hasDisplay,
  hasProgram,
  missingLibraries,
  VIRTUAL_DISPLAY,
  WINDOW_LIBRARIES,
} from '../main/engine/system.ts';
import { ensureElectron } from './setup/electron.ts';
import { ensureFreshBuild } from './setup/fresh-build.ts';
import { ensureNativeModules } from './setup/native-modules.ts';
import { installSystemPackages } from './setup/system-packages.ts';

const forTests = process.argv.includes('--tests');

function ensureWindow(): void {
  // Also without a display, for its software adapter.
  const { executable } = ensureElectron();
  if (!forTests && !hasDisplay()) return;
  installSystemPackages([
    ...(missingLibraries(executable).length > 0 ? [WINDOW_LIBRARIES] : []),
    ...(hasDisplay() || ['xvfb-run', 'xauth'].every(hasProgram) ? [] : [VIRTUAL_DISPLAY]),
    ...(forTests && !findBrowser() ? [BROWSER] : []),
  ]);
}

function attempt(step: () => void, { required }: { required: boolean }): void {
  try {
    step();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    console.error(error.message);
    if (required) process.exit(2);
  }
}

// A user who has no window still has the browser view.
attempt(ensureWindow, { required: forTests });
attempt(ensureNativeModules, { required: true });
attempt(ensureFreshBuild, { required: true });
