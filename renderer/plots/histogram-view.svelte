<script lang="ts">
  import { histogramPicture } from './histogram-picture.ts';
  import LongAnswer from './long-answer.svelte';
  import { longQuery } from './long-query.svelte.ts';
  import PlotCanvas from './plot-canvas.svelte';
  import type { PlotProps } from './plot-props.ts';

  const BINS = 64;

  const { request, channel, titles, onpick }: PlotProps = $props();
  const plots = longQuery('getHistograms', () => ({ ...request, channel: channel.name, bins: BINS }));
  const counts = $derived(plots.latest?.value.flatMap(({ bins }) => bins.map(({ count }) => count)) ?? []);
</script>

<LongAnswer of={plots}>
  {#snippet children(answer)}
    {#each answer.value as plot, i (i)}
      <PlotCanvas
        title={titles[answer.request.series[i] ?? 'right']}
        tally={plot.tally}
        picture={histogramPicture(plot, !channel.scalar.startsWith('f'), Math.max(1, ...counts))}
        busy={!plots.value}
        {onpick}
      />
    {/each}
  {/snippet}
</LongAnswer>
