<script lang="ts">
  import type { BackendProfile, Breakdown } from '../../shared/profile.ts';
  import { formatTime } from './profile-text.ts';
  import TableSection from './table-section.svelte';
  import VariantName from './variant-name.svelte';

  interface Part {
    readonly key: keyof Breakdown;
    readonly title: string;
    readonly how: string;
  }

  const PARTS: readonly Part[] = [
    { key: 'totalNs', title: 'One pass', how: 'with the program’s batching' },
    { key: 'kernelsNs', title: 'Kernels', how: 'on the device' },
    { key: 'transfersNs', title: 'Transfers', how: 'timed alone' },
    { key: 'launchOverheadNs', title: 'Launch overhead', how: 'derived: the rest' },
    { key: 'encodingNs', title: 'Encoding', how: 'on the host' },
    { key: 'waitsNs', title: 'Waits', how: 'on the host' },
    { key: 'compileNs', title: 'Compilation', how: 'before the first pass' },
  ];

  const { variants }: { variants: readonly BackendProfile[] } = $props();
</script>

<TableSection title="Breakdown" note="The host and the device work at once, so these do not add up.">
  <thead>
    <tr>
      <th>Part</th>
      {#each variants as variant (variant)}<th class="number"><VariantName {variant} /></th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each PARTS as { key, title, how } (key)}
      <tr>
        <td>{title} <span class="muted">{how}</span></td>
        {#each variants as { breakdown }, index (index)}
          {const isDerived = $derived(key === 'launchOverheadNs' && breakdown.transfersNs !== null)}
          <td class={['number', { muted: breakdown[key] === null }]}>
            {formatTime(breakdown[key], isDerived && breakdown.kernelsNs !== null ? 'within noise' : undefined)}
          </td>
        {/each}
      </tr>
    {/each}
  </tbody>
</TableSection>
