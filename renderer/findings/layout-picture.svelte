<!-- @component The same bytes as the host and as the kernel lay them out, one byte to a row. -->
<script lang="ts">
  import type { LaidField, LayoutPicture } from '../../shared/findings.ts';
  import { endOf, intersect, type Range } from '../../shared/ranges.ts';
  import { formatByte } from '../../shared/scalars.ts';
  import { formatByteRange } from '../../shared/format.ts';

  interface PlacedField {
    readonly field: LaidField;
    /** Its part of the picture's range. */
    readonly shown: Range;
    readonly column: number;
  }

  const { picture }: { picture: LayoutPicture } = $props();
  const { range, bytes, host, kernel } = $derived(picture);

  /** Fields that overlap go into columns of their own. */
  function placeFields(fields: readonly LaidField[]): PlacedField[] {
    const columnEnds: number[] = [];
    return fields
      .toSorted((a, b) => a.offset - b.offset)
      .flatMap((field) => {
        const shown = intersect(field, range);
        if (!shown) return [];
        const free = columnEnds.findIndex((end) => end <= shown.offset);
        const column = free === -1 ? columnEnds.length : free;
        columnEnds[column] = endOf(shown);
        return { field, shown, column };
      });
  }
</script>

{#snippet fieldList({ title, fields }: LayoutPicture['host'])}
  <ul aria-label={title}>
    {#each placeFields(fields) as { field, shown, column }, index (index)}
      <li
        class={['mono clip', { faulty: field.faulty, padding: field.scalar === null }]}
        title="{field.name}: {formatByteRange(field)}"
        style:grid-area="{shown.offset - range.offset + 1} / {column + 1} / span {shown.size}"
      >
        {#if field.faulty}<span role="img" aria-label="faulty">✕</span>{/if}
        {field.name || 'padding'}
        <span class="muted">{field.scalar}</span>
      </li>
    {/each}
  </ul>
{/snippet}

<figure aria-label="Host and kernel layouts" style:--rows={range.size}>
  <figcaption class="muted">
    ✕ marks the fields at fault.{#if !bytes}&nbsp;The bytes' values are not in the trace.{/if}
  </figcaption>
  <h3>{host.title}</h3>
  <h3 class="muted">Byte</h3>
  <h3>{kernel.title}</h3>
  {@render fieldList(host)}
  <ol aria-label="Bytes">
    {#each { length: range.size }, index (index)}
      {const byte = $derived(bytes?.[index])}
      <li class="mono">
        <span>{range.offset + index}</span>
        {byte === undefined ? '??' : formatByte(byte)}
      </li>
    {/each}
  </ol>
  {@render fieldList(kernel)}
</figure>

<style>
  figure {
    display: grid;
    flex: 0 1 440px;
    grid-template-columns: minmax(0, 1fr) auto minmax(0, 1fr);
    align-items: end;
    gap: 6px 10px;
    margin: 0;
  }

  figcaption {
    grid-column: 1 / -1;
    order: 1;
    font-size: 12px;
  }

  h3 {
    font-size: 12px;
    overflow-wrap: anywhere;
    text-align: center;
  }

  ul,
  ol {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-template-rows: repeat(var(--rows), 17px);
    column-gap: 2px;
    line-height: 14px;
  }

  ol li {
    padding-top: 1px;
    text-align: right;
  }

  ol span {
    margin-right: 4px;
    color: var(--faint);
  }

  ul li {
    margin-bottom: 1px;
    padding: 0 6px;
    border: 1px solid var(--line);
    border-radius: 3px;
    background: var(--chrome);
  }

  ul .padding {
    border-style: dashed;
    background: none;
    color: var(--muted);
  }

  ul .faulty {
    border-color: var(--error);
    background: var(--error-fill);
    color: var(--error);
    font-weight: 700;
  }
</style>
