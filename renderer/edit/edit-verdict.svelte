<!-- @component What the check of an edited run finds. Equal outputs say nothing about a race. -->
<script lang="ts">
  import { describeChanges, gapsIn } from '../../shared/coverage.ts';
  import { isSameScope, type CheckReport, type Finding } from '../../shared/findings.ts';
  import { formatCount } from '../../shared/format.ts';
  import { subjectOf } from '../findings/finding-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Prose from '../widgets/prose.svelte';

  const { run }: { run: number } = $props();
  const opened = getOpenedTrace();
  const report = $derived(opened.checks.of(run)?.report);
  const faults = $derived(report?.findings.filter(({ severity }) => severity !== 'note') ?? []);
  const remaining = $derived(faults.filter((finding) => !isNew(finding)));

  function isNew({ scope }: Finding): boolean {
    return !!report?.appeared.some((other) => isSameScope(other.scope, scope));
  }

  function describe(finding: Finding): string {
    const { kind, count } = finding;
    return `${kind} ${subjectOf(finding)}${count > 1 ? `, ${formatCount(count)} times` : ''}`;
  }

  function headline({ passed }: CheckReport): string {
    if (remaining.some(({ kind }) => kind.endsWith('-race'))) return 'It still races';
    if (faults.length > 0) return remaining.length > 0 ? 'It still has faults' : 'It has new faults';
    return passed ? 'The check passes' : 'No fault in what was checked';
  }
</script>

<section aria-label="Check of the edit">
  {#if report}
    {const { gone, appeared, undecided } = $derived(report)}
    <h2 class={{ failed: faults.length > 0 }}>{headline(report)}</h2>
    <ul>
      {#each remaining as finding, index (index)}<li>
          Still there: {describe(finding)}. <Prose text={finding.message} />
        </li>{/each}
      {#if gone.length + appeared.length + undecided.length > 0}
        {#each describeChanges(report, describe) as line, index (index)}<li>{line}</li>{/each}
      {/if}
      {#each gapsIn(report) as gap (gap)}<li class="muted">Not examined: {gap}</li>{/each}
    </ul>
  {:else if opened.jobs.running('check', run)}
    <h2>Checking…</h2>
  {:else}
    <h2>It has not been checked</h2>
    <p><button onclick={() => opened.checks.start(run)}>Check it</button></p>
  {/if}
</section>

<style>
  section {
    display: grid;
    gap: 4px;
    margin-bottom: 6px;
    padding: 0 10px 10px;
    border-bottom: 1px solid var(--line-soft);
    overflow-wrap: anywhere;
  }

  h2 {
    font-size: 14.5px;
  }

  .failed {
    color: var(--error);
  }
</style>
