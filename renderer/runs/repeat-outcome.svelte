<script lang="ts">
  import type { RepeatResult } from '../../shared/comparison.ts';
  import { plural } from '../../shared/format.ts';
  import { explanationOf } from '../trace/comparison-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';

  const { result }: { result: RepeatResult } = $props();
  const opened = getOpenedTrace();
  const { summary, equal, results, comparison } = $derived(result);
</script>

<Notice level={equal ? 'note' : 'warning'} ondismiss={() => opened.jobs.withdraw('repeatReplay')}>
  <strong><Prose text={summary} /></strong>
  Kept: {results.map(({ run, count }) => `run ${run} (${plural(count, 'time')})`).join(', ')}.
  {#if comparison}
    <p>
      <Prose text={comparison.firstDivergence ? explanationOf(comparison.firstDivergence) : comparison.summary} />
      <button class="link" onclick={() => opened.showComparison(comparison)}>Show where they part</button>
    </p>
  {/if}
</Notice>
