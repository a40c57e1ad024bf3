<!-- @component A thread at one step: its source, locals, accesses and workgroup memory. -->
<script lang="ts">
  import type { SvelteSet } from 'svelte/reactivity';
  import type { ThreadPath } from '../../shared/debugger.ts';
  import ShaderSource from '../source/shader-source.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import JobPlaceholder from '../widgets/job-placeholder.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Split from '../widgets/split.svelte';
  import { debugMarks } from './debug-marks.ts';
  import type { DebugSession } from './debug-session.svelte.ts';
  import EffectList from './effect-list.svelte';
  import LocalList from './local-list.svelte';
  import StepControls from './step-controls.svelte';
  import { breakpointFor, callStack, destination, statementAt } from './stepping.ts';
  import type { WatchForm } from './watch-form.svelte.ts';
  import WatchPane from './watch-pane.svelte';
  import WorkgroupMemory from './workgroup-memory.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    session: DebugSession;
    watchForm: WatchForm;
    path: ThreadPath;
    breakpoints: SvelteSet<number>;
  }

  const BETWEEN_FRAMES = ' › ';

  const { session, watchForm, path, breakpoints }: Props = $props();
  const { place } = getOpenedTrace();
  const { step, window: loaded } = $derived(session);
  const statement = $derived(statementAt(path, step));
  const { line } = $derived(statement);
  const current = $derived(loaded?.steps[step - loaded.from]);
  /** The line that was last clicked, if it can have no breakpoint. */
  let refused = $state<number>();

  function toggle(clicked: number): void {
    const at = breakpointFor(path, clicked);
    refused = at === undefined ? clicked : undefined;
    if (at !== undefined && !breakpoints.delete(at)) breakpoints.add(at);
  }
</script>

{#snippet source()}
  <Pane title="Source">
    {#snippet tools()}
      <span class="mono clip spacer" role="group" aria-label="Call stack">
        {#each callStack(path, step) as frame (frame)}
          {const called = $derived(statementAt(path, frame))}
          {const name = $derived(`${called.function}:${called.line}`)}
          {#if frame === step}
            {name}
          {:else}
            <button class="link" title="Go back to this call" onclick={() => session.goTo(frame)}>
              {name}
            </button>{BETWEEN_FRAMES}
          {/if}
        {/each}
      </span>
      {#if refused !== undefined}<span class="tag warning clip" role="status">
          This kernel runs nothing at line {refused}
        </span>{/if}
      {#if breakpoints.size > 0}
        <button class="link" onclick={() => breakpoints.clear()}>Clear breakpoints</button>
      {:else if refused === undefined}
        <span class="muted clip">Click the gutter for a breakpoint</span>
      {/if}
    {/snippet}
    <ShaderSource
      code={path.code}
      {line}
      visit={step}
      scroll="nearest"
      marks={(doc) => debugMarks(doc, statement, [...breakpoints], toggle)}
    />
  </Pane>
{/snippet}

{#snippet watch()}
  <WatchPane {session} form={watchForm} {line} />
{/snippet}

{#snippet code()}
  <Split label="Height of the debugged source" direction="column" initial="74%" first={source} second={watch} />
{/snippet}

{#snippet locals()}
  {#if loaded && current}<LocalList locals={current.locals.flatMap((index) => loaded.locals[index] ?? [])} />{/if}
{/snippet}

{#snippet effects()}
  {#if current}<EffectList state={current} {line} />{/if}
{/snippet}

{#snippet own()}
  {#if current}
    <Split label="Height of the locals" direction="column" initial="66%" first={locals} second={effects} />
  {:else}
    <JobPlaceholder job={session.job} onretry={() => session.retry()} />
  {/if}
{/snippet}

{#snippet shared()}
  <WorkgroupMemory {path} window={loaded} {step} local={session.target.thread.local} />
{/snippet}

{#snippet values()}
  {#if path.cells.length > 0}
    <Split label="Width of the locals" direction="row" initial="50%" first={own} second={shared} />
  {:else}
    {@render own()}
  {/if}
{/snippet}

<StepControls
  {step}
  total={path.steps.length}
  listens={place.view === 'debug'}
  onmove={(move, direction) => session.goTo(destination(path, step, move, direction, breakpoints))}
  onstep={(to) => session.goTo(to)}
/>
{#if path.cutShort !== null}<Notice level="warning"><Prose text={path.cutShort} /></Notice>{/if}
{#if session.missedLine !== undefined}
  <Notice level="note" ondismiss={() => (session.missedLine = undefined)}>
    This thread does not reach line {session.missedLine} in these steps.
  </Notice>
{/if}
{#if path.hasComputedInputs}
  <Notice level="note">Some inputs are not in the trace, and come from running earlier launches on the CPU.</Notice>
{/if}
<Split label="Width of the debugged source" direction="row" initial="46%" first={code} second={values} />
