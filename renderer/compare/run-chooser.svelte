<!-- @component Compares a run of this trace with another of its runs, or with a run of another trace. -->
<script lang="ts">
  import type { RunAddress } from '../../shared/comparison.ts';
  import type { TraceSummary } from '../../shared/model.ts';
  import { DEFAULT_TOLERANCE } from '../../shared/replay.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { describeRun } from '../../shared/run-text.ts';
  import Notice from '../widgets/notice.svelte';
  import OpenForm from '../widgets/open-form.svelte';
  import { fileName } from '../widgets/paths.ts';
  import Prose from '../widgets/prose.svelte';

  interface Choice extends RunAddress {
    readonly text: string;
  }

  const { onclose }: { onclose: () => void } = $props();
  const opened = getOpenedTrace();
  const id = $props.id();

  let otherPath = $state<string>();
  const other = query('openTrace', () => (otherPath === undefined ? null : { path: otherPath }));
  const lefts = $derived(choicesIn(opened.summary, ''));
  const others = $derived(other.value ? choicesIn(other.value, `${fileName(other.value.path)}, `) : []);
  const rights = $derived([...lefts, ...others]);

  let leftText = $state<string>();
  let rightText = $state<string>();
  let tolerance = $state(DEFAULT_TOLERANCE);
  const left = $derived(lefts.find(({ text }) => text === leftText) ?? lefts[0]);
  const right = $derived(rights.find(({ text }) => text === rightText) ?? others[0] ?? lefts.at(-1));
  const isOneRun = $derived(left?.trace === right?.trace && left?.run === right?.run);

  function choicesIn({ path, runs }: TraceSummary, prefix: string): Choice[] {
    return runs.map((run) => ({ trace: path, run: run.id, text: prefix + describeRun(run) }));
  }

  function addTrace(path: string): void {
    otherPath = path;
    rightText = undefined;
  }

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    if (!left || !right) return;
    void opened.compare({ left, right, tolerance });
    onclose();
  }
</script>

<section aria-label="Runs to compare">
  <form {onsubmit}>
    <select aria-label="Left run" bind:value={() => left?.text, (text) => (leftText = text)}>
      {#each lefts as { text } (text)}<option>{text}</option>{/each}
    </select>
    with
    <select aria-label="Right run" bind:value={() => right?.text, (text) => (rightText = text)}>
      {#each rights as { text } (text)}<option>{text}</option>{/each}
    </select>
    <label for={id} title="Floats from two backends, adapters or edits may differ by this share of their size">
      Tolerance
    </label>
    <input {id} type="number" min="0" step="any" required bind:value={tolerance} />
    <button disabled={isOneRun || opened.isComparing}>Compare</button>
  </form>
  <div class="other">
    <span class="muted">Another trace</span>
    <OpenForm onopen={addTrace} />
  </div>
</section>
{#if other.error !== undefined}<Notice level="error"><Prose text={other.error} /></Notice>{/if}

<style>
  section,
  form,
  .other {
    display: flex;
    align-items: center;
    gap: 6px;
  }

  section {
    flex: none;
    flex-wrap: wrap;
    justify-content: space-between;
    column-gap: 24px;
    padding: 6px 10px;
    border-bottom: 1px solid var(--line);
  }

  select {
    max-width: 300px;
  }

  label {
    margin-left: 8px;
  }

  input {
    width: 76px;
  }
</style>
