<script lang="ts">
  import { DIVERGING, SEQUENTIAL } from './color-scales.ts';
  import { heatPicture, type HeatStyle } from './heat-picture.ts';
  import LongAnswer from './long-answer.svelte';
  import { longQuery } from './long-query.svelte.ts';
  import { enclosing } from './painter.ts';
  import PlotCanvas from './plot-canvas.svelte';
  import type { PlotProps } from './plot-props.ts';

  const MAX_CELLS = 128;

  const { request, channel, titles, onpick, width }: PlotProps & { width: number } = $props();
  const plots = longQuery('getHeatMaps', () => ({ ...request, channel: channel.name, width, cells: MAX_CELLS }));

  function styleOf({ request: asked, value }: NonNullable<typeof plots.latest>): HeatStyle {
    const ranges = value.map(({ tally }) => tally.finite);
    if (!asked.series.includes('difference'))
      return { width: asked.width, values: enclosing(ranges), scale: SEQUENTIAL };
    const mirrored = ranges.map((range) => range && { min: -range.max, max: -range.min });
    return { width: asked.width, values: enclosing([...ranges, ...mirrored]), scale: DIVERGING };
  }
</script>

<LongAnswer of={plots}>
  {#snippet children(answer)}
    {#each answer.value as plot, i (i)}
      {const merged = $derived(
        plot.cellWidth * plot.cellHeight > 1 ? `, means of ${plot.cellWidth} × ${plot.cellHeight}` : '',
      )}
      <PlotCanvas
        title={titles[answer.request.series[i] ?? 'right'] + merged}
        tally={plot.tally}
        picture={heatPicture(plot, channel, styleOf(answer))}
        busy={!plots.value}
        {onpick}
      />
    {/each}
  {/snippet}
</LongAnswer>
