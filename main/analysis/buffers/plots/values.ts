/** Reads one channel of a diff as numbers, a block at a time. */
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { SCALAR_SIZES } from '../../../../shared/data-type.ts';
import { offsetOfValue, type Channel, type Series, type Span } from '../../../../shared/plots.ts';
import { between, endOf } from '../../../../shared/ranges.ts';
import { READ_SCALAR, viewOf } from '../../../../shared/scalars.ts';
import type { BufferDiff } from '../buffer-diff.ts';

const BLOCK_BYTES = 512 * 1024;

export interface Source {
  readonly diff: BufferDiff;
  readonly channel: Channel;
  readonly series: Series;
}

export interface Values {
  readonly numbers: Float64Array;
  /** 1 where the trace lacks the value, whose number then means nothing. */
  readonly isMissing: Uint8Array;
}

function readSide({ diff, channel }: Source, side: 'left' | 'right', { start, count }: Span): Values {
  const size = SCALAR_SIZES[channel.scalar];
  const from = offsetOfValue(channel, start);
  const range = between(diff.range.offset + from, diff.range.offset + offsetOfValue(channel, start + count - 1) + size);
  const { bytes, missing } = diff[side].read(range);
  const [view, read] = [viewOf(bytes), READ_SCALAR[channel.scalar]];
  const values = { numbers: new Float64Array(count), isMissing: new Uint8Array(count) };
  for (let i = 0; i < count; i++) values.numbers[i] = Number(read(view, offsetOfValue(channel, start + i) - from));

  let i = 0;
  const byte = (): number => diff.range.offset + offsetOfValue(channel, start + i);
  for (const gap of missing) {
    for (; i < count && byte() < endOf(gap); i++) if (byte() + size > gap.offset) values.isMissing[i] = 1;
  }
  return values;
}

export function readValues(source: Source, span: Span): Values {
  source.diff.signal?.throwIfAborted();
  if (source.series !== 'difference') return readSide(source, source.series, span);
  const [left, right] = [readSide(source, 'left', span), readSide(source, 'right', span)];
  return {
    // Equal infinities do not differ, though subtracting them gives NaN.
    numbers: right.numbers.map((value, i) => (value === left.numbers[i] ? 0 : value - (left.numbers[i] ?? 0))),
    isMissing: right.isMissing.map((flag, i) => flag | (left.isMissing[i] ?? 0)),
  };
}

/** Cuts a span into blocks, and lets the engine answer others between them. */
export async function* blocksOf(channels: readonly Channel[], { start, count }: Span): AsyncGenerator<Span> {
  const spacings = channels.map((one) => offsetOfValue(one, one.count - 1) - one.offset);
  const spacing = Math.max(4, ...channels.map((one, i) => (spacings[i] ?? 0) / one.count));
  const length = Math.ceil(BLOCK_BYTES / spacing / channels.length);
  for (let done = 0; done < count; done += length) {
    yield { start: start + done, count: Math.min(length, count - done) };
    await yieldToOthers();
  }
}
