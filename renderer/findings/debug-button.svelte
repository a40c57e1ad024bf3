<script lang="ts">
  import type { Finding, ThreadRef } from '../../shared/findings.ts';
  import { describeThread } from '../../shared/thread-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { debugTargetOf } from './finding-target.ts';

  const { finding, thread, line }: { finding: Finding; thread: ThreadRef; line?: number } = $props();
  const { place } = getOpenedTrace();
  const target = $derived(debugTargetOf(finding, thread, line));
</script>

{#if target}
  <button title={describeThread(thread)} onclick={() => place.debug(target)}>Debug this thread</button>
{/if}
