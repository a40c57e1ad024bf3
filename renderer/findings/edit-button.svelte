<!-- @component Opens the editor at a finding's first line. -->
<script lang="ts">
  import { inKernel, type Finding } from '../../shared/findings.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import { plainProse } from '../widgets/app-wording.ts';

  const { run, finding }: { run: number; finding: Finding } = $props();
  const { path, place, drafts } = getOpenedTrace();
  const { launch, locations } = $derived(finding);
  const first = $derived(locations.map(inKernel).find(Boolean));
  const details = query('getLaunch', () => (launch === null ? null : { trace: path, run, launch }));
  const recorded = query('getLaunch', () => (launch === null ? null : { trace: path, run: RECORDING_RUN, launch }));
  const shader = $derived(details.value?.shader);
  const original = $derived(recorded.value?.shader);

  function edit(line: number): void {
    if (!shader || !original) return;
    drafts.open(original.module, original.code, shader.code, line);
    // A draft that has changes would otherwise keep its cursor.
    drafts.shown?.visitLineOf(shader.code, line);
    place.view = 'edit';
  }
</script>

{#if first}
  {const { line } = $derived(first)}
  <button title={details.error && plainProse(details.error)} disabled={!shader || !original} onclick={() => edit(line)}>
    Edit line {line}
  </button>
{/if}
