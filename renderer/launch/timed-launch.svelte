<!-- @component All that is known of a launch whose API gives only times. -->
<script lang="ts">
  import { describeTimesOnly } from '../../shared/drivers.ts';
  import { formatBytes, formatDuration, nameOf, plural } from '../../shared/format.ts';
  import type { LaunchDetails } from '../../shared/model.ts';
  import { formatGrid, volumeOf } from '../trace/launch-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import Pane from '../widgets/pane.svelte';
  import KernelName from './kernel-name.svelte';

  const { run, launch }: { run: ShownRun; launch: LaunchDetails } = $props();
  const { api } = getOpenedTrace();
  const { grid, footprint, durationNs, submit } = $derived(launch);
</script>

<Pane title="Launch {launch.launch}">
  {#snippet tools()}
    <KernelName {run} kernel={launch.kernel} />
  {/snippet}
  <div>
    <dl class="facts">
      <dt>GPU time</dt>
      <dd>{durationNs === null ? 'not measured' : formatDuration(durationNs)}</dd>
      {#if launch.startNs > launch.encodedNs}
        <dt>Started</dt>
        <dd>{formatDuration(launch.startNs - launch.encodedNs)} after its call began</dd>
      {/if}
      {#if grid && footprint}
        <dt>Grid</dt>
        <dd>
          {formatGrid(grid)}
          <span class="muted">({plural(volumeOf(grid) * volumeOf(footprint.workgroupSize), 'thread')})</span>
        </dd>
        <dt>Workgroup size</dt>
        <dd>{formatGrid(footprint.workgroupSize)}</dd>
        <dt>Registers</dt>
        <dd>{footprint.registers} a thread</dd>
        <dt>Workgroup memory</dt>
        <dd>{formatBytes(footprint.sharedBytes)}</dd>
        <dt>Local memory</dt>
        <dd>{formatBytes(footprint.localBytes)} a thread</dd>
      {/if}
      {#if submit.queue || launch.debugGroups.length > 0}
        <dt>In</dt>
        <dd>{[...(submit.queue ? [nameOf(submit.queue)] : []), ...launch.debugGroups].join(', ')}</dd>
      {/if}
      <dt>Declaration</dt>
      <dd><code>{launch.declaration ?? launch.entryPoint}</code></dd>
    </dl>
    <p class="muted">{describeTimesOnly(api)} So nothing in it is checked, replayed or debugged.</p>
  </div>
</Pane>

<style>
  div {
    padding: 8px 10px;
    overflow: auto;
  }

  code {
    overflow-wrap: anywhere;
  }

  p {
    margin-top: 10px;
  }
</style>
