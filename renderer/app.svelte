<script lang="ts">
  import { onMount, tick } from 'svelte';
  import { isRecordMethod, type OpenedSummary, type RecordMethod, type Request } from '../shared/api.ts';
  import { messageOf } from '../shared/errors.ts';
  import type { Example } from '../shared/model.ts';
  import { isTestFile } from '../shared/pipeline.ts';
  import { bridge, call } from './client/bridge.ts';
  import { allJobs, rejoinJobs } from './client/job-list.svelte.ts';
  import { reloadQueries } from './client/query.svelte.ts';
  import type { Recording } from './client/job.svelte.ts';
  import CopyMenu from './shell/copy-menu.svelte';
  import CommandHost from './shell/command-host.svelte';
  import { offerCommands } from './shell/commands.svelte.ts';
  import DropZone from './shell/drop-zone.svelte';
  import { visits, type Visit } from './shell/visits.svelte.ts';
  import RecordingCard from './start/recording-card.svelte';
  import { Recordings } from './start/recordings.svelte.ts';
  import StartPage from './start/start-page.svelte';
  import TraceView from './trace-page/trace-view.svelte';
  import { unsavedDrafts } from './trace/drafts.svelte.ts';
  import { identityOf } from './trace/identity.ts';
  import JobTray from './widgets/job-tray.svelte';
  import Notice from './widgets/notice.svelte';
  import { fileName } from './widgets/paths.ts';
  import Placeholder from './widgets/placeholder.svelte';
  import Prose from './widgets/prose.svelte';

  interface Arrival {
    /** The example that the trace has just been made from. */
    readonly example?: Example;
    /** The entry of the history that the user has come back to. */
    readonly visit?: Visit;
  }

  let starting = $state(true);
  let trace = $state.raw<OpenedSummary>();
  let arrival = $state.raw<Arrival>({});
  let opening = $state<string>();
  let openError = $state<string>();
  let restart = $state<string>();
  let disconnected = $state(false);

  // One opens by itself only for someone who is watching it.
  const recordings = new Recordings((ended) => opening === undefined && isOnShow(ended) && void openRecorded(ended));
  const otherJobs = $derived(allJobs().filter(({ method }) => !isRecordMethod(method)));
  const recordingOfTrace = $derived(trace && recordings.thatMade(trace.path));
  const owner = $derived(trace && identityOf(trace));
  /** A recording is out of reach of a key that was meant for a trace's jobs. */
  const cancellable = $derived(
    (trace ? otherJobs : allJobs()).filter((job) => job.active && (!trace || job.owner === owner)),
  );

  function isOnShow(recording: Recording): boolean {
    return !trace && recording === recordings.latest;
  }

  $effect(() => {
    for (const recording of recordings.unseen) {
      const isSeen = isOnShow(recording) || (trace !== undefined && recording.value === trace.path);
      if (isSeen && !recording.active) recordings.unseen.delete(recording);
    }
  });

  async function open(path: string, how: Arrival = {}): Promise<void> {
    if (isTestFile(path)) {
      // The start page shows its progress, and why it cannot run.
      showStartPage();
      return record(path, 'recordTest', { path });
    }
    [opening, openError] = [path, undefined];
    try {
      const opened = await call('openTrace', { path });
      if (opening !== path) return;
      if (!how.visit) visits.add({ trace: opened.path });
      [trace, arrival] = [opened, how];
    } catch (error) {
      if (opening !== path) return;
      openError = messageOf(error);
      if (how.visit) trace = undefined;
    }
    opening = undefined;
  }

  function showStartPage(): void {
    if (visits.current?.trace !== null) visits.add({ trace: null });
    [trace, opening] = [undefined, undefined];
  }

  async function comeBack(visit: Visit): Promise<void> {
    [opening, openError] = [undefined, undefined];
    if (visit.trace === null) trace = undefined;
    // Within a trace, its view follows the history itself.
    else if (visit.trace !== trace?.path) await open(visit.trace, { visit });
  }

  function record<M extends RecordMethod>(title: string, method: M, request: Request<M>): void {
    openError = undefined;
    recordings.start(title, method, request);
  }

  async function openRecorded(recording: Recording): Promise<void> {
    const path = recording.value;
    if (path === undefined) return;
    const id = recording.is('recordExample') && recording.request.id;
    const examples = id ? await call('listExamples', {}).catch(() => []) : [];
    await open(path, { example: examples.find((example) => example.id === id) });
  }

  async function begin(): Promise<void> {
    await rejoinJobs();
    recordings.resume();
    if (visits.current) return comeBack(visits.current);
    const path = await bridge.initialTrace();
    if (path !== null) await open(path, { example: (await call('getInitialExample', {})) ?? undefined });
    if (!trace) showStartPage();
  }

  async function goToRecordForm(): Promise<void> {
    showStartPage();
    await tick();
    document.querySelector<HTMLElement>('#command, #url')?.focus();
  }

  function recover(message?: string): void {
    // If what is on screen is what kills the engine, asking again after every restart would never end.
    if (restart === undefined) reloadQueries();
    [restart, disconnected] = [message, false];
    for (const drafts of unsavedDrafts()) drafts.saveAll();
  }

  function acknowledgeRestart(): void {
    restart = undefined;
    reloadQueries();
  }

  function onbeforeunload(event: BeforeUnloadEvent): void {
    if (unsavedDrafts().length > 0) event.preventDefault();
  }

  offerCommands(() => ({
    record: goToRecordForm,
    close: trace !== undefined && showStartPage,
    cancel: cancellable.length > 0 && (() => cancellable.forEach((job) => void job.stop())),
  }));

  onMount(() => visits.follow((visit) => void comeBack(visit)));

  onMount(() => {
    begin()
      .catch((error: unknown) => (openError = messageOf(error)))
      .finally(() => (starting = false));
    return bridge.subscribe((event) => {
      if (event.type === 'open') void open(event.path);
      if (event.type === 'disconnected') disconnected = true;
      if (event.type === 'reconnected') recover();
      if (event.type === 'engine-restarted') recover(event.message);
    });
  });
</script>

<svelte:window {onbeforeunload} />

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
  <Notice level="error" ondismiss={acknowledgeRestart}><Prose text={restart} /></Notice>
{/if}
{#if openError !== undefined}
  <Notice level="error" ondismiss={() => (openError = undefined)}><Prose text={openError} /></Notice>
{/if}

{#if trace && opening !== undefined}<Notice level="note">Opening {opening}…</Notice>{/if}

{#if trace}
  {#key trace}
    <TraceView
      summary={trace}
      start={arrival.visit?.place}
      example={arrival.example}
      recording={recordingOfTrace}
      onopen={open}
      onclose={showStartPage}
    />
  {/key}
{:else if starting}
  <Placeholder loading>{opening === undefined ? 'Starting…' : `Opening ${opening}…`}</Placeholder>
{:else}
  <StartPage recording={recordings.latest} {opening} onopen={open} onrecord={record} />
{/if}

<JobTray jobs={otherJobs} shownOwner={owner}>
  {#each [...recordings.unseen].filter((each) => !isOnShow(each)) as recording (recording)}
    <li aria-label="Recording">
      <RecordingCard
        {recording}
        onoutput={recording === recordings.latest ? showStartPage : undefined}
        onopen={() => openRecorded(recording)}
        ondismiss={() => recordings.unseen.delete(recording)}
      />
    </li>
  {/each}
</JobTray>
