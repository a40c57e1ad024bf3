<!-- @component One launch's details, source and buffer diff, joined by the chosen binding. -->
<script lang="ts">
  import type { BindingDetails, LaunchDetails } from '../../shared/model.ts';
  import BufferDiff from '../diff/buffer-diff.svelte';
  import ElementHistory from '../diff/element-history.svelte';
  import TextureDiff from '../textures/texture-diff.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import {
    aroundLaunch,
    bindingOf,
    boundBuffers,
    textureAround,
    typedBy,
    writtenBuffer,
  } from './bound-buffers.svelte.ts';
  import LaunchDetailsPane from './launch-details.svelte';
  import { slotOf } from '../trace/launch-text.ts';
  import SourcePane from './source-pane.svelte';

  const { run, launch }: { run: ShownRun; launch: LaunchDetails } = $props();
  const opened = getOpenedTrace();
  const { place } = opened;

  // The previous launch stays until the one jumped to has loaded.
  const focus = $derived(place.launch === launch.launch ? place.focus : undefined);
  const buffers = $derived(boundBuffers(launch));
  const textures = $derived(launch.bindings.filter(({ kind }) => kind === 'texture' || kind === 'storage-texture'));
  const focused = $derived(focus?.element && bindingOf(buffers, focus.element));
  const chosen = $derived(
    focused ??
      launch.bindings.find((bound) => place.binding?.kernel === launch.kernel && place.binding.slot === slotOf(bound)),
  );
  const written = writtenBuffer(() => ({ run: run.address, launch }));
  const binding = $derived.by(() => {
    const candidates = [...(written.current ? [written.current] : []), ...textures];
    return chosen ?? candidates.find(({ access }) => access !== 'read') ?? candidates[0];
  });
  const buffer = $derived(buffers.find((bound) => bound === binding));

  let bufferDiff = $state<ReturnType<typeof BufferDiff>>();
  const element = $derived(bufferDiff?.selection());

  function choose(bound: BindingDetails): void {
    place.chooseBinding(launch.kernel, slotOf(bound));
  }

  function rebuild(): void {
    void opened.change('Rebuild contents', 'rebuildContents', { trace: opened.path, launch: launch.launch });
  }
</script>

{#snippet details()}
  <LaunchDetailsPane {run} {launch} {binding} onbinding={choose} onlaunch={(other) => place.showLaunch(other)} />
  {#if element}
    <div class="history">
      <ElementHistory
        title="History"
        {element}
        side="right"
        launch={launch.status === 'ran' && binding?.access !== 'read' ? launch.launch : null}
        onclose={() => bufferDiff?.deselect()}
      />
    </div>
  {/if}
{/snippet}

{#snippet source()}
  <SourcePane
    run={run.summary.id}
    {launch}
    edited={Boolean(run.summary.replay?.edits.length)}
    line={focus?.line ?? chosen?.line ?? launch.shader?.entryLine ?? null}
    visit={focus}
  />
{/snippet}

{#snippet diff()}
  {#if buffer}
    <BufferDiff
      bind:this={bufferDiff}
      sides={aroundLaunch(run.address, launch.launch, buffer)}
      between="moments"
      buffer={buffer.resource}
      name={buffer.name}
      typed={typedBy(launch.launch, buffer)}
      bind:preferred={place.decoding.launch}
      leftCaption="Before launch {launch.launch}"
      rightCaption="After launch {launch.launch}"
      target={focused && focus?.element}
      onrebuild={run.summary.replay ? undefined : rebuild}
    />
  {:else if binding}
    <TextureDiff
      compared={textureAround(run.address, launch.launch, binding)}
      between="moments"
      captions={{ left: `Before launch ${launch.launch}`, right: `After launch ${launch.launch}` }}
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

<style>
  .history {
    display: flex;
    flex: 0 0 36%;
    min-height: 0;
    border-top: 1px solid var(--line);
  }
</style>
