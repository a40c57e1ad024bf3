<script lang="ts">
  const { size }: { size: number } = $props();
</script>

<svg width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
  <rect x="0" y="1" width="9" height="4" rx="1" style:fill="var(--kernel-0)" />
  <rect x="4" y="6" width="12" height="4" rx="1" style:fill="var(--kernel-1)" />
  <rect x="2" y="11" width="8" height="4" rx="1" style:fill="var(--kernel-2)" />
</svg>
