<!-- @component One buffer in two runs, with the history of its selected row in each. -->
<script lang="ts">
  import type { BufferView, Diff } from '../../shared/api.ts';
  import type { ObjectRef } from '../../shared/model.ts';
  import DiffWithHistory from '../diff/diff-with-history.svelte';
  import type { Side } from './alignment.ts';
  import type { Captions } from './captions.ts';

  interface Props {
    diff: Diff;
    buffer: ObjectRef;
    variable: string | null;
    names: Captions;
    captions: Captions;
    /** Those whose output it is. */
    launches?: Readonly<Record<Side, number | null>>;
    target?: { readonly byte: number };
    hasHistory: boolean;
  }

  const { diff, buffer, variable, names, captions, launches, target, hasHistory }: Props = $props();
  const histories = $derived(
    (hasHistory ? (['left', 'right'] as const) : []).map((side) => ({
      title: `History in ${names[side]}`,
      side,
      launch: launches?.[side],
    })),
  );

  function typeName(view: BufferView): string {
    return view.as === 'scalar' ? `array<${view.scalar}>` : 'kernel’s type';
  }
</script>

<DiffWithHistory
  sides={diff}
  between="runs"
  {buffer}
  name={variable}
  typed={diff.view.as === 'hex' ? null : { name: typeName(diff.view), view: diff.view }}
  leftCaption={captions.left}
  rightCaption={captions.right}
  {target}
  {histories}
  isBeside
/>
