/** What a kernel binds, which a language can tell even of a kernel that it cannot compile. */
import type { DataType } from '../../shared/data-type.ts';

export interface KernelResource {
  readonly group: number;
  readonly binding: number;
  readonly name: string;
  readonly kind: 'uniform' | 'storage' | 'texture' | 'storage-texture' | 'sampler';
  readonly access: 'read' | 'write' | 'read-write';
  /** As its language spells it, with aliases resolved. */
  readonly typeName: string;
  /** Null for textures and samplers. */
  readonly type: DataType | null;
  /** Only for an array of descriptors, each of `type`. Null if the launch decides how many. */
  readonly count?: number | null;
  /** Of the declaration, counting from 1. */
  readonly line: number;
}

export interface KernelInterface {
  readonly entryPoint: string;
  readonly line: number;
  readonly workgroupSize: readonly [number, number, number];
  /** What it needs of a device, in its language's words. */
  readonly extensions: readonly string[];
  /** One for each slot that the entry point statically uses, by group and then binding. */
  readonly resources: readonly KernelResource[];
  /** It reaches buffers through their device addresses, which no slot shows, and may write them. */
  readonly usesAddresses?: boolean;
  readonly writesAddresses?: boolean;
  /** It has a `print` or a debug printf. */
  readonly prints?: boolean;
}
