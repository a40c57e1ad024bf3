<!-- @component Leads from a trace that has just opened to what is wrong in it. -->
<script lang="ts">
  import { plural } from '../../shared/format.ts';
  import SyncButton from '../compare/sync-button.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import { isHiddenBySync, subjectOf } from './finding-text.ts';

  const opened = getOpenedTrace();
  const findings = $derived(opened.report?.findings ?? []);
  const first = $derived(findings.find(({ severity }) => severity !== 'note'));
</script>

{#if first}
  <Notice level="warning">
    <div>
      <span>
        <strong>{plural(findings.length, 'finding')}{findings.length > 1 ? ', first' : ''}:</strong>
        <code>{first.kind}</code>
        {subjectOf(first)}
      </span>
      <button class="link" onclick={() => (opened.place.view = 'findings')}>Show findings</button>
      {#if findings.some(isHiddenBySync)}<span class="action"><SyncButton /></span>{/if}
    </div>
  </Notice>
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    gap: 10px;
  }

  .link {
    flex: none;
  }

  .action :global(button) {
    display: block;
    height: 18px;
    font-size: 11.5px;
    line-height: 1;
  }
</style>
