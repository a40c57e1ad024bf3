<script lang="ts">
  import { formatCount } from '../../shared/format.ts';
  import type { Direction, Move } from './stepping.ts';

  interface Props {
    step: number;
    total: number;
    /** Whether the keys are this view's. */
    listens: boolean;
    onmove: (move: Move, direction: Direction) => void;
    onstep: (step: number) => void;
  }

  interface Command {
    readonly name: string;
    readonly text: string;
    readonly keys: readonly string[];
    readonly move: Move;
    readonly direction: Direction;
  }

  const COMMANDS: readonly Command[] = [
    { name: 'Continue back', text: '⇤ Continue', keys: ['Shift+F5', 'Shift+F8'], move: 'continue', direction: -1 },
    { name: 'Step back over', text: '← Over', keys: ['Shift+F10'], move: 'over', direction: -1 },
    { name: 'Step back', text: '← Back', keys: ['Shift+F9'], move: 'into', direction: -1 },
    { name: 'Step into', text: 'Into →', keys: ['F11', 'F9'], move: 'into', direction: 1 },
    { name: 'Step over', text: 'Over →', keys: ['F10'], move: 'over', direction: 1 },
    { name: 'Step out', text: 'Out ↑', keys: ['Shift+F11'], move: 'out', direction: 1 },
    { name: 'Continue', text: 'Continue ⇥', keys: ['F5', 'F8'], move: 'continue', direction: 1 },
  ];

  const { step, total, listens, onmove, onstep }: Props = $props();

  function onkeydown(event: KeyboardEvent): void {
    if (!listens || event.ctrlKey || event.metaKey || event.altKey) return;
    const command = COMMANDS.find(({ keys }) => keys.includes(`${event.shiftKey ? 'Shift+' : ''}${event.key}`));
    if (!command) return;
    event.preventDefault();
    onmove(command.move, command.direction);
  }
</script>

<svelte:window {onkeydown} />

<div role="group" aria-label="Stepping">
  {#each COMMANDS as { name, text, keys, move, direction } (name)}
    <button
      aria-label={name}
      title="{name} ({keys.join(' or ')})"
      disabled={step === (direction > 0 ? total - 1 : 0)}
      onclick={() => onmove(move, direction)}
    >
      {text}
    </button>
  {/each}
  <input type="range" aria-label="Step" min="0" max={total - 1} bind:value={() => step, onstep} />
  <span class="number" role="status" style:min-width="{2 * formatCount(total).length + 8}ch">
    Step {formatCount(step + 1)} of {formatCount(total)}
  </span>
  <span
    class="tag"
    title="The launch runs again from its recorded inputs. A GPU may order threads, and round, otherwise."
  >
    runs on the CPU
  </span>
</div>

<style>
  div {
    display: flex;
    flex: none;
    align-items: center;
    gap: 4px;
    padding: 5px 10px;
    border-bottom: 1px solid var(--line);
  }

  [aria-label='Step into'],
  input,
  .tag {
    margin-left: 10px;
  }

  input {
    flex: 1;
    min-width: 60px;
    padding: 0;
    border: 0;
  }
</style>
