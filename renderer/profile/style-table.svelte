<script lang="ts">
  import { LAUNCH_STYLES, STYLE_TITLES, type BackendProfile } from '../../shared/profile.ts';
  import { formatTime } from './profile-text.ts';
  import TableSection from './table-section.svelte';
  import VariantName from './variant-name.svelte';

  const { variants }: { variants: readonly BackendProfile[] } = $props();
</script>

<TableSection title="Launch styles" note="Ways to issue launches. On webgpu, none of them is a CUDA time.">
  <thead>
    <tr>
      <th>Style</th>
      {#each variants as variant (variant)}<th class="number"><VariantName {variant} /></th>{/each}
    </tr>
  </thead>
  {#each LAUNCH_STYLES as style (style)}
    {const figures = $derived(variants.map(({ styles }) => styles.find((each) => each.style === style)))}
    <tbody>
      <tr>
        <td class="style" colspan={variants.length + 1}>{STYLE_TITLES[style]}</td>
      </tr>
      <tr>
        <td>One pass</td>
        {#each figures as figure, index (index)}
          <td class={['number', { muted: !figure }]}>{formatTime(figure?.totalNs ?? null)}</td>
        {/each}
      </tr>
      <tr>
        <td title="The pass, less kernels and transfers, over the number of launches">
          Overhead for each launch <span class="muted">derived</span>
        </td>
        {#each figures as figure, index (index)}
          {const overhead = $derived(figure?.overheadPerLaunchNs ?? null)}
          {const isDerived = $derived(figure && variants[index]?.breakdown.kernelsNs !== null)}
          <td class={['number', { muted: overhead === null }]}>
            {formatTime(overhead, isDerived ? 'within noise' : undefined)}
          </td>
        {/each}
      </tr>
    </tbody>
  {/each}
</TableSection>

<style>
  .style {
    background: var(--chrome);
  }
</style>
