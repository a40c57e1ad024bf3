/** Makes a checkout ready to run, skipping each step that is already done. With `--tests`, ready to test. */
import { ensureToolchain } from '../main/drivers/vulkan/build/toolchain.ts';
import { findBrowser } from '../main/drivers/webgpu/browser/browser.ts';
import { ensureNativeModules } from '../main/host/setup/native-modules.ts';
import { ensureWindow } from '../main/host/setup/window.ts';
import { BROWSER, hasDisplay, hasProgram, VIRTUAL_DISPLAY, type SystemPackages } from '../main/host/system.ts';
import { ensureFreshBuild } from './fresh-build.ts';
import { attempt } from './steps.ts';
import { ensureTestPython, ensureTestRunners, ensureTestTools, isCi } from './test-tools.ts';

const forTests = process.argv.includes('--tests');

function testPackages(): SystemPackages[] {
  return [
    ...(hasDisplay() || ['xvfb-run', 'xauth'].every(hasProgram) ? [] : [VIRTUAL_DISPLAY]),
    ...(findBrowser() ? [] : [BROWSER]),
  ];
}

// A user who has no window still has the browser view.
attempt(() => ensureWindow(forTests ? testPackages() : undefined), { required: forTests });
if (forTests)
  for (const step of [ensureTestTools, ensureTestPython, ensureTestRunners]) attempt(step, { required: isCi });
// Without the Vulkan layer there is still WebGPU.
attempt(ensureToolchain, { required: isCi });
attempt(ensureNativeModules, { required: true });
attempt(ensureFreshBuild, { required: true });
