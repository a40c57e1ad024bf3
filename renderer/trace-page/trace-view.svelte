<script lang="ts">
  import { onMount, untrack, type Snippet } from 'svelte';
  import type { OpenedSummary } from '../../shared/api.ts';
  import { describeTimesOnly } from '../../shared/drivers.ts';
  import { failingStatusOf } from '../../shared/exit-status.ts';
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
  import TimesView from '../profile/times-view.svelte';
  import RunsView from '../runs/runs-view.svelte';
  import { offerCommands } from '../shell/commands.svelte.ts';
  import TestView from '../test/test-view.svelte';
  import { clamp } from '../widgets/clamp.ts';
  import Notice from '../widgets/notice.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import ProgramOutput from '../widgets/program-output.svelte';
  import Prose from '../widgets/prose.svelte';
  import Tabs, { type Tab } from '../widgets/tabs.svelte';
  import ErrorList from './error-list.svelte';
  import { OpenedTrace, setOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { Place, View } from '../trace/navigation.svelte.ts';
  import RunNotices from './run-notices.svelte';
  import type { ShownRun } from '../trace/shown-run.ts';
  import TimelineView from './timeline-view.svelte';
  import TraceHeader from './trace-header.svelte';
  import { trackPlace } from './track-place.svelte.ts';

  interface Props {
    /** As it was when it was opened. */
    summary: OpenedSummary;
    /** Where the user was, if they come back to it. */
    start: Place | undefined;
    /** The job that made this trace, if the app ran it. */
    recording: Recording | undefined;
    /** The example that it has just been made from, whose explanation it opens on. */
    example: Example | undefined;
    onopen: (path: string) => void;
    onclose: () => void;
  }

  interface ViewTab extends Tab<View> {
    readonly content: Snippet<[ShownRun]>;
  }

  const VIEWS_OF_TIMES: readonly View[] = ['timeline', 'profile', 'errors', 'output'];

  const { summary, start, recording, example, onopen, onclose }: Props = $props();
  const opened = setOpenedTrace(new OpenedTrace(...untrack(() => [summary, onopen] as const)));
  const { place, jobs, drafts, profiles } = opened;
  const { isTimesOnly = false } = opened.api;
  const recorded = untrack(() => summary.runs[0]);
  const failingStatus = recorded && failingStatusOf(recorded);

  untrack(() => {
    if (start) place.restore(start);
    // Without launches the example has failed, and its output says why.
    else if (example && recorded?.launches) place.view = example.explainedIn;
  });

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
        Boolean(recording?.printed.text)) && {
        id: 'output',
        title: 'Output',
        content: outputView,
      },
    ];
    return all
      .filter((tab) => tab !== false)
      .map((tab) => (isTimesOnly && !VIEWS_OF_TIMES.includes(tab.id) ? { ...tab, content: needsContentsView } : tab));
  });
  const firstView = $derived.by((): View => {
    if (test.value) return 'test';
    // When a command launched nothing, what it printed usually says why.
    if (selected === null) return recording?.printed.text ? 'output' : 'timeline';
    return profiles.shown ? 'profile' : 'timeline';
  });
  const view = $derived(tabs.find(({ id }) => id === place.view)?.id ?? firstView);
  trackPlace(opened, () => view);

  // Showing a buffer compares all of it, which waits until someone looks.
  let hasShownBuffers = $state(false);
  $effect(() => {
    if (view === 'buffers') hasShownBuffers = true;
  });

  $effect(() => {
    for (const id of isTimesOnly ? [] : [run?.summary.id, opened.edited?.run]) {
      if (id !== undefined && !opened.checks.of(id)) untrack(() => opened.checks.ensure(id));
    }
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
    check: run !== undefined && !isTimesOnly && (() => opened.check()),
    'compare-sync': selected !== null && !isTimesOnly && !opened.isComparing && (() => opened.compareSync('each')),
    profile: selected !== null && !isTimesOnly && !jobs.isRunning('profile') && profile,
  }));

  onMount(() => {
    if (example?.explainedIn === 'compare' && selected !== null) void opened.compareSync('each');
    // What the user asked for goes on, so that a slip of the mouse does not end it.
    return () => jobs.withdrawIf((job) => job.is('check', 'barriers') && !job.request.full && !job.value);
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

{#snippet profileView()}
  {#if isTimesOnly}<TimesView beside={example?.beside} />{:else}<ProfileView />{/if}
{/snippet}

{#snippet needsContentsView()}
  <Placeholder>{describeTimesOnly(opened.api)} This view needs them, so nothing was examined.</Placeholder>
{/snippet}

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

{#if opened.error !== undefined}<Notice level="error"><Prose text={opened.error} /></Notice>{/if}

{#if failingStatus !== undefined}
  <Notice level="error">
    <strong>The program failed:</strong> it exited with status {failingStatus}. The trace has only what it did until
    then.
    {#if view !== 'output' && tabs.some(({ id }) => id === 'output')}
      <button class="link" onclick={() => (place.view = 'output')}>Show output</button>
    {/if}
  </Notice>
{/if}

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
