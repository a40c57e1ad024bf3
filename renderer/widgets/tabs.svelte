<script lang="ts" module>
  export interface Tab<Id> {
    readonly id: Id;
    readonly title: string;
    readonly badge?: { readonly text: string; readonly level: 'note' | 'warning' | 'error' };
  }
</script>

<script lang="ts" generics="Id extends string">
  interface Props {
    label: string;
    tabs: readonly Tab<Id>[];
    selected: Id;
    onselect: (id: Id) => void;
  }

  const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

  const { label, tabs, selected, onselect }: Props = $props();
  let list: HTMLElement;

  function step(from: number, key: string): void {
    const by = KEY_STEPS[key];
    if (by === undefined) return;
    const next = list.querySelectorAll('button')[(from + by + tabs.length) % tabs.length];
    next?.focus();
    next?.click();
  }
</script>

<div role="tablist" aria-label={label} bind:this={list}>
  {#each tabs as { id, title, badge }, index (id)}
    <button
      role="tab"
      aria-selected={id === selected}
      tabindex={id === selected ? 0 : -1}
      onclick={() => onselect(id)}
      onkeydown={({ key }) => step(index, key)}
    >
      {title}
      {#if badge}<span class={['tag', badge.level]}>{badge.text}</span>{/if}
    </button>
  {/each}
</div>

<style>
  div {
    display: flex;
    align-self: stretch;
  }

  button {
    display: flex;
    align-items: center;
    gap: 6px;
    height: auto;
    padding: 0 clamp(4px, 0.75vw, 12px);
    border: 0;
    border-radius: 0;
    background: none;
    color: var(--muted);
    font-weight: 500;
  }

  button:hover,
  [aria-selected='true'] {
    color: var(--text);
  }

  [aria-selected='true'] {
    box-shadow: inset 0 -2px var(--accent);
  }
</style>
