<!-- @component Compares the recording with a new run on a backend that chooses its schedule. -->
<script lang="ts">
  import { SYNC_MODES, type SyncMode } from '../../shared/replay.ts';
  import CpuFields from '../runs/cpu-fields.svelte';
  import { USUAL_CPU_SETTINGS } from '../runs/cpu-settings.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { SYNC_TEXTS } from '../../shared/run-text.ts';

  const { backend }: { backend: string } = $props();
  const opened = getOpenedTrace();
  let sync = $state<SyncMode>('recorded');
  let settings = $state({ ...USUAL_CPU_SETTINGS });

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    void opened.compareSync(sync, { backend, ...settings });
  }
</script>

<form aria-label="On the CPU" {onsubmit}>
  <label class="field" title={SYNC_TEXTS[sync].does}>
    <span class="muted">Sync</span>
    <select bind:value={sync}>
      {#each SYNC_MODES as mode (mode)}<option>{mode}</option>{/each}
    </select>
  </label>
  <CpuFields bind:settings />
  <button class="primary" disabled={opened.isComparing}>Replay and compare</button>
</form>

<style>
  form {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    gap: 6px 16px;
    padding: 6px 10px;
    border-bottom: 1px solid var(--line);
  }
</style>
