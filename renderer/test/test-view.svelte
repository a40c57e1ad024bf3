<!-- @component A pipeline test: its expectations, each as a diff, beside its file. -->
<script lang="ts">
  import { describeExpectation, describeVerdict, type TestReport } from '../../shared/pipeline.ts';
  import ShaderSource from '../source/shader-source.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import { fileName } from '../widgets/paths.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import Split from '../widgets/split.svelte';
  import ExpectationDiff from './expectation-diff.svelte';
  import Prose from '../widgets/prose.svelte';

  const { test }: { test: TestReport } = $props();
  const { place } = getOpenedTrace();

  let chosen = $state<number>();
  const firstFailed = $derived(test.expectations.findIndex(({ passed }) => !passed));
  const shownIndex = $derived(chosen ?? Math.max(0, firstFailed));
  const shown = $derived(test.expectations[shownIndex]);
</script>

<Split label="Width of the results" direction="row" initial="58%">
  {#snippet first()}
    <div class="results">
      <div class="summary">
        <Notice level={test.passed === false ? 'error' : test.passed ? 'note' : 'warning'}>
          <strong>{describeVerdict(test)}</strong>
          {#each test.remarks as remark, index (index)}<p><Prose text={remark} /></p>{/each}
        </Notice>
        {#each test.mismatches as { line, message }, index (index)}
          <Notice level="warning">
            <button class="link" onclick={() => place.showTestLine(line)}>Line {line}</button>: <Prose text={message} />
          </Notice>
        {/each}
        <div role="radiogroup" aria-label="Expectations">
          {#each test.expectations as expectation, index (index)}
            <label>
              <input type="radio" name="expectation" checked={index === shownIndex} onchange={() => (chosen = index)} />
              <span class={['tag', !expectation.passed && 'error']}>{expectation.passed ? 'passed' : 'failed'}</span>
              <strong>{expectation.name}</strong>
              <span class="muted">{describeExpectation(expectation)}</span>
            </label>
          {/each}
        </div>
      </div>
      {#if shown}
        {#key shownIndex}<ExpectationDiff expectation={shown} index={shownIndex} />{/key}
      {:else}
        <Placeholder>The Timeline shows what the kernel wrote.</Placeholder>
      {/if}
    </div>
  {/snippet}
  {#snippet second()}
    <Pane title="Test file">
      {#snippet tools()}<span class="muted clip" title={test.file}>{fileName(test.file)}</span>{/snippet}
      <ShaderSource code={test.text} line={place.testLine?.line ?? null} visit={place.testLine} marks={() => []} />
    </Pane>
  {/snippet}
</Split>

<style>
  .results {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }

  .summary {
    flex: none;
    max-height: 45%;
    overflow: auto;
    border-bottom: 1px solid var(--line);
  }

  p {
    margin: 2px 0 0;
    white-space: pre-wrap;
  }

  label {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 4px 10px;
  }

  label:has(:checked) {
    background: var(--selected);
  }

  input {
    margin: 0;
  }
</style>
