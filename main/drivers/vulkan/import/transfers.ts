/** Copies, fills and updates of buffers. */
import type { Placed } from '../../../recording/run-builder.ts';
import { originOf } from './batch.ts';
import { rangeOf, type Buffers } from './buffers.ts';
import { hasFlag, type Call, type Handlers, type Session } from './call.ts';
import type { Blob, Uint64 } from './decode.ts';
import type { Encoders } from './encoding.ts';
import type { Handle } from './handles.ts';

const WORD = 4;

interface Written {
  readonly dstBuffer: Handle | null;
  readonly dstOffset: number;
}

interface Copying {
  readonly srcBuffer: Handle | null;
  readonly dstBuffer: Handle | null;
  readonly pRegions?: readonly { srcOffset: number; dstOffset: number; size: number }[];
}

export function transferHandlers({ builder }: Session, encoders: Encoders, buffers: Buffers): Handlers {
  const copy = ({ srcBuffer, dstBuffer, pRegions = [] }: Copying, call: Call): void => {
    const origin = originOf(call);
    encoders.add(call, (batch) => {
      for (const { srcOffset, dstOffset, size } of pRegions) {
        const from = buffers.placeOf(srcBuffer, srcOffset, size);
        const to = from && buffers.placeOf(dstBuffer, dstOffset, from.size);
        if (to)
          batch.add(
            origin,
            { kind: 'copy', source: from.buffer, sourceOffset: from.offset, ...rangeOf(to) },
            { writes: [to] },
          );
      }
    });
  };

  return {
    vkCmdCopyBuffer: copy,
    vkCmdCopyBuffer2: ({ pCopyBufferInfo }: { pCopyBufferInfo: Copying }, call) => copy(pCopyBufferInfo, call),

    vkCmdFillBuffer: ({ dstBuffer, dstOffset, size, data: value }: Written & { size: Uint64; data: number }, call) => {
      const origin = originOf(call);
      encoders.add(call, (batch) => {
        const whole = buffers.placeOf(dstBuffer, dstOffset, size);
        if (!whole) return;
        const to = { ...whole, size: whole.size - (whole.size % WORD) };
        batch.add(origin, { kind: 'clear', ...rangeOf(to), value: value || undefined }, { writes: [to] });
      });
    },

    vkCmdUpdateBuffer: ({ dstBuffer, dstOffset, pData }: Written & { pData: Blob }, call) => {
      const [origin, bytes] = [originOf(call), Uint8Array.from(pData.bytes)];
      encoders.add(call, (batch) => {
        const to = buffers.placeOf(dstBuffer, dstOffset, bytes.length);
        if (!to) return;
        const onPlaced = (placed: Placed): void =>
          builder.addContents(placed, to.buffer, to.offset, bytes.subarray(0, to.size));
        batch.add(origin, { kind: 'upload', ...rangeOf(to), arrayType: null }, { writes: [to], onPlaced });
      });
    },

    vkCmdCopyQueryPoolResults: (args: Written & { queryCount: number; stride: number; flags: number }, call) => {
      const { dstBuffer, dstOffset, queryCount, stride, flags } = args;
      const origin = originOf(call);
      const words = hasFlag(flags, 'VK_QUERY_RESULT_WITH_AVAILABILITY_BIT') ? 2 : 1;
      const last = words * (hasFlag(flags, 'VK_QUERY_RESULT_64_BIT') ? 2 * WORD : WORD);
      encoders.add(call, (batch) => {
        const to = buffers.placeOf(dstBuffer, dstOffset, Math.max(last, queryCount * stride));
        batch.steps.push(to && batch.add(origin, { kind: 'resolve', ...rangeOf(to) }, { writes: [to] }));
      });
    },
  };
}
