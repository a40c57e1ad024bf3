<script lang="ts">
  import { MATH_MODES, type MathMode } from '../../shared/replay.ts';

  let { backend, math = $bindable() }: { backend: string; math: MathMode } = $props();
</script>

<label class="field" title="How {backend} rounds. Fast is the closer to what Vulkan’s drivers do">
  <span class="muted">Math</span>
  <select bind:value={math}>
    {#each MATH_MODES as mode (mode)}<option>{mode}</option>{/each}
  </select>
</label>
