<!-- @component One buffer of a divergence, opened at its first differing value. -->
<script lang="ts">
  import type { BufferDifference, Divergence } from '../../shared/comparison.ts';
  import { captionsAround } from './captions.ts';
  import RunsDiff from './runs-diff.svelte';

  interface Props {
    divergence: Divergence;
    /** Its output, or one of its inputs. */
    difference: BufferDifference;
    leftName: string;
    rightName: string;
    /** It needs a wide pane. */
    hasHistory?: boolean;
  }

  const { divergence, difference, leftName, rightName, hasHistory = false }: Props = $props();
  const { diff, buffer, variable, examples } = $derived(difference);
  const names = $derived({ left: leftName, right: rightName });
  const isOutput = $derived(difference === divergence.output);
  const target = $derived(examples[0] && { byte: examples[0].offset });
</script>

{#key difference}
  <RunsDiff
    {diff}
    {buffer}
    {variable}
    {names}
    captions={captionsAround(divergence, names, isOutput ? 'after' : 'before')}
    launches={isOutput ? { left: divergence.launch, right: divergence.rightLaunch } : undefined}
    {target}
    {hasHistory}
  />
{/key}
