<script lang="ts">
  import type { DiffRow } from '../../shared/model.ts';
  import type { RowWindow } from '../widgets/row-window.svelte.ts';
  import VirtualTable, { type Column } from '../widgets/virtual-table.svelte';

  interface Props {
    rows: RowWindow;
    /** The loaded rows; undefined until there are some for this diff. */
    page: readonly DiffRow[] | undefined;
    /** Rows to size the columns by, so that they hold still while a page loads. */
    sample: readonly DiffRow[];
    hex: boolean;
    leftTitle: string;
    rightTitle: string;
    cursor: number | null;
    oncursor: (row: number) => void;
    shortcuts: Readonly<Record<string, () => void>>;
  }

  /** Of the bundled monospace font, at 11.5px. */
  const CHARACTER_PIXELS = 6.9;
  const MIN_SIDE_PIXELS = 160;

  const { rows, page, sample, hex, leftTitle, rightTitle, cursor, oncursor, shortcuts }: Props = $props();

  function widest(measure: (row: DiffRow) => number): number {
    return Math.max(0, ...sample.map(measure));
  }

  function longest({ left, right }: DiffRow): number {
    return Math.max(...[...left, ...right].map((text) => (text ?? missingText(left)).length));
  }

  function missingText(values: readonly unknown[]): string {
    return values.length > 1 ? '??' : 'missing';
  }

  function track(characters: number, min: number): number {
    return Math.max(min, Math.ceil(characters * CHARACTER_PIXELS));
  }

  // A vector's components line up from row to row. A value is never cut short: the table scrolls sideways instead.
  const componentLength = $derived(widest((row) => (row.padding || row.left.length === 1 ? 0 : longest(row))));
  const lengthOf = (row: DiffRow): number => Math.max(longest(row), row.padding ? 0 : componentLength);
  const gap = $derived(hex ? 0.6 : 1.2);
  const sideLength = $derived(widest((row) => row.left.length * (lengthOf(row) + gap)));
  const side = $derived(`minmax(${track(sideLength, MIN_SIDE_PIXELS)}px, ${track(sideLength, 220)}px)`);

  function textColumn(title: string, textOf: (row: DiffRow) => string): Column {
    const length = widest((row) => textOf(row).length);
    return { title, width: `${track(Math.max(length, title.length), 0)}px` };
  }

  const columns = $derived<Column[]>([
    { ...textColumn('Byte', ({ offset }) => String(offset)), numeric: true },
    ...(hex ? [] : [textColumn('Element', ({ path }) => path), textColumn('Type', ({ typeName }) => typeName)]),
    { title: leftTitle, width: side, numeric: true },
    { title: 'Δ', width: '10px' },
    { title: rightTitle, width: side, numeric: true },
  ]);
</script>

{#snippet values(row: DiffRow, texts: DiffRow['left'], which: 'left' | 'right')}
  <div
    class={['values mono', which, { padding: row.padding }]}
    role="gridcell"
    style:--length="{lengthOf(row) + gap}ch"
    style:--gap="{gap}ch"
  >
    {#each texts as text, component (component)}
      {#if text === null}
        <span class="missing" title="These bytes are not in the trace">{missingText(texts)}</span>
      {:else if row.changed[component]}
        <mark>{text}</mark>
      {:else}
        <span>{text}</span>
      {/if}
    {/each}
  </div>
{/snippet}

<VirtualTable label="Values" {columns} {rows} selected={cursor} busy={!page} onselect={oncursor} {shortcuts}>
  {#snippet row(index)}
    {const row = $derived(page?.[index - (page[0]?.row ?? 0)])}
    {#if row}
      {const { padding } = $derived(row)}
      <div class={['mono number muted', { padding }]} role="gridcell">{row.offset}</div>
      {#if !hex}
        <div class={['mono', { padding }]} role="gridcell">{row.path}</div>
        <div class={['mono muted', { padding }]} role="gridcell">{row.typeName}</div>
      {/if}
      {@render values(row, row.left, 'left')}
      {#if row.changed.includes(true)}
        <div class="sign" role="gridcell" aria-label="changed">≠</div>
      {:else if row.left.includes(null) || row.right.includes(null)}
        <div class="muted" role="gridcell" aria-label="not compared">?</div>
      {:else}
        <div role="gridcell" aria-label="same"></div>
      {/if}
      {@render values(row, row.right, 'right')}
    {/if}
  {/snippet}
</VirtualTable>

<style>
  .values {
    display: flex;
    justify-content: end;
    line-height: 18px;
  }

  .values > * {
    flex: none;
    width: var(--length);
    padding-right: calc(var(--gap) / 2);
    text-align: right;
  }

  mark {
    background: none;
    color: inherit;
  }

  .left mark {
    text-decoration: underline dotted var(--changed-mark);
    text-underline-offset: 3px;
  }

  .right mark {
    background: var(--changed-fill);
    color: var(--changed);
    font-weight: 700;
  }

  .sign {
    color: var(--changed);
  }

  .missing {
    color: var(--muted);
    font-style: italic;
  }

  .padding {
    color: var(--faint);
  }
</style>
