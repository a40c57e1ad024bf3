/** What reading a trace needs to know of the API that it was recorded from. The API's driver supplies it. */
import { NO_API, type ApiTraits } from '../../shared/drivers.ts';
import type { Catalog } from './catalog.ts';
import type { Binding, Launch, TextureTransfer } from './operations.ts';
import type { SamplerDescriptor, TexelCopy } from './textures.ts';

export type CallRole = 'upload' | 'texture' | 'launch' | 'submit' | 'wait' | 'readback';

export interface Api extends ApiTraits {
  /** The host calls that do each job. Replays and reduced traces are written with the first. */
  readonly calls: Readonly<Record<CallRole, readonly [string, ...string[]]>>;
  /** The flags of a buffer's `usage`, by name. */
  readonly bufferUsages: Readonly<Record<string, number>>;
  /** It skips an indirect launch with more workgroups than this along an axis, and raises no error. */
  readonly mostIndirectWorkgroups: number;
  /** Whether the host can read what is copied to this buffer. */
  isForReadback(catalog: Catalog, buffer: number): boolean;
  /** What a recorded call moves where; null if that is not known. */
  texelCopies(transfer: TextureTransfer): readonly TexelCopy[] | null;
  /** The size of subgroup that a pipeline demands, where its code cannot say so. */
  subgroupSizeOf?(catalog: Catalog, pipeline: number): number | undefined;
  /** Where a sampler's descriptor is not the neutral one, or may come with an image. A string says why it cannot be used. */
  samplerAt?(catalog: Catalog, launch: Launch, binding: Binding): SamplerDescriptor | string;
}

/** One whose driver is not among `apis` gets a stand-in, so that its trace still opens. */
export function apiNamed(apis: readonly Api[], name: string): Api {
  return (
    apis.find((api) => api.name === name) ?? {
      name,
      title:
        name === NO_API
          ? new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(apis.map(({ title }) => title))
          : name,
      impliesBarriers: name === NO_API,
      calls: {
        upload: ['upload'],
        texture: ['upload'],
        launch: ['launch'],
        submit: ['submit'],
        wait: ['wait'],
        readback: ['readback'],
      },
      bufferUsages: {},
      mostIndirectWorkgroups: Infinity,
      isForReadback: () => false,
      texelCopies: () => null,
    }
  );
}
