<script lang="ts">
  import type { StepState } from '../../shared/debugger.ts';
  import { formatCount } from '../../shared/format.ts';
  import Pane from '../widgets/pane.svelte';

  /** `line` is the step's own. */
  const { state, line }: { state: StepState; line: number } = $props();
</script>

<Pane title="This step">
  <ol>
    {#each state.effects as effect, index (index)}
      <li>
        {#if effect.kind === 'barrier'}
          <span class="tag">waits</span>
          <span>at <code>{effect.name}</code>, while the other threads run up to it</span>
        {:else if effect.kind === 'prints'}
          <span class="tag">prints</span>
          <code>{effect.text}</code>
        {:else if effect.kind === 'out-of-bounds'}
          <span class="tag error">{effect.isRead ? 'reads' : 'writes'}</span>
          <span>
            <code>{effect.variable}</code> out of bounds, at index {formatCount(effect.index)} of {formatCount(
              effect.limit,
            )}.
            <span class="muted">On the CPU, {effect.isRead ? 'that gives zero' : 'the write is dropped'}.</span>
          </span>
        {:else}
          <span class={['tag', { warning: effect.kind !== 'reads' }]}>{effect.kind}</span>
          <code>{effect.element}{effect.value === null ? '' : ` = ${effect.value}`}</code>
        {/if}
        {#if effect.line !== line}<span class="muted line">line {effect.line}</span>{/if}
      </li>
    {:else}
      <li class="muted">Touches no buffer, texture or workgroup memory.</li>
    {/each}
    {#if state.omitted > 0}<li class="muted">and {formatCount(state.omitted)} more</li>{/if}
  </ol>
</Pane>

<style>
  ol {
    padding: 4px 0;
    overflow: auto;
  }

  li {
    display: flex;
    align-items: baseline;
    gap: 8px;
    padding: 2px 10px;
    overflow-wrap: anywhere;
  }

  .tag {
    min-width: 54px;
    text-align: center;
  }

  .line {
    margin-left: auto;
    white-space: nowrap;
  }
</style>
