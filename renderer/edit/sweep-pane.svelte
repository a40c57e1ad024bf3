<!-- @component Tries other values for a kernel's constants, grid and uniforms, on top of the edits to the code. -->
<script lang="ts">
  import { SvelteMap } from 'svelte/reactivity';
  import { plural } from '../../shared/format.ts';
  import type { ShaderEdit } from '../../shared/replay.ts';
  import { choicesOf } from '../../shared/tuning.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import SweepOutcome from './sweep-outcome.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    module: number;
    /** The module's edited code, once the typing has paused. */
    code: string | undefined;
    edits: readonly ShaderEdit[];
    disabled: boolean;
  }

  const { module, code, edits, disabled }: Props = $props();
  const opened = getOpenedTrace();
  const listed = query('listTunables', () => ({ trace: opened.path, module, code }));
  const kernels = $derived(listed.latest?.request.module === module ? listed.latest.value : undefined);
  let chosen = $state<string>();
  const shown = $derived(kernels?.find(({ kernel }) => kernel === chosen) ?? kernels?.[0]);

  /** By kernel and name, as they were typed. */
  const typed = new SvelteMap<string, string>();
  const keyOf = (name: string): string => JSON.stringify([shown?.kernel, name]);
  const choices = $derived(
    (shown?.tunables ?? []).flatMap(({ name }) => {
      const values = typed.get(keyOf(name))?.replace(/[\s,]+$/, '');
      return shown && values ? [choicesOf(shown.kernel, name, values)] : [];
    }),
  );
  const count = $derived(choices.reduce((product, { length }) => product * length, 1));
  const job = $derived(opened.jobs.of('sweep').at(-1));

  function start(event: SubmitEvent): void {
    event.preventDefault();
    opened.jobs.withdraw('sweep');
    void opened.change('Sweep', 'sweep', { trace: opened.path, settings: { edits: [...edits] }, choices });
  }
</script>

<Pane title="Sweep">
  {#snippet tools()}
    {#if kernels && kernels.length > 1}
      <select aria-label="Kernel to tune" bind:value={() => shown?.kernel, (kernel) => (chosen = kernel)}>
        {#each kernels as { kernel } (kernel)}<option>{kernel}</option>{/each}
      </select>
    {:else if shown}
      <span class="muted clip">kernel {shown.kernel}</span>
    {/if}
    <span class="spacer"></span>
    <button form="sweep" disabled={disabled || choices.length === 0 || opened.jobs.isRunning('sweep')}>
      {count > 1 ? `Try ${plural(count, 'combination')}` : 'Try it'}
    </button>
  {/snippet}
  {#if listed.error !== undefined}
    <Notice level="error"><Prose text={listed.error} /></Notice>
  {:else if shown}
    <div>
      {#if job?.value}
        <SweepOutcome
          sweep={job.value}
          isStale={JSON.stringify(job.request.settings?.edits) !== JSON.stringify(edits)}
        />
      {/if}
      <form id="sweep" onsubmit={start}>
        <table class="plain" aria-label="Settings">
          <thead>
            <tr><th>Setting</th><th>In launch {shown.launch}</th><th>Values to try, with commas</th></tr>
          </thead>
          <tbody>
            {#each shown.tunables as { name, kind, value }, index (index)}
              <tr>
                <td><code>{name}</code> <span class="muted">{kind}</span></td>
                <td class={value === null ? 'muted' : 'mono'}>{value ?? 'not in the trace'}</td>
                <td>
                  <input
                    class="mono"
                    aria-label="Values of {name}"
                    placeholder={kind === 'workgroups' ? 'such as 64, 8x8' : undefined}
                    bind:value={() => typed.get(keyOf(name)) ?? '', (text) => typed.set(keyOf(name), text)}
                  />
                </td>
              </tr>
            {/each}
          </tbody>
        </table>
      </form>
    </div>
  {:else}
    <Placeholder loading={!kernels}>
      {kernels ? 'No launch of the recording runs this module.' : 'Reading…'}
    </Placeholder>
  {/if}
</Pane>

<style>
  div {
    overflow: auto;
  }

  input {
    box-sizing: border-box;
    width: 100%;
  }
</style>
