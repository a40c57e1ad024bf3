<script lang="ts">
  import { describeAdapter, formatBytes, formatCount, formatDuration, nameOf } from '../../shared/format.ts';
  import type { RunSummary, TraceSummary } from '../../shared/model.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import {
    ALIAS_TEXTS,
    describeInstrumentation,
    describeRun,
    describeSchedule,
    describeSync,
    SOFTWARE_CAVEAT,
  } from '../../shared/run-text.ts';
  import Prose from '../widgets/prose.svelte';

  const { trace, run }: { trace: TraceSummary; run: RunSummary } = $props();
  const opened = getOpenedTrace();
  const schedule = $derived(describeSchedule(run, opened.backendOf(run)));
</script>

<div class="page">
  <section aria-label={describeRun(run)}>
    <h2>{describeRun(run)}</h2>
    <dl class="facts">
      <dt>Trace</dt>
      <dd><code>{trace.path}</code> <span class="muted">({formatBytes(trace.bytes)})</span></dd>
      <dt>Command</dt>
      <dd><code>{run.command.join(' ')}</code></dd>
      {#if run.replay}
        <dt>Sync</dt>
        <dd><code>{run.replay.sync}</code>: replayed {describeSync(run.replay.sync)}</dd>
        {#if schedule !== null}
          <dt>Schedule</dt>
          <dd>{schedule}</dd>
        {/if}
        {#if run.replay.alias}
          <dt>Aliased bindings</dt>
          <dd><code>{run.replay.alias}</code>. {ALIAS_TEXTS[run.replay.alias].does}</dd>
        {/if}
        {#if run.replay.alias === 'd3d11'}
          <dt>Nulled slot</dt>
          <dd>{run.replay.nulledSlot}</dd>
        {/if}
        {#if run.replay.edits.length > 0}
          <dt>Edited</dt>
          <dd><code>{run.replay.edits.map(({ name }) => name).join(', ')}</code></dd>
        {/if}
        <dt>Verdict</dt>
        <dd><Prose text={run.replay.verdict} /></dd>
      {/if}
      <dt>Started</dt>
      <dd>{new Date(run.startedAt).toLocaleString()}</dd>
      <dt>Took</dt>
      <dd>{formatDuration(run.durationNs)}</dd>
      <dt>Ending</dt>
      <dd>{run.ending}</dd>
      <dt>Instrumentation</dt>
      <dd>{describeInstrumentation(run.instrumentation)}</dd>
    </dl>
  </section>
  {#each run.devices as device (device.id)}
    {const { adapter } = $derived(device)}
    <section aria-label="Device {nameOf(device)}">
      <h2>Device {nameOf(device)}</h2>
      <dl class="facts">
        <dt>Adapter</dt>
        <dd>
          {describeAdapter(adapter)}
          {#if adapter.software}<p class="muted">{SOFTWARE_CAVEAT}</p>{/if}
        </dd>
        <dt>Vendor</dt>
        <dd>{[adapter.vendor, adapter.architecture].filter(Boolean).join(', ') || 'not reported'}</dd>
        <dt>Features</dt>
        <dd>{device.features.join(', ') || 'none'}</dd>
        <dt>Limits</dt>
        <dd>
          <ul>
            {#each Object.entries(device.limits) as [name, limit] (name)}
              <li class="mono"><span class="muted">{name}</span> {formatCount(limit)}</li>
            {:else}<li>not reported</li>{/each}
          </ul>
        </dd>
      </dl>
    </section>
  {/each}
</div>

<style>
  .page {
    padding: 16px 20px;
    overflow: auto;
  }

  section {
    max-width: 1100px;
    margin-bottom: 22px;
  }

  h2 {
    margin-bottom: 8px;
    font-size: 13.5px;
  }

  dt {
    width: 100px;
  }

  ul {
    columns: 400px;
    column-gap: 40px;
  }

  li {
    display: flex;
    justify-content: space-between;
    padding: 1px 0;
    border-bottom: 1px solid var(--line-soft);
  }
</style>
