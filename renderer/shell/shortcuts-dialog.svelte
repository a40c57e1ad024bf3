<script lang="ts">
  import { COMMANDS } from '../../shared/commands.ts';
  import { COPY_KEYS } from '../copy/copy-source.ts';
  import Modal from '../widgets/modal.svelte';
  import { describeKeys } from './keys.ts';

  const { onclose }: { onclose: () => void } = $props();

  const GROUPS: Record<string, readonly (readonly [keys: string, does: string])[]> = {
    Anywhere: Object.values(COMMANDS).flatMap(({ keys, label }) =>
      keys ? [[keys, label.replace('…', '')] as const] : [],
    ),
    Tables: [
      ['↑ ↓ Home End', 'Move the selection'],
      [COPY_KEYS.row, 'Copy the row'],
      [COPY_KEYS.all, 'Copy the table'],
      ['N, P', 'Next or previous change, in a diff'],
    ],
    Timeline: [
      ['W, S, wheel', 'Zoom'],
      ['A, D, drag', 'Pan'],
      ['F, 0', 'Fit the selected launch, or all'],
      ['← →', 'Previous or next launch'],
    ],
    Edit: [
      ['Tab, Shift+Tab', 'Indent more or less'],
      ['Esc, then Tab', 'Leave the editor'],
    ],
    Debug: [
      ['F11 or F9', 'Step into'],
      ['F10', 'Step over'],
      ['Shift+F11', 'Step out'],
      ['F5 or F8', 'Continue to a breakpoint'],
      ['Shift+F9, F10, F5', 'The same, backward'],
    ],
  };
</script>

<Modal title="Keyboard shortcuts" width={720} {onclose}>
  <div class="groups">
    {#each Object.entries(GROUPS) as [title, shortcuts] (title)}
      <section>
        <h3>{title}</h3>
        <dl class="facts">
          {#each shortcuts as [keys, does] (keys)}
            <dt><kbd>{describeKeys(keys)}</kbd></dt>
            <dd>{does}</dd>
          {/each}
        </dl>
      </section>
    {/each}
  </div>
</Modal>

<style>
  .groups {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 12px 20px;
  }

  section:first-child {
    grid-row: span 4;
  }

  h3 {
    margin-bottom: 4px;
  }

  dl.facts {
    grid-template-columns: 115px minmax(0, 1fr);
  }

  kbd {
    font: inherit;
  }
</style>
