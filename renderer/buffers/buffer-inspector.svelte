<!-- @component One buffer: how it was created, the launches that bind it, and what the run did to it. -->
<script lang="ts">
  import { formatCount, nameOf, plural } from '../../shared/format.ts';
  import type { BufferRow, Moment } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import DiffWithHistory from '../diff/diff-with-history.svelte';
  import LaunchTable from '../launch/launch-table.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import CallSite from '../widgets/call-site.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import ReferenceDialog from './reference-dialog.svelte';

  const { run, buffer }: { run: ShownRun; buffer: BufferRow } = $props();
  const opened = getOpenedTrace();
  const filter = $derived(`buffer:#${buffer.id}`);
  const binders = query('searchLaunches', () => ({ ...run.address, filter, start: 0, count: 1 }));
  const first = $derived(binders.value?.rows[0]?.launch);
  const end = $derived<Moment>({ run: run.summary.id, at: 'end' });
  const type = query('getBufferType', () => ({ trace: opened.path, buffer: buffer.id, moment: end }));
  const start = $derived<Moment>(
    first === undefined
      ? { run: run.summary.id, at: 'position', position: 0 }
      : { run: run.summary.id, at: 'before', launch: first },
  );

  let isComparing = $state(false);

  function showLaunch(number: number): void {
    opened.place.showLaunch(number, run.summary.id, { element: { buffer: buffer.id, byte: 0 } });
  }

  function rebuild(): void {
    void opened.change('Rebuild contents', 'rebuildContents', { trace: opened.path, launch: null });
  }
</script>

{#snippet details()}
  <Pane title="Buffer">
    {#snippet tools()}
      <code class="clip spacer">{nameOf(buffer)}</code>
      <button title="Compare it with a .npy file" onclick={() => (isComparing = true)}>Reference…</button>
    {/snippet}
    <dl class="facts">
      <dt>Size</dt>
      <dd>{plural(buffer.size, 'byte')}</dd>
      <dt>Usage</dt>
      <dd>{buffer.usage.join(', ')}</dd>
      <dt>Created at</dt>
      <dd>
        {#if buffer.site}<CallSite site={buffer.site} />{:else}<span class="muted">not recorded</span>{/if}
      </dd>
    </dl>
    <h3>Launches that bind it <span class="muted">{binders.value ? formatCount(binders.value.total) : ''}</span></h3>
    <LaunchTable
      label="Launches that bind it"
      empty="No launch binds this buffer."
      {run}
      {filter}
      selected={opened.place.launch}
      onselect={showLaunch}
    />
  </Pane>
{/snippet}

{#snippet contents()}
  {#if binders.value && type.value !== undefined}
    <DiffWithHistory
      sides={{
        trace: opened.path,
        buffer: buffer.id,
        offset: 0,
        size: buffer.size,
        left: start,
        right: end,
      }}
      between="moments"
      {buffer}
      name={type.value?.variable ?? null}
      typed={type.value}
      bind:preferred={opened.place.decoding.buffers}
      leftCaption={first === undefined ? 'At the start' : `Before launch ${first}`}
      rightCaption="At the end"
      histories={[{ title: 'History', side: 'right' }]}
      onrebuild={run.summary.replay ? undefined : rebuild}
    />
  {:else}
    <Placeholder loading error={binders.error ?? type.error}>Loading the contents…</Placeholder>
  {/if}
{/snippet}

<Split
  label="Width of the buffer's details"
  direction="row"
  initial="clamp(240px, 30%, 420px)"
  first={details}
  second={contents}
/>

{#if isComparing}<ReferenceDialog {buffer} run={run.summary.id} onclose={() => (isComparing = false)} />{/if}

<style>
  dl {
    flex: none;
    max-height: 50%;
    padding: 8px 10px;
    overflow: auto;
  }

  h3 {
    padding: 6px 10px;
    border-block: 1px solid var(--line-soft);
  }

  h3 span {
    font-weight: 400;
  }
</style>
