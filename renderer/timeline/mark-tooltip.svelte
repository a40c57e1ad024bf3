<!-- @component Ours rather than the chart's, whose tooltips are HTML strings: here a label can only be text. -->
<script lang="ts">
  import { formatCount, formatDuration } from '../../shared/format.ts';
  import type { Lane } from '../../shared/model.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { Mark } from './marks.ts';
  import { formatTime, spanOf, type TimeRange } from './time-range.ts';

  interface Props {
    mark: Mark;
    range: TimeRange;
    software: boolean;
    /** The pointer, in the window. */
    clientX: number;
    clientY: number;
  }

  const MERGED: Record<Lane, string> = {
    frames: 'frames',
    host: 'host calls',
    submits: 'submits',
    launches: 'launches',
    barriers: 'barriers',
  };

  const { mark, range, software, clientX, clientY }: Props = $props();
  const opened = getOpenedTrace();
  const { api } = $derived(opened);
  const { item, lane } = $derived(mark);
  const time = $derived(formatTime(item.startNs, spanOf(range) / 2000, range));
  let width = $state(0);
</script>

<div
  role="tooltip"
  style:left="{Math.max(0, Math.min(clientX + 12, innerWidth - width - 8))}px"
  style:top="{clientY + 16}px"
  bind:offsetWidth={width}
>
  {#if item.count > 1}
    <strong>{formatCount(item.count)} {MERGED[lane]}</strong>
    <p>From {time}. Zoom in to tell them apart.</p>
  {:else if item.kind === 'refused'}
    <strong>Launch {item.launch}: {item.label}</strong>
    <p>Submitted at {time}, and did not run.</p>
  {:else if item.kind === 'launch' || item.kind === 'render'}
    <strong>{item.kind === 'render' ? 'Render pass' : `Launch ${item.launch}: ${item.label}`}</strong>
    {#if item.durationNs > 0}
      <p>GPU time {formatDuration(item.durationNs)}{software ? ' (software)' : ''}, at about {time}</p>
      <p class="muted">The length is measured. The position is aligned to the host clock, not measured.</p>
    {:else}
      <p>GPU time not measured. Shown at its submit, {time}.</p>
    {/if}
  {:else if item.kind === 'hazard'}
    <strong>{item.label}</strong>
  {:else if item.kind === 'signal' || (item.kind === 'barrier' && !api.impliesBarriers)}
    <strong>{item.kind === 'barrier' ? 'Barrier: ' : ''}{item.label}</strong>
    {#if item.launch !== null}<p>Before launch {item.launch}</p>{/if}
    <p class="muted">Not timed. Shown where the launch before it ends, or at its submit.</p>
  {:else if item.kind === 'barrier'}
    <strong>Implied barrier: {item.label.replaceAll('-', ' ')}</strong>
    {#if item.launch !== null}<p>Before launch {item.launch}</p>{/if}
    <p class="muted">{api.title} has no barrier call: one is implied where a command depends on an earlier one.</p>
  {:else}
    <strong>{item.kind === 'error' ? 'Error: ' : ''}{item.label}</strong>
    <p>
      At {time}{#if item.durationNs > 0}, for {formatDuration(item.durationNs)}{/if}
    </p>
  {/if}
</div>

<style>
  div {
    position: fixed;
    z-index: 10;
    width: max-content;
    max-width: 340px;
    padding: 6px 9px;
    border: 1px solid var(--line);
    border-radius: 5px;
    background: var(--surface);
    box-shadow: 0 4px 14px var(--shadow);
    font-size: 12px;
    overflow-wrap: anywhere;
    pointer-events: none;
  }
</style>
