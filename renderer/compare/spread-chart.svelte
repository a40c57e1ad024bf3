<!-- @component The share of each launch's output that differs, over the whole of both runs. -->
<script lang="ts">
  import type { Comparison } from '../../shared/comparison.ts';
  import { formatCount, plural } from '../../shared/format.ts';
  import { clamp } from '../widgets/clamp.ts';
  import { columnOf } from './alignment.ts';

  interface Props {
    comparison: Comparison;
    /** Columns in all. */
    total: number;
    /** The columns in the lanes, when those are not all. */
    shown: { readonly start: number; readonly count: number } | null;
    onchoose: (column: number) => void;
  }

  /** One differing value among millions must still be seen. */
  const MIN_BAR = 0.08;
  const MIN_BAR_SHARE_OF_WIDTH = 1 / 500;

  const { comparison, total, shown, onchoose }: Props = $props();
  const barWidth = $derived(Math.max(0.86, total * MIN_BAR_SHARE_OF_WIDTH));
  const bars = $derived(
    comparison.spread.flatMap((point) => {
      const column = columnOf(comparison.alignment, 'left', point.launch);
      if (column === null || point.differingValues === 0) return [];
      return { ...point, column, height: Math.max(MIN_BAR, point.differingValues / point.totalValues) };
    }),
  );

  function onclick({ clientX, currentTarget, detail }: MouseEvent & { currentTarget: HTMLElement }): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const isByKey = detail === 0;
    onchoose(isByKey ? (bars[0]?.column ?? 0) : clamp(Math.floor(((clientX - left) / width) * total), 0, total - 1));
  }
</script>

<button aria-label="How the difference spreads" {onclick}>
  <svg viewBox="0 0 {total} 1" preserveAspectRatio="none" aria-hidden="true">
    {#each bars as { launch, column, height, differingValues, totalValues } (launch)}
      <rect x={column} y={1 - height} width={barWidth} {height}>
        <title>After launch {launch}: {formatCount(differingValues)} of {plural(totalValues, 'value')}</title>
      </rect>
    {/each}
  </svg>
  {#if shown}
    <span style:left="min({(100 * shown.start) / total}%, 100% - 4px)" style:width="{(100 * shown.count) / total}%"
    ></span>
  {/if}
</button>

<style>
  button {
    position: relative;
    display: block;
    width: 100%;
    height: 100%;
    padding: 4px 0;
    border: 0;
    border-radius: 0;
    background: none;
  }

  svg {
    display: block;
    width: 100%;
    height: 100%;
    fill: var(--changed-mark);
    opacity: 0.75;
  }

  span {
    position: absolute;
    inset-block: 2px;
    min-width: 4px;
    border: 1.5px solid var(--text);
    border-radius: 2px;
    pointer-events: none;
  }
</style>
