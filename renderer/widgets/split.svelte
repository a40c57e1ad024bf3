<!-- @component Two panes with a divider that can be dragged, and is remembered. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { preference, setPreference } from '../client/preferences.svelte.ts';
  import { clamp } from './clamp.ts';

  interface Props {
    /** Names the divider, and the size that is stored for it. */
    label: string;
    direction: 'row' | 'column';
    /** The first pane's share until the user chooses one, as a CSS length. */
    initial: string;
    first: Snippet;
    second: Snippet;
  }

  const MIN_PERCENT = 8;
  const KEY_STEPS: Record<string, number> = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 };

  const { label, direction, initial, first, second }: Props = $props();
  const storageKey = $derived(`split:${label}`);
  const chosenPercent = $derived(Number(preference(storageKey)) || null);

  let whole = $state<DOMRectReadOnly>();
  let part = $state<DOMRectReadOnly>();
  const side = $derived(direction === 'row' ? 'width' : 'height');
  const percent = $derived(whole?.[side] && part ? (100 * part[side]) / whole[side] : 50);
  let container: HTMLElement;

  function resize(to: number): void {
    setPreference(storageKey, String(clamp(to, MIN_PERCENT, 100 - MIN_PERCENT)));
  }

  function reset(): void {
    setPreference(storageKey, '');
  }

  function drag(event: PointerEvent & { currentTarget: HTMLElement }): void {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const box = container.getBoundingClientRect();
    resize((100 * (direction === 'row' ? event.clientX - box.left : event.clientY - box.top)) / box[side]);
  }

  function onkeydown(event: KeyboardEvent): void {
    const step = KEY_STEPS[event.key];
    if (step !== undefined) resize(percent + step);
  }
</script>

<div class={['split', direction]} bind:this={container} bind:contentRect={whole}>
  <div class="first" style:flex-basis={chosenPercent === null ? initial : `${chosenPercent}%`} bind:contentRect={part}>
    {@render first()}
  </div>
  <!-- A separator with a value is a widget in ARIA, which Svelte's check does not know. -->
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
  <div
    class="divider"
    role="separator"
    tabindex="0"
    aria-label={label}
    aria-orientation={direction === 'row' ? 'vertical' : 'horizontal'}
    aria-valuenow={Math.round(percent)}
    onpointerdown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
    onpointermove={drag}
    ondblclick={reset}
    {onkeydown}
  ></div>
  <div class="second">{@render second()}</div>
</div>

<style>
  .split,
  .first,
  .second {
    display: flex;
    min-width: 0;
    min-height: 0;
    overflow: hidden;
  }

  .split,
  .second {
    flex: 1;
  }

  .first {
    flex: none;
  }

  .column,
  .first,
  .second {
    flex-direction: column;
  }

  .divider {
    position: relative;
    z-index: 2;
    flex: 0 0 1px;
    background: var(--line);
    cursor: col-resize;
    touch-action: none;
    user-select: none;
  }

  .column > .divider {
    cursor: row-resize;
  }

  .divider::after {
    position: absolute;
    inset: -3px;
    content: '';
  }

  .divider:is(:hover, :focus-visible) {
    outline: 1px solid var(--accent);
    outline-offset: 0;
    background: var(--accent);
  }
</style>
