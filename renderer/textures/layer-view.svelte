<!-- @component One layer of a texture: both sides and their difference as pictures, and the selected texel. -->
<script lang="ts">
  import type { TextureDiff } from '../../shared/api.ts';
  import { formatCount, plural } from '../../shared/format.ts';
  import type { Texel, TexelChannel, TexelWindow, TextureSummary } from '../../shared/textures.ts';
  import { SERIES } from '../../shared/plots.ts';
  import { DIFF_WORDS } from '../diff/diff-text.ts';
  import LongAnswer from '../plots/long-answer.svelte';
  import { longQuery } from '../plots/long-query.svelte.ts';
  import PlotCanvas from '../plots/plot-canvas.svelte';
  import { formatValue } from '../plots/plot-text.ts';
  import { clamp } from '../widgets/clamp.ts';
  import TexelTable from './texel-table.svelte';
  import { texturePicture } from './texture-picture.ts';

  interface Props {
    diff: TextureDiff;
    width: number;
    height: number;
    channels: readonly TexelChannel[];
    channel: TexelChannel | undefined;
    between: keyof typeof DIFF_WORDS;
    captions: Readonly<Record<'left' | 'right', string>>;
    initial: Texel | undefined;
  }

  const MOST_CELLS = 256;
  const FEWEST_TEXELS = 4;

  const { diff, width, height, channels, channel, between, captions, initial }: Props = $props();
  const words = $derived(DIFF_WORDS[between]);
  const longest = $derived(Math.max(width, height));
  let selected = $derived(initial);
  /** Not rounded, so that small steps add up. */
  let view = $derived({ x: width / 2, y: height / 2, span: longest });
  let pixelsPerTexel = 1;

  const window = $derived.by<TexelWindow>(() => {
    const [across, down] = [Math.min(width, Math.round(view.span)), Math.min(height, Math.round(view.span))];
    const x = clamp(Math.round(view.x - across / 2), 0, width - across);
    return { x, y: clamp(Math.round(view.y - down / 2), 0, height - down), width: across, height: down };
  });
  const pictures = longQuery('getTexturePictures', () => ({ ...diff, window, cells: MOST_CELLS, channel }));
  const summary = longQuery('getTextureSummary', () => ({ ...diff, after: selected }));
  const counted = $derived(summary.latest && isOfDiff(summary.latest.request) ? summary.latest.value : undefined);

  function isOfDiff({ left, right, level, layer }: TextureDiff): boolean {
    return (
      JSON.stringify([left, right, level, layer]) === JSON.stringify([diff.left, diff.right, diff.level, diff.layer])
    );
  }

  function describe({ changed, missing }: TextureSummary): string {
    if (missing === width * height) return 'Not compared: contents are missing';
    const lacking = missing > 0 ? `; ${formatCount(missing)} more are missing and not compared` : '';
    return `${formatCount(changed)} of ${plural(width * height - missing, 'texel')} ${words.verb}${lacking}`;
  }

  function look(x: number, y: number, span = view.span): void {
    const within = (at: number, length: number): number => {
      const half = Math.min(span, length) / 2;
      return clamp(at, half, length - half);
    };
    view = { x: within(x, width), y: within(y, height), span };
  }

  function zoom(factor: number): void {
    const span = clamp(view.span * factor, Math.min(FEWEST_TEXELS, longest), longest);
    look(selected && factor < 1 ? selected.x + 0.5 : view.x, selected && factor < 1 ? selected.y + 0.5 : view.y, span);
  }

  function goTo({ x, y }: Texel): void {
    selected = { x: clamp(Math.round(x), 0, width - 1), y: clamp(Math.round(y), 0, height - 1) };
    look(selected.x + 0.5, selected.y + 0.5);
  }
</script>

<div class="overview">
  <p role="status">
    {#if counted}{describe(counted)}{:else if summary.error === undefined}<span class="muted">Comparing…</span>{/if}
  </p>
  {#each ['x', 'y'] as const as axis (axis)}
    <label class="field muted">
      {axis}
      <input
        type="number"
        aria-label="Texel {axis}"
        min="0"
        max={(axis === 'x' ? width : height) - 1}
        bind:value={
          () => selected?.[axis] ?? null, (at) => at !== null && goTo({ x: 0, y: 0, ...selected, [axis]: at })
        }
      />
    </label>
  {/each}
  <button disabled={!summary.value?.next} onclick={() => summary.value?.next && goTo(summary.value.next)}>
    Next {words.noun}
  </button>
  <button aria-label="Zoom in" title="Or scroll; drag to move" onclick={() => zoom(0.5)}>+</button>
  <button aria-label="Zoom out" disabled={view.span >= longest} onclick={() => zoom(2)}>−</button>
</div>
<LongAnswer of={pictures} doing="Reading the texture">
  {#snippet children({ request, value })}
    {#each SERIES as series (series)}
      {const picture = $derived(value[series])}
      {const source = $derived(series !== 'difference' && counted ? ` (${counted[series]})` : '')}
      {const isEmpty = $derived(picture.tally.missing === request.window.width * request.window.height)}
      {const scale = $derived(isEmpty ? '' : `, ${formatValue(picture.min)} to ${formatValue(picture.max)}`)}
      <PlotCanvas
        title="{series === 'difference' ? 'Difference' : captions[series]}{source}{scale}"
        tally={picture.tally}
        picture={texturePicture(picture, {
          pictures: value,
          window: request.window,
          width,
          selected,
          onscale: (pixels) => (pixelsPerTexel = pixels),
        })}
        busy={!pictures.value}
        onpick={(index) => (selected = { x: index % width, y: Math.floor(index / width) })}
        onzoom={zoom}
        ondrag={(dx, dy) => look(view.x - dx / pixelsPerTexel, view.y - dy / pixelsPerTexel)}
      />
    {/each}
  {/snippet}
</LongAnswer>
{#if selected}<TexelTable {diff} texel={selected} {channels} {captions} />{/if}

<style>
  .overview {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 5px 6px;
    padding: 5px 10px;
    border-bottom: 1px solid var(--line-soft);
  }

  p {
    flex: 1 1 160px;
  }

  input {
    width: 64px;
    color: var(--text);
  }
</style>
