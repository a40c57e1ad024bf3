<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import { formatCount, nameOf, plural } from '../../shared/format.ts';
  import { layoutFor } from '../../shared/layout.ts';
  import { bridge } from '../client/bridge.ts';
  import { Job } from '../client/job.svelte.ts';
  import { query, reloadQueries } from '../client/query.svelte.ts';
  import DecodingSelect from '../diff/decoding-select.svelte';
  import { decode } from '../trace/decoding.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { View } from '../trace/navigation.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import Modal from '../widgets/modal.svelte';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';
  import BufferChoice from './buffer-choice.svelte';
  import { FORMATS, isBufferFormat, suggestPath, type BufferAtMoment, type Format, type Subject } from './formats.ts';

  interface Props {
    run: ShownRun;
    view: View;
    /** Null when the run has no launches. */
    selected: number | null;
    onclose: () => void;
  }

  const FIRST_FORMATS: Partial<Record<View, Format>> = { findings: 'sarif', profile: 'profile-csv', buffers: 'npy' };

  const { run, view, selected, onclose }: Props = $props();
  const opened = getOpenedTrace();
  const { path, place, profiles } = opened;
  let format = $state(untrack(() => FIRST_FORMATS[view]) ?? 'perfetto');
  let job = $state.raw<Job<'export'>>();

  const launch = query('getLaunch', () =>
    selected === null || view === 'buffers' ? null : { ...run.address, launch: selected },
  );
  let choice = $state<ReturnType<typeof BufferChoice>>();
  const shown = $derived<BufferAtMoment | undefined>(
    view === 'buffers'
      ? place.buffer && { buffer: place.buffer, moment: { run: run.summary.id, at: 'end' } }
      : choice?.chosen(),
  );
  const hasValues = $derived(format === 'npy' || format === 'csv');
  const type = query('getBufferType', () =>
    shown && hasValues && !shown.bound ? { trace: path, buffer: shown.buffer.id, moment: shown.moment } : null,
  );
  const typed = $derived(shown?.bound?.typed ?? type.value);
  const declared = $derived(shown && layoutFor(opened.layouts, shown.buffer));
  let preferred = $state(untrack(() => place.decoding[view === 'buffers' ? 'buffers' : 'launch']));
  // Hex is for the eye, and raw bytes are a format of their own.
  const decoded = $derived(decode(preferred === 'hex' ? 'layout' : preferred, declared, typed ?? null));
  const { decoding, view: as } = $derived(decoded.decoding === 'hex' ? decode('u32', undefined, null) : decoded);
  // A kernel's type says nothing of the bytes outside its binding.
  const range = $derived(hasValues && decoding === 'typed' ? shown?.bound?.range : undefined);

  const subject = $derived.by((): Subject | undefined => {
    if (isBufferFormat(format)) {
      const isReady = shown && (!hasValues || typed !== undefined);
      return isReady ? { format, buffer: shown.buffer.id, moment: shown.moment, view: as, range } : undefined;
    }
    if (format === 'profile-csv') return profiles.shown && { format, profile: profiles.shown.id };
    return format === 'sarif'
      ? { format, run: run.summary.id, full: opened.isFullyChecked }
      : { format, run: run.summary.id };
  });
  const identity = $derived(JSON.stringify(subject));

  let typedPath = $state<string>();
  const target = $derived(typedPath ?? suggestPath(path, format, run.summary.id, shown));
  // Leave to replace a file does not pass on to another export.
  let replace = $derived.by(() => {
    void identity;
    return false;
  });

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const output = bridge.dialogs ? await bridge.dialogs.pickOutput(target) : target.trim();
    if (!output || !subject) return;
    job = new Job('Export', 'export', { trace: path, output, subject, replace: replace || Boolean(bridge.dialogs) });
    await job.result;
    // Contents that the recording lacks were rebuilt by a replay.
    if (isBufferFormat(format)) reloadQueries();
  }

  onDestroy(() => void job?.stop());
</script>

<Modal title="Export" width={520} {onclose}>
  <form {onsubmit}>
    <div role="radiogroup" aria-label="Format">
      {#each Object.entries(FORMATS) as [id, { title, detail }] (id)}
        <label class="field">
          <input type="radio" name="format" value={id} bind:group={format} />
          <span class="title">{title}</span> <span class="muted">{detail}</span>
        </label>
      {/each}
    </div>
    {#if isBufferFormat(format)}
      <div class="field">
        {#if launch.value}
          <BufferChoice bind:this={choice} {run} launch={launch.value} />
        {:else if shown}
          <code class="clip">{nameOf(shown.buffer)}</code> <span class="muted">at the end of the run</span>
        {:else}
          <span class="muted"><Prose text={launch.error ?? 'Choose a buffer in the Buffers view.'} /></span>
        {/if}
      </div>
      {#if shown && hasValues}
        <div class="field">
          <DecodingSelect
            {decoding}
            hasLayout={Boolean(declared)}
            typed={typed ?? null}
            hasHex={false}
            onchoose={(chosen) => (preferred = chosen)}
          />
          <span class="muted">
            <Prose
              text={type.error ??
                (range
                  ? `the ${plural(range.size, 'byte')} bound, from byte ${formatCount(range.offset)}`
                  : 'the whole buffer')}
            />
          </span>
        </div>
      {/if}
    {:else if !subject}
      <p class="muted">This trace holds no profile. Make one in the Profile view.</p>
    {/if}
    {#if !bridge.dialogs}
      <label class="field">
        Path on the server <input class="mono spacer" required bind:value={() => target, (to) => (typedPath = to)} />
      </label>
      <label class="field"><input type="checkbox" bind:checked={replace} /> Replace it if it exists</label>
    {/if}
    {#if job?.state.phase === 'done'}
      <Notice level="note">Saved {job.state.result.path}</Notice>
      {#if job.state.result.warning}<Notice level="warning"><Prose text={job.state.result.warning} /></Notice>{/if}
    {:else if job?.state.phase === 'failed'}
      <Notice level={job.state.cancelled ? 'note' : 'error'}><Prose text={job.state.message} /></Notice>
    {/if}
    <div class="field">
      <span class="muted clip spacer">{job?.active ? `${job.progress?.message ?? 'Starting'}…` : ''}</span>
      {#if job?.active}<button type="button" onclick={() => job?.stop()}>Cancel</button>{/if}
      <button class="primary" disabled={!subject || job?.active}>{bridge.dialogs ? 'Save…' : 'Save'}</button>
    </div>
  </form>
</Modal>

<style>
  form,
  [role='radiogroup'] {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 10px;
  }

  [role='radiogroup'] {
    gap: 5px;
  }

  .title {
    width: 130px;
  }
</style>
