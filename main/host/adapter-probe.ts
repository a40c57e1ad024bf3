/** Prints the adapters that Dawn sees, as JSON. A program of its own, because a bad driver can hang or crash it. */
import { create } from 'webgpu';
import { describeAdapterInfo } from './describe-device.ts';
import { messageOf } from '../../shared/errors.ts';
import type { AdapterReport, ListedAdapter } from './adapters.ts';

/** Dawn lists its adapters only in the error for a name that matches none. */
async function listAdapters(): Promise<ListedAdapter[]> {
  try {
    await create(['adapter=no adapter has this name']).requestAdapter();
    return [];
  } catch (error) {
    const lines = messageOf(error).matchAll(/backend: '(.*?)', name: '(.*)'/g);
    return Array.from(lines, ([, backend = '', name = '']) => ({ backend, name }));
  }
}

async function defaultAdapter(): Promise<AdapterReport['chosen']> {
  const gpu = create([]);
  const adapter = await gpu.requestAdapter();
  if (!adapter) return null;
  return { ...describeAdapterInfo(adapter.info), timestamps: adapter.features.has('timestamp-query') };
}

const report: AdapterReport = { chosen: await defaultAdapter(), adapters: await listAdapters() };
// A live Dawn instance keeps Node from exiting.
process.stdout.write(`\n${JSON.stringify(report)}`, () => process.exit(0));
