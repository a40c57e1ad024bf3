<!-- @component Holds a buffer against a .npy file, and leads to the thread that wrote the worst element. -->
<script lang="ts">
  import { onDestroy } from 'svelte';
  import { SCALAR_SIZES, type Scalar } from '../../shared/data-type.ts';
  import { nameOf } from '../../shared/format.ts';
  import type { Moment, ObjectRef } from '../../shared/model.ts';
  import { describeReference } from '../../shared/reference.ts';
  import { bridge } from '../client/bridge.ts';
  import { Job } from '../client/job.svelte.ts';
  import ElementWriters from '../debug/element-writers.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import JobPlaceholder from '../widgets/job-placeholder.svelte';
  import Modal from '../widgets/modal.svelte';
  import Notice from '../widgets/notice.svelte';
  import { fileName } from '../widgets/paths.ts';
  import Prose from '../widgets/prose.svelte';

  const { buffer, run, onclose }: { buffer: ObjectRef; run: number; onclose: () => void } = $props();
  const opened = getOpenedTrace();
  let reference = $state('');
  let at = $state<'end' | 'before' | 'after'>('end');
  let launch = $state(opened.place.launch ?? 0);
  let as = $state<Scalar | ''>('');
  let start = $state<number | null>(null);
  let asked = $state.raw<{ job: Job<'compareReference'>; file: string }>();
  let picker: HTMLInputElement;

  function compare(event?: SubmitEvent): void {
    event?.preventDefault();
    void asked?.job.stop();
    const moment: Moment = at === 'end' ? { run, at } : { run, at, launch };
    const request = {
      trace: opened.path,
      buffer: `#${buffer.id}`,
      moment,
      reference,
      as: as || undefined,
      start: start ?? undefined,
    };
    asked = { job: new Job('Compare with a reference', 'compareReference', request), file: fileName(reference) };
  }

  function pick(): void {
    const file = picker.files?.[0];
    if (file) reference = bridge.desktop?.pathOf(file) ?? '';
  }

  onDestroy(() => void asked?.job.stop());
</script>

<Modal title="Compare with a reference" width={600} {onclose}>
  <form onsubmit={compare}>
    <p>
      <input class="mono path" aria-label="Reference file" placeholder="expected.npy" required bind:value={reference} />
      <input type="file" accept=".npy" hidden bind:this={picker} onchange={pick} />
      {#if bridge.desktop}<button type="button" onclick={() => picker.click()}>Choose…</button>{/if}
    </p>
    <p>
      <select aria-label="Moment" bind:value={at}>
        <option value="end">At the end</option>
        <option value="before">Before launch</option>
        <option value="after">After launch</option>
      </select>
      {#if at !== 'end'}<input type="number" aria-label="Launch" min="0" required bind:value={launch} />{/if}
      <select aria-label="Values" bind:value={as}>
        <option value="">as its kernel's type</option>
        {#each Object.keys(SCALAR_SIZES) as scalar (scalar)}<option value={scalar}>as {scalar}</option>{/each}
      </select>
      <input type="number" aria-label="From index" placeholder="From index" min="0" bind:value={start} />
      <span class="spacer"></span>
      <button class="primary">Compare</button>
    </p>
  </form>
  {#if asked?.job.state.phase === 'done'}
    {const result = $derived(asked.job.state.result)}
    {const { worst } = $derived(result)}
    {#if result.warning}<Notice level="warning"><Prose text={result.warning} /></Notice>{/if}
    <div role="status">
      {#each describeReference(nameOf(buffer), asked.file, result) as sentence, index (index)}<p>{sentence}</p>{/each}
    </div>
    {#if worst && worst.launch !== null}
      {#key result}<ElementWriters
          of={{ trace: opened.path, run }}
          launch={worst.launch}
          {...worst.written}
          size={SCALAR_SIZES[result.as]}
        />{/key}
    {/if}
  {:else if asked}
    <JobPlaceholder job={asked.job} onretry={compare} />
  {/if}
</Modal>

<style>
  form,
  [role='status'] {
    display: grid;
    gap: 8px;
    padding: 10px;
  }

  form p {
    display: flex;
    gap: 6px;
  }

  .path {
    flex: 1;
  }

  input[type='number'] {
    width: 100px;
  }
</style>
