<!-- @component Stands in for the result of a job that belongs to one pane, while it runs or after it has failed. -->
<script lang="ts">
  import type { Job } from '../client/job.svelte.ts';
  import Placeholder from './placeholder.svelte';

  const { job, onretry }: { job: Job | undefined; onretry: () => void } = $props();
</script>

{#if job?.state.phase !== 'failed'}
  <Placeholder loading>
    {job?.progress?.message || 'Starting'}…
    <button class="link" onclick={() => job?.stop()}>Cancel</button>
  </Placeholder>
{:else if job.state.cancelled}
  <Placeholder>Cancelled. <button class="link" onclick={onretry}>Try again</button></Placeholder>
{:else}
  <Placeholder error={job.state.message} />
{/if}
