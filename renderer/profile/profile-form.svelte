<script lang="ts">
  import type { ShaderEdit } from '../../shared/replay.ts';
  import MathField from '../runs/math-field.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';

  interface Props {
    /** The button's text. */
    action: string;
    edits?: readonly ShaderEdit[];
    disabled?: boolean;
  }

  const { action, edits = [], disabled = false }: Props = $props();
  const opened = getOpenedTrace();
  const { settings } = opened.profiles;
  const timing = $derived(opened.backends.filter(({ timesLaunches }) => timesLaunches));
  const rounding = $derived(timing.find(({ name, hasMathModes }) => hasMathModes && settings.backends.includes(name)));

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    void opened.profile(edits);
  }
</script>

<form {onsubmit}>
  {#each timing as { name: backend } (backend)}
    <label class="field"><input type="checkbox" value={backend} bind:group={settings.backends} /> {backend}</label>
  {/each}
  {#if rounding}<MathField backend={rounding.name} bind:math={settings.math} />{/if}
  <button
    class={{ primary: edits.length === 0 && !disabled }}
    disabled={disabled || settings.backends.length === 0 || opened.jobs.isRunning('profile')}
  >
    {action}
  </button>
</form>

<style>
  form {
    display: flex;
    align-items: center;
    gap: 12px;
  }
</style>
