<script lang="ts">
  import type { Span } from '../../shared/plots.ts';
  import { clamp } from '../widgets/clamp.ts';
  import { linePicture } from './line-picture.ts';
  import LongAnswer from './long-answer.svelte';
  import { longQuery } from './long-query.svelte.ts';
  import { enclosing, MARGIN } from './painter.ts';
  import PlotCanvas from './plot-canvas.svelte';
  import type { PlotProps } from './plot-props.ts';

  interface Props extends PlotProps {
    /** The width of one plot. */
    pixels: number;
    /** Not rounded, so that small steps add up. */
    span: Span;
    onspan: (span: Span) => void;
  }

  const MIN_SPAN = 4;

  const { request, channel, titles, onpick, pixels, span, onspan }: Props = $props();
  const total = $derived(channel.count);
  const count = $derived(Math.round(span.count));
  const start = $derived(Math.min(Math.round(span.start), total - count));

  const plots = longQuery('getLinePlots', () => {
    const columns = clamp(Math.round(inside(pixels)), 1, 4000);
    return pixels > 0 ? { ...request, channel: channel.name, start, count, columns } : null;
  });
  const values = $derived(enclosing(plots.latest?.value.map(({ tally }) => tally.finite) ?? []));

  function inside(width: number): number {
    return width - MARGIN.left - MARGIN.right;
  }

  function show(from: number, length: number): void {
    onspan({ start: clamp(from, 0, total - length), count: length });
  }

  function zoom(factor: number, x: number, width: number): void {
    const length = clamp(span.count * factor, Math.min(MIN_SPAN, total), total);
    show(span.start + (span.count - length) * clamp((x - MARGIN.left) / inside(width), 0, 1), length);
  }
</script>

<LongAnswer of={plots}>
  {#snippet children(answer)}
    {#each answer.value as plot, i (i)}
      <PlotCanvas
        title={titles[answer.request.series[i] ?? 'right']}
        tally={plot.tally}
        picture={linePicture(plot, channel, { min: start, max: start + count - 1 }, values)}
        busy={!plots.value}
        {onpick}
        onzoom={zoom}
        ondrag={(dx, _, width) => show(span.start - (dx * span.count) / inside(width), span.count)}
      />
    {/each}
  {/snippet}
</LongAnswer>
