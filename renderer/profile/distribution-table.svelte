<!-- @component One kernel's launch times: the medians on one scale, and each variant's histogram on its own. -->
<script lang="ts">
  import { formatDuration } from '../../shared/format.ts';
  import type { KernelProfile } from '../../shared/profile.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import TableSection from './table-section.svelte';
  import VariantName from './variant-name.svelte';
  import type { KernelGroup } from './variants.ts';

  const BINS = 32;
  /** One outlier among 200 must still be seen. */
  const MIN_BAR = 0.1;

  const { group }: { group: KernelGroup } = $props();
  const { colorOf } = getOpenedTrace();
  const { name } = $derived(group[0].times);
  const longestMedian = $derived(Math.max(1, ...group.map(({ times }) => times.medianNs)));

  /** From 0 to 1. */
  function binHeights({ distribution, minNs, maxNs }: KernelProfile): number[] {
    const bins = distribution.map((ns) => Math.min(BINS - 1, Math.floor((BINS * (ns - minNs)) / (maxNs - minNs || 1))));
    const counts = Array.from({ length: BINS }, (_, bin) => bins.filter((other) => other === bin).length);
    const most = Math.max(...counts);
    return counts.map((count) => count && Math.max(MIN_BAR, count / most));
  }
</script>

<TableSection title="Launch times" note="Of {name}. Each histogram spans its own fastest to slowest launch.">
  <thead>
    <tr>
      <th>Backend</th>
      <th colspan="2">Median</th>
      <th class="number">Fastest</th>
      <th>Distribution</th>
      <th>Slowest</th>
    </tr>
  </thead>
  <tbody style:--swatch="var({colorOf(name)})">
    {#each group as { variant, times }, index (index)}
      <tr>
        <td class="variant"><VariantName {variant} /></td>
        <td class="number">{formatDuration(times.medianNs)}</td>
        <td class="chart"><div class="bar" style:width="{(100 * times.medianNs) / longestMedian}%"></div></td>
        <td class="number">{formatDuration(times.minNs)}</td>
        <td class="chart">
          <svg viewBox="0 0 {BINS} 1" preserveAspectRatio="none" role="img">
            <title>
              The middle half takes {formatDuration(times.lowerQuartileNs)} to {formatDuration(times.upperQuartileNs)}
            </title>
            {#each binHeights(times) as height, bin (bin)}<rect x={bin} y={1 - height} width="0.85" {height} />{/each}
          </svg>
        </td>
        <td title={formatDuration(times.maxNs)}>+{formatDuration(times.maxNs - times.minNs)}</td>
      </tr>
    {/each}
  </tbody>
</TableSection>

<style>
  tbody tr td {
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
    vertical-align: middle;
  }

  .variant {
    width: 30%;
  }

  .chart {
    width: 25%;
  }

  .bar {
    min-width: 1px;
    height: 10px;
    background: var(--swatch);
  }

  svg {
    display: block;
    width: 100%;
    height: 20px;
    border-bottom: 1px solid var(--line);
    fill: var(--swatch);
  }
</style>
