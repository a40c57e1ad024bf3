<!-- @component Both runs by launch rather than by time, so that a column is the same launch in each. -->
<script lang="ts">
  import type { Comparison, Divergence } from '../../shared/comparison.ts';
  import { formatCount, plural } from '../../shared/format.ts';
  import { nicknameOf, SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import { clamp } from '../widgets/clamp.ts';
  import Pane from '../widgets/pane.svelte';
  import { columnOf, columnsFrom, countColumns, type Side } from './alignment.ts';
  import type { ComparedSide } from './compared-side.ts';
  import LaunchLane from './launch-lane.svelte';
  import SpreadChart from './spread-chart.svelte';

  interface Props {
    comparison: Comparison;
    sides: Readonly<Record<Side, ComparedSide>>;
    /** The one to mark. */
    divergence: Divergence | null;
  }

  /** Leaves each some four pixels, enough to point at. */
  const MOST_COLUMNS = 240;

  const { comparison, sides, divergence }: Props = $props();
  const { alignment, spread } = $derived(comparison);
  const total = $derived(countColumns(alignment));
  const marked = $derived(
    divergence &&
      (columnOf(alignment, 'left', divergence.launch) ?? columnOf(alignment, 'right', divergence.rightLaunch)),
  );

  let centre = $derived(marked ?? 0);
  const start = $derived(clamp(centre - MOST_COLUMNS / 2, 0, total - MOST_COLUMNS));
  const columns = $derived(columnsFrom(alignment, start, MOST_COLUMNS));
  const isPart = $derived(total > columns.length);
  const numberEvery = $derived([1, 2, 5, 10].find((step) => columns.length <= 16 * step) ?? 20);

  /** Leaves room for the marker, and for a long number at the edge. */
  function isNumbered(launch: number, column: number): boolean {
    const isClear = Math.abs(start + column - (marked ?? Infinity)) > numberEvery / 4;
    return launch % numberEvery === 0 && isClear && column + numberEvery / 4 < columns.length;
  }

  function turn(pages: number): void {
    centre = start + MOST_COLUMNS / 2 + pages * MOST_COLUMNS;
  }

  function choose(column: number): void {
    const launch = columnsFrom(alignment, column, 1)[0]?.left ?? null;
    if (isPart) centre = column;
    else if (launch !== null) sides.left.showLaunch?.(launch);
  }
</script>

<Pane title="Aligned by launch">
  {#snippet tools()}
    {#if sides.left.run.software || sides.right.run.software}
      <span class="tag warning" title={SOFTWARE_CAVEAT}>software times</span>
    {/if}
    <span class="muted clip spacer legend">
      A bar's height is its GPU time, each run to its own scale; a hollow one was not timed. A tick starts a submit.
    </span>
    {#if isPart}
      <button disabled={start === 0} onclick={() => turn(-1)}>Earlier</button>
      <button disabled={start + columns.length >= total} onclick={() => turn(1)}>Later</button>
      {#if marked !== null}<button onclick={() => (centre = marked)}>Divergence</button>{/if}
    {/if}
  {/snippet}
  <div class="lanes" style:--columns={columns.length}>
    <div class="axis" aria-hidden="true">
      {#each columns as { left }, column (column)}
        <span>{left !== null && isNumbered(left, column) ? left : ''}</span>
      {/each}
    </div>
    {#each ['left', 'right'] as const as which (which)}
      {const { name, run } = $derived(sides[which])}
      <div class="title">
        <p class="clip" title={name}>{name}: {nicknameOf(run.summary)}</p>
        <p class="muted">{plural(run.summary.submits, 'submit')}</p>
      </div>
      <div class="plot"><LaunchLane side={sides[which]} launches={columns.map((column) => column[which])} /></div>
    {/each}
    {#if marked !== null && marked >= start && marked < start + columns.length}
      <div class="marker" role="img" aria-label="Divergence" style:--column={marked - start}><span>▼</span></div>
    {/if}
    {#if spread.length > 0}
      <div class="title">
        <p>Values that differ</p>
        <p class="muted">{isPart ? `all ${formatCount(total)} launches` : 'after each launch'}</p>
      </div>
      <div class="plot">
        <SpreadChart {comparison} {total} shown={isPart ? { start, count: columns.length } : null} onchoose={choose} />
      </div>
    {/if}
  </div>
</Pane>

<style>
  .legend {
    font-size: 12px;
  }

  .lanes {
    position: relative;
    display: grid;
    grid-auto-rows: 38px;
    grid-template-columns: 150px minmax(0, 1fr);
    grid-template-rows: 20px;
    padding-right: 10px;
  }

  .axis {
    display: grid;
    grid-column: 2;
    grid-template-columns: repeat(var(--columns), minmax(0, 1fr));
    align-items: center;
    color: var(--muted);
    font-size: 11px;
  }

  .axis span {
    display: flex;
    justify-content: center;
  }

  .title,
  .plot {
    min-width: 0;
    border-top: 1px solid var(--line-soft);
  }

  .title {
    padding: 3px 10px;
    font-size: 12px;
    line-height: 15px;
  }

  .marker {
    position: absolute;
    grid-area: 1 / 2 / 4 / 3;
    inset-block: 19px 0;
    left: calc(100% * var(--column) / var(--columns) - 1.5px);
    width: calc(100% / var(--columns) + 2px);
    border: 1.5px solid var(--error);
    border-radius: 2px;
    pointer-events: none;
  }

  .marker span {
    position: absolute;
    bottom: 100%;
    left: 50%;
    color: var(--error);
    font-size: 12px;
    line-height: 16px;
    translate: -50%;
  }
</style>
