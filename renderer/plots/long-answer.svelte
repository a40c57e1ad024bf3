<!-- @component The last answer to a long query, with a way to cancel the next while that is awaited. -->
<script lang="ts" generics="M extends Method">
  import type { Snippet } from 'svelte';
  import type { Method } from '../../shared/api.ts';
  import type { Answer } from '../client/query.svelte.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import type { LongQuery } from './long-query.svelte.ts';

  interface Props {
    of: LongQuery<M>;
    doing?: string;
    children: Snippet<[Answer<M>]>;
  }

  const { of: asked, doing = 'Reading the buffer', children }: Props = $props();
</script>

{#snippet waiting()}
  {doing}… <button class="link" onclick={asked.cancel}>Cancel</button>
{/snippet}

{#if asked.isCancelled}
  <Placeholder>Cancelled. <button class="link" onclick={asked.retry}>Try again</button></Placeholder>
{:else if !asked.latest || asked.error !== undefined}
  <Placeholder loading error={asked.error}>{@render waiting()}</Placeholder>
{:else}
  <div class="answer">
    {@render children(asked.latest)}
    {#if !asked.value}<p>{@render waiting()}</p>{/if}
  </div>
{/if}

<style>
  .answer {
    position: relative;
    display: flex;
    flex: 1;
    min-width: 0;
    min-height: 0;
  }

  p {
    position: absolute;
    top: 40%;
    left: 50%;
    padding: 4px 10px;
    border: 1px solid var(--line);
    border-radius: 4px;
    background: var(--surface);
    translate: -50%;
    animation: appear 0.2s 0.4s backwards;
  }

  @keyframes appear {
    from {
      visibility: hidden;
      opacity: 0;
    }
  }
</style>
