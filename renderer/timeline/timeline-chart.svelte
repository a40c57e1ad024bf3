<!-- @component The lanes of one run over a range of time. Its owner holds the range, so two charts can share one. -->
<script lang="ts">
  import type { Attachment } from 'svelte/attachments';
  import type { LaunchDetails } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import { theme } from '../shell/theme.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import { clamp } from '../widgets/clamp.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import { chartOption, createChart, type ChartStyle } from './chart.ts';
  import MarkTooltip from './mark-tooltip.svelte';
  import { AXIS_HEIGHT, lanesOf, layOut, markAt, selectionBox } from './marks.ts';
  import { panned, spanOf, zoomed, type TimeRange } from './time-range.ts';

  interface Props {
    run: ShownRun;
    range: TimeRange;
    selected: LaunchDetails | undefined;
    onrange: (range: TimeRange) => void;
    onselect: (launch: number) => void;
    onkeydown: (event: KeyboardEvent) => void;
  }

  type PlotEvent<E> = E & { currentTarget: HTMLElement };

  const BUCKET_PIXELS = 3;
  /** A press that moves less than this is a click. */
  const DRAG_PIXELS = 4;

  const { run, range, selected, onrange, onselect, onkeydown }: Props = $props();
  const opened = getOpenedTrace();
  let width = $state(0);
  let height = $state(0);
  let pointer = $state.raw<{ x: number; y: number; clientX: number; clientY: number }>();
  let press = $state.raw<{ clientX: number; range: TimeRange; dragged: boolean }>();

  const timeline = query('getTimeline', () =>
    width === 0 ? null : { ...run.address, ...range, buckets: clamp(Math.round(width / BUCKET_PIXELS), 1, 4000) },
  );
  const lanes = $derived(lanesOf(run.summary, opened.api, timeline.latest?.value.queues ?? []));
  const findings = $derived(opened.checks.of(run.summary.id)?.report?.findings ?? []);
  const viewport = $derived({ lanes, range, width, height });
  // The last answer moves with the range at once, and is replaced when the engine catches up.
  const marks = $derived(timeline.latest ? layOut(timeline.latest.value, findings, viewport) : []);
  const hovered = $derived(pointer && !press?.dragged ? markAt(marks, pointer.x, pointer.y) : undefined);
  const selection = $derived(selected && selectionBox(selected, viewport));

  const style = $derived.by<ChartStyle>(() => {
    void theme.shown;
    const computed = getComputedStyle(document.documentElement);
    const values: Record<string, string> = {};
    return { resolve: (variable) => (values[variable] ??= computed.getPropertyValue(variable)), colorOf: run.colorOf };
  });

  const drawChart: Attachment<HTMLElement> = (element) => {
    const chart = createChart(element, null, { width: 1, height: 1 });
    $effect(() => chart.resize({ width, height }));
    // Once a frame, however many wheel events and answers it brings.
    $effect(() => {
      void [timeline.latest, findings, viewport, style];
      // Not merged, since a mark's shape differs by kind and a reused element would keep the old one's style.
      const draw = (): void => chart.setOption(chartOption(marks, viewport, style), { notMerge: true });
      const frame = requestAnimationFrame(draw);
      return () => cancelAnimationFrame(frame);
    });
    return () => chart.dispose();
  };

  function locate({ clientX, clientY, currentTarget }: PlotEvent<MouseEvent>): NonNullable<typeof pointer> {
    const { left, top } = currentTarget.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top, clientX, clientY };
  }

  function onwheel(event: PlotEvent<WheelEvent>): void {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      onrange(panned(range, ((event.deltaX || event.deltaY) * pixels * spanOf(range)) / width));
    } else {
      onrange(zoomed(range, 2 ** ((event.deltaY * pixels) / 240), locate(event).x / width));
    }
  }

  function onpointerdown(event: PlotEvent<PointerEvent>): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    press = { clientX: event.clientX, range, dragged: false };
  }

  function onpointermove(event: PlotEvent<PointerEvent>): void {
    pointer = locate(event);
    if (!press) return;
    const moved = press.clientX - event.clientX;
    if (!press.dragged && Math.abs(moved) < DRAG_PIXELS) return;
    press = { ...press, dragged: true };
    onrange(panned(press.range, (moved * spanOf(press.range)) / width));
  }

  function onpointerup(event: PlotEvent<PointerEvent>): void {
    const { x, y } = locate(event);
    const launch = markAt(marks, x, y)?.item.launch ?? null;
    if (press?.dragged === false && launch !== null) onselect(launch);
  }
</script>

<div class="chart" style:--axis-height="{AXIS_HEIGHT}px">
  <ul aria-label="Lanes">
    {#each lanes as { id, queue, title, share } (`${id} ${queue}`)}
      <!-- Factors that sum to less than 1 would leave room over. -->
      <li style:flex-grow={100 * share}><span class="clip" {title}>{title}</span></li>
    {/each}
  </ul>
  <!-- An application takes keys and the pointer for itself, which Svelte's check does not know. -->
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
  <div
    class="plot"
    role="application"
    tabindex="0"
    aria-label="Timeline chart"
    aria-busy={!timeline.value && timeline.error === undefined}
    style:cursor={press?.dragged ? 'grabbing' : typeof hovered?.item.launch === 'number' ? 'pointer' : 'grab'}
    bind:clientWidth={width}
    bind:clientHeight={height}
    {onwheel}
    {onpointerdown}
    {onpointermove}
    {onpointerup}
    onlostpointercapture={() => (press = undefined)}
    onpointerleave={() => (pointer = undefined)}
    {onkeydown}
  >
    {#if selection}
      <div class="band" style:left="{selection.x}px" style:width="{selection.width}px"></div>
    {/if}
    <div class="layer" {@attach drawChart}></div>
    {#if selection}
      <div
        class="outline"
        style:left="{selection.x}px"
        style:top="{selection.y}px"
        style:width="{selection.width}px"
        style:height="{selection.height}px"
      ></div>
    {/if}
    {#if timeline.error !== undefined || (timeline.value && marks.length === 0)}
      <div class="layer"><Placeholder error={timeline.error}>Nothing happens in this range.</Placeholder></div>
    {/if}
  </div>
  {#if hovered && pointer}
    <MarkTooltip mark={hovered} {range} software={run.software} clientX={pointer.clientX} clientY={pointer.clientY} />
  {/if}
</div>

<style>
  .chart {
    position: relative;
    display: flex;
    flex: 1;
    min-height: 0;
    user-select: none;
  }

  /* As wide as the chart, so that its rules also run under the plot. */
  ul {
    position: absolute;
    inset: var(--axis-height) 0 0;
    display: flex;
    flex-direction: column;
    color: var(--muted);
    font-size: 12px;
  }

  li {
    display: flex;
    flex-basis: 0;
    align-items: center;
    min-height: 0;
    padding-left: 10px;
    box-shadow: inset 0 1px var(--line-soft);
  }

  li span {
    max-width: 102px;
  }

  .plot {
    position: relative;
    flex: 1;
    margin-left: 116px;
    overflow: hidden;
    box-shadow: -1px 0 var(--line);
    outline-width: 1px;
    touch-action: none;
  }

  .layer,
  .band,
  .outline {
    position: absolute;
    pointer-events: none;
  }

  .layer {
    inset: 0;
    display: flex;
  }

  .band {
    inset-block: var(--axis-height) 0;
    background: var(--selected);
    opacity: 0.7;
  }

  .outline {
    border: 1.5px solid var(--text);
    border-radius: 3px;
  }
</style>
