<!-- @component The timeline, the list of launches and the selected launch, in resizable panes. -->
<script lang="ts">
  import { query } from '../client/query.svelte.ts';
  import LaunchInspector from '../launch/launch-inspector.svelte';
  import LaunchList from '../launch/launch-list.svelte';
  import TimedLaunch from '../launch/timed-launch.svelte';
  import TimelinePane from '../timeline/timeline-pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';

  interface Props {
    run: ShownRun;
    /** Null when the run has no launches. */
    selected: number | null;
    onselect: (launch: number) => void;
  }

  const { run, selected, onselect }: Props = $props();
  const opened = getOpenedTrace();
  const details = query('getLaunch', () => (selected === null ? null : { ...run.address, launch: selected }));
  // The panes keep the previous launch, which names itself, until the next is here: stepping then does not flicker.
  const launch = $derived(details.error === undefined ? details.latest?.value : undefined);
</script>

{#snippet timeline()}
  <TimelinePane {run} selected={launch} {onselect} />
{/snippet}

{#snippet list()}
  <LaunchList {run} {selected} {onselect} />
{/snippet}

{#snippet inspector()}
  {#if launch && opened.api.isTimesOnly}
    <TimedLaunch {run} {launch} />
  {:else if launch}
    <LaunchInspector {run} {launch} />
  {:else}
    <Placeholder loading error={details.error}>Loading launch {selected}…</Placeholder>
  {/if}
{/snippet}

{#snippet launches()}
  {#if selected === null}
    <Placeholder>This run has no launches: no {opened.api.title} compute dispatch was recorded.</Placeholder>
  {:else}
    <Split
      label="Width of the launch list"
      direction="row"
      initial="clamp(210px, 21.5%, 380px)"
      first={list}
      second={inspector}
    />
  {/if}
{/snippet}

<Split label="Height of the timeline" direction="column" initial="max(170px, 22%)" first={timeline} second={launches} />
