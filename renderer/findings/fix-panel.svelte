<!-- @component The Fix button of a finding, and the fix with its proof. -->
<script lang="ts">
  import { isSameScope, type Finding } from '../../shared/findings.ts';
  import { headlineOfFix, type Fix } from '../../shared/fixes.ts';
  import { nameOf } from '../../shared/format.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import CallSite from '../widgets/call-site.svelte';
  import { saveText } from '../widgets/save-text.ts';
  import Prose from '../widgets/prose.svelte';

  const { finding }: { finding: Finding } = $props();
  const opened = getOpenedTrace();
  const fix = $derived(opened.fixes.findLast(({ findings }) => findings.some(isThis)));
  const isSeeking = $derived(opened.jobs.isRunning('fix'));

  function isThis({ scope }: Finding): boolean {
    return isSameScope(scope, finding.scope);
  }

  /** Without the names of the files, and the mark of a missing last line break. */
  function linesOf(patch: string): string[] {
    return patch
      .split(/\r?\n/)
      .slice(2, -1)
      .filter((line) => !line.startsWith('\\'));
  }

  function showRun({ run }: Fix): void {
    opened.place.run = run ?? undefined;
  }
</script>

{#if !fix}
  <p>
    <button
      class="primary"
      title="Makes a change, replays it and checks it"
      disabled={isSeeking}
      onclick={() => opened.fix(finding)}
    >
      Fix
    </button>
  </p>
{:else}
  {const { proven, change, proof, patch, code, module, calls } = $derived(fix)}
  <section aria-label="Fix">
    <h3 class={{ proven }}>{headlineOfFix(fix)}</h3>
    <p><Prose text={change.replace(finding.message, '')} /></p>
    {#if patch !== null}
      <div class="code mono">
        {#each linesOf(patch) as line, index (index)}
          {#if line.startsWith('+')}<ins>{line}</ins>
          {:else if line.startsWith('-')}<del>{line}</del>
          {:else}<span class={{ muted: line.startsWith('@@') }}>{line}</span>{/if}
        {/each}
      </div>
    {/if}
    {#each calls as call, index (index)}
      <div>
        Before each {call.before}{call.site ? ' at' : ''}
        {#if call.site}<CallSite site={call.site} />{/if}
      </div>
      <div class="code mono"><ins>{call.code}</ins></div>
    {/each}
    {#if patch !== null || calls.length > 0}<p class="muted"><Prose text={proof} /></p>{/if}
    <p class="actions">
      {#if module && patch !== null}
        <button onclick={() => saveText(`${nameOf(module)}.patch`, patch)}>Save the patch…</button>
        {#if code !== null}<button onclick={() => navigator.clipboard.writeText(code)}>Copy the shader</button>{/if}
      {/if}
      {#if fix.run !== null}<button onclick={() => showRun(fix)}>Show run {fix.run}</button>{/if}
      {#if !proven}<button disabled={isSeeking} onclick={() => opened.fix(finding)}>Try again</button>{/if}
    </p>
  </section>
{/if}

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding: 10px 12px;
    border: 1px solid var(--line);
    border-radius: 4px;
    overflow-wrap: anywhere;
  }

  h3 {
    color: var(--warning);
    font-size: 13.5px;
  }

  .proven {
    color: var(--code-attribute);
  }

  .code {
    display: grid;
    overflow-x: auto;
    background: var(--chrome);
    white-space: pre;
  }

  .code > * {
    padding: 0 6px;
    text-decoration: none;
  }

  ins {
    background: var(--selected);
  }

  del {
    background: var(--error-fill);
  }

  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
</style>
