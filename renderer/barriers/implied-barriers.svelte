<script lang="ts">
  import type { ImpliedBarriers } from '../../shared/barriers.ts';
  import { formatCount } from '../../shared/format.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Prose from '../widgets/prose.svelte';

  type Dependency = ImpliedBarriers['dependency'];

  /** Those that could go, and those not known, come first. */
  const ORDER: readonly Dependency[] = ['shared', 'unchecked', 'real'];
  const NAMES: Record<Dependency, string> = { shared: 'only share a buffer', unchecked: 'unchecked', real: 'real' };
  const PAGE = 200;

  const { implied }: { implied: readonly ImpliedBarriers[] } = $props();
  const { place } = getOpenedTrace();
  const sorted = $derived(implied.toSorted((a, b) => ORDER.indexOf(a.dependency) - ORDER.indexOf(b.dependency)));
  let shown = $state(PAGE);

  function total(dependency: Dependency): string {
    return formatCount(implied.reduce((sum, group) => sum + (group.dependency === dependency ? group.count : 0), 0));
  }
</script>

{#snippet link(kernel: string, launch: number)}
  <button class="link" onclick={() => place.showLaunch(launch)}>{kernel} (launch {launch})</button>
{/snippet}

{#if implied.length === 0}
  <p class="muted">No launch that ran waits on another.</p>
{:else}
  <p>{total('real')} real, {total('shared')} that only share a buffer, {total('unchecked')} unchecked.</p>
  <table class="plain" aria-label="Implied barriers between launches">
    <thead>
      <tr>
        <th style:width="22%">Kernel (first example)</th>
        <th style:width="22%">Waits on</th>
        <th style:width="9%">Buffer</th>
        <th style:width="124px">Hazard</th>
        <th style:width="64px" class="number">Times</th>
        <th style:width="132px">Dependency</th>
        <th>Why</th>
      </tr>
    </thead>
    <tbody>
      {#each sorted.slice(0, shown) as group (group)}
        <tr>
          <td>{@render link(group.kernel, group.launch)}</td>
          <td>{@render link(group.waitsOn, group.waitsOnLaunch)}</td>
          <td><code>{group.buffer}</code></td>
          <td class="muted">{group.hazard.replaceAll('-', ' ')}</td>
          <td class="number">{formatCount(group.count)}</td>
          <td class={{ muted: group.dependency === 'real' }}>
            <span class={{ 'tag warning': group.dependency === 'unchecked' }}>{NAMES[group.dependency]}</span>
          </td>
          <td><Prose text={group.reason} /></td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if sorted.length > shown}
    <p><button class="link" onclick={() => (shown += PAGE)}>Show more of the {formatCount(sorted.length)}</button></p>
  {/if}
{/if}

<style>
  table {
    width: 100%;
    table-layout: fixed;
  }

  p {
    padding: 2px 10px 4px;
  }
</style>
