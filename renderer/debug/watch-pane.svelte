<!-- @component An expression each time that a line is reached, where a condition holds. A value leads to its step. -->
<script lang="ts">
  import type { Request } from '../../shared/api.ts';
  import { plural } from '../../shared/format.ts';
  import { describeThread } from '../../shared/thread-text.ts';
  import type { WatchedValue } from '../../shared/watch.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import JobPlaceholder from '../widgets/job-placeholder.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import type { DebugSession } from './debug-session.svelte.ts';
  import { WATCH_REACHES, type WatchForm } from './watch-form.svelte.ts';
  import Prose from '../widgets/prose.svelte';

  const { session, form, line }: { session: DebugSession; form: WatchForm; line: number } = $props();
  const opened = getOpenedTrace();
  const { launch, thread, seed, subgroupSize } = $derived(session.target);
  const asked = $derived(form.asked && covers(form.asked.request) ? form.asked : undefined);

  /** Values that were watched in other threads, or in another schedule, are not this thread's. */
  function covers({ workgroup = thread.workgroup, local = thread.local, ...request }: Request<'watch'>): boolean {
    const watched = [request.run, request.launch, workgroup, local, request.seed ?? 1, request.subgroupSize];
    const shown = [opened.shownRun, launch, thread.workgroup, thread.local, seed ?? 1, subgroupSize];
    return JSON.stringify(watched) === JSON.stringify(shown);
  }

  function start(event: SubmitEvent): void {
    event.preventDefault();
    const { expression, condition, reach } = form;
    form.start({
      ...{ trace: opened.path, run: opened.shownRun, launch, seed, subgroupSize, line, expression },
      ...(condition.trim() && { condition }),
      ...(reach !== 'launch' && { workgroup: thread.workgroup }),
      ...(reach === 'thread' && { local: thread.local }),
    });
  }

  function show(value: WatchedValue): void {
    const { seed, subgroupSize, workgroup } = asked?.request ?? {};
    opened.place.debug({ launch, thread: value.thread, at: value.step, seed, subgroupSize, inTurn: !workgroup });
  }
</script>

<Pane title="Watch">
  {#snippet tools()}
    <form onsubmit={start}>
      <input class="mono" aria-label="Expression" placeholder="expression" required bind:value={form.expression} />
      <input class="mono" aria-label="Condition" placeholder="if…" bind:value={form.condition} />
      <select aria-label="Threads to watch" bind:value={form.reach}>
        {#each Object.entries(WATCH_REACHES) as [value, text] (value)}<option {value}>{text}</option>{/each}
      </select>
      <button>At line {line}</button>
    </form>
  {/snippet}
  {#if asked?.job.state.phase === 'done'}
    {const { values, omitted, side, cutShort } = $derived(asked.job.state.result)}
    {#if cutShort !== null}<Notice level="warning"><Prose text={cutShort} /></Notice>{/if}
    <div>
      <p class="muted">
        <code>{asked.request.expression}</code>
        {side} line {asked.request.line}: {plural(values.length + omitted, 'value')}{omitted > 0
          ? `, of which these are ${values.length}`
          : ''}
      </p>
      <ol>
        {#each values as value, index (index)}
          <li>
            <button class="link" onclick={() => show(value)}>
              {describeThread(value.thread)}, step {value.step + 1}
            </button>
            <code>{value.text}</code>
          </li>
        {/each}
      </ol>
    </div>
  {:else if asked}
    <JobPlaceholder job={asked.job} onretry={() => form.start(asked.request)} />
  {/if}
</Pane>

<style>
  form {
    display: flex;
    flex: 1;
    gap: 6px;
    min-width: 0;
  }

  input {
    flex: 1 1 0;
    min-width: 0;
  }

  div {
    overflow: auto;
  }

  p,
  li {
    padding: 2px 10px;
    overflow-wrap: anywhere;
  }

  li {
    display: flex;
    justify-content: space-between;
    gap: 10px;
  }
</style>
