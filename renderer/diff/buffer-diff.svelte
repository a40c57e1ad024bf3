<!-- @component A range of one buffer at two moments, side by side. Only the rows in view leave the engine. -->
<script lang="ts">
  import type { BufferView, Diff } from '../../shared/api.ts';
  import { SCALAR_SIZES, type Scalar } from '../../shared/data-type.ts';
  import { messageOf } from '../../shared/errors.ts';
  import { formatCount, nameOf } from '../../shared/format.ts';
  import type { Moment, ObjectRef } from '../../shared/model.ts';
  import { call } from '../client/bridge.ts';
  import { query } from '../client/query.svelte.ts';
  import GoTo from '../widgets/go-to.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { RowWindow } from '../widgets/row-window.svelte.ts';
  import ChangeStrip from './change-strip.svelte';
  import DiffTable from './diff-table.svelte';
  import { describeChanges } from './diff-text.ts';

  interface Props {
    trace: string;
    buffer: ObjectRef;
    range: { readonly offset: number; readonly size: number };
    /** The kernel's name for the range. */
    name: string | null;
    /** The kernel's type for the range, when it is known. */
    typed: { readonly name: string; readonly view: BufferView } | null;
    left: Moment;
    right: Moment;
    leftCaption: string;
    rightCaption: string;
  }

  type Decoding = 'typed' | 'hex' | Scalar;

  const SCALARS = Object.keys(SCALAR_SIZES) as Scalar[];
  const MAX_BINS = 256;

  const { trace, buffer, range, name, typed, left, right, leftCaption, rightCaption }: Props = $props();

  let preferred = $state<Decoding>('typed');
  const decoding = $derived(preferred === 'typed' && !typed ? 'hex' : preferred);
  const view = $derived.by<BufferView>(() => {
    if (decoding === 'typed' || decoding === 'hex') return decoding === 'typed' && typed ? typed.view : { as: 'hex' };
    return { as: 'scalar', scalar: decoding };
  });
  const diff = $derived<Diff>({ trace, buffer: buffer.id, ...range, left, right, view });
  const identity = $derived(identify(diff));

  // While rows mean the same, the place in them is kept, so one element can be watched from launch to launch.
  const layout = $derived(`${range.size} ${decoding === 'typed' ? typed?.name : decoding}`);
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
  const summary = query('getDiffSummary', () =>
    loaded ? { ...diff, bins: Math.max(1, Math.min(MAX_BINS, loaded.value.totalRows)) } : null,
  );
  const unchanged = $derived(summary.value?.changedValues === 0 && summary.value.changedPaddingBytes === 0);

  function identify({ trace, buffer, offset, size, left, right, view }: Diff): string {
    return JSON.stringify([trace, buffer, offset, size, left, right, view]);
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
    const result = await search.then((row) => row ?? notFound, messageOf);
    if (number !== searches || searched !== identity) return;
    if (typeof result === 'number') moveTo(result);
    else remark = result;
  }

  function findChange(direction: 'next' | 'previous', row = cursor ?? (direction === 'next' ? -1 : rows.total)): void {
    const notFound = `No ${direction === 'next' ? 'later' : 'earlier'} change found`;
    void follow(call('findChange', { ...diff, row, direction }), notFound);
  }

  function findElement(index: number): void {
    void follow(call('findElement', { ...diff, index }), `No element ${formatCount(index)}`);
  }
</script>

<Pane title="Buffer diff">
  {#snippet tools()}
    <span class="clip spacer">
      {#if name !== null}<code>{name}</code> <span class="muted">in</span>{/if}
      <span class="muted">buffer</span> <code>{nameOf(buffer)}</code>
    </span>
    <select aria-label="Decode as" bind:value={() => decoding, (chosen) => (preferred = chosen)}>
      {#if typed}<option value="typed">{typed.name}</option>{/if}
      {#each SCALARS as scalar (scalar)}<option value={scalar}>as {scalar}</option>{/each}
      <option value="hex">as hex</option>
    </select>
    <GoTo label="Go to index" ongo={findElement} />
  {/snippet}

  {#if page.error !== undefined}
    <Placeholder error={page.error} />
  {:else if loaded?.value.totalRows === 0}
    <Placeholder>This range is too short to hold one value of this type.</Placeholder>
  {:else}
    <div class="overview">
      <p role="status">
        {#if summary.value}
          {describeChanges(summary.value, range.size, decoding === 'hex' ? 'byte' : 'value')}
        {:else if summary.error === undefined}
          <span class="muted">Comparing…</span>
        {/if}
        {#if remark !== null}<span class="muted">· {remark}</span>{/if}
      </p>
      <button title="Previous change (P)" disabled={unchanged} onclick={() => findChange('previous')}>
        Previous change
      </button>
      <button title="Next change (N)" disabled={unchanged} onclick={() => findChange('next')}>Next change</button>
      <ChangeStrip summary={summary.value} {rows} onrow={moveTo} onchange={(from) => findChange('next', from - 1)} />
    </div>
    {#if summary.error !== undefined}<Notice level="error">{summary.error}</Notice>{/if}
    {#key rows}
      <DiffTable
        {rows}
        page={loaded?.value.rows}
        sample={page.latest?.value.rows ?? []}
        hex={decoding === 'hex'}
        leftTitle={summary.value ? `${leftCaption} (${summary.value.left})` : leftCaption}
        rightTitle={summary.value ? `${rightCaption} (${summary.value.right})` : rightCaption}
        {cursor}
        oncursor={moveTo}
        shortcuts={{ n: () => findChange('next'), p: () => findChange('previous') }}
      />
    {/key}
  {/if}
</Pane>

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
