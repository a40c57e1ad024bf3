<script lang="ts">
  import { formatCount } from '../../shared/format.ts';
  import type { Channel } from '../../shared/plots.ts';
  import { clamp } from '../widgets/clamp.ts';
  import { boundsOf, cloudPicture, type Rotation } from './cloud-picture.ts';
  import LongAnswer from './long-answer.svelte';
  import { longQuery } from './long-query.svelte.ts';
  import PlotCanvas from './plot-canvas.svelte';
  import type { PlotProps } from './plot-props.ts';

  const MAX_POINTS = 16_384;
  const RADIANS_PER_PIXEL = 0.01;

  const { request, channel, titles, onpick, axes }: PlotProps & { axes: readonly Channel[] } = $props();
  const plots = longQuery('getPointClouds', () => ({
    ...request,
    axes: axes.map(({ name }) => name),
    points: MAX_POINTS,
  }));
  const bounds = $derived(boundsOf(plots.latest?.value ?? []));
  const isFlat = $derived(axes.length < 3);
  let rotation = $derived<Rotation>(isFlat ? { yaw: 0, pitch: 0 } : { yaw: -0.5, pitch: 0.35 });

  function rotate(dx: number, dy: number): void {
    const pitch = clamp(rotation.pitch + dy * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
    rotation = { yaw: rotation.yaw + dx * RADIANS_PER_PIXEL, pitch };
  }
</script>

<LongAnswer of={plots}>
  {#snippet children(answer)}
    {#each answer.value as plot, i (i)}
      {const sample = $derived(plot.step > 1 ? `Sample of 1 in ${formatCount(plot.step)}: ` : '')}
      <PlotCanvas
        title={sample + titles[answer.request.series[i] ?? 'right']}
        tally={plot.tally}
        picture={cloudPicture(plot, channel, bounds, rotation)}
        busy={!plots.value}
        {onpick}
        ondrag={rotate}
      />
    {/each}
  {/snippet}
</LongAnswer>
