import type { Effect } from '../../../shared/debugger.ts';
import { formatScalar } from '../../../shared/scalars.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import { TextureView } from '../../simulator/texture.ts';
import type { Views } from '../../simulator/views.ts';
import type { Memory, AccessSite } from '../../ir/lowered/program.ts';
import type { TextureType } from '../../ir/types.ts';
import { coordinatesOf } from '../../../shared/thread-text.ts';
import { elementAt, formatStored } from './values.ts';

const KINDS = { load: 'reads', store: 'writes', update: 'updates' } as const;

/** An access that the running workgroup has just made. For a texture, `offset` counts texels. */
export function describeAccess(run: LaunchRun, site: AccessSite, offset: number, line: number): Effect {
  const memory = site.memory as Memory;
  const bound = run.setup.bound.get(memory.id);
  const kind = KINDS[site.kind];
  if (!(bound instanceof TextureView)) {
    const { name, type } = elementAt(site, offset);
    const value = formatStored(type, run.current?.views[memory.id] as Views, offset);
    return { kind, line, element: name, value };
  }
  const [width, height, depth, levels] = bound.size(0);
  // An observer is not told the level.
  if (levels > 1) return { kind, line, element: `${site.name}, texel ${offset} of a level`, value: null };
  const at = coordinatesOf(offset, [width, height, depth]);
  const texel = new Float64Array(4);
  bound.load(...at, 0, texel);
  const { scalar } = (memory.type as TextureType).channel;
  const channels = Array.from(texel, (value) => (scalar === 'f32' ? formatScalar(Math.fround(value), scalar) : value));
  const element = `${site.name} at (${at.slice(0, depth > 1 ? 3 : 2).join(', ')})`;
  return { kind, line, element, value: `(${channels.join(', ')})` };
}
