<script lang="ts">
  import { formatCount } from '../../shared/format.ts';
  import type { TraceSummary } from '../../shared/model.ts';
  import type { Recording } from '../client/recording.svelte.ts';
  import { clamp } from '../widgets/clamp.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import ProgramOutput from '../widgets/program-output.svelte';
  import Tabs, { type Tab } from '../widgets/tabs.svelte';
  import ErrorList from './error-list.svelte';
  import RunDetails from './run-details.svelte';
  import RunNotices from './run-notices.svelte';
  import { kernelPalette, showRun } from './shown-run.ts';
  import TimelineView from './timeline-view.svelte';
  import TraceHeader from './trace-header.svelte';

  interface Props {
    trace: TraceSummary;
    /** The job that made this trace, if this window ran it. */
    recording: Recording | undefined;
    onclose: () => void;
  }

  type View = 'timeline' | 'errors' | 'run' | 'output';

  const { trace, recording, onclose }: Props = $props();
  const colorOf = kernelPalette();

  let chosenRun = $state<number>();
  let chosenView = $state<View>();
  let chosenLaunch = $state(0);

  const summary = $derived(trace.runs.find(({ id }) => id === chosenRun) ?? trace.runs[0]);
  const run = $derived(summary && showRun(trace.path, summary, colorOf));
  // Launches have the same numbers in every run, so the selection carries over.
  const selected = $derived(summary?.launches ? clamp(chosenLaunch, 0, summary.launches - 1) : null);

  const tabs = $derived<Tab<View>[]>([
    { id: 'timeline', title: 'Timeline' },
    ...(summary?.errors ? [{ id: 'errors' as const, title: 'Errors', badge: formatCount(summary.errors) }] : []),
    { id: 'run', title: 'Run' },
    ...(recording ? [{ id: 'output' as const, title: 'Output' }] : []),
  ]);
  // When a command launched nothing, what it printed usually says why.
  const firstView = $derived(recording?.output && selected === null ? 'output' : 'timeline');
  const view = $derived(tabs.find(({ id }) => id === chosenView)?.id ?? firstView);

  function showLaunch(launch: number): void {
    chosenLaunch = launch;
    chosenView = 'timeline';
  }
</script>

<TraceHeader {trace} {run} {onclose} onrun={(id) => (chosenRun = id)}>
  <Tabs label="Views" {tabs} selected={view} onselect={(id) => (chosenView = id)} />
</TraceHeader>

{#if run}
  <RunNotices run={run.summary} onerrors={() => (chosenView = 'errors')} />
  <main>
    {#key run}
      <!-- Stays laid out under the other views, so that it keeps its zoom and scroll positions. -->
      <div role="tabpanel" aria-label="Timeline" style:visibility={view === 'timeline' ? null : 'hidden'}>
        <TimelineView {run} {selected} onselect={showLaunch} />
      </div>
      {#if view === 'errors'}
        <div role="tabpanel" aria-label="Errors"><ErrorList {run} onlaunch={showLaunch} /></div>
      {:else if view === 'run'}
        <div role="tabpanel" aria-label="Run"><RunDetails {trace} run={run.summary} /></div>
      {:else if view === 'output' && recording}
        <div role="tabpanel" aria-label="Output"><ProgramOutput {recording} /></div>
      {/if}
    {/key}
  </main>
{:else}
  <Placeholder>This trace holds no run.</Placeholder>
{/if}

<style>
  main {
    position: relative;
    flex: 1;
  }

  [role='tabpanel'] {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
  }
</style>
