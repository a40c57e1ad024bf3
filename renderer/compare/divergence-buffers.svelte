<!-- @component The buffers that differ at a divergence, side by side, and the history of the selected element. -->
<script lang="ts">
  import type { BufferDifference, Divergence, ReachedBuffer } from '../../shared/comparison.ts';
  import { formatCount, nameOf } from '../../shared/format.ts';
  import ElementHistory from '../diff/element-history.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import type { Side } from './alignment.ts';
  import type { ComparedSide } from './compared-side.ts';
  import DifferenceDiff from './difference-diff.svelte';

  interface Props {
    divergence: Divergence;
    reached: readonly ReachedBuffer[];
    sides: Readonly<Record<Side, ComparedSide>>;
  }

  const { divergence, reached, sides }: Props = $props();
  const id = $props.id();
  const { output, inputs } = $derived(divergence);
  const differences = $derived<BufferDifference[]>([...(output ? [output] : []), ...inputs]);
  let shown = $derived(differences[0]);
  let differenceDiff = $state<ReturnType<typeof DifferenceDiff>>();
  const element = $derived(differenceDiff?.selection());
</script>

{#snippet launchLink(launch: number)}
  <button class="link" aria-label="Launch {launch}" onclick={() => sides.left.showLaunch?.(launch)}>{launch}</button>
{/snippet}

{#snippet buffers()}
  <Pane title="Buffers that differ">
    <div class="buffers">
      <div role="radiogroup" aria-label="Buffer to show">
        {#each differences as difference (difference)}
          <label>
            <input type="radio" name={id} checked={difference === shown} onclick={() => (shown = difference)} />
            <span class="muted">{difference === output ? 'Output' : 'Input'}</span>
            <code class="clip spacer">{nameOf(difference.buffer)}</code>
            <span class="number">
              {formatCount(difference.differingValues)} of {formatCount(difference.totalValues)}
            </span>
          </label>
        {/each}
      </div>
      {#if reached.length > 0}
        <table class="plain" aria-label="Buffers reached">
          <thead>
            <tr><th>It reaches</th><th>Launches</th><th class="number">At the end</th></tr>
          </thead>
          <tbody>
            {#each reached as { buffer, firstLaunch, lastLaunch, differingValues, totalValues } (buffer.id)}
              <tr>
                <td class="mono name">{nameOf(buffer)}</td>
                <td>
                  {@render launchLink(firstLaunch)}
                  {#if lastLaunch !== firstLaunch}to {@render launchLink(lastLaunch)}{/if}
                </td>
                <td class="number">
                  {differingValues === 0
                    ? 'equal again'
                    : `${formatCount(differingValues)} of ${formatCount(totalValues)}`}
                </td>
              </tr>
            {/each}
          </tbody>
        </table>
      {/if}
    </div>
  </Pane>
{/snippet}

{#snippet diff()}
  {#if shown}
    <DifferenceDiff
      bind:this={differenceDiff}
      {divergence}
      difference={shown}
      leftName={sides.left.name}
      rightName={sides.right.name}
    />
  {:else}
    <Placeholder>There are no two buffers to show for this difference.</Placeholder>
  {/if}
{/snippet}

{#snippet histories()}
  {#if element}
    <ElementHistory title="History in {sides.left.name}" {element} side="left" current={divergence.launch} />
    <hr />
    <ElementHistory title="History in {sides.right.name}" {element} side="right" current={divergence.rightLaunch} />
  {:else}
    <Pane title="History"><Placeholder>Select a row to see what changed it in each run.</Placeholder></Pane>
  {/if}
{/snippet}

{#snippet diffAndHistories()}
  <Split label="Width of the compared buffers" direction="row" initial="72%" first={diff} second={histories} />
{/snippet}

<Split
  label="Width of the buffers that differ"
  direction="row"
  initial="clamp(240px, 24%, 400px)"
  first={buffers}
  second={diffAndHistories}
/>

<style>
  .buffers {
    overflow: auto;
  }

  label {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 4px 10px;
    white-space: nowrap;
    cursor: pointer;
  }

  label:has(:checked) {
    background: var(--selected);
  }

  input {
    margin: 0;
  }

  table {
    width: 100%;
    margin-top: 10px;
    white-space: nowrap;
  }

  .name {
    overflow-wrap: anywhere;
    white-space: normal;
  }

  hr {
    margin: 0;
    border: 0;
    border-top: 1px solid var(--line);
  }
</style>
