<!-- @component One picture, under its title and the count of the values that have no place on its scale. -->
<script lang="ts">
  import type { Attachment } from 'svelte/attachments';
  import { formatCount } from '../../shared/format.ts';
  import type { Oddities } from '../../shared/plots.ts';
  import { theme } from '../shell/theme.svelte.ts';
  import { MARGIN, Painter, type Picture } from './painter.ts';

  interface Props {
    title: string;
    tally: Oddities;
    picture: Picture;
    /** The picture answers an earlier request. */
    busy: boolean;
    onpick: (index: number) => void;
    /** In pixels since the last call, from the pointer or the arrow keys. */
    ondrag?: (dx: number, dy: number, width: number) => void;
    /** Scales the span shown, around a point this many pixels across. */
    onzoom?: (factor: number, x: number, width: number) => void;
  }

  /** A press that moves less than this is a click. */
  const DRAG_PIXELS = 4;
  const KEY_DRAGS: Record<string, readonly [number, number]> = {
    ArrowLeft: [30, 0],
    ArrowRight: [-30, 0],
    ArrowUp: [0, 30],
    ArrowDown: [0, -30],
  };
  const KEY_ZOOMS: Record<string, number> = { '+': 0.5, '=': 0.5, '-': 2 };

  const { title, tally, picture, busy, onpick, ondrag, onzoom }: Props = $props();
  const { nan, infinite, missing, firstNonFinite } = $derived(tally);
  let width = $state(0);
  let height = $state(0);
  let hitAt = $state.raw<ReturnType<Picture>>();
  let pointer = $state.raw<{ x: number; y: number }>();
  let press = $state.raw<{ x: number; y: number; dragged: boolean }>();
  const hit = $derived(pointer && !press?.dragged && !busy ? hitAt?.(pointer.x, pointer.y) : undefined);

  const paint: Attachment<HTMLCanvasElement> = (canvas) => {
    void theme.shown;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const context = canvas.getContext('2d');
    context?.scale(devicePixelRatio, devicePixelRatio);
    if (context && width > 0) hitAt = picture(new Painter(context, width, height));
  };

  function onpointerdown(event: PointerEvent & { currentTarget: HTMLElement }): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    pointer = { x: event.offsetX, y: event.offsetY };
    press = { ...pointer, dragged: false };
  }

  function onpointermove({ offsetX: x, offsetY: y }: PointerEvent): void {
    pointer = { x, y };
    if (!press || !ondrag || (!press.dragged && Math.hypot(x - press.x, y - press.y) < DRAG_PIXELS)) return;
    ondrag(x - press.x, y - press.y, width);
    press = { x, y, dragged: true };
  }

  function onpointerup(): void {
    const index = press && hit?.index;
    press = undefined;
    if (typeof index === 'number') onpick(index);
  }

  function onwheel(event: WheelEvent): void {
    if (!onzoom) return;
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    onzoom(2 ** ((event.deltaY * pixels) / 240), event.offsetX, width);
  }

  function onkeydown({ key }: KeyboardEvent): void {
    const [drag, factor] = [KEY_DRAGS[key], KEY_ZOOMS[key]];
    if (drag) ondrag?.(...drag, width);
    if (factor) onzoom?.(factor, (MARGIN.left + width - MARGIN.right) / 2, width);
  }
</script>

<figure aria-label={title} aria-busy={busy}>
  <figcaption>
    <span class="clip muted">{title}</span>
    {#if firstNonFinite !== null}
      <button
        class="tag error"
        title="Go to the first in the table"
        disabled={busy}
        onclick={() => onpick(firstNonFinite)}
      >
        {[nan > 0 && `✕ ${formatCount(nan)} NaN`, infinite > 0 && `△ ${formatCount(infinite)} infinite`]
          .filter(Boolean)
          .join('  ')}
      </button>
    {/if}
    {#if missing > 0}
      <span class="tag warning" title="These values are not in the trace">{formatCount(missing)} missing</span>
    {/if}
  </figcaption>
  <div class="surface" bind:clientWidth={width} bind:clientHeight={height}>
    <canvas
      tabindex={ondrag ? 0 : undefined}
      aria-label={title}
      style:cursor={press?.dragged ? 'grabbing' : typeof hit?.index === 'number' ? 'pointer' : 'default'}
      {@attach paint}
      {onpointerdown}
      {onpointermove}
      {onpointerup}
      onpointerleave={() => (pointer = undefined)}
      {onwheel}
      {onkeydown}
    ></canvas>
    {#if hit}
      {const { box } = $derived(hit)}
      <div
        class="hit"
        style:left="{box.x}px"
        style:top="{box.y}px"
        style:width="{box.width}px"
        style:height="{box.height}px"
      ></div>
      <code role="tooltip" class={{ early: box.x < width / 2 }}>{hit.text}</code>
    {/if}
  </div>
</figure>

<style>
  figure {
    display: flex;
    flex: 1 1 0;
    flex-direction: column;
    min-width: 0;
    min-height: 110px;
    margin: 0;
  }

  [aria-busy='true'] {
    opacity: 0.4;
    transition: opacity 0.2s 0.2s;
  }

  figcaption {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px;
    height: 21px;
    padding: 3px 10px 0;
    font-size: 11.5px;
  }

  button {
    height: auto;
    border: 0;
    white-space: pre;
  }

  .surface {
    position: relative;
    flex: 1;
  }

  canvas {
    position: absolute;
    width: 100%;
    height: 100%;
    touch-action: none;
  }

  .hit,
  code {
    position: absolute;
    pointer-events: none;
  }

  .hit {
    outline: 1px solid var(--text);
    box-shadow: 0 0 0 2px var(--surface);
    opacity: 0.6;
  }

  code {
    top: 16px;
    left: 6px;
    max-width: calc(100% - 12px);
    padding: 1px 6px;
    border: 1px solid var(--line);
    border-radius: 4px;
    background: var(--surface);
    box-shadow: 0 2px 8px var(--shadow);
  }

  .early {
    right: 6px;
    left: auto;
  }
</style>
