<script lang="ts">
  import type { Comparison, Divergence } from '../../shared/comparison.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import AlignedTimelines from './aligned-timelines.svelte';
  import type { Side } from './alignment.ts';
  import type { ComparedSide } from './compared-side.ts';
  import ComparisonFacts from './comparison-facts.svelte';
  import { headlineOf } from '../trace/comparison-text.ts';
  import DivergenceBuffers from './divergence-buffers.svelte';
  import DivergenceCause from './divergence-cause.svelte';
  import Prose from '../widgets/prose.svelte';

  const { comparison, sides }: { comparison: Comparison; sides: Readonly<Record<Side, ComparedSide>> } = $props();
  const { firstDivergence, laterDivergence } = $derived(comparison);
  let divergence = $derived(firstDivergence);
</script>

{#snippet where({ launch, rightLaunch, kernel }: Divergence)}
  {const [side, number] = $derived(launch === null ? [sides.right, rightLaunch] : [sides.left, launch])}
  {#if number === null}
    in a readback
  {:else}
    {const text = $derived(`launch ${number}${kernel === null ? '' : ` (${kernel})`}`)}
    at
    {#if side.showLaunch}
      <button class="link" onclick={() => side.showLaunch?.(number)}>{text}</button>
    {:else}
      {text} of {side.name}
    {/if}
  {/if}
{/snippet}

<section class="verdict" aria-label="Verdict">
  <div class="cause">
    <h2>
      {headlineOf(comparison)}{#if divergence}, {divergence === firstDivergence ? 'first' : 'again'}
        {@render where(divergence)}{/if}
    </h2>
    {#if divergence}<DivergenceCause {divergence} {sides} />{#if comparison.unchecked.length > 0}<p class="muted">
          <Prose text={comparison.unchecked.join(' ')} />
        </p>{/if}{:else}<p><Prose text={comparison.summary} /></p>{/if}
    {#if laterDivergence && divergence === firstDivergence}
      <p>
        The order of atomics is not a fault by itself, but a later difference does not follow from it.
        <button class="link" onclick={() => (divergence = laterDivergence)}>Show that one</button>
      </p>
    {:else if laterDivergence}
      <p><button class="link" onclick={() => (divergence = firstDivergence)}>Back to the first difference</button></p>
    {/if}
  </div>
  <ComparisonFacts {comparison} {sides} />
</section>

{#if comparison.alignment.length > 0}
  <div class="timelines"><AlignedTimelines {comparison} {sides} {divergence} /></div>
{/if}

{#if divergence}
  <DivergenceBuffers {divergence} reached={comparison.reached} {sides} />
{:else}
  <Placeholder>No buffer that was compared differs.</Placeholder>
{/if}

<style>
  .verdict {
    display: grid;
    flex: none;
    grid-template-columns: minmax(0, 1fr) minmax(0, 400px);
    align-items: start;
    gap: 32px;
    max-height: 36%;
    padding: 10px;
    overflow: auto;
    border-bottom: 1px solid var(--line);
  }

  .cause {
    display: grid;
    gap: 5px;
    max-width: 900px;
    overflow-wrap: anywhere;
  }

  h2 {
    font-size: 14px;
  }

  .timelines {
    display: flex;
    flex: none;
    border-bottom: 1px solid var(--line);
  }
</style>
