<script lang="ts">
  import { formatByteRange, nameOf } from '../../shared/format.ts';
  import type { BarrierDetails, Hazard } from '../../shared/model.ts';
  import CallSite from '../widgets/call-site.svelte';

  interface Props {
    barriers: readonly BarrierDetails[];
    onlaunch: (launch: number) => void;
  }

  const THIS_LAUNCH: Record<Hazard, string> = {
    'read-after-write': 'reads',
    'write-after-read': 'may write',
    'write-after-write': 'may write again',
  };

  const { barriers, onlaunch }: Props = $props();
  const commands = $derived(new Map(barriers.map(({ waitsOn }) => [waitsOn.position, waitsOn])));

  /** A writable binding implies a barrier whether or not the kernel stores to it. */
  function earlierAccess({ hazard, waitsOn }: BarrierDetails): string {
    if (hazard === 'write-after-read') return 'read';
    return waitsOn.launch === null ? 'wrote' : 'may have written';
  }
</script>

<ul aria-label="Implied barriers">
  {#each commands as [position, { launch, description, site }] (position)}
    <li>
      <p>
        Waits on
        {#if launch === null}
          {description}
        {:else}
          <button class="link" onclick={() => onlaunch(launch)}>{description}</button>
        {/if}
      </p>
      {#each barriers.filter(({ waitsOn }) => waitsOn.position === position) as barrier (barrier)}
        {const { hazard, resource, range } = $derived(barrier)}
        <p class="muted">
          It {earlierAccess(barrier)}
          {range ? `${formatByteRange(range)} of buffer` : 'texture'}
          <code>{nameOf(resource)}</code>, which this launch {THIS_LAUNCH[hazard]} ({hazard.replaceAll('-', ' ')}).
        </p>
      {/each}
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
    margin-top: 2px;
    font-size: 12px;
  }
</style>
