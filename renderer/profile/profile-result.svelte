<!-- @component One profile: its times on the left, and the selected kernel's source on the right. -->
<script lang="ts">
  import type { Profile } from '../../shared/profile.ts';
  import Notice from '../widgets/notice.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import Prose from '../widgets/prose.svelte';
  import BoundTable from './bound-table.svelte';
  import BreakdownTable from './breakdown-table.svelte';
  import DistributionTable from './distribution-table.svelte';
  import KernelSource from './kernel-source.svelte';
  import KernelTable from './kernel-table.svelte';
  import ProfileCaveats from './profile-caveats.svelte';
  import RatioTable from './ratio-table.svelte';
  import Roofline from './roofline.svelte';
  import StyleTable from './style-table.svelte';
  import VariantTable from './variant-table.svelte';
  import { groupKernels, type LineVisit } from './variants.ts';

  const { profile }: { profile: Profile } = $props();
  let chosen = $state<string>();
  const groups = $derived(groupKernels(profile));
  const selected = $derived(groups.find(([{ times }]) => times.name === chosen) ?? groups[0]);
  /** The line whose link was followed last, until another kernel or profile is shown. */
  let blamed = $derived<LineVisit | undefined>(void selected);
</script>

{#snippet times()}
  <div class="page">
    <ProfileCaveats {profile} />
    {#if profile.ratios.length > 0}<RatioTable {profile} />{/if}
    {#if selected}
      <KernelTable {groups} {selected} onselect={(kernel) => (chosen = kernel)} />
      {#if selected.some(({ times }) => times.evidence)}
        <BoundTable group={selected} online={(visit) => (blamed = visit)} />
      {/if}
      {#each profile.backends as { backend, edited, roofs }, index (index)}
        {#if roofs && !edited}
          <Roofline
            {backend}
            {roofs}
            kernels={profile.kernels.filter((kernel) => kernel.backend === backend)}
            selected={selected[0].times.name}
            onselect={(kernel) => (chosen = kernel)}
          />
        {/if}
      {/each}
      <DistributionTable group={selected} />
    {/if}
    <BreakdownTable variants={profile.backends} />
    <StyleTable variants={profile.backends} />
    <VariantTable {profile} launch={selected?.[0].times.launch ?? 0} />
  </div>
{/snippet}

{#snippet source()}
  {#if selected}
    <KernelSource {profile} kernel={selected[0].times} {blamed} />
  {:else}
    <Placeholder>No kernel was timed.</Placeholder>
  {/if}
{/snippet}

{#each profile.remarks as remark, index (index)}<Notice level="warning"><Prose text={remark} /></Notice>{/each}
<Split label="Width of the times" direction="row" initial="clamp(560px, 54%, 900px)" first={times} second={source} />

<style>
  .page {
    overflow: auto;
  }
</style>
