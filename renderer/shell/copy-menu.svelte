<!-- @component Copies from any table on the page, by its context menu or by keys. -->
<script lang="ts">
  import { messageOf } from '../../shared/errors.ts';
  import { formatCount, plural } from '../../shared/format.ts';
  import { describeKeys, isPressed } from './keys.ts';
  import { COPY_KEYS, sourceAround } from '../copy/copy-source.ts';
  import { tabSeparated } from '../copy/tab-separated.ts';
  import { plainProse } from '../widgets/app-wording.ts';

  type Extent = keyof typeof COPY_KEYS;

  const TITLES: Record<Extent, string> = { row: 'Copy row', all: 'Copy table' };
  const EXTENTS = ['row', 'all'] as const;
  const MENU_SIZE = { width: 190, height: 56 };
  const SHOWN_MS = 2500;

  let menu = $state.raw<{ target: Element; x: number; y: number }>();
  let outcome = $state<string>();
  let clicked: Element | undefined;
  let timer: number | undefined;

  async function copy(target: Element, extent: Extent): Promise<void> {
    menu = undefined;
    clearTimeout(timer);
    outcome = 'Copying…';
    try {
      const { head = [], rows = [], total = rows.length } = (await sourceAround(target)?.[extent](target)) ?? {};
      if (rows.length > 0) await navigator.clipboard.writeText(tabSeparated([...head, ...rows]));
      const rest = total > rows.length ? ` of ${formatCount(total)}` : '';
      outcome = rows.length > 0 ? `Copied ${plural(rows.length, 'row')}${rest}.` : 'There is no row to copy.';
    } catch (error) {
      outcome = `Could not copy: ${plainProse(messageOf(error))}`;
    }
    timer = window.setTimeout(() => (outcome = undefined), SHOWN_MS);
  }

  function oncontextmenu(event: MouseEvent): void {
    const target = event.target as Element;
    if (!sourceAround(target)) return;
    event.preventDefault();
    const x = Math.min(event.clientX, innerWidth - MENU_SIZE.width);
    menu = { target, x, y: Math.min(event.clientY, innerHeight - MENU_SIZE.height) };
  }

  function onpointerdown({ target }: PointerEvent): void {
    if ((target as Element).closest('[role=menu]')) return;
    [clicked, menu] = [target as Element, undefined];
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Escape') menu = undefined;
    const extent = EXTENTS.find((each) => isPressed(COPY_KEYS[each], event));
    // A plain table takes no focus, so it is the one last clicked.
    const target = event.target === document.body ? clicked : (event.target as Element);
    if (!extent || !target?.checkVisibility({ visibilityProperty: true }) || !sourceAround(target)) return;
    if (extent === 'row' && (target.matches('input') || getSelection()?.toString())) return;
    event.preventDefault();
    void copy(target, extent);
  }
</script>

<svelte:window {oncontextmenu} {onpointerdown} {onkeydown} onblur={() => (menu = undefined)} />

{#if menu}
  {const { target, x, y } = $derived(menu)}
  <div role="menu" aria-label="Copy" style:left="{x}px" style:top="{y}px" style:width="{MENU_SIZE.width}px">
    {#each EXTENTS as extent (extent)}
      <button role="menuitem" onclick={() => copy(target, extent)}>
        {TITLES[extent]} <span class="muted">{describeKeys(COPY_KEYS[extent])}</span>
      </button>
    {/each}
  </div>
{/if}
{#if outcome !== undefined}<p role="status">{outcome}</p>{/if}

<style>
  div,
  p {
    position: fixed;
    z-index: 10;
    padding: 4px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--surface);
    box-shadow: 0 4px 14px var(--shadow);
  }

  p {
    bottom: 16px;
    left: 50%;
    padding: 6px 12px;
    translate: -50%;
  }

  button {
    display: flex;
    align-items: center;
    justify-content: space-between;
    width: 100%;
    border: 0;
  }
</style>
