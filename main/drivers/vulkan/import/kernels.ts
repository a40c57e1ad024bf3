/** Shader modules and pipelines. */
import { viewOf } from '../../../../shared/scalars.ts';
import { nameForKernel } from '../../../trace/kernel-names.ts';
import { addModule, findKernel, putKernel, type StoredKernel } from '../../../trace/objects.ts';
import type { TaichiNames } from '../taichi/names.ts';
import { hasFlag, type Call, type Handlers, type Session } from './call.ts';
import { inChain, type Chained } from '../chain.ts';
import type { Blob } from './decode.ts';
import type { Handle } from './handles.ts';
import { storeObject } from './objects.ts';

const SLOT_BYTES = 12;

interface Stage extends Chained {
  readonly module: Handle | null;
  readonly pName: string;
  readonly pSpecializationInfo?: {
    readonly pMapEntries?: readonly { constantID: number; offset: number; size: number }[];
    readonly pData?: Blob;
  };
}

/** By `group binding`, whether the layer took the code to write each slot that it uses. Undefined if it did not say. */
export type ScannedSlots = ReadonlyMap<string, boolean> | undefined;

export interface Pipeline {
  readonly id: number;
  readonly layout: Handle | null;
  readonly slots: ScannedSlots;
}

function slotsIn({ notes }: Call): ScannedSlots {
  const view = viewOf(notes.find(({ type }) => type === 'slots')?.bytes ?? new Uint8Array());
  const word = (slot: number, index: number): number => view.getUint32(slot * SLOT_BYTES + 4 * index, true);
  const length = view.byteLength / SLOT_BYTES;
  return new Map(Array.from({ length }, (_, slot) => [`${word(slot, 0)} ${word(slot, 1)}`, word(slot, 2) !== 0]));
}

function overridesOf({ pSpecializationInfo: info }: Stage): StoredKernel['overrides'] {
  const entries = (info?.pMapEntries ?? []).map(({ constantID, offset, size }) => {
    const bytes = info?.pData?.bytes.subarray(offset, offset + size) ?? new Uint8Array();
    const bits = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return [constantID, Number.isSafeInteger(Number(bits)) ? Number(bits) : String(bits)];
  });
  return Object.fromEntries(entries) as StoredKernel['overrides'];
}

export class Kernels {
  readonly pipelines = new WeakMap<Handle, Pipeline>();
  private readonly scanned = new WeakMap<Handle, ScannedSlots>();

  constructor(
    private readonly session: Session,
    private readonly names: TaichiNames,
  ) {}

  handlers(): Handlers {
    type Creating<Info> = { pCreateInfos: (Info & { layout: Handle | null })[]; pPipelines: (Handle | null)[] };
    return {
      vkCreateShaderModule: (args: { pCreateInfo: { pCode?: Blob }; pShaderModule: Handle }, call) => {
        this.addShader(args.pShaderModule.$, args.pCreateInfo.pCode, call);
        this.scanned.set(args.pShaderModule, slotsIn(call));
      },
      vkCreateComputePipelines: ({ pCreateInfos, pPipelines }: Creating<{ stage: Stage }>, call) =>
        pCreateInfos.forEach((info, i) => pPipelines[i] && this.addKernel(pPipelines[i], info, call)),
      vkCreateGraphicsPipelines: ({ pCreateInfos, pPipelines }: Creating<{ pStages?: Stage[] }>, call) =>
        pCreateInfos.forEach((info, i) => pPipelines[i] && this.addDrawing(pPipelines[i], info, call)),
    };
  }

  /** After a label has changed. */
  rename(pipeline: Handle): void {
    const kernel = findKernel(this.session.catalog.trace, pipeline.$);
    if (kernel) this.put(kernel);
  }

  private put(kernel: Omit<StoredKernel, 'name'>): void {
    const { catalog } = this.session;
    putKernel(catalog.trace, { ...kernel, name: nameForKernel(catalog.trace, kernel) });
    catalog.kernels.delete(kernel.id);
  }

  private addShader(id: number, code: Blob | undefined, call: Call): number {
    storeObject(this.session, call, { id, kind: 'shader', descriptor: {} });
    addModule(this.session.catalog.trace, id, code?.bytes ?? new Uint8Array());
    return id;
  }

  private addKernel(handle: Handle, info: { stage: Stage; layout: Handle | null; flags?: number }, call: Call): void {
    const { session } = this;
    const { $: id } = handle;
    const { stage, layout } = info;
    const code = inChain<{ pCode?: Blob }>(stage, 'VkShaderModuleCreateInfo')?.pCode;
    const module = stage.module?.$ ?? this.addShader(session.newId(), code, call);
    if (!stage.module && !code) session.gaps.add('a pipeline was made without its code');
    if (hasFlag(info.flags, 'VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT'))
      session.gaps.addUnsupported('descriptor buffers');
    const descriptor = { ...info, stage: { ...stage, module: { $: module } } };
    storeObject(session, call, { id, kind: 'compute-pipeline', descriptor });
    this.put({ id, module, entryPoint: stage.pName, overrides: overridesOf(stage) });
    this.pipelines.set(handle, { id, layout, slots: stage.module ? this.scanned.get(stage.module) : undefined });
    this.names.addPipeline(call.thread, id);
  }

  private addDrawing(handle: Handle, info: { pStages?: Stage[]; layout: Handle | null }, call: Call): void {
    const { pStages = [], layout } = info;
    storeObject(this.session, call, { id: handle.$, kind: 'render-pipeline', descriptor: { pStages, layout } });
    const stages = pStages.map(({ module }) => (module ? this.scanned.get(module) : undefined));
    // A slot is written if any stage writes it.
    const all = stages.flatMap((slots) => [...(slots ?? [])]).sort(([, a], [, b]) => Number(a) - Number(b));
    const isKnown = stages.length > 0 && stages.every(Boolean);
    this.pipelines.set(handle, { id: handle.$, layout, slots: isKnown ? new Map(all) : undefined });
  }
}
