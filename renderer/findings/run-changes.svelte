<!-- @component What an analysis of a replay has lost and gained against the recording's. -->
<script lang="ts" generics="Item">
  import { describeChanges, type Changes } from '../../shared/coverage.ts';

  const { changes, describe }: { changes: Changes<Item>; describe: (item: Item) => string } = $props();
</script>

<ul aria-label="Against the recording">
  {#each describeChanges(changes, describe) as line, index (index)}<li>{line}</li>{/each}
</ul>

<style>
  ul {
    padding: 4px 10px 8px;
    overflow-wrap: anywhere;
  }
</style>
