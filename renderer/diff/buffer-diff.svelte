<!-- @component A range of one buffer at two moments, side by side. Only the rows in view leave the engine. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Diff } from '../../shared/api.ts';
  import { messageOf } from '../../shared/errors.ts';
  import { formatCount, nameOf } from '../../shared/format.ts';
  import { declarationFor, layoutFor } from '../../shared/layout.ts';
  import type { ObjectRef } from '../../shared/model.ts';
  import { call } from '../client/bridge.ts';
  import { query } from '../client/query.svelte.ts';
  import LayoutDialog from '../layout/layout-dialog.svelte';
  import BufferPlot from '../plots/buffer-plot.svelte';
  import { longQuery } from '../plots/long-query.svelte.ts';
  import { PLOT_KINDS, type PlotKind } from '../plots/plot-props.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import GoTo from '../widgets/go-to.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { RowWindow } from '../widgets/row-window.svelte.ts';
  import ChangeStrip from './change-strip.svelte';
  import DecodingSelect from './decoding-select.svelte';
  import { decode, type Decoding, type Typed } from '../trace/decoding.ts';
  import DiffTable from './diff-table.svelte';
  import { describeChanges, DIFF_WORDS } from './diff-text.ts';
  import type { SelectedElement } from './selected-element.ts';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    sides: Omit<Diff, 'view'>;
    between: keyof typeof DIFF_WORDS;
    buffer: ObjectRef;
    /** The kernel's name for the range. */
    name: string | null;
    /** The kernel's type for the range, when it is known. */
    typed: Typed | null;
    preferred?: Decoding;
    leftCaption: string;
    rightCaption: string;
    /** Each new one selects the row that holds this byte of the buffer. */
    target?: { readonly byte: number };
    /** Offered when contents are missing. */
    onrebuild?: () => void;
  }

  const MAX_BINS = 256;

  let {
    sides,
    between,
    buffer,
    name,
    typed,
    preferred = $bindable('layout'),
    leftCaption,
    rightCaption,
    target,
    onrebuild,
  }: Props = $props();
  const opened = getOpenedTrace();
  const words = $derived(DIFF_WORDS[between]);

  /** Null for the table. */
  let plot = $state<PlotKind | null>(null);
  let declaring = $state(false);
  const declared = $derived(layoutFor(opened.layouts, buffer));

  const { decoding, view } = $derived(decode(preferred, declared, typed));
  // A kernel's indices start where its binding does, and a shape's where the buffer does.
  const shape = $derived(
    sides.offset === 0 || decoding === 'layout' ? declarationFor(opened.layouts, buffer).shape : undefined,
  );
  const diff = $derived<Diff>({ ...sides, view, shape });
  const identity = $derived(identify(diff));

  // While rows mean the same, the place in them is kept, so one element can be watched from launch to launch.
  const layout = $derived(`${diff.size} ${decoding === 'typed' ? typed?.name : JSON.stringify(view)}`);
  const rows: RowWindow = $derived.by(() => {
    void layout;
    return new RowWindow(() => page.latest?.value.totalRows ?? 0);
  });
  let cursor = $derived.by<number | null>(() => {
    void layout;
    return null;
  });
  let remark = $derived.by<string | null>(() => {
    void identity;
    return null;
  });

  const page = query('getDiffPage', () => ({ ...diff, ...rows.page }));
  const loaded = $derived(page.latest && identify(page.latest.request) === identity ? page.latest : undefined);
  // Asked after the first page, which must not wait behind a scan of the whole buffer.
  const summary = longQuery('getDiffSummary', () =>
    loaded ? { ...diff, bins: Math.max(1, Math.min(MAX_BINS, loaded.value.totalRows)) } : null,
  );
  const unchanged = $derived(summary.value?.changedValues === 0 && summary.value.changedPaddingBytes === 0);
  const leftTitle = $derived(summary.value ? `${leftCaption} (${summary.value.left})` : leftCaption);
  const rightTitle = $derived(summary.value ? `${rightCaption} (${summary.value.right})` : rightCaption);

  // Asked for apart from the page, since the selected row may be scrolled far out of it.
  const cursorRow = query('getDiffPage', () => (cursor === null ? null : { ...diff, start: cursor, count: 1 }));

  export function selection(): SelectedElement | undefined {
    const row = cursorRow.latest?.value.rows[0];
    return cursor !== null && cursorRow.latest && row ? { diff: cursorRow.latest.request, row } : undefined;
  }

  export function deselect(): void {
    cursor = null;
  }

  const wanted = $derived(loaded && target);
  $effect(() => {
    const byte = wanted?.byte;
    if (byte === undefined) return;
    untrack(() => findByte(byte));
  });

  function identify({ trace, buffer, offset, size, left, right, view, shape, other, expectation }: Diff): string {
    return JSON.stringify([trace, buffer, offset, size, left, right, view, shape, other, expectation]);
  }

  function moveTo(row: number): void {
    cursor = row;
    remark = null;
    rows.reveal(row);
  }

  let searches = 0;

  async function follow(search: Promise<number | null>, notFound: string): Promise<void> {
    const [number, searched] = [++searches, identity];
    remark = 'Searching…';
    plot = null;
    const result = await search.then((row) => row ?? notFound, messageOf);
    if (number !== searches || searched !== identity) return;
    if (typeof result === 'number') moveTo(result);
    else remark = result;
  }

  function findChange(direction: 'next' | 'previous', row = cursor ?? (direction === 'next' ? -1 : rows.total)): void {
    const notFound = `No ${direction === 'next' ? 'later' : 'earlier'} ${words.noun} found`;
    void follow(call('findChange', { ...diff, row, direction }), notFound);
  }

  function findByte(byte: number): void {
    void follow(call('findOffset', { ...diff, byte }), `Byte ${formatCount(byte)} is outside this range`);
  }

  function findElement(index: number): void {
    void follow(call('findElement', { ...diff, index }), `No element ${formatCount(index)}`);
  }
</script>

<Pane title="Buffer diff">
  {#snippet tools()}
    <span class="clip spacer">
      {#if name !== null && name !== nameOf(buffer)}<code>{name}</code> <span class="muted">in</span>{/if}
      <span class="muted">buffer</span> <code>{nameOf(buffer)}</code>
    </span>
    <select aria-label="Show as" bind:value={plot}>
      <option value={null}>Table</option>
      {#each Object.entries(PLOT_KINDS) as [kind, title] (kind)}<option value={kind}>{title}</option>{/each}
    </select>
    <DecodingSelect
      {decoding}
      hasLayout={Boolean(declared)}
      {typed}
      hasHex
      onchoose={(chosen) => (preferred = chosen)}
    />
    <button title="Declare a shape, or the fields of a packed buffer" onclick={() => (declaring = true)}>
      Layout…
    </button>
    <GoTo label="Go to index" {shape} ongo={findElement} />
  {/snippet}

  <BufferPlot kind={plot} {diff} {leftTitle} {rightTitle} onbyte={findByte} />
  {#if plot === null}{@render table()}{/if}
</Pane>

{#snippet table()}
  {#if page.error !== undefined}
    <Placeholder error={page.error} />
  {:else if loaded?.value.totalRows === 0}
    <Placeholder>This range is too short to hold one value of this type.</Placeholder>
  {:else}
    <div class="overview">
      <p role="status">
        {#if summary.value}
          {describeChanges(summary.value, diff.size, decoding === 'hex' ? 'byte' : 'value', words)}
        {:else if summary.error === undefined}
          <span class="muted">Comparing…</span>
        {/if}
        {#if remark !== null}<span class="muted">· {remark}</span>{/if}
      </p>
      {#if onrebuild && summary.value?.missingBytes}
        <button class="primary" disabled={opened.jobs.isRunning('rebuildContents')} onclick={onrebuild}>
          Rebuild by replay
        </button>
      {/if}
      <button title="Previous {words.noun} (P)" disabled={unchanged} onclick={() => findChange('previous')}>
        Previous {words.noun}
      </button>
      <button title="Next {words.noun} (N)" disabled={unchanged} onclick={() => findChange('next')}>
        Next {words.noun}
      </button>
      <ChangeStrip summary={summary.value} {rows} onrow={moveTo} onchange={(from) => findChange('next', from - 1)} />
    </div>
    {#if summary.error !== undefined}<Notice level="error"><Prose text={summary.error} /></Notice>{/if}
    {#key rows}
      <DiffTable
        {rows}
        page={loaded?.value.rows}
        sample={page.latest?.value.rows ?? []}
        hex={decoding === 'hex'}
        {leftTitle}
        {rightTitle}
        {cursor}
        oncursor={moveTo}
        shortcuts={{ n: () => findChange('next'), p: () => findChange('previous') }}
      />
    {/key}
  {/if}
{/snippet}

{#if declaring}
  <LayoutDialog {buffer} onchange={() => (preferred = 'layout')} onclose={() => (declaring = false)} />
{/if}

<style>
  select {
    max-width: 190px;
  }

  p {
    flex: 1 1 220px;
  }

  .overview {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 5px 4px;
    padding: 5px 10px 6px;
    border-bottom: 1px solid var(--line-soft);
  }
</style>
