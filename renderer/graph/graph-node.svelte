<!-- @component One command, its call site, and a row for each input. -->
<script lang="ts">
  import { formatFrame, nameOf } from '../../shared/format.ts';
  import type { GraphNode } from '../../shared/plots.ts';
  import { fileName } from '../widgets/paths.ts';
  import { HEAD_HEIGHT, ROW_HEIGHT } from './graph-layout.ts';

  interface Props {
    node: GraphNode;
    onlaunch: (launch: number) => void;
    onexpand: () => void;
  }

  const { node, onlaunch, onexpand }: Props = $props();
  const { launch, description, site, inputs } = $derived(node);
</script>

<div class={['head', node.role]} style:height="{HEAD_HEIGHT}px">
  {#if launch === null}
    <span class="clip" title={description}>{description}</span>
  {:else}
    <button class="link clip" title={description} onclick={() => onlaunch(launch)}>{description}</button>
  {/if}
  {#if site}
    <code class="muted clip" title={site.stack.map(formatFrame).join('\n')}>
      {formatFrame({ ...site.frame, file: fileName(site.frame.file) })}
    </code>
  {:else}
    <span class="muted">no call site</span>
  {/if}
</div>
{#each inputs ?? [] as { variable, resource, writers, unwritten, isCut }, row (row)}
  <div class="row" style:height="{ROW_HEIGHT}px">
    <span class="clip spacer" title="{variable} in {nameOf(resource)}">
      <code>{variable}</code> <span class="muted">in <code>{nameOf(resource)}</code></span>
    </span>
    {#if isCut}
      <span class="tag warning" title="More commands may have written it than are shown">cut</span>
    {:else if unwritten}
      <span class="tag" title="Nothing has written these bytes">{writers.length > 0 ? 'part zero' : 'zero'}</span>
    {/if}
  </div>
{/each}
{#if inputs === null}
  <div class="row" style:height="{ROW_HEIGHT}px"><button class="link" onclick={onexpand}>Show its inputs</button></div>
{/if}

<style>
  .head {
    display: flex;
    flex-direction: column;
    justify-content: center;
    padding: 0 8px;
    background: var(--chrome);
    line-height: 17px;
  }

  .selected {
    background: var(--selected);
  }

  .head button {
    font-weight: 600;
    white-space: nowrap;
  }

  .row {
    display: flex;
    align-items: center;
    gap: 4px;
    padding: 0 4px 0 8px;
  }
</style>
