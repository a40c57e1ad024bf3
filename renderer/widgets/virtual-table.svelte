<!-- @component A table of any length that draws only the rows in view. The `row` snippet gives a row's cells. -->

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { copyable } from '../copy/copy-source.ts';
  import { virtualSource } from './virtual-source.ts';
  import { clamp } from './clamp.ts';
  import type { Column } from './column.ts';
  import { ROW_HEIGHT, type RowWindow } from './row-window.svelte.ts';

  interface Props {
    label: string;
    columns: readonly Column[];
    rows: RowWindow;
    selected: number | null;
    busy: boolean;
    onselect: (row: number) => void;
    /** Keys besides those that move the selection. */
    shortcuts?: Readonly<Record<string, () => void>>;
    row: Snippet<[number]>;
  }

  /** Browsers cap an element's height, Firefox at 17 million pixels; past this, the scrollbar is to scale. */
  const MAX_SCROLL = 4_000_000;

  const { label, columns, rows, selected, busy, onselect, shortcuts, row }: Props = $props();
  const id = $props.id();
  const scrollRange = $derived(Math.min(rows.maxTop, MAX_SCROLL));
  const scale = $derived(rows.maxTop > MAX_SCROLL ? rows.maxTop / MAX_SCROLL : 1);
  let scroller: HTMLElement;

  /** Whether the scrollbar shows the window's position, as nearly as its pixels can. */
  function inStep(): boolean {
    return Math.abs(scroller.scrollTop - rows.top / scale) < 1;
  }

  $effect(() => {
    if (!inStep()) scroller.scrollTop = rows.top / scale;
  });

  function onscroll(): void {
    if (!inStep()) rows.top = scroller.scrollTop * scale;
  }

  /** Left to the browser, one notch of a scaled scrollbar would skip thousands of rows. */
  function onwheel(event: WheelEvent): void {
    if (scale === 1 || event.shiftKey || event.ctrlKey) return;
    event.preventDefault();
    rows.top += event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_HEIGHT);
    scroller.scrollLeft += event.deltaX;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const from = selected ?? rows.first - 1;
    const targets: Record<string, number> = {
      ArrowUp: from - 1,
      ArrowDown: from + 1,
      PageUp: from - rows.rowsThatFit,
      PageDown: from + rows.rowsThatFit,
      Home: 0,
      End: rows.total - 1,
    };
    const target = targets[event.key];
    const shortcut = shortcuts?.[event.key];
    if (target !== undefined) onselect(clamp(target, 0, rows.total - 1));
    else if (shortcut) shortcut();
    else return;
    event.preventDefault();
  }

  function onclick(event: MouseEvent): void {
    const clicked = (event.target as Element).closest<HTMLElement>('[data-row]');
    if (clicked) onselect(Number(clicked.dataset.row));
  }
</script>

<div
  class="table"
  role="grid"
  tabindex="0"
  aria-label={label}
  aria-rowcount={rows.total + 1}
  aria-busy={busy}
  aria-activedescendant={selected !== null && rows.visible.includes(selected) ? `${id}-${selected}` : undefined}
  style:--columns={columns.map(({ width }) => width).join(' ')}
  style:--row-height="{ROW_HEIGHT}px"
  bind:this={scroller}
  bind:clientHeight={null, (height) => (rows.height = Math.max(0, (height ?? 0) - ROW_HEIGHT))}
  {onscroll}
  {onwheel}
  {onkeydown}
  {onclick}
  {@attach copyable(virtualSource(() => ({ element: scroller, rows, selected })))}
>
  <div class="view">
    <div class="row head" role="row" aria-rowindex={1}>
      {#each columns as { title, numeric }, index (index)}
        <div class={['clip', { number: numeric }]} role="columnheader" {title}>{title}</div>
      {/each}
    </div>
    <div role="rowgroup" style:translate="0 {-Math.round(rows.top % ROW_HEIGHT)}px">
      {#each rows.visible as index (index)}
        <div
          id="{id}-{index}"
          class="row"
          role="row"
          aria-rowindex={index + 2}
          aria-selected={index === selected}
          data-row={index}
        >
          {@render row(index)}
        </div>
      {/each}
    </div>
  </div>
  <div style:height="{scrollRange}px"></div>
</div>

<style>
  .table {
    flex: 1 1 0;
    min-height: 0;
    overflow: auto;
    overflow-anchor: none;
    outline: none;
  }

  .view {
    position: sticky;
    top: 0;
    height: 100%;
    overflow-y: clip;
  }

  .row {
    display: grid;
    grid-template-columns: var(--columns);
    align-items: center;
    column-gap: 10px;
    min-width: min-content;
    height: var(--row-height);
    padding: 0 10px;
    white-space: nowrap;
    cursor: default;
  }

  .row:hover {
    background: var(--chrome);
  }

  .row[aria-selected='true'] {
    background: var(--selected);
    box-shadow: inset 2px 0 var(--accent);
  }

  .table:focus-visible .row[aria-selected='true'],
  .table:focus-visible:not([aria-activedescendant]) .head {
    outline: 1px solid var(--accent);
    outline-offset: -1px;
  }

  .row.head {
    position: relative;
    z-index: 1;
    border-bottom: 1px solid var(--line-soft);
    background: var(--surface);
    color: var(--muted);
    font-size: 11.5px;
  }
</style>
