<script lang="ts">
  import { formatBytes, formatCount, nameOf } from '../../shared/format.ts';
  import type { BindingDetails } from '../../shared/model.ts';
  import { slotOf } from '../trace/launch-text.ts';

  interface Props {
    bindings: readonly BindingDetails[];
    selected: BindingDetails | undefined;
    onselect: (binding: BindingDetails) => void;
  }

  const { bindings, selected, onselect }: Props = $props();
  const id = $props.id();
</script>

<div role="radiogroup" aria-label="Bindings">
  {#each bindings as binding (slotOf(binding))}
    {const { name, typeName, kind, access, resource, range } = $derived(binding)}
    <label title="Binding {binding.binding} of group or set {binding.group}">
      <input
        type="radio"
        name={id}
        checked={binding === selected}
        disabled={kind === 'sampler'}
        onclick={() => onselect(binding)}
      />
      <code class="muted">{slotOf(binding)}</code>
      <span class="variable">
        {#if name === null}
          <span class="muted">not used by the kernel</span>
        {:else}
          <code><strong>{name}</strong>{typeName === null ? '' : `: ${typeName}`}</code>
        {/if}
      </span>
      <span class={['tag', { writable: access !== 'read' }]}>{access}</span>
      <span class="resource muted">
        {kind}{range ? ' buffer' : ''}
        <code>{nameOf(resource)}</code>{#if range}, {formatBytes(range.size)}{/if}
        {#if range?.offset}from byte {formatCount(range.offset)}{/if}
      </span>
    </label>
  {:else}
    <p class="muted">None.</p>
  {/each}
</div>

<style>
  label,
  p {
    padding: 3px 10px;
  }

  label {
    position: relative;
    display: grid;
    grid-template-columns: auto minmax(0, 1fr) auto;
    align-items: baseline;
    column-gap: 8px;
    overflow-wrap: anywhere;
  }

  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    appearance: none;
    outline-width: 1px;
  }

  input:enabled {
    cursor: pointer;
  }

  label:has(:enabled):hover {
    background: var(--chrome);
  }

  label:has(input:enabled:checked) {
    background: var(--selected);
    box-shadow: inset 2px 0 var(--accent);
  }

  .tag {
    background: none;
    padding: 0;
  }

  .writable {
    color: var(--changed);
    font-weight: 600;
  }

  .resource {
    grid-column: 2 / -1;
    font-size: 11.5px;
  }
</style>
