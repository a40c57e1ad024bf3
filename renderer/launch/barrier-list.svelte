<script lang="ts">
  import { nameOf } from '../../shared/format.ts';
  import type { BarrierDetails, Hazard } from '../../shared/model.ts';
  import CallSite from '../widgets/call-site.svelte';
  import { formatByteRange } from './launch-text.ts';

  interface Props {
    barriers: readonly BarrierDetails[];
    onlaunch: (launch: number) => void;
  }

  const VERBS: Record<Hazard, { earlier: string; now: string }> = {
    'read-after-write': { earlier: 'wrote', now: 'reads' },
    'write-after-read': { earlier: 'read', now: 'may write' },
    'write-after-write': { earlier: 'wrote', now: 'may write again' },
  };

  const { barriers, onlaunch }: Props = $props();
</script>

<ul aria-label="Implied barriers">
  {#each barriers as { hazard, resource, range, waitsOn }, index (index)}
    {const { launch, description, site } = $derived(waitsOn)}
    <li>
      <p>
        Waits on
        {#if launch === null}
          {description}
        {:else}
          <button class="link" onclick={() => onlaunch(launch)}>{description}</button>
        {/if}
      </p>
      <p class="muted">
        It {VERBS[hazard].earlier}
        {#if range}{formatByteRange(range)} of{/if}
        <code>{nameOf(resource)}</code>, which this launch {VERBS[hazard].now} ({hazard.replaceAll('-', ' ')}).
      </p>
      {#if launch === null && site}<CallSite {site} />{/if}
    </li>
  {:else}
    <li class="muted">None: this launch waits on no earlier command.</li>
  {/each}
</ul>

<style>
  li {
    padding: 3px 10px;
    overflow-wrap: anywhere;
  }

  p.muted {
    font-size: 12px;
  }
</style>
