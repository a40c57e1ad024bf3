<!-- @component How far a recording is, or how its program ended. -->
<script lang="ts">
  import { failingStatusOf } from '../../shared/exit-status.ts';
  import type { Recording } from '../client/job.svelte.ts';
  import { query } from '../client/query.svelte.ts';

  const { recording }: { recording: Recording } = $props();
  const runs = query('listRuns', () => (recording.value === undefined ? null : { trace: recording.value }));

  const [text, level] = $derived.by((): [text: string, level?: 'error' | 'warning'] => {
    const { state, progress } = recording;
    if (state.phase === 'running') return [progress?.message ?? 'Running'];
    if (state.phase === 'stopping') return ['Stopping…'];
    if (state.phase === 'failed') return state.cancelled ? ['Stopped'] : ['Failed', 'error'];
    const run = runs.value?.[0];
    if (!run) return ['Ended'];
    const status = failingStatusOf(run);
    if (status !== undefined) return [`Failed with status ${status}`, 'error'];
    return run.complete ? ['Finished'] : ['Incomplete', 'warning'];
  });
</script>

<span class={level ? ['tag', level] : 'muted clip'} role="status">{text}</span>
