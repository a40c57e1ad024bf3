<!-- @component What the program recorded just before a launch, and what it should have. -->
<script lang="ts">
  import { formatByteRange, formatCount, nameOf } from '../../shared/format.ts';
  import type { LaunchDetails } from '../../shared/model.ts';
  import { describeDependency } from '../../shared/synchronization.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import CallSite from '../widgets/call-site.svelte';

  const { launch, onlaunch }: { launch: LaunchDetails; onlaunch: (launch: number) => void } = $props();
  const opened = getOpenedTrace();
  const { commands, omitted } = $derived(launch.synchronization);
  const hazards = $derived(
    (opened.report?.findings ?? []).flatMap((finding) =>
      finding.unordered
        .filter(({ earlier, later }) => earlier.launch === launch.launch || later.launch === launch.launch)
        .map((pair) => ({ ...pair, kind: finding.kind })),
    ),
  );
</script>

<ul aria-label="Synchronization">
  {#each hazards as pair (pair)}
    {const { kind, hazard, earlier, later, add } = $derived(pair)}
    {const isLater = $derived(later.launch === launch.launch)}
    {const other = $derived(isLater ? earlier : later)}
    <li>
      <p>
        <button class="link" onclick={() => (opened.place.view = 'findings')}>
          <span class="tag error">{kind}</span>
        </button>
        Nothing orders it {isLater ? 'after' : 'before'}
        {#if other.launch === null}
          the {other.description}
        {:else}
          <button class="link" onclick={() => onlaunch(other.launch ?? 0)}>{other.description}</button>
        {/if}
        ({hazard.replaceAll('-', ' ')}).
      </p>
      {#if add}<p class="muted">Needs {describeDependency(add)}</p>{/if}
    </li>
  {/each}
  {#if omitted > 0}<li class="muted">{formatCount(omitted)} earlier ones are not shown.</li>{/if}
  {#each commands as { position, description, site, dependencies } (position)}
    <li>
      <p class="title">{description}</p>
      {#each dependencies as dependency (dependency)}
        {const { resource, range } = $derived(dependency)}
        <p class="muted">
          {describeDependency(dependency)}
          {#if resource}on {range ? `${formatByteRange(range)} of` : ''} <code>{nameOf(resource)}</code>{/if}
        </p>
      {/each}
      {#if site}<CallSite {site} />{/if}
    </li>
  {:else}
    <li class="muted">No barrier, signal or wait since {launch.launch > 0 ? 'the launch before' : 'the start'}.</li>
  {/each}
</ul>

<style>
  li {
    padding: 3px 10px;
    overflow-wrap: anywhere;
  }

  .title::first-letter {
    text-transform: uppercase;
  }

  p.muted {
    margin-top: 2px;
    font-size: 12px;
  }
</style>
