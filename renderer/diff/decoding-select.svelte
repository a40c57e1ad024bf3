<script lang="ts">
  import { SCALAR_SIZES } from '../../shared/data-type.ts';
  import type { Decoding, Typed } from '../trace/decoding.ts';

  interface Props {
    decoding: Decoding;
    hasLayout: boolean;
    typed: Typed | null;
    hasHex: boolean;
    onchoose: (decoding: Decoding) => void;
  }

  const { decoding, hasLayout, typed, hasHex, onchoose }: Props = $props();
</script>

<select aria-label="Decode as" bind:value={() => decoding, onchoose}>
  {#if hasLayout}<option value="layout">declared layout</option>{/if}
  {#if typed}<option value="typed">{typed.name}</option>{/if}
  {#each Object.keys(SCALAR_SIZES) as scalar (scalar)}<option value={scalar}>as {scalar}</option>{/each}
  {#if hasHex}<option value="hex">as hex</option>{/if}
</select>

<style>
  select {
    max-width: 190px;
  }
</style>
