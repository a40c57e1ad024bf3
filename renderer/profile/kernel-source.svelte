<!-- @component A kernel's source with the heat of its lines, and the findings that bear on its speed. -->
<script lang="ts">
  import { formatCount, formatDuration, plural } from '../../shared/format.ts';
  import { MEASURE_TITLES, MEASURES, type Measure } from '../../shared/line-measures.ts';
  import type { KernelProfile, Profile } from '../../shared/profile.ts';
  import { query } from '../client/query.svelte.ts';
  import GeneratedButtons from '../launch/generated-buttons.svelte';
  import ShaderSource from '../source/shader-source.svelte';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { heatMarks } from './heat-marks.ts';
  import { heatOf } from './measures.ts';
  import SpeedFindings from './speed-findings.svelte';
  import type { LineVisit } from './variants.ts';
  import Prose from '../widgets/prose.svelte';

  const { profile, kernel, blamed }: { profile: Profile; kernel: KernelProfile; blamed?: LineVisit } = $props();
  const opened = getOpenedTrace();
  const { path, place, drafts } = opened;
  let measure = $state<Measure>('bytes');
  let wantsEdit = $derived(blamed?.edited ?? false);

  /** Its code goes when its run is deleted. */
  const edited = $derived(profile.edit && opened.findRun(profile.edit.run) && profile.edit);
  const counted = $derived(wantsEdit && edited ? edited : { ...profile, run: RECORDING_RUN });
  const { run } = $derived(counted);
  const name = $derived(kernel.name);
  const counts = $derived(counted.counts.find((each) => each.kernel === name));
  const launch = $derived(counts?.launch ?? kernel.launch);
  const details = query('getLaunch', () => ({ trace: path, run, launch }));
  const recorded = query('getLaunch', () => ({ trace: path, run: RECORDING_RUN, launch }));
  const shader = $derived(details.value?.shader);
  /** An older profile has fewer. */
  const measures = $derived(MEASURES.filter((each) => counts?.lines.every((line) => each in line) ?? true));
  const heated = $derived(heatOf(counts?.lines ?? [], measure));
  const hottest = $derived(heated.toSorted((a, b) => b.heat - a.heat)[0]?.line);
  /** A finding's link moves it, until the kernel or its hottest line changes. */
  let visit = $derived<{ readonly name: string; readonly line: number | undefined }>({
    name,
    line: blamed?.line ?? hottest,
  });
  const line = $derived(visit.line ?? shader?.entryLine ?? null);

  function edit(): void {
    const original = recorded.value?.shader;
    if (!shader || !original) return;
    drafts.open(original.module, original.code, shader.code, line);
    place.view = 'edit';
  }
</script>

<Pane title="Lines">
  {#snippet tools()}
    <span class="muted clip spacer">of {name}{edited ? '' : ', as recorded'}</span>
    {#if edited}
      <select aria-label="Code" bind:value={wantsEdit}>
        <option value={false}>as recorded</option>
        <option value={true}>edited</option>
      </select>
    {/if}
    <label class="field clip">
      <span class="muted">Heat</span>
      <select bind:value={measure}>
        {#each measures as each (each)}<option value={each}>{MEASURE_TITLES[each]}</option>{/each}
      </select>
    </label>
    <GeneratedButtons {run} {launch} kernel={name} />
    <button disabled={!shader} onclick={edit}>Edit</button>
  {/snippet}
  {#if counts}
    <Notice level={counts.problem === null ? 'note' : 'warning'}>
      {#if counts.workgroups > 0}
        Counted on the CPU, not timed, in {formatCount(counts.workgroupsCounted)} of
        <button class="link" onclick={() => place.showLaunch(launch, run)}>launch {launch}</button>’s
        {plural(counts.workgroups, 'workgroup')}.
        {#if kernel.launches > 1 && kernel.slowest}
          Its slowest:
          {#each kernel.slowest as slow, index (slow.launch)}
            <button class="link" onclick={() => place.showLaunch(slow.launch, RECORDING_RUN)}>{slow.launch}</button>
            ({formatDuration(slow.ns)}){index + 1 < kernel.slowest.length ? ', ' : '.'}
          {/each}
        {/if}
      {/if}
      {#if counts.problem !== null}
        <Prose text={counts.problem} />
      {:else if heated.length === 0}
        No line has any {measure === 'coalescing' ? 'storage accesses' : MEASURE_TITLES[measure]}.
      {:else if measure === 'coalescing'}
        100% is best.
      {/if}
    </Notice>
  {:else}
    <Notice level="note">Not counted or checked: a profile examines only the kernels that take the most time.</Notice>
  {/if}
  {#if shader}
    <ShaderSource code={shader.code} {line} {visit} scroll="center" marks={(doc) => heatMarks(doc, heated)} />
  {:else if details.value}
    <Placeholder>This kernel has no shader in the trace.</Placeholder>
  {:else}
    <Placeholder loading error={details.error}>Loading…</Placeholder>
  {/if}
  <SpeedFindings
    {run}
    findings={counted.findings.filter((finding) => finding.kernel === name)}
    online={(at) => (visit = { name, line: at })}
  />
</Pane>
