<!-- @component What was compared and how, and what the syncs cost. -->
<script lang="ts">
  import { describeTolerance, type Comparison } from '../../shared/comparison.ts';
  import { formatCount, formatDuration, plural } from '../../shared/format.ts';
  import { describeSync, SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import type { Side } from './alignment.ts';
  import type { ComparedSide } from './compared-side.ts';
  import { describeTimeChange } from '../trace/comparison-text.ts';

  const { comparison, sides }: { comparison: Comparison; sides: Readonly<Record<Side, ComparedSide>> } = $props();
  const { launches, readbacks, tolerance, syncCost, unchecked } = $derived(comparison);
  const sync = $derived(sides.right.run.summary.replay?.sync);
</script>

<dl class="facts" aria-label="What was compared">
  {#if syncCost && sync}
    {const { recordedNs, changedNs, withinNoise, repeats } = $derived(syncCost)}
    {const [unsyncedNs, syncedNs] = $derived(sync === 'each' ? [recordedNs, changedNs] : [changedNs, recordedNs])}
    <dt>Cost of syncs</dt>
    <dd>
      <strong>{describeTimeChange(unsyncedNs, syncedNs, withinNoise)}</strong>
      {#if sides.right.run.software}<span class="tag warning" title={SOFTWARE_CAVEAT}>software times</span>{/if}
      <p class="muted" title="Replayed without timestamps or copies">
        {formatDuration(changedNs)}
        {describeSync(sync)}, {formatDuration(recordedNs)} as recorded; medians of {repeats}
      </p>
    </dd>
  {/if}
  <dt>Launches</dt>
  <dd>
    {formatCount(launches.differing)} of {formatCount(launches.paired - launches.uncompared)} differ
    {#if launches.uncompared > 0}
      <span class="tag warning" title={unchecked.join(' ')}>
        {formatCount(launches.uncompared)} not compared
      </span>
    {/if}
    {#if launches.onlyLeft > 0}<p>{formatCount(launches.onlyLeft)} only in {sides.left.name}</p>{/if}
    {#if launches.onlyRight > 0}<p>{formatCount(launches.onlyRight)} only in {sides.right.name}</p>{/if}
  </dd>
  <dt>Readbacks</dt>
  <dd>
    {readbacks.compared > 0
      ? `${formatCount(readbacks.differing)} of ${plural(readbacks.compared, 'differs', 'differ')}`
      : 'none compared'}
    {#if readbacks.uncompared > 0}
      <span class="tag warning" title={unchecked.join(' ')}>{formatCount(readbacks.uncompared)} not compared</span>
    {/if}
  </dd>
  <dt>Floats</dt>
  <dd>
    {#if tolerance === null}
      compared exactly
    {:else}
      agree within {describeTolerance(comparison)} of their size
      <span class="muted">(the buffer diff marks every difference)</span>
    {/if}
  </dd>
  {#each ['left', 'right'] as const as which (which)}
    {#if comparison[which].rebuilt}
      <dt>Contents</dt>
      <dd>Some of {sides[which].name}'s were not recorded, and come from a replay</dd>
    {/if}
  {/each}
</dl>
