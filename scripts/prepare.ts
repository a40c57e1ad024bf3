/** npm runs this after `npm ci`, before packing, and when it installs from a git URL. */
import { ensureToolchain } from '../main/drivers/vulkan/build/toolchain.ts';
import { ensureFreshBuild } from './fresh-build.ts';
import { attempt } from './steps.ts';

attempt(ensureToolchain, { required: false });
ensureFreshBuild();
