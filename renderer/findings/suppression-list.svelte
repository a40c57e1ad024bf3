<!-- @component Entries of the suppressions files, each of which can be removed. -->
<script lang="ts">
  import type { ListedSuppression } from '../../shared/api.ts';
  import { messageOf } from '../../shared/errors.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import ConfirmDialog from '../widgets/confirm-dialog.svelte';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';

  const { only = () => true }: { only?: (listed: ListedSuppression) => boolean } = $props();
  const opened = getOpenedTrace();
  const all = query('listSuppressions', () => ({ trace: opened.path }));
  let removing = $state.raw<ListedSuppression>();
  let failure = $state<string>();
  const error = $derived(failure ?? all.error);

  function remove(listed: ListedSuppression): void {
    failure = undefined;
    opened.removeSuppression(listed).catch((cause: unknown) => (failure = messageOf(cause)));
  }
</script>

{#if error !== undefined}<Notice level="error"><Prose text={error} /></Notice>{/if}
<ul aria-label="Suppressions">
  {#each all.value?.filter(only) ?? [] as listed, index (index)}
    <li>
      <pre>{listed.text}</pre>
      <button onclick={() => (removing = listed)}>Remove suppression…</button>
      <span class="muted clip" title={listed.file}>{listed.file}</span>
    </li>
  {:else}
    {#if all.value}<li class="muted">There is no entry.</li>{/if}
  {/each}
</ul>
{#if removing}
  {const listed = $derived(removing)}
  <ConfirmDialog
    question="Remove this suppression?"
    action="Remove"
    onconfirm={() => remove(listed)}
    onclose={() => (removing = undefined)}
  >
    <pre>{listed.text}</pre>
    <p>It is taken out of <code>{listed.file}</code>, and all that it hid is reported again.</p>
  </ConfirmDialog>
{/if}

<style>
  ul {
    max-height: 60vh;
    overflow: auto;
  }

  li {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 2px 10px;
    padding: 6px 0;
  }

  li + li {
    border-top: 1px solid var(--line-soft);
  }

  span {
    grid-column: 1 / -1;
    font-size: 12px;
  }
</style>
