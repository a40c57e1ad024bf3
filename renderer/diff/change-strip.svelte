<!-- @component Where in the buffer the changes are, and which part the table shows. -->
<script lang="ts">
  import type { DiffSummary } from '../../shared/model.ts';
  import { clamp } from '../widgets/clamp.ts';
  import type { RowWindow } from '../widgets/row-window.svelte.ts';

  interface Props {
    summary: DiffSummary | undefined;
    rows: RowWindow;
    onrow: (row: number) => void;
    /** Asks for the first change at or after a row. */
    onchange: (from: number) => void;
  }

  /** One changed row among millions must still be seen. */
  const MIN_BAR = 0.4;

  const { summary, rows, onrow, onchange }: Props = $props();
  const bins = $derived(summary?.bins ?? []);
  const rowsPerBin = $derived(rows.total / bins.length);
  const bars = $derived(
    bins
      .map((changed, bin) =>
        changed === 0 ? '' : `M${bin} 1v${-(MIN_BAR + (1 - MIN_BAR) * Math.min(1, changed / rowsPerBin))}h1V1z`,
      )
      .join(''),
  );

  function onclick({ clientX, currentTarget }: MouseEvent & { currentTarget: HTMLElement }): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    const share = (clientX - left) / width;
    const bin = Math.floor(share * bins.length);
    // A bar can be two pixels wide, so a click beside it counts.
    const hit = [bin, bin + 1, bin - 1].find((near) => bins[near]);
    if (hit === undefined) onrow(clamp(Math.floor(share * rows.total), 0, rows.total - 1));
    else onchange(Math.floor(hit * rowsPerBin));
  }

  function onkeydown({ key }: KeyboardEvent): void {
    const step = Math.max(1, Math.round(rows.total / 20));
    const middle = rows.first + Math.floor(rows.rowsThatFit / 2);
    if (key === 'ArrowLeft') onrow(Math.max(0, middle - step));
    if (key === 'ArrowRight') onrow(Math.min(rows.total - 1, middle + step));
  }
</script>

<div
  class={['strip', { incomplete: summary?.missingBytes }]}
  role="slider"
  tabindex="0"
  aria-label="Overview of changes"
  aria-valuemin={0}
  aria-valuemax={Math.max(0, rows.total - 1)}
  aria-valuenow={rows.first}
  {onclick}
  {onkeydown}
>
  <svg viewBox="0 0 {bins.length || 1} 1" preserveAspectRatio="none" aria-hidden="true"><path d={bars} /></svg>
  {#if rows.total > rows.rowsThatFit}
    <div
      class="shown"
      style:left="min({(100 * rows.first) / rows.total}%, 100% - 4px)"
      style:width="{(100 * rows.rowsThatFit) / rows.total}%"
    ></div>
  {/if}
</div>

<style>
  .strip {
    position: relative;
    width: 100%;
    height: 12px;
    background: var(--hover);
    cursor: pointer;
    outline-offset: 1px;
  }

  /* A plain strip would read as "nothing changed". */
  .incomplete {
    background: repeating-linear-gradient(135deg, var(--line) 0 2px, transparent 2px 6px);
  }

  svg {
    display: block;
    width: 100%;
    height: 100%;
    fill: var(--changed-mark);
    opacity: 0.75;
  }

  .shown {
    position: absolute;
    inset-block: -2px;
    min-width: 4px;
    border: 1.5px solid var(--text);
    border-radius: 2px;
  }
</style>
