<script lang="ts">
  import { formatFrame } from '../../shared/format.ts';
  import type { CallSite, Frame } from '../../shared/model.ts';
  import { testOf } from '../../shared/tests.ts';
  import { fileName } from './paths.ts';

  const { site }: { site: CallSite } = $props();
  const test = $derived(testOf(site));

  function short(frame: Frame): string {
    return formatFrame({ ...frame, file: fileName(frame.file) });
  }
</script>

<details>
  <summary title={formatFrame(site.frame)}>
    <code>{short(site.frame)}</code>
    {#if test}
      <span class="muted">in test</span>
      {test.name}
      {#if test.frame.line > 0 && formatFrame(test.frame) !== formatFrame(site.frame)}
        <code class="muted" title={formatFrame(test.frame)}>{short(test.frame)}</code>
      {/if}
    {/if}
  </summary>
  <ol aria-label="Stack">
    {#each site.stack as frame, depth (depth)}
      <li title="{formatFrame(frame)}:{frame.column}">
        <code>{frame.function || '(anonymous)'}</code>
        <code class="muted">{short(frame)}</code>
      </li>
    {/each}
  </ol>
</details>

<style>
  summary::marker {
    color: var(--faint);
  }

  ol {
    margin: 3px 0 3px 3px;
    padding-left: 8px;
    border-left: 1px solid var(--line);
    overflow-wrap: anywhere;
  }

  li {
    display: flex;
    flex-wrap: wrap;
    column-gap: 1ch;
    padding: 1px 0;
  }
</style>
