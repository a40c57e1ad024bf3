import type { CreateImporter } from '../../../recording/importer.ts';
import type { Note } from '../capture/protocol.ts';
import { decodeFrame } from '../capture/words.ts';
import { ObjectWriter } from './objects.ts';
import { SourceMaps } from './source-maps.ts';
import { StreamIngest } from './stream.ts';

export const createImporter: CreateImporter = (builder, startMs) => {
  const objects = new ObjectWriter(builder.catalog);
  const sourceMaps = new SourceMaps();
  const streams = new Map<string, StreamIngest>();
  return {
    read(stream, frame) {
      const ingest = streams.get(stream) ?? new StreamIngest(builder, objects, sourceMaps, streams.size, startMs);
      streams.set(stream, ingest);
      const decoded = decodeFrame<Note>(frame);
      return { timeNs: ingest.endOf(decoded), write: () => ingest.accept(decoded) };
    },
  };
};
