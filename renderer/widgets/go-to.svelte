<!-- @component A field that takes a whole number on Enter, or one for each axis of a shape. -->
<script lang="ts">
  import { formatShape, indexIn, parseAxes, type Shape } from '../../shared/shape.ts';

  interface Props {
    label: string;
    max?: number;
    shape?: Shape;
    ongo: (target: number) => void;
  }

  const { label, max, shape, ongo }: Props = $props();
  let target = $state<number | null>(null);
  let text = $state('');
  const coordinates = $derived(parseAxes(text) ?? []);
  const index = $derived(coordinates.length === 1 ? (coordinates[0] ?? null) : indexIn(shape ?? [0], coordinates));
  const problem = $derived(index === null ? `Give an index, or coordinates within ${formatShape(shape ?? [])}.` : '');

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    const wanted = shape ? index : target;
    if (wanted !== null) ongo(wanted);
  }
</script>

<form {onsubmit}>
  {#if shape}
    <input
      aria-label={label}
      placeholder={label}
      bind:value={text}
      {@attach (input) => input.setCustomValidity(problem)}
    />
  {:else}
    <input type="number" min="0" {max} aria-label={label} placeholder={label} bind:value={target} />
  {/if}
</form>

<style>
  input {
    display: block;
    width: 96px;
    appearance: textfield;
  }

  input::-webkit-inner-spin-button {
    display: none;
  }
</style>
