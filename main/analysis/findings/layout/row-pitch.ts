/** Rows that were uploaded end to end, and are copied to a texture as if they were further apart. */
import { nameOf } from '../../../../shared/format.ts';
import { endOf } from '../../../../shared/ranges.ts';
import { texelFormat } from '../../../simulator/texel-formats.ts';
import { objectRef } from '../../../trace/objects.ts';
import type { Command } from '../../../trace/operations.ts';
import type { TextureDescriptor } from '../../../trace/textures.ts';
import type { CheckContext } from '../source.ts';
import type { HostBytes } from './host-data.ts';

export function reportRowPitch({ catalog, ledger }: CheckContext, host: HostBytes, { operation, site }: Command): void {
  for (const { source, destination, size } of (operation.kind === 'texture' && catalog.api.texelCopies(operation)) ||
    []) {
    if (!('buffer' in source) || source.buffer === null || !('texture' in destination)) continue;
    const { buffer, offset = 0, bytesPerRow: pitch = 0 } = source;
    const format = texelFormat(catalog.object<TextureDescriptor>(destination.texture)?.descriptor.format ?? '');
    const [row, rows] = [size[0] * (format?.bytes ?? NaN), size[1] * size[2]];
    if (rows < 2 || !(pitch > row)) continue;
    const data = host.dataIn(buffer, { offset, size: (rows - 1) * pitch + row });
    const piece = data.piece(0);
    // A mapping is uploaded whole, however little of it was written.
    const isTight =
      piece?.offset === 0 &&
      (endOf(piece) === row * rows || (data.dataEnd <= row * rows && data.dataEnd > row * (rows - 1)));
    const fillsGap = data.samples.some(({ view, offset: start, size: length }) =>
      new Uint8Array(view.buffer, view.byteOffset, length)
        .subarray(Math.max(0, row - start), Math.max(0, pitch - start))
        .some(Boolean),
    );
    if (!piece || !isTight || !fillsGap || data.isMixed) continue;
    const [name, texture] = [buffer, destination.texture].map((id) => nameOf(objectRef(catalog.trace, id))) as [
      string,
      string,
    ];
    ledger.add({
      kind: 'layout-mismatch',
      severity: 'warning',
      launch: null,
      kernel: null,
      buffer,
      variable: null,
      topic: name,
      gist: name,
      locations: [],
      example: () => ({
        message:
          `${name} holds ${rows} rows of ${row} bytes end to end, but the copy to ${texture} takes them to be ${pitch} bytes apart: ` +
          `it reads row 1 from byte ${offset + pitch}, where the host has it at ${offset + row}. Pad each row to ${pitch} bytes.`,
        element: { buffer, offset: offset + row, size: row, slot: null },
        sites: [
          ['uploaded at', piece.upload.site],
          ['copied at', site],
        ],
        facts: [
          ["The host's rows", `${row} bytes apart`],
          ["The copy's rows", `${pitch} bytes apart`],
        ],
      }),
    });
  }
}
