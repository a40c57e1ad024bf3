<script lang="ts">
  import type { Finding } from '../../shared/findings.ts';
  import { formatCount, plural } from '../../shared/format.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import FindingDetails from './finding-details.svelte';
  import { subjectOf } from './finding-text.ts';

  const opened = getOpenedTrace();
  const { report } = $derived(opened);
  const isChecking = $derived(opened.jobs.isRunning('check'));
  let selected = $derived<Finding | undefined>(report?.findings[0]);
  const suppression = $derived(report?.suppressed.find((finding) => finding === selected));
</script>

{#snippet entries(label: string, findings: readonly Finding[])}
  <ul aria-label={label}>
    {#each findings as finding (finding)}
      <li>
        <button class="entry" aria-current={finding === selected} onclick={() => (selected = finding)}>
          <span class={['tag', label === 'Findings' && finding.severity]}>{finding.severity}</span>
          <code><strong>{finding.kind}</strong></code>
          <span class="muted">{finding.count > 1 ? `${formatCount(finding.count)}×` : ''}</span>
          <span class="muted clip subject">{subjectOf(finding)}</span>
        </button>
      </li>
    {/each}
  </ul>
{/snippet}

{#snippet list()}
  <Pane title="Findings">
    {#snippet tools()}
      <span class="muted clip spacer">in the recording</span>
      <button disabled={isChecking} onclick={() => opened.check()}>Check again</button>
    {/snippet}
    {#if report}
      <div class="list" aria-busy={isChecking}>
        {#each report.remarks as remark, index (index)}<Notice level="note">{remark}</Notice>{/each}
        {@render entries('Findings', report.findings)}
        {#if report.findings.length === 0}
          <p class="muted">None{report.unchecked.length > 0 ? ' in what could be checked' : ''}.</p>
        {/if}
        {#if report.unchecked.length > 0}
          <h3>Not checked</h3>
          <ul aria-label="Not checked">
            {#each report.unchecked as { launch, count, kernel, reason }, index (index)}
              <li>
                <p>
                  <button class="link" onclick={() => opened.place.showLaunch(launch, RECORDING_RUN)}>
                    Launch {launch} ({kernel})
                  </button>
                  {#if count > 1}and {plural(count - 1, 'other')}{/if}
                  <br /><span class="muted">{reason}</span>
                </p>
              </li>
            {/each}
          </ul>
        {/if}
        {#if report.suppressed.length > 0}
          <h3>Suppressed</h3>
          {@render entries('Suppressed', report.suppressed)}
        {/if}
      </div>
    {:else}
      <Placeholder loading={isChecking}>{isChecking ? 'Checking…' : 'The check did not finish.'}</Placeholder>
    {/if}
  </Pane>
{/snippet}

{#snippet details()}
  {#if report && selected}
    {#key selected}
      <FindingDetails finding={selected} reason={suppression?.reason} suppressionsFile={report.suppressionsFile} />
    {/key}
  {:else if report}
    <Placeholder>
      The check found nothing to report{report.unchecked.length > 0 ? ', but could not check every launch' : ''}.
    </Placeholder>
  {/if}
{/snippet}

<Split label="Width of the findings" direction="row" initial="clamp(260px, 26%, 440px)" first={list} second={details} />

<style>
  .list {
    overflow: auto;
    overflow-wrap: anywhere;
  }

  .entry {
    display: grid;
    grid-template-columns: 58px minmax(0, 1fr) auto;
    align-items: baseline;
    column-gap: 8px;
    width: 100%;
    height: auto;
    padding: 6px 10px;
    border-width: 0 0 1px;
    border-color: var(--line-soft);
    border-radius: 0;
    text-align: left;
  }

  .entry[aria-current='true'] {
    background: var(--selected);
    box-shadow: inset 2px 0 var(--accent);
  }

  .tag {
    text-align: center;
  }

  .subject {
    grid-column: 2 / -1;
  }

  p,
  h3 {
    padding: 6px 10px;
  }

  h3 {
    margin-top: 10px;
    border-bottom: 1px solid var(--line-soft);
  }
</style>
