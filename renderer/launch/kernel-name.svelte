<script lang="ts">
  import type { ShownRun } from '../trace/shown-run.ts';

  const { run, kernel }: { run: ShownRun; kernel: string } = $props();
</script>

<span class="clip" title={kernel} style:--swatch="var({run.colorOf(kernel)})">{kernel}</span>

<style>
  span::before {
    display: inline-block;
    width: 8px;
    height: 8px;
    margin-right: 6px;
    border-radius: 2px;
    background: var(--swatch);
    content: '';
  }
</style>
