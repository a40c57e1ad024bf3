<!-- @component The Profile view of a trace that cannot be replayed. -->
<script lang="ts">
  import Pane from '../widgets/pane.svelte';
  import RecordedTimes from './recorded-times.svelte';
</script>

<Pane title="Beside another recording"><RecordedTimes /></Pane>
