<script lang="ts">
  import { onMount } from 'svelte';
  import type { Request } from '../shared/api.ts';
  import { messageOf } from '../shared/errors.ts';
  import type { TraceSummary } from '../shared/model.ts';
  import { isTestFile } from '../shared/pipeline.ts';
  import { bridge, call } from './client/bridge.ts';
  import { reloadQueries } from './client/query.svelte.ts';
  import { Job, type Recording, type RecordMethod } from './client/job.svelte.ts';
  import StartPage from './start/start-page.svelte';
  import TraceView from './trace/trace-view.svelte';
  import Notice from './widgets/notice.svelte';
  import { fileName } from './widgets/paths.ts';
  import Placeholder from './widgets/placeholder.svelte';

  let starting = $state(true);
  let trace = $state.raw<TraceSummary>();
  let opening = $state<string>();
  let openError = $state<string>();
  let restart = $state<string>();
  let recording = $state.raw<Recording>();

  const recordingOfTrace = $derived(
    recording?.state.phase === 'done' && recording.state.result === trace?.path ? recording : undefined,
  );

  async function open(path: string): Promise<void> {
    if (isTestFile(path)) {
      // The start page shows its progress, and why it cannot run.
      [trace, starting] = [undefined, false];
      return record(path, 'recordTest', { path });
    }
    opening = path;
    openError = undefined;
    try {
      const opened = await call('openTrace', { path });
      if (opening === path) trace = opened;
    } catch (error) {
      if (opening === path) openError = messageOf(error);
    }
    if (opening === path) opening = undefined;
  }

  async function record<M extends RecordMethod>(title: string, method: M, request: Request<M>): Promise<void> {
    openError = undefined;
    recording = new Job(title, method, request);
    const path = await recording.result;
    if (path !== undefined) await open(path);
  }

  function recover(message: string): void {
    // If what is on screen is what kills the engine, asking again after every restart would never end.
    if (restart === undefined) reloadQueries();
    restart = message;
  }

  function acknowledgeRestart(): void {
    restart = undefined;
    reloadQueries();
  }

  onMount(() => {
    bridge
      .initialTrace()
      .then((path) => (path === null ? undefined : open(path)))
      .catch((error: unknown) => (openError = messageOf(error)))
      .finally(() => (starting = false));
    return bridge.subscribe((event) => {
      if (event.type === 'open') void open(event.path);
      if (event.type === 'engine-restarted') recover(event.message);
    });
  });
</script>

<svelte:head>
  <title>{trace ? `${fileName(trace.path)} – Kernelscope` : 'Kernelscope'}</title>
</svelte:head>

{#if restart !== undefined}
  <Notice level="error" ondismiss={acknowledgeRestart}>{restart}</Notice>
{/if}
{#if openError !== undefined}
  <Notice level="error" ondismiss={() => (openError = undefined)}>{openError}</Notice>
{/if}

{#if trace}
  {#key trace}
    <TraceView summary={trace} recording={recordingOfTrace} onopen={open} onclose={() => (trace = undefined)} />
  {/key}
{:else if starting}
  <Placeholder loading>{opening === undefined ? 'Starting…' : `Opening ${opening}…`}</Placeholder>
{:else}
  <StartPage {recording} {opening} onopen={open} onrecord={record} />
{/if}
