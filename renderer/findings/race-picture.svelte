<!-- @component Two racing threads side by side, with the barriers that are there and the one that is not. -->
<script lang="ts">
  import type { Finding, RacePicture } from '../../shared/findings.ts';
  import { SUBGROUP_SIZES } from '../../shared/replay.ts';
  import { formatCoordinates } from '../../shared/thread-text.ts';
  import DebugButton from './debug-button.svelte';
  import { raceRows } from './race-rows.ts';

  const { finding, race }: { finding: Finding; race: RacePicture } = $props();
  const { accesses, element, extent, hiddenFromSubgroupSize: hiddenFrom } = $derived(race);
  const isAcross = $derived(accesses[0].workgroup.join() !== accesses[1].workgroup.join());
  const rows = $derived(raceRows(race));

  function textOf(line: number): string {
    return finding.locations.find((location) => location.line === line)?.text.trim() ?? '';
  }
</script>

<figure aria-label="Racing threads">
  <div class="row">
    {#each isAcross ? accesses : [accesses[0]] as { workgroup }, side (side)}
      <span class="workgroup" style:grid-column={isAcross ? side + 2 : '2 / 4'}>
        Workgroup {formatCoordinates(workgroup, extent?.workgroups)}
      </span>
    {/each}
    {#each accesses as { local }, side (side)}
      <strong style:grid-column={side + 2}>Thread {formatCoordinates(local, extent?.threads)}</strong>
    {/each}
  </div>
  <ol>
    {#each rows as row, index (index)}
      <li class="row">
        <span class="muted number line">
          {row.kind === 'access' || row.kind === 'barrier' ? `line ${row.line}` : ''}
        </span>
        {#if row.kind === 'access'}
          <div class={['access', finding.severity]} style:grid-column={row.side + 2}>
            <p>{accesses[row.side].action} <code><strong>{element}</strong></code></p>
            <code class="muted text" title={textOf(row.line)}>{textOf(row.line)}</code>
          </div>
        {:else if row.kind === 'barrier'}
          <p class={['rule', { weak: row.isWeak }]}>
            <span>
              <code>{row.name}()</code>
              {row.effect}
            </span>
          </p>
        {:else if row.kind === 'missing'}
          <p class="rule missing"><span><code>{row.name}()</code> is missing</span></p>
        {:else}
          <p class="rule wrap"><span>the loop’s next iteration</span></p>
        {/if}
      </li>
    {/each}
  </ol>
  <div class="row">
    {#each accesses as access, side (side)}
      <span style:grid-column={side + 2}><DebugButton {finding} thread={access} line={access.line} /></span>
    {/each}
  </div>
  {#if isAcross}
    <figcaption class="muted">The threads are in different workgroups, which no barrier orders.</figcaption>
  {:else if hiddenFrom !== null}
    <figcaption class="muted">
      The threads share a subgroup on {hiddenFrom === SUBGROUP_SIZES[0]
        ? 'every GPU'
        : `GPUs with subgroups of ${hiddenFrom} or more`}, where the race tends to stay hidden.
    </figcaption>
  {/if}
</figure>

<style>
  figure {
    --margin: 56px;
    flex: 0 1 470px;
    min-width: 0;
    margin: 0;
  }

  .row {
    display: grid;
    grid-template-columns: var(--margin) minmax(0, 1fr) minmax(0, 1fr);
    align-items: center;
    row-gap: 4px;
    text-align: center;
  }

  .workgroup {
    margin: 0 4px;
    border-radius: 3px;
    background: var(--hover);
    color: var(--muted);
  }

  ol {
    position: relative;
    display: grid;
    gap: 10px;
    margin: 4px 0;
    padding: 12px 0;
    isolation: isolate;
  }

  /* The two threads, as the edges of one box. */
  ol::before {
    position: absolute;
    inset: 0 calc((100% - var(--margin)) / 4) 0 calc(var(--margin) + (100% - var(--margin)) / 4);
    z-index: -1;
    border-inline: 2px solid var(--line);
    content: '';
  }

  .line {
    padding-right: 6px;
    font-size: 11.5px;
  }

  .access {
    display: grid;
    margin: 0 4px;
    padding: 4px 8px;
    border: 1px solid var(--line);
    border-radius: 4px;
    background: var(--chrome);
    overflow-wrap: anywhere;
  }

  .text {
    max-height: 3lh;
    overflow: hidden;
  }

  .access.error {
    border-color: var(--error);
    background: var(--error-fill);
  }

  .access.warning {
    border-color: var(--warning);
    background: var(--warning-fill);
  }

  .rule {
    --rule: 2px solid var(--muted);
    display: flex;
    grid-column: 2 / 4;
    align-items: center;
    margin: 0 4px;
  }

  .rule::before,
  .rule::after {
    flex: 1;
    border-top: var(--rule);
    content: '';
  }

  .rule span {
    padding: 0 8px;
    background: var(--surface);
  }

  .weak,
  .wrap {
    --rule: 1px solid var(--line);
    color: var(--muted);
  }

  .missing {
    --rule: 2px dashed var(--error);
    color: var(--error);
  }

  figcaption {
    margin: 10px 0 0 var(--margin);
    text-align: center;
  }
</style>
