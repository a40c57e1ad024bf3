<script lang="ts">
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { ALIAS_TEXTS } from '../../shared/run-text.ts';

  const opened = getOpenedTrace();
</script>

<button
  class="primary"
  title="Replays on the CPU under each rule. {ALIAS_TEXTS.d3d11.does}"
  disabled={opened.isComparing || opened.jobs.isRunning('replay')}
  onclick={() => opened.compareAliasRules()}
>
  Compare Vulkan against a model of Direct3D 11
</button>
