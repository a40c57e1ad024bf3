<script lang="ts">
  import { untrack } from 'svelte';
  import type { StepWindow, ThreadPath } from '../../shared/debugger.ts';
  import { formatCount } from '../../shared/format.ts';
  import type { Grid } from '../../shared/model.ts';
  import type { Column } from '../widgets/column.ts';
  import Pane from '../widgets/pane.svelte';
  import { RowWindow } from '../widgets/row-window.svelte.ts';
  import VirtualTable from '../widgets/virtual-table.svelte';
  import { memoryAt } from './stepping.ts';
  import { coordinatesOf, formatCoordinates } from '../../shared/thread-text.ts';

  interface Props {
    path: ThreadPath;
    /** Undefined while the step's state is on its way. */
    window: StepWindow | undefined;
    step: number;
    /** The debugged thread's. */
    local: Grid;
  }

  const CHARACTER_WIDTH = 6.95;

  const { path, window: loaded, step, local }: Props = $props();
  const rows = new RowWindow(() => path.cells.length);
  const longest = $derived(path.cells.reduce((most, name) => Math.max(most, name.length), 7));
  const columns = $derived<Column[]>([
    { title: 'Element', width: `${Math.ceil(longest * CHARACTER_WIDTH)}px` },
    { title: 'Value', width: 'minmax(60px, 1fr)', numeric: true },
    { title: 'By thread', width: '58px' },
    { title: 'Line', width: '30px', numeric: true },
  ]);
  const current = $derived(loaded?.steps[step - loaded.from]);
  const cells = $derived(loaded ? memoryAt(loaded, step) : []);
  const recent = $derived(new Set(current?.written.map(({ cell }) => cell)));
  const byOthers = $derived(current?.written.filter(({ writer }) => writer && !isOwn(writer.thread)).length ?? 0);

  /** The first cell that this step touches. A component belongs to its vector's cell. */
  const indices = $derived(new Map(path.cells.map((name, cell) => [name, cell])));
  let selected = $derived.by(() => {
    const names = current?.effects.flatMap((effect) => ('element' in effect ? [effect.element] : [])) ?? [];
    return names.flatMap((name) => indices.get(name) ?? indices.get(name.replace(/\.[xyzw]$/, '')) ?? [])[0] ?? null;
  });

  $effect(() => {
    const row = selected;
    if (row !== null && rows.height > 0) untrack(() => rows.reveal(row));
  });

  function isOwn(thread: number): boolean {
    return coordinatesOf(thread, path.workgroupSize).join() === local.join();
  }

  function nameOf(thread: number): string {
    return isOwn(thread)
      ? 'this one'
      : formatCoordinates(coordinatesOf(thread, path.workgroupSize), path.workgroupSize);
  }
</script>

<Pane title="Workgroup memory">
  {#snippet tools()}
    {#if byOthers > 0}<span class="muted clip">{formatCount(byOthers)} just written by others</span>{/if}
  {/snippet}
  <VirtualTable
    label="Workgroup memory"
    {columns}
    {rows}
    {selected}
    busy={!loaded}
    onselect={(row) => (selected = row)}
  >
    {#snippet row(index)}
      {const cell = $derived(cells[index])}
      <div class="mono clip" role="gridcell" title={path.cells[index]}>{path.cells[index]}</div>
      {#if cell}
        <div class="mono clip number" role="gridcell" title={cell.value}>
          {#if recent.has(index)}<mark class="changed">{cell.value}</mark>{:else}{cell.value}{/if}
        </div>
        <div class={['clip', { muted: !recent.has(index) }]} role="gridcell">
          {cell.writer ? nameOf(cell.writer.thread) : 'none yet'}
        </div>
        <div class="muted number" role="gridcell">{cell.writer?.line}</div>
      {/if}
    {/snippet}
  </VirtualTable>
</Pane>
