<script lang="ts">
  import type { Finding } from '../../shared/findings.ts';
  import EditButton from '../findings/edit-button.svelte';
  import Pane from '../widgets/pane.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    run: number;
    findings: readonly Finding[];
    online: (line: number) => void;
  }

  const { run, findings, online }: Props = $props();
</script>

{#if findings.length > 0}
  <div class="findings">
    <Pane title="Findings on speed">
      {#snippet tools()}<span class="tag">{findings.length}</span>{/snippet}
      <ul>
        {#each findings.toSorted((a, b) => b.count - a.count) as finding, index (index)}
          <li>
            <div class="title">
              <code><strong>{finding.kind}</strong></code>
              <code class="clip">{finding.variable}</code>
              <span class="lines spacer">
                {#each new Set(finding.locations.map((at) => (at.generated ?? at).line)) as line (line)}
                  <button class="link" onclick={() => online(line)}>Line {line}</button>
                {/each}
              </span>
              <EditButton {run} {finding} />
            </div>
            <p class="muted"><Prose text={finding.message} /></p>
          </li>
        {/each}
      </ul>
    </Pane>
  </div>
{/if}

<style>
  .findings {
    display: flex;
    flex: none;
    max-height: 42%;
    border-top: 1px solid var(--line);
  }

  ul {
    overflow: auto;
  }

  li {
    padding: 6px 10px;
    border-bottom: 1px solid var(--line-soft);
    overflow-wrap: anywhere;
  }

  .title,
  .lines {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0 8px;
  }
</style>
