<script lang="ts">
  import { briefBound } from '../../shared/bounds-text.ts';
  import { formatCount, formatDuration } from '../../shared/format.ts';
  import type { KernelProfile } from '../../shared/profile.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import TableSection from './table-section.svelte';
  import VariantName from './variant-name.svelte';
  import type { KernelGroup } from './variants.ts';

  interface Props {
    groups: readonly KernelGroup[];
    selected: KernelGroup;
    onselect: (kernel: string) => void;
  }

  const FIGURES = {
    Launches: ({ launches }) => launches,
    Median: ({ medianNs }) => medianNs,
    Spread: ({ lowerQuartileNs, upperQuartileNs }) => upperQuartileNs - lowerQuartileNs,
    Total: ({ totalNs }) => totalNs,
    Share: ({ share }) => share,
  } satisfies Record<string, (times: KernelProfile) => number>;
  type Figure = keyof typeof FIGURES;
  type Sortable = Figure | 'Kernel';

  const { groups, selected, onselect }: Props = $props();
  const { colorOf } = getOpenedTrace();
  let order = $state.raw<{ by: Sortable; ascending: boolean }>({ by: 'Total', ascending: false });

  /** A kernel's rows stay together, and the first decides their place. */
  const sorted = $derived(
    groups.toSorted(([{ times: a }], [{ times: b }]) => {
      const { by, ascending } = order;
      return (ascending ? 1 : -1) * (by === 'Kernel' ? a.name.localeCompare(b.name) : FIGURES[by](a) - FIGURES[by](b));
    }),
  );

  const hasRoofs = $derived(selected.some(({ variant }) => variant.roofs));

  function sort(by: Sortable): void {
    order = { by, ascending: by === order.by ? !order.ascending : by === 'Kernel' };
  }
</script>

{#snippet heading(by: Sortable)}
  <th
    class={{ number: by !== 'Kernel' }}
    aria-sort={by === order.by ? (order.ascending ? 'ascending' : 'descending') : null}
  >
    <button class="link" onclick={() => sort(by)}>
      {by}{#if by === order.by}<span aria-hidden="true">&nbsp;{order.ascending ? '↑' : '↓'}</span>{/if}
    </button>
  </th>
{/snippet}

<TableSection title="Kernels" note="Spread is the width of the middle half of the launches. Total is for one pass.">
  <thead>
    <tr>
      {@render heading('Kernel')}
      <th>Backend</th>
      {#each Object.keys(FIGURES) as Figure[] as figure (figure)}{@render heading(figure)}{/each}
      {#if hasRoofs}<th>Bound</th>{/if}
    </tr>
  </thead>
  {#each sorted as group (group[0].times.name)}
    {const { name } = $derived(group[0].times)}
    <tbody class={{ selected: group === selected }} style:--swatch="var({colorOf(name)})">
      {#each group as { variant, times }, index (index)}
        <!-- The kernel's button takes the keyboard, and its click arrives here. -->
        <tr onclick={() => onselect(name)}>
          {#if index === 0}
            <td rowspan={group.length}>
              <button class="link clip kernel" title={name} aria-current={group === selected}>{name}</button>
            </td>
          {/if}
          <td>
            <VariantName {variant} />
            {#if times.doubt !== null}<span class="tag warning" title={times.doubt}>in doubt</span>{/if}
          </td>
          <td class="number">{formatCount(times.launches)}</td>
          <td class="number">{formatDuration(times.medianNs)}</td>
          <td class="number">{formatDuration(FIGURES.Spread(times))}</td>
          <td class="number">{formatDuration(times.totalNs)}</td>
          <td class="number share" style:--share="{100 * times.share}%">{(100 * times.share).toFixed(1)}%</td>
          {#if hasRoofs}<td class={{ muted: !times.bound }}>{briefBound(times)}</td>{/if}
        </tr>
      {/each}
    </tbody>
  {/each}
</TableSection>

<style>
  th button.link {
    color: inherit;
  }

  th[aria-sort] button.link {
    color: var(--text);
  }

  tbody {
    cursor: pointer;
  }

  tbody:hover {
    background: var(--hover);
  }

  tbody.selected {
    background: var(--selected);
    box-shadow: inset 2px 0 var(--accent);
  }

  button.kernel {
    display: block;
    max-width: 160px;
    color: inherit;
    white-space: nowrap;
  }

  .kernel::before {
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 6px;
    border-radius: 2px;
    background: var(--swatch);
    content: '';
  }

  .share::before {
    float: left;
    width: 28px;
    height: 8px;
    margin-top: 5px;
    background: linear-gradient(to right, var(--swatch) var(--share), var(--line) 0);
    content: '';
  }

  .share {
    width: 96px;
    min-width: 96px;
  }
</style>
