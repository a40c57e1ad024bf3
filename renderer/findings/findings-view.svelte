<script lang="ts">
  import { gapsIn } from '../../shared/coverage.ts';
  import { FINDING_FIELDS } from '../../shared/filter.ts';
  import { isSameScope, type Finding } from '../../shared/findings.ts';
  import { formatCount } from '../../shared/format.ts';
  import { query } from '../client/query.svelte.ts';
  import { copyable } from '../copy/copy-source.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import FilterField from '../widgets/filter-field.svelte';
  import Modal from '../widgets/modal.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import Prose from '../widgets/prose.svelte';
  import CheckedList from './checked-list.svelte';
  import FindingDetails from './finding-details.svelte';
  import { filterFindings } from './finding-filter.ts';
  import { subjectOf } from './finding-text.ts';
  import { findingsSource } from './findings-source.ts';
  import RunChanges from './run-changes.svelte';
  import SuppressionList from './suppression-list.svelte';
  import UncheckedList from './unchecked-list.svelte';

  const opened = getOpenedTrace();
  const { report } = $derived(opened);
  const running = $derived(opened.jobs.running('check', opened.shownRun));
  const isChecking = $derived(running !== undefined);
  const { place } = opened;
  const filter = $derived(place.findingFilter);
  let showsSuppressions = $state(false);
  const findings = $derived(report?.findings ?? running?.found ?? []);
  const matching = $derived(filterFindings(findings, filter));
  const listed = $derived<readonly Finding[]>([...findings, ...(report?.suppressed ?? [])]);
  const isChosen = (finding: Finding): boolean => isSameScope(finding.scope, place.finding?.scope);
  const chosen = $derived(listed.filter(isChosen));
  const selected = $derived(
    chosen.find(({ message }) => message === place.finding?.message) ?? chosen[0] ?? matching[0],
  );
  const suppression = $derived(report?.suppressed.find((finding) => finding === selected));
  const suppressions = query('listSuppressions', () => ({ trace: opened.path }));
</script>

{#snippet entries(label: string, findings: readonly Finding[])}
  <ul aria-label={label} {@attach copyable(findingsSource(findings))}>
    {#each findings as finding (finding)}
      <li>
        <button class="entry" aria-current={finding === selected} onclick={() => place.showFinding(finding)}>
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
      <span class="muted clip spacer">
        in {opened.shownRun === RECORDING_RUN ? 'the recording' : `run ${opened.shownRun}`}
      </span>
      {#if running}
        {#if running.progress?.fraction}
          <progress aria-label="Progress" title={running.progress.message} value={running.progress.fraction}></progress>
        {:else}
          <progress aria-label="Progress"></progress>
        {/if}
        <button disabled={running.state.phase === 'stopping'} onclick={() => running.stop()}>Cancel</button>
      {:else}
        <button onclick={() => opened.check()}>Check again</button>
      {/if}
    {/snippet}
    {#if report}
      {#if listed.length > 0}<FilterField
          label="Filter findings"
          fields={FINDING_FIELDS}
          bind:value={place.findingFilter}
        />{/if}
      <div class="list" aria-busy={isChecking}>
        {#each report.remarks as remark, index (index)}<Notice level="note"><Prose text={remark} /></Notice>{/each}
        {@render entries('Findings', matching)}
        {#if report.findings.length === 0}
          <p class="muted">None{report.passed ? '' : ' in what could be checked'}.</p>
        {:else if matching.length < report.findings.length}
          <p class="muted">The filter hides {formatCount(report.findings.length - matching.length)}.</p>
        {/if}
        {#if report.run !== RECORDING_RUN}
          <h3>Against the recording</h3>
          <RunChanges changes={report} describe={(finding) => `${finding.kind} ${subjectOf(finding)}`} />
        {/if}
        {#if report.unchecked.length > 0}
          <h3>Not checked</h3>
          {#if report.unchecked.some(({ sampled }) => sampled)}
            <p>
              <button
                class="primary"
                title="Runs every launch to its end, however long that takes"
                disabled={isChecking}
                onclick={() => opened.check(true)}
              >
                Run a full check
              </button>
            </p>
          {/if}
          <UncheckedList unchecked={report.unchecked} />
        {/if}
        {#if report.suppressed.length > 0}
          <h3>Suppressed</h3>
          {@render entries('Suppressed', filterFindings(report.suppressed, filter))}
        {/if}
        {#if suppressions.value?.length}
          <p><button class="link" onclick={() => (showsSuppressions = true)}>All suppressions…</button></p>
        {/if}
        {#if report.checked.length > 0}<CheckedList {report} />{/if}
      </div>
    {:else if findings.length > 0}
      <div class="list" aria-busy="true">
        {@render entries('Findings', findings)}
        <p class="muted">So far. {running?.progress?.message}…</p>
      </div>
    {:else}
      <Placeholder loading={isChecking}>{isChecking ? 'Checking…' : 'The check did not finish.'}</Placeholder>
    {/if}
  </Pane>
{/snippet}

{#snippet details()}
  {#if selected}
    {#key selected}
      <FindingDetails
        finding={selected}
        reason={suppression?.reason}
        suppressionsFile={suppression?.file ?? report?.suppressionsFile}
      />
    {/key}
  {:else if report?.findings.length}
    <Placeholder>No finding matches this filter.</Placeholder>
  {:else if report?.launches === 0}
    <Placeholder>This run has no launch to check.</Placeholder>
  {:else if report}
    <Placeholder>
      The check found nothing to report{report.passed
        ? ''
        : `, but could not check everything: ${gapsIn(report).join('; ')}`}.
    </Placeholder>
  {:else if isChecking}
    <Placeholder loading>{running?.progress?.message ?? 'Checking'}…</Placeholder>
  {/if}
{/snippet}

<Split label="Width of the findings" direction="row" initial="clamp(260px, 26%, 440px)" first={list} second={details} />
{#if showsSuppressions}
  <Modal title="Suppressions" width={680} onclose={() => (showsSuppressions = false)}><SuppressionList /></Modal>
{/if}

<style>
  .list {
    overflow: auto;
    overflow-wrap: anywhere;
  }

  progress {
    width: 64px;
    accent-color: var(--accent);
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
