<script lang="ts">
  import { describeAdapter, plural } from '../../shared/format.ts';
  import type { BackendProfile, Profile } from '../../shared/profile.ts';
  import { describeTimeCheck } from '../../shared/ratio-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import TableSection from './table-section.svelte';
  import VariantName from './variant-name.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    profile: Profile;
    /** Where the link to a run leads. */
    launch: number;
  }

  const { profile, launch }: Props = $props();
  const opened = getOpenedTrace();

  /** A deleted run's number may have gone to a later one. */
  function hasRun({ run }: BackendProfile): boolean {
    return opened.summary.runs.some(({ id, startedAt }) => id === run && startedAt <= profile.madeAt);
  }
</script>

<TableSection title="Measured on" note="Each was replayed once more, to check its outputs against the recording.">
  <tbody>
    {#each profile.backends as variant (variant)}
      {const { adapter, repeats, warmedUp, verified, verdict, run } = $derived(variant)}
      <tr>
        <td><VariantName {variant} /></td>
        <td class="facts">
          <p>
            {describeAdapter(adapter)};
            {warmedUp ? `${plural(repeats, 'repeat')} after a warm-up` : 'one pass, too slow to repeat'}.
          </p>
          <p class="muted">
            {verified ? 'Verified.' : 'Not verified.'}
            <Prose text={verdict} />
            {describeTimeCheck(profile, variant)}
            {#if hasRun(variant)}
              <button class="link" onclick={() => opened.place.showLaunch(launch, run)}>Show run {run}</button>
            {/if}
          </p>
        </td>
      </tr>
    {/each}
  </tbody>
</TableSection>

<style>
  .facts {
    overflow-wrap: anywhere;
  }
</style>
