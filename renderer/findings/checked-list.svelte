<script lang="ts">
  import { describePlace, describeSampling, describeScreen } from '../../shared/checked.ts';
  import type { CheckReport } from '../../shared/findings.ts';
  import { plural } from '../../shared/format.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';

  const { report }: { report: Pick<CheckReport, 'checked' | 'screen'> } = $props();
  const { place } = getOpenedTrace();

  let isOpen = $state(false);

  const summary = $derived(
    (['gpu', 'cpu'] as const)
      .flatMap((where) => {
        const count = report.checked.reduce((sum, each) => sum + (each.where === where ? each.launches.length : 0), 0);
        return count > 0 ? `${plural(count, 'launch', 'launches')} on the ${where.toUpperCase()}` : [];
      })
      .join(' and '),
  );
</script>

<details bind:open={isOpen}>
  <summary>Checked {summary}</summary>
  {#if isOpen}
    {#if report.screen}<p class="muted">{describeScreen(report.screen)}</p>{/if}
    {#each describeSampling(report.checked) as text (text)}<p class="muted">{text}</p>{/each}
    <ul aria-label="Where launches were checked">
      {#each report.checked as checked, index (index)}
        {const first = $derived(checked.launches[0] ?? 0)}
        <li>
          <button class="link" onclick={() => place.showLaunch(first)}>Launch {first} ({checked.kernel})</button>
          {#if checked.launches.length > 1}and {plural(checked.launches.length - 1, 'other')}{/if}
          <p class="muted">{describePlace(checked)}</p>
        </li>
      {/each}
    </ul>
  {/if}
</details>

<style>
  summary,
  details > p,
  li {
    padding: 6px 10px;
  }
</style>
