<!-- @component Actual against expected, opened at the first value that breaks the rule. -->
<script lang="ts">
  import { SCALAR_SIZES } from '../../shared/data-type.ts';
  import type { Expectation } from '../../shared/pipeline.ts';
  import DiffWithHistory from '../diff/diff-with-history.svelte';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';

  const { expectation, index }: { expectation: Expectation; index: number } = $props();
  const { path: trace } = getOpenedTrace();
  const { actual, expected, scalar, size, examples, packings, values, expectedValues } = $derived(expectation);

  const end = { run: RECORDING_RUN, at: 'end' } as const;
  const other = $derived({ trace, buffer: expected.id, offset: 0 });
  const width = $derived(SCALAR_SIZES[scalar]);
  // An older trace does not say how its buffers are padded, so they are shown as the kernel has them.
  const range = $derived(
    packings ? { size: width * Math.ceil(Math.max(values, expectedValues)), expectation: index } : { size },
  );
  const target = $derived.by(() => {
    if (examples[0]) return { byte: packings ? examples[0].index * width : examples[0].offset };
    return packings && values !== expectedValues ? { byte: width * Math.min(values, expectedValues) } : undefined;
  });
</script>

<DiffWithHistory
  sides={{ trace, buffer: actual.id, offset: 0, left: end, right: end, other, ...range }}
  between="runs"
  buffer={actual}
  name={null}
  typed={{ name: `array<${scalar}>`, view: { as: 'scalar', scalar } }}
  leftCaption="Actual: {actual.label}"
  rightCaption="Expected: {expected.label}"
  {target}
  histories={[{ title: 'History', side: 'left' }]}
/>
