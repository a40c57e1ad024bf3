<!-- @component Edits shader modules, and replays the recording with all the edits. -->
<script lang="ts">
  import { nameOf } from '../../shared/format.ts';
  import { query } from '../client/query.svelte.ts';
  import ProfileForm from '../profile/profile-form.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Prose from '../widgets/prose.svelte';
  import { saveText } from '../widgets/save-text.ts';
  import Split from '../widgets/split.svelte';
  import DraftEditor from './draft-editor.svelte';
  import type { Draft } from '../trace/drafts.svelte.ts';
  import EditOutcome from './edit-outcome.svelte';
  import SweepPane from './sweep-pane.svelte';

  /** A compile takes a few hundred milliseconds, so it waits for a pause in the typing. */
  const PAUSE_MS = 400;

  const { draft }: { draft: Draft } = $props();
  const opened = getOpenedTrace();
  const { drafts, jobs } = opened;
  let draftEditor = $state<ReturnType<typeof DraftEditor>>();

  const code = $derived(draft.code);
  let settled = $state<string>();
  $effect(() => {
    const typed = code;
    const timer = setTimeout(() => (settled = typed), PAUSE_MS);
    return () => clearTimeout(timer);
  });
  const compiled = query('compileShader', () => (settled === code ? { trace: opened.path, code } : null));
  const messages = $derived(compiled.value);
  const isBroken = $derived(messages?.some(({ severity }) => severity === 'error') ?? false);
  const isReplaying = $derived(jobs.isRunning('replayEdit'));

  function replay(): void {
    jobs.withdraw('replayEdit');
    void opened.change('Replay the edit', 'replayEdit', { trace: opened.path, settings: { edits: drafts.edits } });
  }
</script>

{#snippet editor()}
  <Pane title="Edit">
    {#snippet tools()}
      {#if drafts.all.length > 1}
        <select aria-label="Module" bind:value={drafts.shown}>
          {#each drafts.all as other (other)}<option value={other}>{nameOf(other.module)}</option>{/each}
        </select>
      {:else}
        <span class="muted clip">module {nameOf(draft.module)}</span>
      {/if}
      <span class="tag" title="This editor marks compile errors only. Replay the edit to see its findings.">
        not checked here
      </span>
      <span class="spacer"></span>
      <button disabled={!draft.isChanged} onclick={() => draftEditor?.revert()}>Revert</button>
      <button onclick={() => saveText(`${nameOf(draft.module)}.${opened.api.shaderExtension}`, code)}>
        Save as file…
      </button>
      <button class="primary" disabled={drafts.changed.length === 0 || isBroken || isReplaying} onclick={replay}>
        {drafts.changed.length > 1 ? `Replay ${drafts.changed.length} edits` : 'Replay'}
      </button>
    {/snippet}
    <DraftEditor bind:this={draftEditor} {draft} {messages} onchange={(changed) => drafts.save(changed)} />
    {#if drafts.error !== undefined}<Notice level="error">
        <Prose text={drafts.error} /> <button class="link" onclick={() => drafts.saveAll()}>Try again</button>
      </Notice>{/if}
    {#if compiled.error !== undefined}
      <Notice level="error"><Prose text={compiled.error} /></Notice>
    {:else}
      <ul aria-label="Compiler messages">
        {#each messages ?? [] as { severity, line, message }, index (index)}
          <li>
            <span class={['tag', severity]}>{severity}</span>
            {#if line > 0}<button class="link" onclick={() => (draft.visit = { line })}>Line {line}</button>{/if}
            <pre>{message}</pre>
          </li>
        {:else}
          <li class="muted">{messages ? 'It compiles.' : 'Compiling…'}</li>
        {/each}
      </ul>
    {/if}
  </Pane>
{/snippet}

{#snippet outcome()}
  {#if opened.edited}
    <EditOutcome
      result={opened.edited}
      isStale={JSON.stringify(opened.edited.edits) !== JSON.stringify(drafts.edits)}
    />
  {:else}
    <Pane title="Against the original">
      <Placeholder>
        {#if isReplaying}
          Replaying…
        {:else}
          Change the code and replay it, to have it checked, and to see its output and its time against the original's.
          The recording and your program's files stay as they are.
        {/if}
      </Placeholder>
    </Pane>
  {/if}
  <footer>
    <span class="muted clip spacer">Time it repeatedly, with the original</span>
    <ProfileForm action="Profile the edit" edits={drafts.edits} disabled={drafts.changed.length === 0 || isBroken} />
  </footer>
{/snippet}

{#snippet sweep()}
  <SweepPane
    module={draft.module.id}
    code={settled === draft.original ? undefined : settled}
    edits={drafts.edits}
    disabled={draft.isChanged && isBroken}
  />
{/snippet}

{#snippet trials()}
  <Split label="Height of the edit's outcome" direction="column" initial="58%" first={outcome} second={sweep} />
{/snippet}

<Split label="Width of the editor" direction="row" initial="50%" first={editor} second={trials} />

<style>
  footer {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    padding: 4px 10px;
    border-top: 1px solid var(--line);
    background: var(--chrome);
  }

  ul {
    flex: none;
    max-height: 30%;
    overflow: auto;
    border-top: 1px solid var(--line);
    background: var(--chrome);
  }

  li {
    display: flex;
    align-items: baseline;
    gap: 8px;
    padding: 4px 10px;
  }

  li button {
    flex: none;
  }
</style>
