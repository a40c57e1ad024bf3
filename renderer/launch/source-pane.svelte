<!-- @component The code that a launch ran. Edits are made in their own view, so that this never shows other code. -->
<script lang="ts">
  import type { Finding } from '../../shared/findings.ts';
  import { nameOf } from '../../shared/format.ts';
  import type { LaunchDetails } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import { FIRST_THREAD } from '../trace/debug-target.ts';
  import DebugButton from '../findings/debug-button.svelte';
  import { findingGutter } from '../findings/finding-gutter.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import GeneratedButtons from './generated-buttons.svelte';
  import ShaderSource from '../source/shader-source.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    run: number;
    launch: LaunchDetails;
    /** The launch's run was replayed with edited code. */
    edited: boolean;
    line: number | null;
    /** A new value scrolls to the line again. */
    visit: unknown;
  }

  const { run, launch, edited, line, visit }: Props = $props();
  const opened = getOpenedTrace();
  const { path, place, drafts } = opened;
  const { shader } = $derived(launch);

  const recorded = query('getLaunch', () =>
    edited ? { trace: path, run: RECORDING_RUN, launch: launch.launch } : null,
  );
  const original = $derived(edited ? recorded.value?.shader : shader);
  const hasDraft = $derived(drafts.changed.some(({ module }) => module.id === original?.module.id));

  const kernel = $derived(launch.kernel);
  const report = $derived(opened.checks.of(run)?.report);
  const findings = $derived(report?.findings.filter((finding) => finding.kernel === kernel) ?? []);
  /** An empty gutter must not pass for a clean one. */
  const checkGap = $derived.by(() => {
    if (!report) return 'not checked yet';
    return report.unchecked.some((skipped) => skipped.kernel === kernel) ? 'not fully checked' : undefined;
  });
  let clicked = $state.raw<readonly Finding[]>([]);
  /** The message takes room from the source, so its line is brought into view, until the next jump. */
  let clickedLine = $derived.by<{ readonly line: number } | undefined>(() => {
    void [kernel, line, visit];
    return undefined;
  });

  function choose(at: number, chosen: readonly Finding[]): void {
    [clickedLine, clicked] = [{ line: at }, chosen];
  }

  function edit(): void {
    if (!original || !shader) return;
    drafts.open(original.module, original.code, shader.code, line);
    place.view = 'edit';
  }
</script>

<Pane title="Source">
  {#snippet tools()}
    {#if shader}
      <span class="muted clip">module {nameOf(shader.module)}</span>
      {#if original && original.code !== shader.code}<span class="tag warning">edited for this run</span>{/if}
      {#if checkGap}<span class="tag" title="The gutter may lack findings. See the Findings tab.">{checkGap}</span>{/if}
      <span class="spacer"></span>
      <GeneratedButtons {run} launch={launch.launch} {kernel} />
      <button
        title="Step through a thread of this launch, on the CPU"
        onclick={() => place.debug({ launch: launch.launch, thread: FIRST_THREAD })}
      >
        Debug a thread
      </button>
      <button disabled={!original} onclick={edit}>{hasDraft ? 'Continue editing' : 'Edit and replay'}</button>
    {/if}
  {/snippet}
  {#if shader}
    {#if shader.problem !== null}
      <Notice level="warning">Names and types could not be read from this code: <Prose text={shader.problem} /></Notice>
    {/if}
    <ShaderSource
      code={shader.code}
      line={clickedLine?.line ?? line}
      visit={clickedLine ?? visit}
      marks={(doc) => findingGutter(doc, findings, choose)}
    />
    <div class="findings">
      {#each clicked.filter((finding) => findings.includes(finding)) as finding (finding)}
        <Notice level={finding.severity} ondismiss={() => (clicked = clicked.filter((other) => other !== finding))}>
          <code><strong>{finding.kind}</strong></code>{finding.launch === launch.launch
            ? ''
            : ` in launch ${finding.launch}`}:
          <Prose text={finding.message} />
          <p>
            <button onclick={() => place.showFinding(finding)}>Show the finding</button>
            {#if finding.thread}<DebugButton {finding} thread={finding.thread} />{/if}
          </p>
        </Notice>
      {/each}
    </div>
  {:else}
    <Placeholder>This launch has no shader in the trace.</Placeholder>
  {/if}
</Pane>

<style>
  .findings {
    flex: none;
    max-height: 55%;
    overflow: auto;
  }

  p {
    margin: 4px 0 2px;
  }
</style>
