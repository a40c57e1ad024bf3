<!-- @component One launch's details, source and buffer diff, joined by the chosen binding. -->
<script lang="ts">
  import { nameOf } from '../../shared/format.ts';
  import type { BindingDetails, LaunchDetails } from '../../shared/model.ts';
  import BufferDiff from '../diff/buffer-diff.svelte';
  import type { ShownRun } from '../trace/shown-run.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import LaunchDetailsPane from './launch-details.svelte';
  import { slotOf } from './launch-text.ts';
  import ShaderSource from './shader-source.svelte';

  interface Props {
    run: ShownRun;
    launch: LaunchDetails;
    onselect: (launch: number) => void;
  }

  const { run, launch, onselect }: Props = $props();

  /** Holds for every launch of its kernel, so that stepping through them follows one variable. */
  let choice = $state.raw<{ kernel: string; slot: string }>();
  const buffers = $derived(launch.bindings.filter(({ range }) => range !== null));
  const chosen = $derived(buffers.find((buffer) => choice?.kernel === launch.kernel && choice.slot === slotOf(buffer)));
  const binding = $derived(chosen ?? buffers.find(({ access }) => access !== 'read') ?? buffers[0]);

  function choose(buffer: BindingDetails): void {
    choice = { kernel: launch.kernel, slot: slotOf(buffer) };
  }
</script>

{#snippet details()}
  <LaunchDetailsPane {run} {launch} {binding} onbinding={choose} onlaunch={onselect} />
{/snippet}

{#snippet source()}
  {const { shader } = $derived(launch)}
  <Pane title="Source">
    {#snippet tools()}
      {#if shader}<span class="muted clip">module {nameOf(shader.module)}</span>{/if}
    {/snippet}
    {#if shader}
      {#if shader.problem !== null}
        <Notice level="warning">Names and types could not be read from this code: {shader.problem}</Notice>
      {/if}
      <ShaderSource code={shader.code} line={chosen?.line ?? shader.entryLine} />
    {:else}
      <Placeholder>This launch has no shader in the trace.</Placeholder>
    {/if}
  </Pane>
{/snippet}

{#snippet diff()}
  {#if binding?.range}
    {const moment = $derived({ run: run.address.run, launch: launch.launch })}
    <BufferDiff
      trace={run.address.trace}
      buffer={binding.resource}
      range={binding.range}
      name={binding.name}
      typed={binding.type && {
        name: binding.type.name,
        view: { as: 'binding', launch: launch.launch, group: binding.group, binding: binding.binding },
      }}
      left={{ ...moment, at: 'before' }}
      right={{ ...moment, at: 'after' }}
      leftCaption="Before launch {launch.launch}"
      rightCaption="After launch {launch.launch}"
    />
  {:else}
    <Pane title="Buffer diff"><Placeholder>This launch binds no buffer.</Placeholder></Pane>
  {/if}
{/snippet}

{#snippet sourceAndDiff()}
  <Split label="Height of the source" direction="column" initial="42%" first={source} second={diff} />
{/snippet}

<Split
  label="Width of the details"
  direction="row"
  initial="clamp(240px, 31%, 460px)"
  first={details}
  second={sourceAndDiff}
/>
