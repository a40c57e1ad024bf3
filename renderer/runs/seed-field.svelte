<script lang="ts">
  let { seed = $bindable() }: { seed: number } = $props();
</script>

<label class="field" title="Orders the workgroups and threads: 1 forward, 2 backward, others at random">
  <span class="muted">Seed</span>
  <input type="number" min="0" required bind:value={seed} />
</label>

<style>
  input {
    width: 56px;
    padding-right: 0;
  }
</style>
