<!-- @component One buffer in two runs, opened at its first differing value. -->
<script lang="ts">
  import type { BufferView } from '../../shared/api.ts';
  import type { BufferDifference, Divergence } from '../../shared/comparison.ts';
  import BufferDiff from '../diff/buffer-diff.svelte';
  import type { SelectedElement } from '../diff/selected-element.ts';

  interface Props {
    divergence: Divergence;
    /** Its output, or one of its inputs. */
    difference: BufferDifference;
    leftName: string;
    rightName: string;
  }

  const { divergence, difference, leftName, rightName }: Props = $props();
  const { diff, buffer, variable, examples } = $derived(difference);
  const target = $derived(examples[0] && { byte: examples[0].offset });
  let bufferDiff = $state<ReturnType<typeof BufferDiff>>();

  export function selection(): SelectedElement | undefined {
    return bufferDiff?.selection();
  }

  function typeName(view: BufferView): string {
    return view.as === 'scalar' ? `array<${view.scalar}>` : 'kernel’s type';
  }

  function caption(name: string, launch: number | null): string {
    return launch === null ? name : `${name} ${difference === divergence.output ? 'after' : 'before'} launch ${launch}`;
  }
</script>

{#key difference}
  <BufferDiff
    bind:this={bufferDiff}
    sides={diff}
    between="runs"
    {buffer}
    name={variable}
    typed={diff.view.as === 'hex' ? null : { name: typeName(diff.view), view: diff.view }}
    leftCaption={caption(leftName, divergence.launch)}
    rightCaption={caption(rightName, divergence.rightLaunch)}
    {target}
  />
{/key}
