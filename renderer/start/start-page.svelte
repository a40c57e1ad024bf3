<script lang="ts" module>
  import { keptFields } from './kept-fields.svelte.ts';

  const SUBJECTS = [
    { id: 'program', title: 'A program' },
    { id: 'page', title: 'A page' },
  ] as const;

  const form = keptFields<{ subject: (typeof SUBJECTS)[number]['id'] }>('record-subject', { subject: 'program' });
</script>

<script lang="ts">
  import type { RecordMethod, Request } from '../../shared/api.ts';
  import { bridge } from '../client/bridge.ts';
  import type { Recording } from '../client/job.svelte.ts';
  import { query } from '../client/query.svelte.ts';
  import HistoryButtons from '../shell/history-buttons.svelte';
  import PageMenu from '../shell/page-menu.svelte';
  import Logo from '../widgets/logo.svelte';
  import OpenForm from '../widgets/open-form.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Tabs from '../widgets/tabs.svelte';
  import ExampleList from './example-list.svelte';
  import PageForm from './page-form.svelte';
  import RecentTraces from './recent-traces.svelte';
  import RecordForm from './record-form.svelte';
  import RecordingPanel from './recording-panel.svelte';

  interface Props {
    recording: Recording | undefined;
    /** The path of a trace that is being opened. */
    opening: string | undefined;
    onopen: (path: string) => void;
    onrecord: <M extends RecordMethod>(title: string, method: M, request: Request<M>) => void;
  }

  const { recording, opening, onopen, onrecord }: Props = $props();
  const busy = $derived(recording?.active ?? false);
  const examples = query('listExamples', () => ({}));
</script>

<main>
  <div class="page">
    <header>
      <div class="spacer">
        <h1><Logo size={34} /> Kernelscope</h1>
        <p class="muted">
          Kernelscope records WebGPU programs and pages, and Vulkan programs such as Taichi's and llama.cpp.
        </p>
      </div>
      <HistoryButtons />
      <PageMenu />
    </header>

    <div class="column">
      <section aria-labelledby="record-title">
        <div class="title">
          <h2 id="record-title">Record</h2>
          <Tabs label="What to record" tabs={SUBJECTS} selected={form.subject} onselect={(id) => (form.subject = id)} />
        </div>
        {#if form.subject === 'program'}
          <RecordForm disabled={busy} onsubmit={(request) => onrecord(request.command, 'record', request)} />
        {:else}
          <PageForm disabled={busy} onsubmit={(request) => onrecord(request.url, 'recordPage', request)} />
        {/if}
        {#if recording}<RecordingPanel {recording} {onopen} />{/if}
      </section>
      <section aria-labelledby="open-title">
        <h2 id="open-title">Open a trace</h2>
        <OpenForm {onopen} />
        {#if opening !== undefined}
          <p class="muted clip" role="status">Opening {opening}…</p>
        {:else if bridge.desktop}
          <p class="muted">Or drop a trace, or a pipeline test, on this window.</p>
        {/if}
      </section>
      <section aria-labelledby="recent-title">
        <h2 id="recent-title">Recent traces</h2>
        <RecentTraces {onopen} />
      </section>
    </div>

    <div class="column">
      <section aria-labelledby="reports-title">
        <h2 id="reports-title">Five real bug reports, explained</h2>
        <p class="muted">Each is restated in WebGPU, so that it needs nothing installed.</p>
        {@render exampleList(true)}
      </section>
      <section aria-labelledby="examples-title">
        <h2 id="examples-title">More examples</h2>
        {@render exampleList(false)}
      </section>
    </div>
  </div>
</main>

{#snippet exampleList(reported: boolean)}
  {#if examples.value}
    <ExampleList
      examples={examples.value.filter(({ report }) => (report !== null) === reported)}
      disabled={busy}
      onchoose={(example) => onrecord(example.title, 'recordExample', { id: example.id })}
    />
  {:else}
    <Placeholder loading error={examples.error}>Loading…</Placeholder>
  {/if}
{/snippet}

<style>
  main {
    flex: 1;
    overflow: auto;
    background: var(--chrome);
    font-size: 13px;
  }

  .page {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 16px;
    max-width: 1240px;
    margin: 0 auto;
    padding: clamp(16px, 12vh - 76px, 64px) 32px 16px;
  }

  header {
    display: flex;
    grid-column: 1 / -1;
  }

  h1 {
    display: flex;
    align-items: center;
    gap: 10px;
    margin-bottom: 4px;
    font-size: 24px;
    letter-spacing: -0.02em;
  }

  .column,
  section {
    display: flex;
    flex-direction: column;
    gap: 16px;
  }

  section {
    gap: 10px;
    padding: 14px 16px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--surface);
  }

  .title {
    display: flex;
    align-items: center;
    gap: 14px;
    height: 28px;
    margin-top: -4px;
  }

  h2 {
    font-size: 14px;
  }

  section :global(form :is(button, input[type='text'])) {
    height: 30px;
    padding: 0 12px;
  }

  section :global(.choices) {
    margin: -6px -8px;
  }

  section :global(.choices button:first-child) {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 1px 12px;
    width: 100%;
    height: auto;
    padding: 6px 8px;
    border: 0;
    text-align: left;
    white-space: normal;
  }

  section :global(.choices strong) {
    color: var(--accent);
    font-weight: 500;
  }

  section :global(.choices .detail) {
    grid-column: 1 / -1;
    color: var(--muted);
    font-size: 12px;
  }
</style>
