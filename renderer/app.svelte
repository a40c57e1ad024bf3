<script lang="ts">
  import { onMount, tick } from 'svelte';
  import type { OpenedSummary, Request } from '../shared/api.ts';
  import { messageOf } from '../shared/errors.ts';
  import type { Example } from '../shared/model.ts';
  import { isTestFile } from '../shared/pipeline.ts';
  import { bridge, call } from './client/bridge.ts';
  import { reloadQueries } from './client/query.svelte.ts';
  import { Job, type Recording, type RecordMethod } from './client/job.svelte.ts';
  import CopyMenu from './shell/copy-menu.svelte';
  import CommandHost from './shell/command-host.svelte';
  import { offerCommands } from './shell/commands.svelte.ts';
  import DropZone from './shell/drop-zone.svelte';
  import StartPage from './start/start-page.svelte';
  import TraceView from './trace-page/trace-view.svelte';
  import Notice from './widgets/notice.svelte';
  import { fileName } from './widgets/paths.ts';
  import Placeholder from './widgets/placeholder.svelte';

  let starting = $state(true);
  let trace = $state.raw<OpenedSummary>();
  /** The example that the trace has just been made from. */
  let example = $state.raw<Example>();
  let opening = $state<string>();
  let openError = $state<string>();
  let restart = $state<string>();
  let disconnected = $state(false);
  let recording = $state.raw<Recording>();

  const recordingOfTrace = $derived(
    recording?.state.phase === 'done' && recording.state.result === trace?.path ? recording : undefined,
  );

  async function open(path: string, from?: Example): Promise<void> {
    if (isTestFile(path)) {
      // The start page shows its progress, and why it cannot run.
      [trace, starting] = [undefined, false];
      return record(path, 'recordTest', { path });
    }
    opening = path;
    openError = undefined;
    try {
      const opened = await call('openTrace', { path });
      if (opening === path) [trace, example] = [opened, from];
    } catch (error) {
      if (opening === path) openError = messageOf(error);
    }
    if (opening === path) opening = undefined;
  }

  async function record<M extends RecordMethod>(
    title: string,
    method: M,
    request: Request<M>,
    from?: Example,
  ): Promise<void> {
    openError = undefined;
    recording = new Job(title, method, request);
    const path = await recording.result;
    if (path !== undefined) await open(path, from);
  }

  async function openInitial(): Promise<void> {
    const path = await bridge.initialTrace();
    if (path !== null) await open(path, (await call('getInitialExample', {})) ?? undefined);
  }

  async function goToRecordForm(): Promise<void> {
    trace = undefined;
    await tick();
    document.querySelector<HTMLElement>('#command, #url')?.focus();
  }

  function recover(message: string): void {
    // If what is on screen is what kills the engine, asking again after every restart would never end.
    if (restart === undefined) reloadQueries();
    [restart, disconnected] = [message, false];
  }

  function acknowledgeRestart(): void {
    restart = undefined;
    reloadQueries();
  }

  offerCommands(() => ({
    record: goToRecordForm,
    close: trace !== undefined && (() => (trace = undefined)),
    cancel: recording?.active === true && (() => recording?.stop()),
  }));

  onMount(() => {
    openInitial()
      .catch((error: unknown) => (openError = messageOf(error)))
      .finally(() => (starting = false));
    return bridge.subscribe((event) => {
      if (event.type === 'open') void open(event.path);
      if (event.type === 'disconnected') disconnected = true;
      if (event.type === 'engine-restarted') recover(event.message);
    });
  });
</script>

<svelte:head>
  <title>{trace ? `${fileName(trace.path)} – Kernelscope` : 'Kernelscope'}</title>
</svelte:head>

<!-- Made again for each trace, which changes the list of recent ones. -->
{#key trace}<CommandHost onopen={open} />{/key}
<CopyMenu />
<DropZone onopen={open} onerror={(message) => (openError = message)} />

{#if disconnected}
  <Notice level="error">
    <strong>The connection to the server is lost.</strong> Is <code>kernelscope serve</code> still running? This page keeps
    trying.
  </Notice>
{:else if restart !== undefined}
  <Notice level="error" ondismiss={acknowledgeRestart}>{restart}</Notice>
{/if}
{#if openError !== undefined}
  <Notice level="error" ondismiss={() => (openError = undefined)}>{openError}</Notice>
{/if}

{#if trace && opening !== undefined}<Notice level="note">Opening {opening}…</Notice>{/if}

{#if trace}
  {#key trace}
    <TraceView
      summary={trace}
      {example}
      recording={recordingOfTrace}
      onopen={open}
      onclose={() => (trace = undefined)}
    />
  {/key}
{:else if starting}
  <Placeholder loading>{opening === undefined ? 'Starting…' : `Opening ${opening}…`}</Placeholder>
{:else}
  <StartPage {recording} {opening} onopen={open} onrecord={record} />
{/if}
