<!-- @component Each kernel's FLOP/s against its intensity, under the roofs of device memory and arithmetic. -->
<script lang="ts">
  import type { Roofs } from '../../shared/bounds.ts';
  import { describeRoofs, formatAmount, formatRoof, peakFlops } from '../../shared/bounds-text.ts';
  import { plural } from '../../shared/format.ts';
  import type { KernelProfile } from '../../shared/profile.ts';
  import { nameOfVariant } from '../../shared/ratio-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';

  interface Props {
    backend: string;
    roofs: Roofs;
    /** That backend's, with and without edits. */
    kernels: readonly KernelProfile[];
    selected: string;
    onselect: (kernel: string) => void;
  }

  const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [230, 90, 24, 10, 38];
  const MOST_TICKS = 7;

  const { backend, roofs, kernels, selected, onselect }: Props = $props();
  const { colorOf } = getOpenedTrace();
  let width = $state(540);

  /** Logarithmic, over whole powers of ten. */
  function axis(
    values: readonly number[],
    from: number,
    to: number,
  ): { ticks: number[]; ends: [number, number]; at(value: number): number } {
    const [low, high] = [Math.floor(Math.log10(Math.min(...values))), Math.ceil(Math.log10(Math.max(...values)))];
    const step = Math.ceil((high - low) / MOST_TICKS);
    return {
      ticks: Array.from({ length: Math.floor((high - low) / step) + 1 }, (_, i) => 10 ** (low + i * step)),
      ends: [10 ** low, 10 ** high],
      at: (value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low),
    };
  }

  const counted = $derived(kernels.filter(({ evidence }) => evidence));
  const points = $derived(
    counted.flatMap(({ name, edited, evidence }) =>
      evidence?.intensity ? { name, edited, intensity: evidence.intensity, rate: evidence.flopsPerSecond } : [],
    ),
  );
  const peak = $derived(peakFlops(roofs));
  const bandwidth = $derived(roofs.perSecond.deviceMemory);
  const ridge = $derived(peak / bandwidth);
  const x = $derived(axis([ridge / 10, ridge * 10, ...points.map(({ intensity }) => intensity)], LEFT, width - RIGHT));
  const y = $derived(axis([x.ends[0] * bandwidth, 2 * peak, ...points.map(({ rate }) => rate)], HEIGHT - BOTTOM, TOP));
  const start = $derived([x.at(x.ends[0]), y.at(x.ends[0] * bandwidth)] as const);
  const slope = $derived((Math.atan2(y.at(peak) - start[1], x.at(ridge) - start[0]) * 180) / Math.PI);
</script>

<section aria-label="Roofline on {backend}">
  <header>
    <h3>Roofline on {backend}</h3>
    <p class="muted">
      {describeRoofs(roofs)}
      {#if points.some(({ edited }) => edited)}A ring is an edit.{/if}
      {#if points.length < counted.length}
        Not drawn: {plural(counted.length - points.length, 'kernel')} with no FLOPs or no bytes.
      {/if}
    </p>
  </header>
  <div bind:clientWidth={width}>
    <svg {width} height={HEIGHT}>
      {#each x.ticks as tick (tick)}
        <line x1={x.at(tick)} x2={x.at(tick)} y1={TOP} y2={HEIGHT - BOTTOM} />
        <text x={x.at(tick)} y={HEIGHT - BOTTOM + 15} text-anchor="middle">{Number(tick.toPrecision(1))}</text>
      {/each}
      {#each y.ticks as tick (tick)}
        <line x1={LEFT} x2={width - RIGHT} y1={y.at(tick)} y2={y.at(tick)} />
        <text x={LEFT - 6} y={y.at(tick) + 4} text-anchor="end">{formatAmount(tick, 'FLOP/s')}</text>
      {/each}
      <text x={(LEFT + width - RIGHT) / 2} y={HEIGHT - 6} text-anchor="middle">
        FLOPs for each byte of device memory
      </text>
      <polyline points="{start.join()} {x.at(ridge)},{y.at(peak)} {width - RIGHT},{y.at(peak)}" />
      <text transform="translate({start.join()}) rotate({slope})" x="12" y="-6">
        {formatRoof(roofs, 'deviceMemory')}
      </text>
      <text x={width - RIGHT - 4} y={y.at(peak) - 6} text-anchor="end">{formatAmount(peak, 'FLOP/s')}</text>
      {#each points as { name, edited, intensity, rate }, index (index)}
        <!-- The table of kernels takes the keyboard. -->
        <!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_noninteractive_element_interactions -->
        <circle
          role="img"
          class={{ edited }}
          style:--swatch="var({colorOf(name)})"
          cx={x.at(intensity)}
          cy={y.at(rate)}
          r={name === selected ? 6 : 3.5}
          onclick={() => onselect(name)}
        >
          <title>{name} on {nameOfVariant({ backend, edited })}: {formatAmount(rate, 'FLOP/s')}</title>
        </circle>
      {/each}
    </svg>
  </div>
</section>

<style>
  section {
    margin: 10px 0 14px;
  }

  header {
    padding: 0 10px 2px;
  }

  p {
    font-size: 11.5px;
  }

  svg {
    display: block;
    max-width: 100%;
  }

  line {
    stroke: var(--line-soft);
  }

  text {
    fill: var(--muted);
    font-size: 11px;
  }

  polyline {
    fill: none;
    stroke: var(--text);
    stroke-width: 1.5;
  }

  circle {
    cursor: pointer;
    fill: var(--swatch);
    stroke: var(--swatch);
    stroke-width: 2;
  }

  .edited {
    fill: var(--surface);
  }
</style>
