<!-- @component What bounds one kernel in each variant, the lines to blame, and the figures behind it. -->
<script lang="ts">
  import { ROOFS } from '../../shared/bounds.ts';
  import { formatAmount, formatRoof, formatShare, labelledFigures } from '../../shared/bounds-text.ts';
  import { describeLine, inKernel } from '../../shared/findings.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import TableSection from './table-section.svelte';
  import VariantName from './variant-name.svelte';
  import type { KernelGroup, LineVisit } from './variants.ts';
  import Prose from '../widgets/prose.svelte';

  const MOST_USES = 4;

  const { group, online }: { group: KernelGroup; online: (visit: LineVisit) => void } = $props();
  const { colorOf } = getOpenedTrace();
  const { name } = $derived(group[0].times);
</script>

<TableSection title="Bound" note="Of {name}. Shares are derived from counted work and measured times." isWhole>
  <tbody style:--swatch="var({colorOf(name)})">
    {#each group as { variant, times }, index (index)}
      {const { evidence, advice, compiled } = $derived(times)}
      {const { roofs, edited } = $derived(variant)}
      {#if evidence}
        <tr>
          <td class="variant"><VariantName {variant} /></td>
          <td>
            <p class={{ named: times.bound }}>
              {evidence.summary}
              {#if times.doubt !== null}<span class="tag warning" title={times.doubt}>time in doubt</span>{/if}
            </p>
            {#if advice}<p><Prose text={advice} /></p>{/if}
            {#if evidence.roof && evidence.lines.length > 0}
              <ol aria-label="Lines to blame">
                {#each evidence.lines as blamed, rank (rank)}
                  <li>
                    <button class="link" onclick={() => online({ line: inKernel(blamed)?.line, edited })}>
                      {describeLine(blamed)}
                    </button>
                    <span class="muted">{formatShare(blamed.share)} of {ROOFS[evidence.roof].title}</span>
                    <code class="clip" title={blamed.text.trim()}>{blamed.text.trim()}</code>
                  </li>
                {/each}
              </ol>
            {/if}
            <dl>
              {#if roofs}
                {#each evidence.uses.slice(0, MOST_USES) as { roof, asked, share } (roof)}
                  <dt>{ROOFS[roof].title}</dt>
                  <dd
                    class="use"
                    style:--share="{100 * (share ?? 0)}%"
                    title="{formatAmount(asked, ROOFS[roof].unit)} counted"
                  >
                    {formatShare(share ?? 0)} of {formatRoof(roofs, roof)}
                  </dd>
                {/each}
              {/if}
              {#each labelledFigures(evidence, compiled) as [label, figures] (label)}
                <dt>{label}</dt>
                <dd>{figures}</dd>
              {/each}
            </dl>
          </td>
        </tr>
      {/if}
    {/each}
  </tbody>
</TableSection>

<style>
  .variant {
    width: 1%;
  }

  td + td {
    max-width: 0;
  }

  .named {
    font-weight: 600;
  }

  ol,
  dl {
    margin: 6px 0 2px;
    padding: 0;
  }

  li {
    display: flex;
    align-items: baseline;
    gap: 8px;
    white-space: nowrap;
  }

  li > :not(code) {
    flex: none;
  }

  dl {
    display: grid;
    grid-template-columns: max-content 1fr;
    gap: 1px 12px;
    font-variant-numeric: tabular-nums;
  }

  dt {
    color: var(--muted);
  }

  dt::first-letter {
    text-transform: uppercase;
  }

  dd {
    margin: 0;
  }

  .use::before {
    display: inline-block;
    width: 100px;
    height: 8px;
    margin-right: 8px;
    background: linear-gradient(to right, var(--swatch) var(--share), var(--line) 0);
    content: '';
  }
</style>
