<!-- @component "Who wrote this?": the threads of one launch that stored to an element. -->
<script lang="ts">
  import { onDestroy } from 'svelte';
  import type { RunAddress } from '../../shared/comparison.ts';
  import type { ElementWrite } from '../../shared/debugger.ts';
  import { formatCount, plural } from '../../shared/format.ts';
  import { Job } from '../client/job.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import JobPlaceholder from '../widgets/job-placeholder.svelte';
  import Notice from '../widgets/notice.svelte';
  import { describeThread } from '../../shared/thread-text.ts';

  interface Props {
    of: RunAddress;
    launch: number;
    buffer: number;
    offset: number;
    size: number;
  }

  const { of: address, launch, buffer, offset, size }: Props = $props();
  const { path, place } = getOpenedTrace();
  let job = $state.raw<Job<'findWriters'>>();

  function ask(): void {
    job = new Job('Who wrote this?', 'findWriters', { ...address, launch, buffer, offset, size });
  }

  function debug({ thread, step }: ElementWrite, inTurn: boolean): void {
    place.run = address.run;
    place.debug({ launch, thread, at: step, inTurn });
  }

  onDestroy(() => void job?.stop());
</script>

<section aria-label="Writers">
  {#if !job}
    <p>
      <button title="Runs the launch on the CPU, to find the threads that wrote it" onclick={ask}>
        Who wrote this?
      </button>
      <span class="muted">in launch {launch}</span>
    </p>
  {:else if job.state.phase === 'done'}
    {const { writes, total, inTurn, matchesRecording, strayLine } = $derived(job.state.result)}
    {#if matchesRecording === false}
      <Notice level="warning">
        The run left another value here than these writes do.
        {#if strayLine === null}
          The cause is not known.
        {:else}
          Line {strayLine} also writes this buffer out of bounds, and some drivers move such a write onto another element.
        {/if}
      </Notice>
    {/if}
    <p class="muted">
      {#if total === 0}
        No thread of launch {launch} wrote it, when run on the CPU.
      {:else}
        {plural(total, 'write')} by launch {launch} on the CPU{total > writes.length
          ? `; the last ${formatCount(writes.length)}`
          : ''}{total > 1 ? ', last first' : ''}:
      {/if}
    </p>
    <ol>
      {#each writes as write, index (index)}
        {const { thread, line, element, value } = $derived(write)}
        <li>
          <button
            class="link"
            title={address.trace === path ? 'Debug this write' : 'Open that trace to debug this write'}
            disabled={address.trace !== path}
            onclick={() => debug(write, inTurn)}
          >
            {describeThread(thread)}, line {line}
          </button>
          <code class="number" title={element}>{value}</code>
        </li>
      {/each}
    </ol>
  {:else}
    <JobPlaceholder {job} onretry={ask} />
  {/if}
</section>

<style>
  section {
    flex: none;
    max-height: 55%;
    overflow: auto;
    border-bottom: 1px solid var(--line-soft);
  }

  p {
    padding: 4px 10px;
  }

  li {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    justify-content: space-between;
    column-gap: 10px;
    padding: 0 10px 4px;
  }
</style>
