<script lang="ts">
  import type { ThreadPath } from '../../shared/debugger.ts';
  import type { Grid, LaunchDetails } from '../../shared/model.ts';
  import SeedField from '../runs/seed-field.svelte';
  import SubgroupField from '../runs/subgroup-field.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { DebugTarget } from '../trace/debug-target.ts';
  import { perAxis } from '../../shared/thread-text.ts';

  interface Props {
    target: DebugTarget;
    launch: LaunchDetails | undefined;
    path: ThreadPath | undefined;
    onchoose: (target: DebugTarget) => void;
  }

  const AXES = [0, 1, 2] as const;

  const { target, launch, path, onchoose }: Props = $props();
  const { place } = getOpenedTrace();
  const grid = $derived<Grid>(path?.grid ?? launch?.grid ?? launch?.indirect?.grid ?? [1, 1, 1]);
  const size = $derived<Grid>(path?.workgroupSize ?? launch?.workgroupSize ?? [1, 1, 1]);

  let workgroup = $derived(target.thread.workgroup);
  let local = $derived(target.thread.local);
  let seed = $derived(target.seed ?? 1);
  let subgroupSize = $derived(target.subgroupSize ?? null);
  let inTurn = $derived(target.inTurn ?? false);
  const global = $derived(perAxis((axis) => workgroup[axis] * size[axis] + local[axis]));

  /** The fields no longer describe the thread that was run. */
  export function isChanged(): boolean {
    const { thread } = target;
    const ran = [thread.workgroup, thread.local, target.seed ?? 1, target.subgroupSize ?? null, target.inTurn ?? false];
    return JSON.stringify([workgroup, local, seed, subgroupSize, inTurn]) !== JSON.stringify(ran);
  }

  function setGlobal(id: Grid): void {
    workgroup = perAxis((axis) => Math.floor(id[axis] / size[axis]));
    local = perAxis((axis) => id[axis] % size[axis]);
  }

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    onchoose({ launch: target.launch, thread: { workgroup, local }, seed, subgroupSize, inTurn });
  }
</script>

{#snippet coordinates(name: string, at: Grid, extent: Grid, set: (at: Grid) => void)}
  <span class="field">
    <span class="muted">{name}</span>
    {#each AXES.filter((axis) => axis === 0 || extent[axis] > 1) as axis (axis)}
      <input
        type="number"
        aria-label="{name} {'xyz'[axis]}"
        title="{'xyz'[axis]}: 0 to {extent[axis] - 1}"
        min="0"
        max={extent[axis] - 1}
        required
        style:width="{String(extent[axis] - 1).length + 3}ch"
        bind:value={
          () => at[axis], (value) => value !== null && set(perAxis((each) => (each === axis ? value : at[each])))
        }
      />
    {/each}
  </span>
{/snippet}

<form aria-label="Thread" {onsubmit}>
  <button type="button" class="link clip launch" onclick={() => place.showLaunch(target.launch)}>
    <strong>Launch {target.launch}</strong>
    {launch ? `(${launch.kernel})` : ''}
  </button>
  {@render coordinates('Workgroup', workgroup, grid, (at) => (workgroup = at))}
  {@render coordinates('Local id', local, size, (at) => (local = at))}
  {@render coordinates(
    'Global id',
    global,
    perAxis((axis) => grid[axis] * size[axis]),
    setGlobal,
  )}
  <SeedField bind:seed />
  <SubgroupField bind:subgroupSize />
  <label
    class="field"
    title="Slower, and needed where the thread reads what other workgroups wrote, such as an atomic counter"
  >
    <input type="checkbox" bind:checked={inTurn} /> Earlier workgroups first
  </label>
  <button class={{ primary: isChanged() }}>Run</button>
</form>

<style>
  form {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 6px 14px;
    padding: 6px 10px;
    border-bottom: 1px solid var(--line);
    background: var(--chrome);
  }

  form .launch {
    max-width: 220px;
    white-space: nowrap;
  }

  input[type='number'] {
    padding: 0 5px;
    appearance: textfield;
  }

  input::-webkit-inner-spin-button {
    display: none;
  }
</style>
