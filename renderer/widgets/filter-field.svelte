<!-- @component A bar for a filter in the language of shared/filter.ts. -->
<script lang="ts">
  interface Props {
    label: string;
    fields: readonly string[];
    /** Follows the typing after a pause, since a search may read a million rows. */
    value: string;
  }

  const PAUSE_MS = 150;

  let { label, fields, value = $bindable() }: Props = $props();
  let typed = $derived(value);
  const prefixes = $derived(fields.map((field) => `${field}:`).join(' '));

  $effect(() => {
    const text = typed;
    const timer = setTimeout(() => (value = text), PAUSE_MS);
    return () => clearTimeout(timer);
  });
</script>

<div>
  <input
    type="search"
    maxlength="200"
    spellcheck="false"
    aria-label={label}
    placeholder="Filter by {fields.join(', ')}"
    title="Every word must match. To tie a word to one field, start it with {prefixes}"
    bind:value={typed}
  />
</div>

<style>
  div {
    flex: none;
    padding: 4px 6px;
    border-bottom: 1px solid var(--line-soft);
  }

  input {
    display: block;
    width: 100%;
    text-overflow: ellipsis;
  }
</style>
