<script lang="ts">
  import { messageOf } from '../../shared/errors.ts';
  import type { Finding } from '../../shared/findings.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';

  const { finding, suppressionsFile }: { finding: Finding; suppressionsFile: string } = $props();
  const opened = getOpenedTrace();
  let reason = $state('');
  let isSaving = $state(false);
  let error = $state<string>();

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    isSaving = true;
    try {
      await opened.checks.suppress(finding, reason.trim());
      // On to the next finding.
      opened.place.finding = undefined;
    } catch (failure) {
      error = messageOf(failure);
    }
    isSaving = false;
  }
</script>

<form {onsubmit}>
  <input type="text" aria-label="Reason" placeholder="Why this finding is acceptable" bind:value={reason} />
  <button disabled={reason.trim() === '' || isSaving}>Suppress</button>
  <p class="muted">Adds it to <code>{suppressionsFile}</code>.</p>
</form>
{#if error !== undefined}<Notice level="error"><Prose text={error} /></Notice>{/if}

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 4px 6px;
    padding-top: 14px;
    border-top: 1px solid var(--line-soft);
  }

  p {
    grid-column: 1 / -1;
    font-size: 12px;
    overflow-wrap: anywhere;
  }
</style>
