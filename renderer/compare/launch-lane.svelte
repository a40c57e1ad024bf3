<!-- @component One run's launches in columns, with a line where a submit begins. -->
<script lang="ts">
  import { formatDuration } from '../../shared/format.ts';
  import type { LaunchRow } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import type { ComparedSide } from './compared-side.ts';

  interface Props {
    side: ComparedSide;
    /** For each column; null where this run has none. */
    launches: readonly (number | null)[];
  }

  const MOST_SUBMITS = 4000;

  const { side, launches }: Props = $props();
  const { address, software, colorOf } = $derived(side.run);
  const present = $derived(launches.filter((launch) => launch !== null));
  const [first, last] = $derived([present[0], present.at(-1)]);

  const page = query('listLaunches', () =>
    first === undefined ? null : { ...address, start: first, count: present.length },
  );
  const longestNs = $derived(Math.max(1, ...(page.value ?? []).map(({ durationNs }) => durationNs ?? 0)));

  const head = query('getLaunch', () => (first === undefined ? null : { ...address, launch: first }));
  const tail = query('getLaunch', () => (last === undefined ? null : { ...address, launch: last }));
  const timeline = query('getTimeline', () =>
    head.value && tail.value
      ? { ...address, fromNs: head.value.submit.timeNs - 1, toNs: tail.value.submit.timeNs + 1, buckets: MOST_SUBMITS }
      : null,
  );
  const submitStarts = $derived(new Set(timeline.value?.submits.map(({ launch }) => launch)));

  function describe({ launch, kernel, status, durationNs }: LaunchRow): string {
    const time = durationNs === null ? 'not timed' : `${formatDuration(durationNs)}${software ? ' (software)' : ''}`;
    return `Launch ${launch}: ${kernel}, ${status === 'ran' ? time : status}`;
  }
</script>

<div class="lane" role="group" aria-label="Launches of {side.name}">
  {#if page.error !== undefined}
    <Placeholder error={page.error} />
  {:else}
    {#each launches as launch, column (column)}
      {const row = $derived(launch === null ? undefined : page.value?.[launch - (first ?? 0)])}
      {#if row}
        <button
          class={{ submit: submitStarts.has(row.launch) }}
          tabindex="-1"
          title={describe(row)}
          aria-label={describe(row)}
          disabled={!side.showLaunch}
          onclick={() => side.showLaunch?.(row.launch)}
        >
          {#if row.status !== 'ran'}
            <span class="refused">✕</span>
          {:else}
            <span
              class={['bar', { untimed: row.durationNs === null }]}
              style:--color="var({colorOf(row.kernel)})"
              style:height="{row.durationNs === null ? 40 : (100 * row.durationNs) / longestNs}%"
            ></span>
          {/if}
        </button>
      {:else}
        <span class={{ absent: launch === null }} title={launch === null ? 'Only in the other run' : undefined}></span>
      {/if}
    {/each}
  {/if}
</div>

<style>
  .lane {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    height: 100%;
  }

  button {
    position: relative;
    display: flex;
    align-items: end;
    justify-content: center;
    height: 100%;
    padding: 9px 1px 0 0;
    border: 0;
    border-radius: 0;
    opacity: 1;
  }

  button:not(:enabled:hover) {
    background: none;
  }

  .submit::before {
    position: absolute;
    inset: 2px auto auto 0;
    height: 6px;
    border-left: 1.5px solid var(--event-submit);
    content: '';
  }

  .bar {
    flex: 1;
    min-height: 3px;
    background: var(--color);
  }

  .untimed {
    border: 1px solid var(--color);
    background: none;
  }

  .refused {
    color: var(--error);
  }

  .absent {
    background: repeating-linear-gradient(135deg, var(--line) 0 1px, transparent 1px 4px);
  }
</style>
