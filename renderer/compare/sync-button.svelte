<script lang="ts">
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { SYNC_TEXTS } from '../../shared/run-text.ts';

  const opened = getOpenedTrace();
</script>

<button
  class="primary"
  title={SYNC_TEXTS.each.asks}
  disabled={opened.isComparing}
  onclick={() => opened.compareSync('each')}
>
  Compare sync against no-sync
</button>
