<script lang="ts">
  import type { Example } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import Placeholder from '../widgets/placeholder.svelte';

  interface Props {
    disabled: boolean;
    onchoose: (example: Example) => void;
  }

  const { disabled, onchoose }: Props = $props();
  const examples = query('listExamples', () => ({}));
</script>

{#if examples.value}
  <ul class="choices">
    {#each examples.value as example (example.id)}
      <li>
        <button {disabled} onclick={() => onchoose(example)}>
          <strong>{example.title}</strong>
          <span class="detail">{example.description}</span>
        </button>
      </li>
    {/each}
  </ul>
{:else}
  <Placeholder loading error={examples.error}>Loading…</Placeholder>
{/if}
