/** Drawing is not replayed. A render pass becomes one command, with all that it may read and write. */
import type { Json } from '../../../../shared/json.ts';
import type { Access } from '../../../../shared/model.ts';
import type { Use } from '../../../trace/operations.ts';
import type { VulkanBarrier } from '../native.ts';
import { tables } from '../tables.ts';
import { dependencyOf, type Masks } from './barriers.ts';
import { originOf, type Batch, type Origin } from './batch.ts';
import type { Buffers } from './buffers.ts';
import type { Call, Handlers } from './call.ts';
import { inChain, type Chained } from '../chain.ts';
import type { Fields } from './decode.ts';
import type { Bound, Encoder, Encoders } from './encoding.ts';
import { Handle } from './handles.ts';
import type { Images } from './images.ts';
import type { Launches } from './launches.ts';

const SUBPASS_EXTERNAL = 0xffffffff;

interface SubpassDependency extends Masks, Chained {
  readonly srcSubpass: number;
  readonly dstSubpass: number;
}

interface Beginning extends Chained {
  readonly renderPass: Handle | null;
  readonly framebuffer: Handle | null;
}

function handlesIn(value: unknown, type: string): Handle[] {
  if (value instanceof Handle) return value.type === type ? [value] : [];
  return typeof value === 'object' && value ? Object.values(value).flatMap((each) => handlesIn(each, type)) : [];
}

function addUse({ pass }: Batch, use: Use): void {
  pass?.uses.set(`${use.resource} ${use.access} ${use.range?.offset} ${use.range?.size}`, use);
}

export class Drawing {
  private readonly attachments = new WeakMap<Handle, readonly Handle[]>();
  private readonly dependencies = new WeakMap<Handle, readonly SubpassDependency[]>();
  /** The vertex and index buffers that are bound, and the state that a draw of this pass last had. */
  private readonly states = new WeakMap<Encoder, { readonly inputs: Map<string, Handle | null>; drawn?: Bound }>();

  constructor(
    private readonly encoders: Encoders,
    private readonly launches: Launches,
    private readonly buffers: Buffers,
    private readonly images: Images,
  ) {}

  handlers(): Handlers {
    const { commands } = tables();
    const all = (names: RegExp, handler: Handlers[string]): Handlers =>
      Object.fromEntries(commands.flatMap(({ canonical }) => (names.test(canonical) ? [[canonical, handler]] : [])));
    return {
      vkCreateFramebuffer: ({ pCreateInfo, pFramebuffer }: { pCreateInfo: Fields; pFramebuffer: Handle }) =>
        void this.attachments.set(pFramebuffer, handlesIn(pCreateInfo, 'VkImageView')),
      ...all(
        /^vkCreateRenderPass/,
        (args: { pCreateInfo: { pDependencies?: SubpassDependency[] }; pRenderPass: Handle }) =>
          void this.dependencies.set(args.pRenderPass, args.pCreateInfo.pDependencies ?? []),
      ),
      ...all(/^vkCmdBeginRenderPass/, ({ pRenderPassBegin }: { pRenderPassBegin: Beginning }, call) =>
        this.begin(pRenderPassBegin, call),
      ),
      vkCmdBeginRendering: ({ pRenderingInfo }: { pRenderingInfo: Beginning }, call) =>
        this.begin(pRenderingInfo, call),
      ...all(/^vkCmdEndRender/, (_: unknown, call) => this.encoders.add(call, (batch) => batch.pass?.end())),
      ...all(/^vkCmd(NextSubpass|ClearAttachments)/, () => {}),
      ...all(/^vkCmdBind(Vertex|Index)Buffer/, (args: Fields, call) => this.bindInputs(args, call)),
      ...all(/^vkCmdDraw/, (args: Fields, call) => this.draw(args, call)),
      ...all(/^vkCmd(Blit|Resolve|ClearDepthStencil)Image/, (args: Fields, call) => this.resample(args, call)),
    };
  }

  private stateOf({ target }: Call): NonNullable<ReturnType<Drawing['states']['get']>> {
    const encoder = this.encoders.of(target);
    const state = this.states.get(encoder) ?? { inputs: new Map() };
    this.states.set(encoder, state);
    return state;
  }

  private open(batch: Batch, origin: Origin, descriptor: object, then: () => void = () => {}): void {
    const [uses, writes] = [new Map<string, Use>(), []];
    const end = (): void => {
      batch.pass = undefined;
      batch.add(
        origin,
        { kind: 'render', descriptor: descriptor as Json, calls: [], uses: [...uses.values()] },
        { writes },
      );
      then();
    };
    batch.pass = { uses, writes, end };
  }

  private begin(info: Beginning, call: Call): void {
    const origin = originOf(call);
    const views = [
      ...((info.framebuffer && this.attachments.get(info.framebuffer)) ?? []),
      ...handlesIn(info, 'VkImageView'),
    ];
    const dependencies = (info.renderPass && this.dependencies.get(info.renderPass)) ?? [];
    const addBarrier = (batch: Batch, side: 'srcSubpass' | 'dstSubpass'): void => {
      const pDependencies = dependencies.filter((each) => each[side] === SUBPASS_EXTERNAL);
      const neutral = pDependencies.map((each) => dependencyOf(inChain<Masks>(each, 'VkMemoryBarrier2') ?? each));
      if (neutral.length > 0)
        batch.add(origin, { kind: 'barrier', dependencies: neutral, native: { pDependencies } } as VulkanBarrier);
    };
    this.stateOf(call).drawn = undefined;
    this.encoders.add(call, (batch) => {
      addBarrier(batch, 'srcSubpass');
      this.open(batch, origin, info, () => addBarrier(batch, 'dstSubpass'));
      for (const resource of views.flatMap((view) => this.images.ofView(view) ?? []))
        addUse(batch, { resource, range: null, access: 'read-write' });
    });
  }

  private bindInputs({ firstBinding, pBuffers, buffer }: Fields, call: Call): void {
    const state = this.stateOf(call);
    state.drawn = undefined;
    if (!Array.isArray(pBuffers)) state.inputs.set('index', buffer as Handle | null);
    else pBuffers.forEach((each: Handle | null, i) => state.inputs.set(String(Number(firstBinding) + i), each));
  }

  private draw(args: Fields, call: Call): void {
    const [state, { graphics }] = [this.stateOf(call), this.encoders.of(call.target)];
    const indirect = handlesIn(args, 'VkBuffer');
    if (state.drawn === graphics && indirect.length === 0) return;
    state.drawn = graphics;
    const inputs = [...state.inputs.values(), ...indirect];
    this.encoders.add(call, (batch) => {
      for (const place of inputs.flatMap((input) => this.buffers.placeOf(input, 0, Infinity) ?? []))
        addUse(batch, { resource: place.buffer, range: { offset: place.offset, size: place.size }, access: 'read' });
      const { bindings, writes } = this.launches.resolve(graphics, null);
      for (const { kind, resource, range, kernelAccess: access } of bindings)
        if (access && kind !== 'sampler') addUse(batch, { resource, range, access });
      batch.pass?.writes.push(...writes);
    });
  }

  /** Only a queue that draws can do these, and what they make is the driver's to choose. */
  private resample(args: Fields, call: Call): void {
    const origin = originOf(call);
    const { srcImage, dstImage, image } = (args.pBlitImageInfo ?? args.pResolveImageInfo ?? args) as Record<
      string,
      Handle | null
    >;
    const sides: [Handle | null | undefined, Access][] = [
      [srcImage, 'read'],
      [dstImage ?? image, 'write'],
    ];
    this.encoders.add(call, (batch) => {
      this.open(batch, origin, args);
      for (const [side, access] of sides) if (side) addUse(batch, { resource: side.$, range: null, access });
      batch.pass?.end();
    });
  }
}
