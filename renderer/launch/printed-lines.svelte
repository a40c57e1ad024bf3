<!-- @component What a launch's threads print when it runs on the CPU. A line leads to its step in the debugger. -->
<script lang="ts">
  import { describeCap } from '../../shared/kernel-prints.ts';
  import { describeThread } from '../../shared/thread-text.ts';
  import { USUAL_WATCH_LIMIT } from '../../shared/watch.ts';
  import { Job } from '../client/job.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import JobPlaceholder from '../widgets/job-placeholder.svelte';
  import Notice from '../widgets/notice.svelte';

  const MOST_LINES = 2000;

  const { run, launch }: { run: number; launch: number } = $props();
  const { path: trace, place } = getOpenedTrace();
  const shown = $derived(`${run} ${launch}`);
  /** A new object runs the launch again. */
  let asked = $derived({ shown, limit: USUAL_WATCH_LIMIT });
  let job = $state.raw<Job<'listPrinted'>>();

  $effect(() => {
    const started = (job = new Job('Print', 'listPrinted', { trace, run, launch, limit: asked.limit }));
    return () => void started.stop();
  });
</script>

{#if job?.state.phase === 'done'}
  {const printed = $derived(job.state.result)}
  {#each printed.problems as { message } (message)}<Notice level="warning">{message}</Notice>{/each}
  <ol aria-label="Printed lines">
    {#each printed.lines as { thread, step, line, text }, index (index)}
      <li>
        <code>{text}</code>
        <button
          class="link"
          title="Debug this thread at line {line}"
          onclick={() => place.debug({ launch, thread, at: step, inTurn: true })}
        >
          {describeThread(thread)}
        </button>
      </li>
    {/each}
  </ol>
  <p class="muted">
    {printed.lines.length > 0 ? 'From running the launch on the CPU.' : 'No thread printed on the CPU.'}
    {describeCap(printed)}
    {#if printed.omitted > 0 && asked.limit < MOST_LINES}
      <button class="link" onclick={() => (asked = { shown, limit: MOST_LINES })}>Show more</button>
    {/if}
  </p>
{:else}
  <JobPlaceholder {job} onretry={() => (asked = { ...asked })} />
{/if}

<style>
  ol {
    max-height: 220px;
    overflow: auto;
  }

  p,
  li {
    padding: 2px 10px;
  }

  li {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    column-gap: 10px;
  }

  code {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
