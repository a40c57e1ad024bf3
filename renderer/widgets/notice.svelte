<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    level: 'note' | 'warning' | 'error';
    ondismiss?: () => void;
    children: Snippet;
  }

  const { level, ondismiss, children }: Props = $props();
</script>

<div class={['notice', level]} role={level === 'error' ? 'alert' : 'note'}>
  <span class="sign" aria-hidden="true">{level === 'note' ? 'i' : '!'}</span>
  <div class="message">{@render children()}</div>
  {#if ondismiss}<button class="link" onclick={ondismiss}>Dismiss</button>{/if}
</div>

<style>
  .notice {
    --tone: var(--muted);
    display: flex;
    flex: none;
    align-items: start;
    gap: 8px;
    padding: 4px 10px;
    border-bottom: 1px solid var(--line);
    background: var(--chrome);
  }

  .warning {
    --tone: var(--warning);
    background: var(--warning-fill);
  }

  .error {
    --tone: var(--error);
    background: var(--error-fill);
  }

  .sign {
    flex: none;
    width: 14px;
    margin-top: 2px;
    border-radius: 50%;
    background: var(--tone);
    color: var(--surface);
    font: 700 10px/14px var(--sans);
    text-align: center;
  }

  .error .sign {
    border-radius: 2px;
  }

  .message {
    flex: 1;
    max-height: 12em;
    overflow-y: auto;
    overflow-wrap: anywhere;
  }
</style>
