<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import { SvelteSet } from 'svelte/reactivity';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import JobPlaceholder from '../widgets/job-placeholder.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { DebugSession } from './debug-session.svelte.ts';
  import { FIRST_THREAD, type DebugTarget } from '../trace/debug-target.ts';
  import { statementAt } from './stepping.ts';
  import ThreadChooser from './thread-chooser.svelte';
  import ThreadView from './thread-view.svelte';
  import { WatchForm } from './watch-form.svelte.ts';

  const opened = getOpenedTrace();
  const { path: trace, place } = opened;
  const session = $derived.by(() => {
    const [target, run, left] = [place.debugged, opened.shownRun, untrack(() => place.debugStep)];
    return target && new DebugSession(trace, run, left?.run === run ? { ...target, at: left.step } : target);
  });
  const launch = query('getLaunch', () =>
    place.debugged ? { trace, run: opened.shownRun, launch: place.debugged.launch } : null,
  );

  let chooser = $state<ReturnType<typeof ThreadChooser>>();
  const watchForm = new WatchForm();
  onDestroy(() => watchForm.stop());

  /** By code, so that they hold for every thread and launch of a kernel. */
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- filled while rendering; its sets are what is watched
  const breakpoints = new Map<string, SvelteSet<number>>();

  function breakpointsIn(code: string): SvelteSet<number> {
    const lines = breakpoints.get(code) ?? new SvelteSet();
    breakpoints.set(code, lines);
    return lines;
  }

  $effect(() => {
    const current = session;
    return () => current?.close();
  });

  $effect(() => {
    if (session?.path) place.debugStep = { run: opened.shownRun, step: session.step };
  });

  // The shown run may change while another view is in front.
  $effect(() => {
    if (place.view === 'debug' && session && !session.job) untrack(() => void session.open());
  });

  /** Another thread opens at the line that was shown. */
  function choose(target: DebugTarget): void {
    const line = session?.path && session.step > 0 ? statementAt(session.path, session.step).line : undefined;
    place.debug({ ...target, at: line === undefined ? 0 : { line } });
  }
</script>

{#if session}
  {#key session}
    <ThreadChooser
      bind:this={chooser}
      target={session.target}
      launch={launch.value}
      path={session.path}
      onchoose={choose}
    />
    {#if chooser?.isChanged()}
      <Placeholder>Press Enter or <strong>Run</strong> to follow this thread.</Placeholder>
    {:else if session.path}
      <ThreadView {session} {watchForm} path={session.path} breakpoints={breakpointsIn(session.path.code)} />
    {:else}
      <JobPlaceholder job={session.job} onretry={() => session.retry()} />
    {/if}
  {/key}
{:else}
  <Placeholder>
    <strong>Step through one thread, forward and back</strong><br />
    Its launch runs again on the CPU, with the shown run's code and inputs and the rest of its workgroup. Start from a launch,
    a finding, or an element of the buffer diff.<br /><br />
    <button class="primary" onclick={() => place.debug({ launch: place.launch, thread: FIRST_THREAD })}>
      Debug launch {place.launch}
    </button>
  </Placeholder>
{/if}
