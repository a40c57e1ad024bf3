<!-- @component What feeds one launch, and what reads its output. -->
<script lang="ts">
  import type { RunAddress } from '../../shared/comparison.ts';
  import { query } from '../client/query.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { layOutGraph, NODE_WIDTH } from './graph-layout.ts';
  import GraphNode from './graph-node.svelte';

  interface Props {
    run: RunAddress;
    launch: number;
    onlaunch: (launch: number) => void;
    onclose: () => void;
  }

  const DEPTH = 2;

  const { run, launch, onlaunch, onclose }: Props = $props();
  let expanded = $state.raw<number[]>([]);
  let hovered = $state<number>();
  let dialog: HTMLDialogElement;

  const answer = query('getDependencyGraph', () => ({ ...run, launch, depth: DEPTH, expanded }));
  const graph = $derived(answer.latest?.value);
  const layout = $derived(graph && layOutGraph(graph));
  const selected = $derived(graph?.nodes.find(({ role }) => role === 'selected')?.position);
  /** The node to keep in view as the graph grows. */
  const anchor = $derived(answer.latest?.request.expanded.at(-1) ?? selected);

  function show(other: number): void {
    onlaunch(other);
    dialog.close();
  }
</script>

<dialog aria-label="Dependency graph" bind:this={dialog} {onclose} {@attach (element) => element.showModal()}>
  <Pane title="What feeds launch {launch}">
    {#snippet tools()}
      <span class="muted clip spacer">An arrow leads to each input from the last command that may have written it</span>
      <button onclick={() => dialog.close()}>Close</button>
    {/snippet}
    {#if !graph || !layout || answer.error !== undefined}
      <Placeholder loading error={answer.error}>Following the inputs…</Placeholder>
    {:else}
      {#if graph.areFeedersCut}
        <Notice level="warning">The graph is cut: the inputs marked “cut” have writers that are not shown.</Notice>
      {/if}
      {#if graph.areReadersCut}
        <Notice level="warning">Only the nearest readers are shown: later commands may read this output too.</Notice>
      {/if}
      <div class="scroller">
        <div class="graph" style:width="{layout.width}px" style:height="{layout.height}px">
          <svg width={layout.width} height={layout.height} aria-hidden="true">
            {#each layout.edges as { path, ends }, i (i)}
              <path d="{path}m-5 -3.5l5 3.5l-5 3.5" class={{ lit: ends.includes(hovered ?? selected ?? -1) }} />
            {/each}
          </svg>
          {#each layout.nodes as { node, x, y, height } (node.position)}
            <div
              role="group"
              class="node"
              aria-label={node.description}
              aria-current={node.role === 'selected'}
              style:left="{x}px"
              style:top="{y}px"
              style:width="{NODE_WIDTH}px"
              style:height="{height}px"
              onpointerenter={() => (hovered = node.position)}
              onpointerleave={() => (hovered = undefined)}
              {@attach node.position === anchor &&
                ((box) => void box.scrollIntoView({ block: 'nearest', inline: 'center' }))}
            >
              <GraphNode {node} onlaunch={show} onexpand={() => (expanded = [...expanded, node.position])} />
            </div>
          {/each}
        </div>
      </div>
    {/if}
  </Pane>
</dialog>

<style>
  dialog {
    width: min(1800px, 96vw);
    max-width: none;
    height: 84vh;
  }

  dialog[open] {
    display: flex;
  }

  .scroller {
    display: flex;
    flex: 1;
    min-height: 0;
    overflow: auto;
  }

  .graph {
    position: relative;
    flex: none;
    margin: auto;
  }

  svg {
    display: block;
    fill: none;
    stroke: var(--faint);
  }

  .lit {
    stroke: var(--accent);
    stroke-width: 1.75;
  }

  .node {
    position: absolute;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 5px;
    background: var(--surface);
  }

  [aria-current='true'] {
    border-color: var(--accent);
    outline: 1px solid var(--accent);
  }
</style>
