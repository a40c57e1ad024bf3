<script lang="ts">
  import { SUBGROUP_SIZES } from '../../shared/replay.ts';
  import type { SubgroupSize } from './cpu-settings.ts';

  let { subgroupSize = $bindable() }: { subgroupSize: SubgroupSize | null } = $props();
</script>

<label class="field" title="Auto is the size that the recording most likely ran at">
  <span class="muted">Subgroup size</span>
  <select bind:value={subgroupSize}>
    <option value={null}>auto</option>
    {#each SUBGROUP_SIZES as size (size)}<option value={size}>{size}</option>{/each}
  </select>
</label>
