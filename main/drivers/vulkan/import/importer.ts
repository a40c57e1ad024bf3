import type { CreateImporter } from '../../../recording/importer.ts';
import type { Session } from './call.ts';
import { Gaps } from './gaps.ts';
import { Sites } from './sites.ts';
import { StreamIngest } from './stream.ts';

export const createImporter: CreateImporter = (builder, startMs) => {
  const { catalog } = builder;
  let lastId = 0;
  const session: Session = { builder, catalog, gaps: new Gaps(), newId: () => ++lastId };
  const sites = new Sites(catalog.trace);
  const streams = new Map<string, StreamIngest>();
  return {
    read(stream, { words, bytes }) {
      const ingest = streams.get(stream) ?? new StreamIngest(session, sites, startMs);
      streams.set(stream, ingest);
      const [writtenMs = startMs] = new Float64Array(words);
      return { timeNs: (writtenMs - startMs) * 1e6, write: () => ingest.accept(bytes) };
    },
    finish() {
      for (const ingest of streams.values()) ingest.finish();
      sites.resolve();
      return session.gaps.describe();
    },
  };
};
