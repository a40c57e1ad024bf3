<script lang="ts">
  import { LAUNCH_FIELDS } from '../../shared/filter.ts';
  import { formatCount } from '../../shared/format.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import FilterField from '../widgets/filter-field.svelte';
  import GoTo from '../widgets/go-to.svelte';
  import Pane from '../widgets/pane.svelte';
  import LaunchTable from './launch-table.svelte';

  interface Props {
    run: ShownRun;
    selected: number | null;
    onselect: (launch: number) => void;
  }

  const { run, selected, onselect }: Props = $props();
  const { place } = getOpenedTrace();
  const { launches } = $derived(run.summary);
  let table = $state<ReturnType<typeof LaunchTable>>();
  const count = $derived(table?.count());
</script>

<Pane title="Launches">
  {#snippet tools()}
    <span class="muted clip spacer" title="{formatCount(launches)} in all">
      {count === undefined ? '…' : formatCount(count)}{count === launches ? '' : ` of ${formatCount(launches)}`}
    </span>
    <GoTo label="Go to launch" max={launches - 1} ongo={onselect} />
  {/snippet}
  <FilterField label="Filter launches" fields={LAUNCH_FIELDS} bind:value={place.launchFilter} />
  <LaunchTable
    bind:this={table}
    label="Launches"
    empty="No launch matches this filter."
    filter={place.launchFilter}
    {run}
    {selected}
    {onselect}
  />
</Pane>
