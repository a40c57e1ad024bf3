import { recordPage as recordInBrowser, type PageOptions } from '../../drivers/webgpu/browser/record-page.ts';
import { recoverReplaced } from './record.ts';

export type { PageOptions };

/** Gives the trace's path. */
export async function recordPage(options: PageOptions): Promise<string> {
  await recoverReplaced(options);
  return recordInBrowser(options);
}
