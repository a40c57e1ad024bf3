<script lang="ts">
  import type { Local } from '../../shared/debugger.ts';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';

  const { locals }: { locals: readonly Local[] } = $props();
  const lastChanged = $derived(locals.findLast(({ changed }) => changed)?.name);
</script>

<Pane title="Locals">
  {#snippet tools()}<span class="muted clip">before this step</span>{/snippet}
  {#if locals.length === 0}
    <Placeholder>No name is in scope yet.</Placeholder>
  {:else}
    <div>
      <table class="plain mono">
        <tbody>
          {#each locals as { name, type, value, changed } (name)}
            <tr {@attach name === lastChanged && ((row) => void row.scrollIntoView({ block: 'nearest' }))}>
              <td class="name">{name}</td>
              <td class="value">
                {#if changed}<mark class="changed" title="Changed by the last step">{value}</mark>{:else}{value}{/if}
              </td>
              <td class="muted clip type" title={type}>{type}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {/if}
</Pane>

<style>
  div {
    overflow: auto;
  }

  table {
    width: 100%;
    table-layout: fixed;
    overflow-wrap: anywhere;
  }

  .name {
    width: 31%;
  }

  .type {
    width: 27%;
  }

  table td:not(.type) {
    padding-right: 0;
  }
</style>
