<!-- @component One texel's exact channels and bytes on both sides. -->
<script lang="ts">
  import type { TextureDiff } from '../../shared/api.ts';
  import type { Texel, TexelChannel } from '../../shared/textures.ts';
  import { query } from '../client/query.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    diff: TextureDiff;
    texel: Texel;
    channels: readonly TexelChannel[];
    captions: Readonly<Record<'left' | 'right', string>>;
  }

  const { diff, texel, channels, captions }: Props = $props();
  const values = query('getTexel', () => ({ ...diff, texel }));
</script>

{#snippet row(title: string, texts: readonly string[] | null | undefined, bytes = '')}
  <tr>
    <th scope="row">{title}</th>
    {#if texts}
      {#each texts as text, index (index)}<td class="mono number">{text}</td>{/each}
      <td class="mono muted">{bytes}</td>
    {:else}
      <td class="muted" colspan={channels.length + 1}>{values.value ? 'not in the trace' : '…'}</td>
    {/if}
  </tr>
{/snippet}

{#if values.error !== undefined}
  <Notice level="error"><Prose text={values.error} /></Notice>
{:else}
  <div>
    <table class="plain" aria-label="Texel">
      <thead>
        <tr>
          <th>Texel {texel.x}, {texel.y}</th>
          {#each channels as channel (channel)}<th class="number">{channel}</th>{/each}
          <th>Bytes</th>
        </tr>
      </thead>
      <tbody>
        {@render row(captions.left, values.value?.left?.channels, values.value?.left?.bytes)}
        {@render row(captions.right, values.value?.right?.channels, values.value?.right?.bytes)}
        {@render row('Difference', values.value?.difference)}
      </tbody>
    </table>
  </div>
{/if}

<style>
  div {
    flex: none;
    overflow-x: auto;
    border-top: 1px solid var(--line-soft);
  }

  table {
    width: 100%;
    white-space: nowrap;
  }

  div table.plain :is(th, td) {
    padding-block: 1px;
  }
</style>
