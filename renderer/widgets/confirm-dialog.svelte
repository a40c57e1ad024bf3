<!-- @component Asks before something that cannot be undone. Enter and Escape both decline. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    question: string;
    /** The text of the button that agrees. */
    action: string;
    onconfirm: () => void;
    onclose: () => void;
    /** What would be lost. */
    children: Snippet;
  }

  const { question, action, onconfirm, onclose, children }: Props = $props();
</script>

<dialog role="alertdialog" aria-label={question} {onclose} {@attach (dialog) => dialog.showModal()}>
  <form method="dialog">
    <h2>{question}</h2>
    <div>{@render children()}</div>
    <footer>
      <button>Cancel</button>
      <button class="destructive" onclick={onconfirm}>{action}</button>
    </footer>
  </form>
</dialog>

<style>
  dialog {
    width: 440px;
    padding: 16px;
    white-space: normal;
  }

  form,
  div {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 10px;
    overflow-wrap: anywhere;
  }

  h2 {
    font-size: 13.5px;
  }

  footer {
    display: flex;
    justify-content: end;
    gap: 6px;
  }

  .destructive {
    border-color: var(--error);
    background: var(--error-fill);
    color: var(--error);
    font-weight: 600;
  }
</style>
