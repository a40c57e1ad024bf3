import { SCALAR_SIZES } from '../../../../shared/data-type.ts';
import type { Channel } from '../../../../shared/plots.ts';
import type { Rows } from '../rows.ts';

type ChannelLayout = Pick<Channel, 'name' | 'offset' | 'first' | 'count' | 'arrays'>;

function* channelsIn(node: Rows, place: ChannelLayout): Generator<Channel> {
  if (node.shape === 'sequence') {
    for (const { path, offset, node: part } of node.parts)
      yield* channelsIn(part, { ...place, name: place.name + path, offset: place.offset + offset });
  } else if (node.shape === 'repeat') {
    const { count, stride, first = place.first * count } = node;
    const arrays = [{ count, stride }, ...place.arrays];
    yield* channelsIn(node.element, { ...place, name: `${place.name}[]`, first, count: place.count * count, arrays });
  } else if (node.scalar !== 'hex') {
    const { scalar, components } = node;
    for (let component = 0; component < components; component++) {
      const name = (place.name + (components > 1 ? `.${'xyzw'.charAt(component)}` : '')).replace(/^\./, '');
      const offset = place.offset + component * SCALAR_SIZES[scalar];
      yield { ...place, name: name === '' || name === '[]' ? 'value' : name, offset, scalar, component, components };
    }
  }
}

/** A declared layout comes in stretches, each of which carries on from the one before. */
function joined(head: Channel, tail: Channel): Channel {
  const added = tail.arrays.at(-1)?.count ?? 0;
  const arrays = head.arrays.map((array, i) =>
    i === head.arrays.length - 1 ? { ...array, count: array.count + added } : array,
  );
  return { ...head, count: head.count + tail.count, arrays };
}

/** What can be plotted, the longest first. Padding cannot. */
export function channelsOf(rows: Rows): Channel[] {
  const byName = new Map<string, Channel>();
  for (const channel of channelsIn(rows, { name: '', offset: 0, first: 0, count: 1, arrays: [] })) {
    const head = byName.get(channel.name);
    if (channel.count > 0) byName.set(channel.name, head ? joined(head, channel) : channel);
  }
  return [...byName.values()].sort((a, b) => b.count - a.count);
}
