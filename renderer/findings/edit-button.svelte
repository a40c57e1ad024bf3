<!-- @component Opens the editor at a finding's first line. -->
<script lang="ts">
  import type { Finding } from '../../shared/findings.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';

  const { finding }: { finding: Finding } = $props();
  const { path, place, drafts } = getOpenedTrace();
  const { launch, locations } = $derived(finding);
  const details = query('getLaunch', () => (launch === null ? null : { trace: path, run: RECORDING_RUN, launch }));
  const shader = $derived(details.value?.shader);

  function edit(line: number): void {
    if (!shader) return;
    drafts.open(shader.module, shader.code, shader.code, line);
    // A draft that has changes would otherwise keep its cursor.
    drafts.shown?.visitOriginal(line);
    place.view = 'edit';
  }
</script>

{#if locations[0]}
  {const { line } = $derived(locations[0].generated ?? locations[0])}
  <button title={details.error} disabled={!shader} onclick={() => edit(line)}>Edit line {line}</button>
{/if}
