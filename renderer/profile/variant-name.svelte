<!-- @component Stands beside every time of a profile, so that none is shown without its caveats. -->
<script lang="ts">
  import type { BackendProfile } from '../../shared/profile.ts';
  import { nameOfVariant } from '../../shared/ratio-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import { plainProse } from '../widgets/app-wording.ts';

  const { variant }: { variant: BackendProfile } = $props();
  const opened = getOpenedTrace();
</script>

<span class="variant">
  <span class="name" title={opened.backendOf(variant)?.caveat}>{nameOfVariant(variant)}</span>
  {#if variant.adapter.beneath}<span class="tag" title="The API beneath it">{variant.adapter.beneath}</span>{/if}
  {#if variant.adapter.software}<span class="tag warning" title={SOFTWARE_CAVEAT}>software</span>{/if}
  {#if !variant.verified}<span
      class={['tag', variant.matchesRecording === null ? 'warning' : 'error']}
      title={plainProse(variant.verdict)}
    >
      not verified
    </span>{/if}
</span>

<style>
  /* In a narrow table, the tags go under the name. */
  .variant {
    white-space: normal;
  }

  .name {
    white-space: nowrap;
  }
</style>
