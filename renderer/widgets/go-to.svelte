<!-- @component A field that takes a whole number on Enter. -->
<script lang="ts">
  interface Props {
    label: string;
    max?: number;
    ongo: (target: number) => void;
  }

  const { label, max, ongo }: Props = $props();
  let target = $state<number | null>(null);

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    if (target !== null) ongo(target);
  }
</script>

<form {onsubmit}>
  <input type="number" min="0" {max} aria-label={label} placeholder={label} bind:value={target} />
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
