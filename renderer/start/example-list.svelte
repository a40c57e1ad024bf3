<script lang="ts">
  import type { Example } from '../../shared/model.ts';

  interface Props {
    examples: readonly Example[];
    disabled: boolean;
    onchoose: (example: Example) => void;
  }

  const { examples, disabled, onchoose }: Props = $props();
</script>

<ul class="choices">
  {#each examples as example (example.id)}
    <li>
      <button {disabled} onclick={() => onchoose(example)}>
        <strong>{example.title}</strong>
        {#if example.report !== null}<span class="tag">{example.report}</span>{/if}
        <span class="detail">{example.description}</span>
      </button>
    </li>
  {/each}
</ul>
