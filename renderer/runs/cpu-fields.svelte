<script lang="ts">
  import { ALIAS_RULES } from '../../shared/replay.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { ALIAS_TEXTS } from '../../shared/run-text.ts';
  import type { CpuSettings } from './cpu-settings.ts';
  import SeedField from './seed-field.svelte';
  import SubgroupField from './subgroup-field.svelte';

  let { settings = $bindable() }: { settings: CpuSettings } = $props();
  const opened = getOpenedTrace();
</script>

<SeedField bind:seed={settings.seed} />
<SubgroupField bind:subgroupSize={settings.subgroupSize} />
<label
  class="field"
  title={settings.alias
    ? ALIAS_TEXTS[settings.alias].does
    : `Runs the launches that ${opened.api.title} refused, by another API’s rule`}
>
  <span class="muted">Aliased bindings</span>
  <select bind:value={settings.alias}>
    <option value={null}>refuse</option>
    {#each ALIAS_RULES as rule (rule)}<option value={rule}>{ALIAS_TEXTS[rule].name}</option>{/each}
  </select>
</label>
{#if settings.alias === 'd3d11'}
  <label class="field" title="Which of two aliased slots reads zero and drops writes">
    <span class="muted">Nulled slot</span>
    <select bind:value={settings.nulledSlot}><option>higher</option><option>lower</option></select>
  </label>
{/if}
