import { recordPage, type PageOptions } from '../engine/record/record-page.ts';
import { printable } from './output.ts';
import { inWorkspace } from './workspace.ts';

/** Ctrl-C stops the recording and keeps it. With `json`, standard output is ours alone. */
export function recordUrl(options: Omit<PageOptions, 'signal' | 'print'>, json: boolean): Promise<string> {
  const print: PageOptions['print'] = (stream, text) => void process[json ? 'stderr' : stream].write(printable(text));
  if (!options.durationSeconds && !options.launches) console.error('Recording until the page is closed, or Ctrl-C.');
  return inWorkspace(({ signal }) => recordPage({ ...options, signal, print }));
}
