<!-- @component A texture at two moments: the choice of level, layer and channel, and that layer. -->
<script lang="ts">
  import { nameOf } from '../../shared/format.ts';
  import type { ComparedTexture, TexelChannel } from '../../shared/textures.ts';
  import { query } from '../client/query.svelte.ts';
  import type { DIFF_WORDS } from '../diff/diff-text.ts';
  import { clamp } from '../widgets/clamp.ts';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import LayerView from './layer-view.svelte';

  interface Props {
    compared: ComparedTexture;
    between: keyof typeof DIFF_WORDS;
    captions: Readonly<Record<'left' | 'right', string>>;
  }

  const { compared, between, captions }: Props = $props();
  const { texture, variable, left, right, place, texel } = $derived(compared);
  const facts = query('getTexture', () => ({ trace: left.trace, texture: left.texture }));

  // What the user chose holds from launch to launch, until another view is bound.
  const bound = $derived(`${texture.id} ${place.level} ${place.layer}`);
  let chosen = $derived.by<{ level?: number; layer?: number; channel?: TexelChannel }>(() => {
    void bound;
    return {};
  });
  const level = $derived(chosen.level ?? place.level);
  const [width, height, layers] = $derived(facts.value?.levels[level] ?? [1, 1, 1]);
  const layer = $derived(clamp(Math.round(chosen.layer ?? place.layer), 0, layers - 1));
</script>

<Pane title="Texture diff">
  {#snippet tools()}
    <span class="clip spacer">
      {#if variable !== null && variable !== nameOf(texture)}<code>{variable}</code> <span class="muted">in</span>{/if}
      <code>{nameOf(texture)}</code>
      {#if facts.value}<span class="muted">{facts.value.format}, {width} × {height}</span>{/if}
    </span>
    {#if facts.value && facts.value.levels.length > 1}
      <select aria-label="Mip level" bind:value={() => level, (next) => (chosen = { ...chosen, level: next })}>
        {#each facts.value.levels.keys() as each (each)}<option value={each}>Level {each}</option>{/each}
      </select>
    {/if}
    {#if layers > 1}
      <label class="field muted">
        Layer
        <input
          type="number"
          min="0"
          max={layers - 1}
          bind:value={() => layer, (next) => next !== null && (chosen = { ...chosen, layer: next })}
        />
      </label>
    {/if}
    {#if facts.value && facts.value.channels.length > 1}
      <select aria-label="Channel" bind:value={() => chosen.channel, (channel) => (chosen = { ...chosen, channel })}>
        <option value={undefined}>Colour</option>
        {#each facts.value.channels as channel (channel)}<option value={channel}>Only {channel}</option>{/each}
      </select>
    {/if}
  {/snippet}
  {#if facts.value}
    {#key `${width} ${height}`}
      <LayerView
        diff={{ left, right, level, layer }}
        {width}
        {height}
        channels={facts.value.channels}
        channel={chosen.channel}
        {between}
        {captions}
        initial={level === place.level ? texel : undefined}
      />
    {/key}
  {:else}
    <Placeholder loading error={facts.error}>Reading the texture…</Placeholder>
  {/if}
</Pane>

<style>
  input {
    width: 64px;
    color: var(--text);
  }
</style>
