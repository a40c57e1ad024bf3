/** npm runs this after `npm ci`, before packing, and when it installs from a git URL. */
import { ensureFreshBuild } from './fresh-build.ts';

ensureFreshBuild();
