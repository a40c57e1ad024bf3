<script lang="ts">
  import type { Profile, Ratio } from '../../shared/profile.ts';
  import { describeRatio, titleOfRatio } from '../../shared/ratio-text.ts';
  import { SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import TableSection from './table-section.svelte';
  import { isSameVariant } from './variants.ts';

  const { profile }: { profile: Profile } = $props();
  const { ratios, backends } = $derived(profile);
  const kernels = $derived([null, ...new Set(ratios.flatMap(({ kernel }) => kernel ?? []))]);
  const rank = ({ of, to }: Ratio): number => (of.backend === to.backend ? 1 : of.edited ? 2 : 0);
  /** The gap between the backends, what the edit gains, and the gap that is left. */
  const columns = $derived(ratios.filter(({ kernel }) => kernel === null).sort((a, b) => rank(a) - rank(b)));

  function isSoftware({ of, to }: Ratio): boolean {
    return backends.some((each) => each.adapter.software && (isSameVariant(each, of) || isSameVariant(each, to)));
  }

  function find(kernel: string | null, { of, to }: Ratio): Ratio | undefined {
    return ratios.find((each) => each.kernel === kernel && isSameVariant(each.of, of) && isSameVariant(each.to, to));
  }
</script>

<TableSection title="Ratios" note="Of total kernel times. A difference within the noise counts as none.">
  <thead>
    <tr>
      <th>Kernel</th>
      {#each columns as column (column)}
        <th>
          {titleOfRatio(column)}
          {#if isSoftware(column)}<span class="tag warning" title={SOFTWARE_CAVEAT}>software</span>{/if}
        </th>
      {/each}
    </tr>
  </thead>
  <tbody>
    {#each kernels as kernel (kernel)}
      <tr class={{ all: kernel === null }}>
        <td><div class="clip" title={kernel}>{kernel ?? 'All kernels'}</div></td>
        {#each columns as column (column)}
          {const ratio = $derived(find(kernel, column))}
          <td class={{ muted: ratio?.withinNoise || ratio?.ratio === null }} title={ratio?.withheld}>
            {ratio ? describeRatio(ratio) : ''}
          </td>
        {/each}
      </tr>
    {/each}
  </tbody>
</TableSection>

<style>
  thead tr th {
    white-space: normal;
    vertical-align: bottom;
  }

  td {
    font-variant-numeric: tabular-nums;
  }

  .all {
    font-weight: 600;
  }

  .clip {
    max-width: 150px;
  }
</style>
