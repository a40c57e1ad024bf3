<!-- @component What differs at a divergence, and the buffers that it reaches as the two runs leave them. -->
<script lang="ts">
  import type { BufferDifference, Divergence, ReachedBuffer } from '../../shared/comparison.ts';
  import { formatCount, nameOf } from '../../shared/format.ts';
  import type { ComparedTexture } from '../../shared/textures.ts';
  import TextureDiff from '../textures/texture-diff.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import type { Side } from './alignment.ts';
  import { captionsAround } from './captions.ts';
  import type { ComparedSide } from './compared-side.ts';
  import DifferenceDiff from './difference-diff.svelte';
  import RunsDiff from './runs-diff.svelte';

  interface Props {
    divergence: Divergence;
    reached: readonly ReachedBuffer[];
    sides: Readonly<Record<Side, ComparedSide>>;
  }

  type Shown = BufferDifference | ComparedTexture | ReachedBuffer;

  const { divergence, reached, sides }: Props = $props();
  const id = $props.id();
  const { output, texture, inputs } = $derived(divergence);
  const differences = $derived<BufferDifference[]>([...(output ? [output] : []), ...inputs]);
  const names = $derived({ left: sides.left.name, right: sides.right.name });
  let shown = $derived<Shown | undefined>(texture ?? differences[0] ?? reached[0]);
</script>

{#snippet launchLink(launch: number)}
  <button class="link" aria-label="Launch {launch}" onclick={() => sides.left.showLaunch?.(launch)}>{launch}</button>
{/snippet}

{#snippet radio(choice: Shown, label?: string)}
  <input type="radio" name={id} aria-label={label} checked={choice === shown} onclick={() => (shown = choice)} />
{/snippet}

{#snippet buffers()}
  <Pane title="Buffers that differ">
    <div class="buffers" role="radiogroup" aria-label="Buffer to show">
      {#if texture}
        <label>
          {@render radio(texture)}
          <span class="muted">Output</span>
          <code class="clip spacer">{nameOf(texture.texture)}</code>
        </label>
      {/if}
      {#each differences as difference (difference)}
        <label>
          {@render radio(difference)}
          <span class="muted">{difference === output ? 'Output' : 'Input'}</span>
          <code class="clip spacer">{nameOf(difference.buffer)}</code>
          <span class="number">
            {formatCount(difference.differingValues)} of {formatCount(difference.totalValues)}
          </span>
        </label>
      {/each}
      {#if reached.length > 0}
        <table class="plain" aria-label="Buffers reached">
          <thead>
            <tr><th>Final values of</th><th>Launches</th><th class="number">Differing</th></tr>
          </thead>
          <tbody>
            {#each reached as each (each.buffer.id)}
              {const { buffer, firstLaunch, lastLaunch, differingValues, totalValues } = $derived(each)}
              <tr>
                <td>
                  <label>
                    {@render radio(each, `${nameOf(buffer)} at the end`)}
                    <code class="name">{nameOf(buffer)}</code>
                  </label>
                </td>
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
  {#key shown}
    {#if !shown}
      <Placeholder>There are no two buffers to show for this difference.</Placeholder>
    {:else if 'texture' in shown}
      <TextureDiff compared={shown} between="runs" captions={captionsAround(divergence, names, 'after')} />
    {:else if 'final' in shown}
      {const captions = $derived({ left: `${names.left} at the end`, right: `${names.right} at the end` })}
      <RunsDiff diff={shown.final} buffer={shown.buffer} variable={null} {names} {captions} hasHistory />
    {:else}
      <DifferenceDiff {divergence} difference={shown} leftName={names.left} rightName={names.right} hasHistory />
    {/if}
  {/key}
{/snippet}

<Split
  label="Width of the buffers that differ"
  direction="row"
  initial="clamp(240px, 24%, 400px)"
  first={buffers}
  second={diff}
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

  td label {
    padding: 0;
  }

  tr:has(:checked) {
    background: var(--selected);
  }
</style>
