<script lang="ts">
  import { onMount, untrack, type Snippet } from 'svelte';
  import type { OpenedSummary } from '../../shared/api.ts';
  import { formatCount } from '../../shared/format.ts';
  import type { Example } from '../../shared/model.ts';
  import BarriersView from '../barriers/barriers-view.svelte';
  import BuffersView from '../buffers/buffers-view.svelte';
  import type { Recording } from '../client/job.svelte.ts';
  import { query } from '../client/query.svelte.ts';
  import CompareView from '../compare/compare-view.svelte';
  import DebugView from '../debug/debug-view.svelte';
  import EditView from '../edit/edit-view.svelte';
  import ExportDialog from '../export/export-dialog.svelte';
  import { findingsBadge } from '../findings/findings-badge.ts';
  import FindingsNotice from '../findings/findings-notice.svelte';
  import FindingsView from '../findings/findings-view.svelte';
  import ProfileView from '../profile/profile-view.svelte';
  import RunsView from '../runs/runs-view.svelte';
  import { offerCommands } from '../shell/commands.svelte.ts';
  import TestView from '../test/test-view.svelte';
  import { clamp } from '../widgets/clamp.ts';
  import JobTray from '../widgets/job-tray.svelte';
  import Notice from '../widgets/notice.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import ProgramOutput from '../widgets/program-output.svelte';
  import Tabs, { type Tab } from '../widgets/tabs.svelte';
  import ErrorList from './error-list.svelte';
  import { OpenedTrace, setOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { View } from '../trace/navigation.svelte.ts';
  import RunNotices from './run-notices.svelte';
  import type { ShownRun } from '../trace/shown-run.ts';
  import TimelineView from './timeline-view.svelte';
  import TraceHeader from './trace-header.svelte';

  interface Props {
    /** As it was when it was opened. */
    summary: OpenedSummary;
    /** The job that made this trace, if this window ran it. */
    recording: Recording | undefined;
    /** The example that it has just been made from, whose explanation it opens on. */
    example: Example | undefined;
    onopen: (path: string) => void;
    onclose: () => void;
  }

  interface ViewTab extends Tab<View> {
    readonly content: Snippet<[ShownRun]>;
  }

  const { summary, recording, example, onopen, onclose }: Props = $props();
  const opened = setOpenedTrace(new OpenedTrace(...untrack(() => [summary, onopen] as const)));
  const { place, jobs, drafts, profiles } = opened;

  let exporting = $state(false);
  let introduction = $derived(example?.report ? example : undefined);
  let panels = $state<HTMLElement>();

  const test = query('getTest', () => ({ trace: opened.path }));
  const run = $derived(opened.findRun(opened.shownRun));
  const selected = $derived(run?.summary.launches ? clamp(place.launch, 0, run.summary.launches - 1) : null);

  const tabs = $derived.by(() => {
    const errors = run?.summary.errors ?? 0;
    const all: (ViewTab | false)[] = [
      Boolean(test.value) && {
        id: 'test',
        title: 'Test',
        badge: test.value?.passed === false ? { text: 'failed', level: 'error' } : undefined,
        content: testView,
      },
      { id: 'timeline', title: 'Timeline', content: timelineView },
      { id: 'buffers', title: 'Buffers', content: buffersView },
      {
        id: 'findings',
        title: 'Findings',
        badge: jobs.running('check', opened.shownRun) ? { text: '…', level: 'note' } : findingsBadge(opened.report),
        content: findingsView,
      },
      selected !== null && { id: 'profile', title: 'Profile', content: profileView },
      { id: 'barriers', title: 'Barriers', content: barriersView },
      selected !== null && { id: 'debug', title: 'Debug', content: debugView },
      { id: 'compare', title: 'Compare', content: compareView },
      drafts.shown !== undefined && { id: 'edit', title: 'Edit', content: editView },
      { id: 'runs', title: 'Runs', content: runsView },
      errors > 0 && {
        id: 'errors',
        title: 'Errors',
        badge: { text: formatCount(errors), level: 'error' },
        content: errorsView,
      },
      // An example that ships as a trace runs no program.
      ((recording?.method === 'record' && !test.value) ||
        recording?.method === 'recordPage' ||
        Boolean(recording?.output)) && {
        id: 'output',
        title: 'Output',
        content: outputView,
      },
    ];
    return all.filter((tab) => tab !== false);
  });
  const firstView = $derived.by((): View => {
    if (test.value) return 'test';
    // When a command launched nothing, what it printed usually says why.
    if (selected === null) return recording?.output ? 'output' : 'timeline';
    return profiles.shown ? 'profile' : 'timeline';
  });
  const view = $derived(tabs.find(({ id }) => id === place.view)?.id ?? firstView);

  // Showing a buffer compares all of it, which waits until someone looks.
  let hasShownBuffers = $state(false);
  $effect(() => {
    if (view === 'buffers') hasShownBuffers = true;
  });

  $effect(() => {
    if (run && !opened.checks.of(opened.shownRun)) untrack(() => void opened.check());
  });

  function focusFilter(): void {
    const fields = [...(panels?.querySelectorAll<HTMLInputElement>('input[type=search]') ?? [])];
    fields.find((field) => field.checkVisibility({ visibilityProperty: true }))?.select();
  }

  function profile(): void {
    place.view = 'profile';
    void opened.profile([]);
  }

  offerCommands(() => ({
    ...Object.fromEntries(tabs.map(({ id }) => [`view-${id}`, () => (place.view = id)])),
    export: run !== undefined && (() => (exporting = true)),
    find: ['timeline', 'buffers', 'findings'].includes(view) && focusFilter,
    check: run !== undefined && (() => opened.check()),
    'compare-sync': selected !== null && !opened.isComparing && (() => opened.compareSync('each')),
    profile: selected !== null && !jobs.isRunning('profile') && profile,
    cancel: jobs.all.some(({ active }) => active) && (() => jobs.all.forEach((job) => void job.stop())),
  }));

  onMount(() => {
    // Without launches the example has failed, and its output says why.
    if (example && selected !== null) {
      place.view = example.explainedIn;
      if (example.explainedIn === 'compare') void opened.compareSync('each');
    }
    return () => jobs.withdraw();
  });
</script>

{#snippet timelineView(run: ShownRun)}
  <RunNotices run={run.summary} onerrors={() => (place.view = 'errors')}>
    <FindingsNotice />
  </RunNotices>
  {#key run.summary.id}<TimelineView {run} {selected} onselect={(launch) => place.showLaunch(launch)} />{/key}
{/snippet}

{#snippet testView()}
  {#if test.value}<TestView test={test.value} />{/if}
{/snippet}

{#snippet buffersView(run: ShownRun)}
  {#if hasShownBuffers}<BuffersView {run} />{/if}
{/snippet}

{#snippet findingsView()}<FindingsView />{/snippet}

{#snippet profileView()}<ProfileView />{/snippet}

{#snippet barriersView()}<BarriersView />{/snippet}

{#snippet debugView()}<DebugView />{/snippet}

{#snippet compareView()}<CompareView />{/snippet}

{#snippet editView()}
  {#if drafts.shown}<EditView draft={drafts.shown} />{/if}
{/snippet}

{#snippet runsView(run: ShownRun)}<RunsView shown={run.summary} />{/snippet}

{#snippet errorsView(run: ShownRun)}
  {#key run.summary.id}<ErrorList {run} onlaunch={(launch) => place.showLaunch(launch)} />{/key}
{/snippet}

{#snippet outputView()}
  {#if recording}<ProgramOutput {recording} />{/if}
{/snippet}

<TraceHeader
  trace={opened.summary}
  {run}
  {onclose}
  onexport={() => (exporting = true)}
  onrun={(id) => (place.run = id)}
>
  <Tabs label="Views" {tabs} selected={view} onselect={(id) => (place.view = id)} />
</TraceHeader>

{#if opened.error !== undefined}<Notice level="error">{opened.error}</Notice>{/if}

{#if introduction}
  <Notice level="note" ondismiss={() => (introduction = undefined)}>
    <strong>{introduction.report}, restated in WebGPU.</strong>
    {introduction.description}
  </Notice>
{/if}

{#if run}
  <main bind:this={panels}>
    {#each tabs as { id, title, content } (id)}
      <!-- Stays laid out under the other views, so that it keeps its selection, zoom and scroll positions. -->
      <div role="tabpanel" aria-label={title} style:visibility={id === view ? null : 'hidden'}>
        {@render content(run)}
      </div>
    {/each}
  </main>
  {#if exporting}<ExportDialog {run} {view} {selected} onclose={() => (exporting = false)} />{/if}
{:else}
  <Placeholder>This trace holds no run.</Placeholder>
{/if}

<JobTray {jobs} />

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
