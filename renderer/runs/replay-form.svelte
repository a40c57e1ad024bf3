<script lang="ts">
  import { SYNC_MODES, type MathMode, type SyncMode } from '../../shared/replay.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { describeSync, SYNC_TEXTS } from '../../shared/run-text.ts';
  import CpuFields from './cpu-fields.svelte';
  import { USUAL_CPU_SETTINGS } from './cpu-settings.ts';
  import MathField from './math-field.svelte';

  const opened = getOpenedTrace();
  const id = $props.id();
  let chosenBackend = $state<string>();
  let sync = $state<SyncMode>('recorded');
  let light = $state(false);
  let repeats = $state(1);
  let cpu = $state({ ...USUAL_CPU_SETTINGS });
  let math = $state<MathMode>('fast');
  const able = $derived(opened.backends.filter(({ dropsBarriers }) => dropsBarriers || sync !== 'none'));
  const backend = $derived(able.find(({ name }) => name === chosenBackend) ?? able[0]);

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const settings = { backend: backend?.name, sync, light, math, ...(backend?.choosesSchedule && cpu) };
    const request = { trace: opened.path, settings };
    const title = `Replay ${describeSync(sync)}`;
    opened.jobs.withdraw('repeatReplay');
    if (repeats > 1) {
      await opened.change(`${title}, ${repeats} times`, 'repeatReplay', { ...request, repeats });
    } else {
      const result = await opened.change(title, 'replay', request);
      // Someone who has gone on to another view is reading the run that is shown there.
      if (result && opened.place.view === 'runs') opened.place.run = result.run;
    }
  }
</script>

<form {onsubmit}>
  <div class="modes" role="radiogroup" aria-label="Sync">
    {#each SYNC_MODES as mode (mode)}
      <label>
        <input type="radio" name={id} value={mode} bind:group={sync} />
        <code>{mode}</code>
        <span>{SYNC_TEXTS[mode].asks} <span class="muted">{SYNC_TEXTS[mode].does}</span></span>
      </label>
    {/each}
  </div>
  <div class="options">
    <label>
      Backend
      <select bind:value={() => backend?.name, (name) => (chosenBackend = name)}>
        {#each opened.backends as each (each.name)}<option disabled={!able.includes(each)}>{each.name}</option>{/each}
      </select>
    </label>
    <label title="More than one finds flaky launches, and keeps one run for each distinct result">
      Repeats <input type="number" min="1" required bind:value={repeats} />
    </label>
    <label title="No GPU times or buffer contents"><input type="checkbox" bind:checked={light} /> Light</label>
    <span class="spacer"></span>
    <button class="primary" disabled={opened.jobs.isRunning('replay', 'repeatReplay')}>Replay</button>
  </div>
  {#if backend?.choosesSchedule}<div class="options"><CpuFields bind:settings={cpu} /></div>{/if}
  {#if backend?.hasMathModes || backend?.caveat}
    <div class="options">
      {#if backend.hasMathModes}<MathField backend={backend.name} bind:math />{/if}<span class="muted">
        {backend.caveat}
      </span>
    </div>
  {/if}
</form>

<style>
  form {
    display: grid;
    gap: 10px;
    padding: 10px;
  }

  .modes label {
    display: grid;
    grid-template-columns: auto 64px minmax(0, 1fr);
    align-items: baseline;
    gap: 8px;
    padding: 2px 0;
  }

  .modes input {
    translate: 0 2px;
  }

  .options,
  .options label {
    display: flex;
    align-items: center;
    gap: 6px;
  }

  .options {
    flex-wrap: wrap;
    gap: 6px 16px;
  }

  input {
    margin: 0;
  }

  input[type='number'] {
    width: 64px;
  }
</style>
