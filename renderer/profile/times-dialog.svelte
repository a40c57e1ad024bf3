<script lang="ts">
  import Modal from '../widgets/modal.svelte';
  import RecordedTimes from './recorded-times.svelte';

  const { onclose }: { onclose: () => void } = $props();
</script>

<Modal title="Beside another recording" width={940} {onclose}><RecordedTimes /></Modal>
