<!-- @component The code that a launch ran. Edits are made in their own view, so that this never shows other code. -->
<script lang="ts">
  import { nameOf } from '../../shared/format.ts';
  import type { LaunchDetails } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import ShaderSource from './shader-source.svelte';

  interface Props {
    launch: LaunchDetails;
    /** The launch's run was replayed with edited code. */
    edited: boolean;
    line: number | null;
    /** A new value scrolls to the line again. */
    visit: unknown;
  }

  const { launch, edited, line, visit }: Props = $props();
  const { path, place, drafts } = getOpenedTrace();
  const { shader } = $derived(launch);

  const recorded = query('getLaunch', () =>
    edited ? { trace: path, run: RECORDING_RUN, launch: launch.launch } : null,
  );
  const original = $derived(edited ? recorded.value?.shader : shader);
  const hasDraft = $derived(drafts.changed.some(({ module }) => module.id === original?.module.id));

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
      <span class="spacer"></span>
      <button disabled={!original} onclick={edit}>{hasDraft ? 'Continue editing' : 'Edit and replay'}</button>
    {/if}
  {/snippet}
  {#if shader}
    {#if shader.problem !== null}
      <Notice level="warning">Names and types could not be read from this code: {shader.problem}</Notice>
    {/if}
    <ShaderSource code={shader.code} {line} {visit} />
  {:else}
    <Placeholder>This launch has no shader in the trace.</Placeholder>
  {/if}
</Pane>
