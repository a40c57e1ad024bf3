<script lang="ts">
  import { query } from '../client/query.svelte.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import { histogramPicture } from './histogram-picture.ts';
  import PlotCanvas from './plot-canvas.svelte';
  import type { PlotProps } from './plot-props.ts';

  const BINS = 64;

  const { request, channel, titles, onpick }: PlotProps = $props();
  const plots = query('getHistograms', () => ({ ...request, channel: channel.name, bins: BINS }));
  const counts = $derived(plots.latest?.value.flatMap(({ bins }) => bins.map(({ count }) => count)) ?? []);
</script>

{#if plots.latest && plots.error === undefined}
  {#each plots.latest.value as plot, i (i)}
    <PlotCanvas
      title={titles[plots.latest.request.series[i] ?? 'right']}
      tally={plot.tally}
      picture={histogramPicture(plot, !channel.scalar.startsWith('f'), Math.max(1, ...counts))}
      busy={!plots.value}
      {onpick}
    />
  {/each}
{:else}
  <Placeholder loading error={plots.error}>Reading the buffer…</Placeholder>
{/if}
