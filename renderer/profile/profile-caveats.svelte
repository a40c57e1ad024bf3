<!-- @component What a reader must know before any of a profile's times. -->
<script lang="ts">
  import { describeAdapter } from '../../shared/format.ts';
  import type { Profile } from '../../shared/profile.ts';
  import { describeDoubts, describeOutputs, nameOfVariant } from '../../shared/ratio-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';

  const { profile }: { profile: Profile } = $props();
  const { backends, hardware } = $derived(profile);
  const unverified = $derived(backends.filter(({ verified }) => !verified));
  const software = $derived(backends.find(({ adapter }) => adapter.software));
  const doubts = $derived(describeDoubts(profile));
  const opened = getOpenedTrace();
  const caveats = $derived(
    backends.flatMap((variant) =>
      variant.edited ? [] : [opened.backendOf(variant)?.caveat, variant.math && `It used ${variant.math} math.`],
    ),
  );
</script>

{#each unverified as variant (variant)}
  <Notice level={variant.matchesRecording === null ? 'warning' : 'error'}>
    <strong>{nameOfVariant(variant)}: {describeOutputs(variant)}.</strong>
    <Prose text={variant.verdict} />
  </Notice>
{/each}
{#if software}
  <Notice level="warning"><strong>{software.backend} ran on a software adapter.</strong> {SOFTWARE_CAVEAT}</Notice>
{/if}
{#if hardware && !hardware.sameGpu}<Notice level="warning">{hardware.note}</Notice>{/if}
<Notice level="note">
  {#if hardware?.sameGpu}
    {hardware.note}
  {:else if !hardware && backends[0]}
    Measured on {describeAdapter(backends[0].adapter)}.
  {/if}
  {#if unverified.length === 0}Outputs verified against the recording.{/if}
  {caveats.filter(Boolean).join(' ')}
</Notice>
{#if doubts.length > 0}
  <Notice level="warning">
    {#each doubts as doubt (doubt)}<div><Prose text={doubt} /></div>{/each}
  </Notice>
{/if}
