<script lang="ts">
  import type { Request } from '../../shared/api.ts';
  import type { Recording, RecordMethod } from '../client/job.svelte.ts';
  import Logo from '../widgets/logo.svelte';
  import OpenForm from '../widgets/open-form.svelte';
  import ExampleList from './example-list.svelte';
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
</script>

<main>
  <div class="page">
    <header>
      <h1><Logo size={34} /> Kernelscope</h1>
      <p class="muted">
        Kernelscope records WebGPU programs. It cannot yet record programs on native APIs (CUDA, Vulkan, Taichi's
        Python).
      </p>
    </header>

    <div class="column">
      <section aria-labelledby="record-title">
        <h2 id="record-title">Record a program</h2>
        <RecordForm disabled={busy} onsubmit={(request) => onrecord(request.command, 'record', request)} />
        {#if recording}<RecordingPanel {recording} />{/if}
      </section>
      <section aria-labelledby="examples-title">
        <h2 id="examples-title">Record an example</h2>
        <ExampleList disabled={busy} onchoose={({ id, title }) => onrecord(title, 'recordExample', { id })} />
      </section>
    </div>

    <div class="column">
      <section aria-labelledby="open-title">
        <h2 id="open-title">Open a trace</h2>
        <OpenForm {onopen} />
        {#if opening !== undefined}<p class="muted clip" role="status">Opening {opening}…</p>{/if}
      </section>
      <section aria-labelledby="recent-title">
        <h2 id="recent-title">Recent traces</h2>
        <RecentTraces {onopen} />
      </section>
    </div>
  </div>
</main>

<style>
  main {
    flex: 1;
    overflow: auto;
    background: var(--chrome);
    font-size: 13px;
  }

  .page {
    display: grid;
    grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
    gap: 20px;
    max-width: 1120px;
    margin: 0 auto;
    padding: 6vh 32px 32px;
  }

  header {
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
    gap: 20px;
  }

  section {
    gap: 12px;
    padding: 16px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--surface);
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

  section :global(.choices button) {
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
