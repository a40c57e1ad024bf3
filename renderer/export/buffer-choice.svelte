<!-- @component Which of a launch's buffers to export, and when. It starts at the one that the diff shows. -->
<script lang="ts">
  import { nameOf } from '../../shared/format.ts';
  import type { LaunchDetails } from '../../shared/model.ts';
  import { bindingOf, boundBuffers, typedBy, writtenBuffer } from '../launch/bound-buffers.svelte.ts';
  import { slotOf } from '../trace/launch-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import type { BufferAtMoment } from './formats.ts';

  const { run, launch }: { run: ShownRun; launch: LaunchDetails } = $props();
  const { place } = getOpenedTrace();
  const buffers = $derived(boundBuffers(launch));
  const written = writtenBuffer(() => ({ run: run.address, launch }));
  let slot = $state<string>();
  let at = $state<'before' | 'after' | 'end'>('after');

  const bound = $derived.by(() => {
    const wanted = slot ?? (place.binding?.kernel === launch.kernel ? place.binding.slot : undefined);
    const focused = slot === undefined && place.focus?.element ? bindingOf(buffers, place.focus.element) : undefined;
    return focused ?? buffers.find((each) => slotOf(each) === wanted) ?? written.current;
  });

  export function chosen(): BufferAtMoment | undefined {
    const { id } = run.summary;
    if (!bound) return undefined;
    if (at === 'end') return { buffer: bound.resource, moment: { run: id, at } };
    const typed = typedBy(launch.launch, bound);
    const moment = { run: id, at, launch: launch.launch };
    return { buffer: bound.resource, moment, bound: typed ? { typed, range: bound.range } : undefined };
  }
</script>

{#if bound}
  <select aria-label="Buffer" bind:value={() => slotOf(bound), (to) => (slot = to)}>
    {#each buffers as each (slotOf(each))}
      <option value={slotOf(each)}>{nameOf(each.resource)}{each.name === null ? '' : ` (${each.name})`}</option>
    {/each}
  </select>
  <select aria-label="Moment" bind:value={at}>
    <option value="before">before launch {launch.launch}</option>
    <option value="after">after launch {launch.launch}</option>
    <option value="end">at the end of the run</option>
  </select>
{:else}
  <span class="muted">Launch {launch.launch} binds no buffer.</span>
{/if}
