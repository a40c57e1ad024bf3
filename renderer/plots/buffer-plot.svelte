<!-- @component A diff as a picture: the choice of field and side, and the plot of that. -->
<script lang="ts">
  import type { Diff } from '../../shared/api.ts';
  import { offsetOfValue, type Channel, type Series, type Span } from '../../shared/plots.ts';
  import { query } from '../client/query.svelte.ts';
  import { clamp } from '../widgets/clamp.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import CloudView from './cloud-view.svelte';
  import { defaultWidth } from './heat-picture.ts';
  import HeatView from './heat-view.svelte';
  import HistogramView from './histogram-view.svelte';
  import LineView from './line-view.svelte';
  import type { PlotKind, PlotProps } from './plot-props.ts';

  interface Props {
    /** Null hides it, and keeps its settings for the way back from the table. */
    kind: PlotKind | null;
    diff: Diff;
    leftTitle: string;
    rightTitle: string;
    /** Goes to the row that holds this byte of the buffer. */
    onbyte: (byte: number) => void;
  }

  const AXES = ['x', 'y', 'z'];

  const { kind, diff, leftTitle, rightTitle, onbyte }: Props = $props();
  const plotted = $derived<Diff>(diff.view.as === 'hex' ? { ...diff, view: { as: 'scalar', scalar: 'u8' } } : diff);
  const listed = query('listChannels', () => kind && plotted);
  // Plots are asked of the diff that the channels are known to belong to.
  const channels = $derived(listed.latest?.value ?? []);

  let shown = $state<Series | 'both'>('both');
  let chosenName = $state<string>();
  let chosenWidth = $state<number | null>(null);
  /** An empty name leaves an axis out. */
  const chosenAxes = $state<(string | undefined)[]>([]);
  let pixels = $state(0);

  const series = $derived<Series[]>(shown === 'both' ? ['left', 'right'] : [shown]);
  const axes = $derived.by(() => {
    const vector = channels.find(({ components }) => components > 1);
    const likely = vector ? channels.slice(channels.indexOf(vector)).slice(0, vector.components) : channels;
    return AXES.flatMap((_, i) => (chosenAxes[i] === '' ? [] : (named(chosenAxes[i]) ?? likely[i] ?? [])));
  });
  const channel = $derived(kind === 'cloud' ? axes[0] : (named(chosenName) ?? channels[0]));
  const total = $derived(channel?.count ?? 1);
  const usualWidth = $derived(diff.shape?.slice(1).at(-1) ?? defaultWidth(total));
  let span = $derived<Span>({ start: 0, count: total });

  const plot = $derived<PlotProps | undefined>(
    channel &&
      listed.latest && {
        request: { ...listed.latest.request, series },
        channel,
        titles: { left: leftTitle, right: rightTitle, difference: `${rightTitle} − ${leftTitle}` },
        onpick: (index) => onbyte(diff.offset + offsetOfValue(channel, index)),
      },
  );

  function named(name: string | undefined): Channel | undefined {
    return channels.find((candidate) => candidate.name === name);
  }
</script>

{#snippet fields()}
  {#each channels as { name } (name)}<option value={name}>{name.replace(/^\[\]\./, '')}</option>{/each}
{/snippet}

{#if kind}
  <div class="controls">
    <select aria-label="Side" bind:value={shown}>
      <option value="both">Both sides</option>
      <option value="left">{leftTitle}</option>
      <option value="right">{rightTitle}</option>
      <option value="difference">Difference</option>
    </select>
    {#if channels.length > 1 && kind === 'cloud'}
      {#each AXES as axis, i (axis)}
        <label class="field muted">
          {axis}
          <select aria-label="{axis} axis" bind:value={() => axes[i]?.name ?? '', (name) => (chosenAxes[i] = name)}>
            {@render fields()}
            {#if axis === 'z'}<option value="">none</option>{/if}
          </select>
        </label>
      {/each}
    {:else if channels.length > 1}
      <select aria-label="Field" bind:value={() => channel?.name, (name) => (chosenName = name)}>
        {@render fields()}
      </select>
    {/if}
    {#if kind === 'heat'}
      <label class="field muted">
        Width <input type="number" min="1" placeholder={String(usualWidth)} bind:value={chosenWidth} />
      </label>
    {:else if kind === 'line' && span.count < total}
      <button onclick={() => (span = { start: 0, count: total })}>Show all</button>
    {/if}
    <span class="muted clip hint">
      {#if kind === 'line'}Scroll to zoom{:else if kind === 'cloud'}Drag to rotate{/if}
    </span>
  </div>
  <div class="plots" bind:clientWidth={pixels}>
    {#if listed.error !== undefined || !listed.latest}
      <Placeholder loading error={listed.error}>Reading the buffer…</Placeholder>
    {:else if !plot}
      <Placeholder>This range holds no value of this type.</Placeholder>
    {:else if kind === 'line'}
      <LineView {...plot} {span} onspan={(zoomed) => (span = zoomed)} pixels={pixels / series.length} />
    {:else if kind === 'histogram'}
      <HistogramView {...plot} />
    {:else if kind === 'heat'}
      <HeatView {...plot} width={clamp(Math.round(chosenWidth ?? usualWidth), 1, total)} />
    {:else if axes.length > 1}
      <CloudView {...plot} {axes} />
    {:else}
      <Placeholder>
        A point needs a vector, or two or three fields. Declare those of a flat array with Layout…
      </Placeholder>
    {/if}
  </div>
{/if}

<style>
  .controls {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 5px 6px;
    padding: 5px 10px;
    border-bottom: 1px solid var(--line-soft);
  }

  select,
  input {
    max-width: 150px;
    color: var(--text);
  }

  input {
    width: 80px;
  }

  .hint {
    flex: 1 1 0;
    text-align: right;
  }

  .plots {
    display: flex;
    flex: 1;
    min-height: 0;
    overflow: hidden auto;
  }
</style>
