<script lang="ts">
  import { formatDuration, nameOf, plural } from '../../shared/format.ts';
  import type { BindingDetails, LaunchDetails } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import GraphButton from '../graph/graph-button.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import CallSite from '../widgets/call-site.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import BarrierList from './barrier-list.svelte';
  import BindingList from './binding-list.svelte';
  import KernelName from './kernel-name.svelte';
  import { formatGrid, volumeOf } from '../trace/launch-text.ts';
  import PrintedLines from './printed-lines.svelte';
  import ReduceLaunch from './reduce-launch.svelte';
  import SynchronizationList from './synchronization-list.svelte';

  interface Props {
    run: ShownRun;
    launch: LaunchDetails;
    binding: BindingDetails | undefined;
    onbinding: (binding: BindingDetails) => void;
    onlaunch: (launch: number) => void;
  }

  const { run, launch, binding, onbinding, onlaunch }: Props = $props();
  const opened = getOpenedTrace();
  const canPrint = query('canPrint', () => ({ trace: opened.path, run: run.summary.id, launch: launch.launch }));
  const grid = $derived(launch.grid ?? launch.indirect?.grid);
  const overrides = $derived(Object.entries(launch.overrides));
</script>

<Pane title="Launch {launch.launch}">
  {#snippet tools()}
    <KernelName {run} kernel={launch.kernel} />
  {/snippet}
  <div class="details">
    {#if launch.status !== 'ran'}
      <Notice level={launch.status === 'refused' ? 'error' : 'warning'}>
        <strong>{opened.api.title} {launch.status} this launch, so it changed nothing.</strong>
        {#if launch.reason !== null}<pre>{launch.reason.trim()}</pre>{/if}
      </Notice>
    {/if}

    <dl class="facts">
      <dt>Status</dt>
      <dd>{launch.status}</dd>
      <dt>GPU time</dt>
      <dd>
        {#if launch.durationNs === null}
          <span class="muted">{launch.status === 'ran' ? 'not measured' : 'did not run'}</span>
        {:else}
          {formatDuration(launch.durationNs)}
          {#if run.software}<span class="tag warning" title={SOFTWARE_CAVEAT}>software</span>{/if}
        {/if}
      </dd>
      <dt>Grid</dt>
      <dd>
        {#if grid}
          {formatGrid(grid)}
          {#if launch.workgroupSize}
            <span class="muted">({plural(volumeOf(grid) * volumeOf(launch.workgroupSize), 'thread')})</span>
          {/if}
        {:else}
          <span class="muted">not in the trace</span>
        {/if}
        {#if launch.indirect}
          <p class="muted">
            indirect, from <code>{nameOf(launch.indirect.buffer)}</code> at byte {launch.indirect.offset}
          </p>
        {/if}
      </dd>
      <dt>Workgroup size</dt>
      <dd class={{ muted: !launch.workgroupSize }}>
        {launch.workgroupSize ? formatGrid(launch.workgroupSize) : 'unknown'}
      </dd>
      {#if launch.entryPoint !== null}
        <dt>Entry point</dt>
        <dd><code>{launch.entryPoint}</code></dd>
      {/if}
      {#if overrides.length > 0}
        <dt>Overrides</dt>
        <dd>
          {#each overrides as [name, value] (name)}<p class="mono">{name} = {value}</p>{/each}
        </dd>
      {/if}
      {#if launch.debugGroups.length > 0}
        <dt>Debug groups</dt>
        <dd>{launch.debugGroups.join(' › ')}</dd>
      {/if}
      <dt>Call site</dt>
      <dd>
        {#if launch.site}<CallSite site={launch.site} />{:else}<span class="muted">not sampled</span>{/if}
      </dd>
      <dt>Submit {launch.submit.number}</dt>
      <dd>
        {#if launch.submit.site}<CallSite site={launch.submit.site} />{/if}
        {#if launch.submit.queue}<p>On queue <code>{nameOf(launch.submit.queue)}</code></p>{/if}
        <p class="muted">{formatDuration(launch.submit.timeNs - launch.encodedNs)} after encoding</p>
      </dd>
      <dt>Dependencies</dt>
      <dd><GraphButton run={run.address} launch={launch.launch} {onlaunch} /></dd>
    </dl>

    {#if canPrint.value}
      <h3>Printed</h3>
      <PrintedLines run={run.summary.id} launch={launch.launch} />
    {/if}

    <h3>Bindings</h3>
    <BindingList bindings={launch.bindings} selected={binding} onselect={onbinding} />

    {#if opened.api.impliesBarriers}
      <h3>Implied barriers</h3>
      <BarrierList barriers={launch.barriers} {onlaunch} />
    {:else}
      <h3>Barriers and waits before it</h3>
      <SynchronizationList {launch} {onlaunch} />
    {/if}

    <ReduceLaunch run={run.summary.id} launch={launch.launch} />
  </div>
</Pane>

<style>
  .details {
    padding-bottom: 10px;
    overflow: auto;
  }

  dl {
    padding: 8px 10px 0;
  }

  h3 {
    margin-top: 8px;
    padding: 8px 10px 4px;
    border-top: 1px solid var(--line-soft);
  }
</style>
