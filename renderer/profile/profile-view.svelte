<!-- @component Starts profiles, and shows those that the trace holds. -->
<script lang="ts">
  import { messageOf } from '../../shared/errors.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import ProfileForm from './profile-form.svelte';
  import ProfileResult from './profile-result.svelte';
  import { describeProfile } from './profile-text.ts';
  import TimesDialog from './times-dialog.svelte';

  const { profiles, place, jobs } = getOpenedTrace();
  const { all, shown } = $derived(profiles);
  let error = $state<string>();
  let isComparing = $state(false);

  function remove(id: number): void {
    error = undefined;
    // Without a profile, this would no longer be the view that the trace opens on.
    place.view = 'profile';
    profiles.delete(id).catch((failure: unknown) => (error = messageOf(failure)));
  }
</script>

<Pane title="Profile">
  {#snippet tools()}
    {#if shown}
      <select aria-label="Stored profile" bind:value={() => shown.id, (id) => (profiles.chosenId = id)}>
        {#each all ?? [] as profile (profile.id)}<option value={profile.id}>{describeProfile(profile)}</option>{/each}
      </select>
      <button title="Its runs stay in the trace" onclick={() => remove(shown.id)}>Delete</button>
    {/if}
    <button onclick={() => (isComparing = true)}>Beside another recording…</button>
    <span class="spacer"></span>
    <ProfileForm action="Profile" />
  {/snippet}
  {#if error !== undefined}<Notice level="error" ondismiss={() => (error = undefined)}>{error}</Notice>{/if}
  {#if shown}
    <ProfileResult profile={shown} />
  {:else if !all}
    <Placeholder loading error={profiles.error}>Loading…</Placeholder>
  {:else if jobs.isRunning('profile')}
    <Placeholder>Profiling…</Placeholder>
  {:else}
    <Placeholder>
      This trace holds no profile. <strong>Profile</strong> replays it repeatedly, times each kernel and checks the outputs.
      The result is stored in the trace, so it also shows on a machine without that GPU.
    </Placeholder>
  {/if}
</Pane>
{#if isComparing}<TimesDialog onclose={() => (isComparing = false)} />{/if}
