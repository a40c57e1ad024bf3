<script lang="ts">
  import { describeOmission } from '../../shared/coverage.ts';
  import type { Unchecked } from '../../shared/findings.ts';
  import { plural } from '../../shared/format.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Prose from '../widgets/prose.svelte';

  const { unchecked }: { unchecked: readonly Unchecked[] } = $props();
  const { place } = getOpenedTrace();
</script>

<ul aria-label="Not checked">
  {#each unchecked as each, index (index)}
    <li>
      <button class="link" onclick={() => place.showLaunch(each.launch)}>Launch {each.launch} ({each.kernel})</button>
      {#if each.count > 1}and {plural(each.count - 1, 'other')}{/if}
      <p class="muted"><Prose text={describeOmission(each)} /></p>
    </li>
  {/each}
</ul>

<style>
  li {
    padding: 6px 10px;
  }
</style>
