<script lang="ts">
  import { isInTestFile, describeLine, inKernel, type Finding } from '../../shared/findings.ts';
  import { familyOf } from '../../shared/fixes.ts';
  import { formatByteRange, plural } from '../../shared/format.ts';
  import AliasButton from '../compare/alias-button.svelte';
  import SyncButton from '../compare/sync-button.svelte';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import CallSite from '../widgets/call-site.svelte';
  import { fileName } from '../widgets/paths.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Prose from '../widgets/prose.svelte';
  import DebugButton from './debug-button.svelte';
  import EditButton from './edit-button.svelte';
  import { isHiddenBySync, subjectOf } from './finding-text.ts';
  import FixPanel from './fix-panel.svelte';
  import LayoutPicture from './layout-picture.svelte';
  import RacePicture from './race-picture.svelte';
  import SuppressForm from './suppress-form.svelte';
  import SuppressionList from './suppression-list.svelte';

  interface Props {
    finding: Finding;
    /** Why it is suppressed, if it is. */
    reason: string | undefined;
    /** Undefined until the check has ended. */
    suppressionsFile: string | undefined;
  }

  const { finding, reason, suppressionsFile }: Props = $props();
  const opened = getOpenedTrace();
  const { place } = opened;
  const { launch, kernel, element, locations, sites, picture, facts, thread, race } = $derived(finding);
  const isFixable = $derived(!!familyOf(finding) && reason === undefined && opened.shownRun === RECORDING_RUN);

  /** Every link shows the launch, the element and a line together. */
  function show(line: number | undefined = locations[0] && inKernel(locations[0])?.line): void {
    if (launch === null) return;
    place.showLaunch(launch, opened.shownRun, {
      element: element ? { buffer: element.buffer, byte: element.offset, slot: element.slot } : undefined,
      line,
    });
  }
</script>

{#snippet link(text: string, line?: number)}
  {#if launch === null}{text}{:else}<button class="link" onclick={() => show(line)}>{text}</button>{/if}
{/snippet}

<Pane title="Finding">
  {#snippet tools()}
    <span class={['tag', finding.severity]}>{finding.severity}</span>
    <span class="clip"><code>{finding.kind}</code> <span class="muted">{subjectOf(finding)}</span></span>
  {/snippet}
  {#if reason !== undefined}
    <Notice level="note"><strong>Suppressed</strong> in <code>{suppressionsFile}</code>: {reason}</Notice>
  {/if}
  <div class="details">
    <div class="text">
      <p class="message"><Prose text={finding.message} /></p>
      <dl class="facts">
        {#if launch !== null}
          <dt>Example</dt>
          <dd>{@render link(`Launch ${launch}${kernel === null ? '' : ` (${kernel})`}`)}</dd>
        {/if}
        {#if element}
          <dt>Element</dt>
          <dd>{@render link(`${formatByteRange(element)} of ${finding.buffer ?? `#${element.buffer}`}`)}</dd>
        {/if}
        <dt>Happened</dt>
        <dd>{plural(finding.count, 'time')}</dd>
        {#each sites as { role, site }, index (index)}
          <dt class="role">{role}</dt>
          <dd><CallSite {site} /></dd>
        {/each}
        {#if finding.tests.length > 1}
          <dt>Tests</dt>
          <dd>
            <ul aria-label="Tests">
              {#each finding.tests as { name, frame }, index (index)}
                <li>{name} <code class="muted" title={frame.file}>{fileName(frame.file)}</code></li>
              {/each}
            </ul>
          </dd>
        {/if}
        {#each locations as location, index (index)}
          {const { line, text } = $derived(location)}
          <dt>
            {#if isInTestFile(location)}
              <button class="link" onclick={() => place.showTestLine(line)}>{describeLine(location)}</button>
            {:else}
              {@render link(describeLine(location), line)}
            {/if}
          </dt>
          <dd><pre>{text.trim()}</pre></dd>
        {/each}
      </dl>
      {#if isHiddenBySync(finding)}<p><SyncButton /></p>{/if}
      {#if finding.kind === 'aliased-binding'}<p><AliasButton /></p>{/if}
      {#if isFixable}<FixPanel {finding} />{/if}
      {#if kernel !== null && locations.some(inKernel)}<p><EditButton run={opened.shownRun} {finding} /></p>{/if}
      {#if thread && !race}<p><DebugButton {finding} {thread} /></p>{/if}
      {#if reason === undefined && suppressionsFile}<SuppressForm {finding} {suppressionsFile} />{/if}
      {#if reason !== undefined}
        <SuppressionList
          only={({ file, entry }) =>
            file === suppressionsFile && entry.kind === finding.kind && entry.reason?.trim() === reason}
        />
      {/if}
    </div>
    {#if facts.length > 0}
      <table class="plain" aria-label="Values">
        <tbody>
          {#each facts as [name, value], index (index)}
            <tr><th scope="row">{name}</th><td class="mono">{value}</td></tr>
          {/each}
        </tbody>
      </table>
    {/if}
    {#if picture}<LayoutPicture {picture} />{/if}
    {#if race}<RacePicture {finding} {race} />{/if}
  </div>
</Pane>

<style>
  .details {
    display: flex;
    flex-wrap: wrap;
    align-items: start;
    gap: 20px 32px;
    padding: 14px 16px;
    overflow: auto;
  }

  .text {
    display: grid;
    flex: 1 1 380px;
    grid-template-columns: minmax(0, 1fr);
    gap: 14px;
    max-width: 760px;
  }

  table {
    flex: 0 1 360px;
    overflow-wrap: anywhere;
  }

  .message {
    font-size: 13px;
    line-height: 1.55;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  .role::first-letter {
    text-transform: uppercase;
  }
</style>
