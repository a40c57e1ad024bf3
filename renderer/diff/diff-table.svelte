<script lang="ts">
  import type { DiffRow } from '../../shared/model.ts';
  import type { RowWindow } from '../widgets/row-window.svelte.ts';
  import VirtualTable from '../widgets/virtual-table.svelte';
  import { layOutDiff, MISSING_COMPONENT } from './diff-layout.ts';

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

  const { rows, page, sample, hex, leftTitle, rightTitle, cursor, oncursor, shortcuts }: Props = $props();
  let width = $state(0);
  const layout = $derived(layOutDiff(sample, { hex, width, leftTitle, rightTitle }));
</script>

{#snippet values(row: DiffRow, texts: DiffRow['left'], which: 'left' | 'right')}
  <div class={['values mono', which, { padding: row.padding }]} role="gridcell">
    {#if texts.every((text) => text === null)}
      <span class="missing" title="These bytes are not in the trace">missing</span>
    {:else}
      {#each texts as text, component (component)}
        {const length = $derived(`${layout[which].lengthOf(row, component)}ch`)}
        {#if text === null}
          <span class="missing" style:width={length} title="These bytes are not in the trace">{MISSING_COMPONENT}</span>
        {:else if row.changed[component]}
          <mark style:width={length}>{text}</mark>
        {:else}
          <span style:width={length}>{text}</span>
        {/if}
      {/each}
    {/if}
  </div>
{/snippet}

<div class="table" bind:clientWidth={width}>
  <VirtualTable
    label="Values"
    columns={layout.columns}
    {rows}
    selected={cursor}
    busy={!page}
    onselect={oncursor}
    {shortcuts}
  >
    {#snippet row(index)}
      {const row = $derived(page?.[index - (page[0]?.row ?? 0)])}
      {#if row}
        {const { padding } = $derived(row)}
        <div class={['mono number muted', { padding }]} role="gridcell">{row.offset}</div>
        {#if !hex}
          <div class={['mono', { padding }]} role="gridcell" title={row.typeName}>
            {padding && !layout.showsTypes ? 'padding' : row.path}
          </div>
        {/if}
        {#if layout.showsTypes}
          <div class={['mono muted', { padding }]} role="gridcell">{row.typeName}</div>
        {/if}
        {@render values(row, row.left, 'left')}
        {#if row.changed.includes(true)}
          <div class="sign" role="gridcell" aria-label="changed">≠</div>
        {:else if row.left.includes(null) || row.right.includes(null)}
          <div class="muted" role="gridcell" aria-label="not compared">?</div>
        {:else if row.left.join() !== row.right.join()}
          <div class="muted" role="gridcell" aria-label="within the tolerance" title="Within the tolerance">≈</div>
        {:else}
          <div role="gridcell" aria-label="same"></div>
        {/if}
        {@render values(row, row.right, 'right')}
      {/if}
    {/snippet}
  </VirtualTable>
</div>

<style>
  .table {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }

  .values {
    display: flex;
    justify-content: end;
    line-height: 18px;
  }

  .values > * {
    flex: none;
    padding-right: 2px;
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
