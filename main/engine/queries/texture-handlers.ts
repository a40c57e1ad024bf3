/** A texture at two moments. */
import type { TextureDiff } from '../../../shared/api.ts';
import { UserError } from '../../../shared/errors.ts';
import { Lru } from '../../../shared/lru.ts';
import type { TexelWindow, TextureFacts, TextureSide } from '../../../shared/textures.ts';
import { positionOf } from '../../analysis/buffers/moments.ts';
import { channelsIn, Layer, LayerDiff, summarize, texelValues } from '../../analysis/textures/layer-diff.ts';
import { levelBefore, shownTexture, type LevelAt } from '../../analysis/textures/levels.ts';
import { texturePictures } from '../../analysis/textures/pictures.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getRun } from '../../trace/runs.ts';
import { levelExtent } from '../../trace/textures.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';

export type TextureMethod = 'getTexture' | 'getTextureSummary' | 'getTexturePictures' | 'getTexel';

/** Each zoom and each texel asks for the same two. */
const levels = new WeakMap<Catalog, Lru<string, LevelAt>>();

function factsOf(catalog: Catalog, texture: number): TextureFacts {
  const { descriptor } = shownTexture(catalog, texture);
  const { format, mipLevelCount: length = 1 } = descriptor;
  return {
    format,
    channels: channelsIn(format),
    levels: Array.from({ length }, (_, level) => levelExtent(descriptor, level)),
  };
}

function openSide(catalog: Catalog, { texture, moment }: TextureSide, { level, layer }: TextureDiff): [string, Layer] {
  const { trace } = catalog;
  const facts = factsOf(catalog, texture);
  if (layer >= (facts.levels[level]?.[2] ?? 0))
    throw new UserError(`The texture has no layer ${layer} at level ${level}.`);
  const kept = levels.get(catalog) ?? new Lru(2);
  levels.set(catalog, kept);
  const asked = [getRun(trace, moment.run).id, texture, level, positionOf(trace, moment)] as const;
  const found = kept.get(asked.join(), () => levelBefore(catalog, ...asked));
  return [facts.format, new Layer(found, layer)];
}

function requireWithin(diff: LayerDiff, { x, y, width, height }: TexelWindow): LayerDiff {
  if (x + width <= diff.width && y + height <= diff.height) return diff;
  throw new UserError(`That level has only ${diff.width} × ${diff.height} texels.`);
}

export function textureHandlers(kit: HandlerKit): Handlers<TextureMethod> {
  const layerQuery =
    <R extends TextureDiff, T>(work: (diff: LayerDiff, request: R) => T | Promise<T>) =>
    (request: R): Promise<T> =>
      kit.tickets.use(request.ticket, async (signal) => {
        const open = (side: TextureSide): Promise<[string, Layer]> =>
          kit.traces.use(side.trace, (catalog) => openSide(catalog, side, request));
        const [[format, left], [otherFormat, right]] = [await open(request.left), await open(request.right)];
        if (format !== otherFormat || left.level.extent.join() !== right.level.extent.join())
          throw new UserError('The two textures differ in format or size.');
        return work(new LayerDiff(format, left, right, signal), request);
      });
  return {
    getTexture: kit.query((catalog, { texture }) => factsOf(catalog, texture)),
    getTextureSummary: layerQuery((diff, { after }) => summarize(diff, after)),
    getTexturePictures: layerQuery((diff, { window, cells, channel }) =>
      texturePictures(requireWithin(diff, window), window, cells, channel),
    ),
    getTexel: layerQuery((diff, { texel }) =>
      texelValues(requireWithin(diff, { ...texel, width: 1, height: 1 }), texel),
    ),
  };
}
