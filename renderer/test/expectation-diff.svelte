<!-- @component Actual against expected, opened at the first value that breaks the rule. -->
<script lang="ts">
  import type { Expectation } from '../../shared/pipeline.ts';
  import BufferDiff from '../diff/buffer-diff.svelte';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';

  const { expectation }: { expectation: Expectation } = $props();
  const { path: trace } = getOpenedTrace();
  const { actual, expected, scalar, size, examples } = $derived(expectation);

  const end = { run: RECORDING_RUN, at: 'end' } as const;
  const other = $derived({ trace, buffer: expected.id, offset: 0 });
  const target = $derived(examples[0] && { byte: examples[0].offset });
</script>

<BufferDiff
  sides={{ trace, buffer: actual.id, offset: 0, size, left: end, right: end, other }}
  between="runs"
  buffer={actual}
  name={null}
  typed={{ name: `array<${scalar}>`, view: { as: 'scalar', scalar } }}
  leftCaption="Actual: {actual.label}"
  rightCaption="Expected: {expected.label}"
  {target}
/>
