<!-- @component Why two runs part at a launch, and what last wrote each input that differed. -->
<script lang="ts">
  import type { Divergence } from '../../shared/comparison.ts';
  import { nameOf } from '../../shared/format.ts';
  import type { CommandRef } from '../../shared/model.ts';
  import CallSite from '../widgets/call-site.svelte';
  import type { Side } from './alignment.ts';
  import type { ComparedSide } from './compared-side.ts';
  import { explanationOf } from '../trace/comparison-text.ts';
  import Prose from '../widgets/prose.svelte';

  const { divergence, sides }: { divergence: Divergence; sides: Readonly<Record<Side, ComparedSide>> } = $props();
</script>

{#snippet writer({ name, showLaunch }: ComparedSide, command: CommandRef | null)}
  <li>
    <span class="muted">{name}</span>
    {#if command}
      {const { launch, description, site } = $derived(command)}
      {#if launch !== null && showLaunch}
        <button class="link" onclick={() => showLaunch(launch)}>{description}</button>
      {:else}
        <span>{description}</span>
      {/if}
      {#if site}<CallSite {site} />{/if}
    {:else}
      <span>nothing had written it</span>
    {/if}
  </li>
{/snippet}

<p><Prose text={explanationOf(divergence)} /></p>
{#each divergence.inputs as input (input)}
  <div class="writers">
    <span class="muted">Last write to <code>{nameOf(input.buffer)}</code></span>
    <ul aria-label="Last writers of {nameOf(input.buffer)}">
      {@render writer(sides.left, input.leftWriter)}
      {@render writer(sides.right, input.rightWriter)}
    </ul>
  </div>
{/each}

<style>
  .writers,
  li {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    column-gap: 10px;
  }

  .writers {
    column-gap: 14px;
  }
</style>
