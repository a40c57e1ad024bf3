<!-- @component Starts profiles, and shows those that the trace holds. -->
<script lang="ts">
  import { messageOf } from '../../shared/errors.ts';
  import type { Profile } from '../../shared/profile.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import ConfirmDialog from '../widgets/confirm-dialog.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import Prose from '../widgets/prose.svelte';
  import ProfileForm from './profile-form.svelte';
  import ProfileResult from './profile-result.svelte';
  import { describeProfile } from './profile-text.ts';
  import TimesDialog from './times-dialog.svelte';

  const { profiles, place, jobs } = getOpenedTrace();
  const { all, shown } = $derived(profiles);
  let error = $state<string>();
  let deleting = $state.raw<Profile>();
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
      <button onclick={() => (deleting = shown)}>Delete…</button>
    {/if}
    <button onclick={() => (isComparing = true)}>Beside another recording…</button>
    <span class="spacer"></span>
    <ProfileForm action="Profile" />
  {/snippet}
  {#if error !== undefined}<Notice level="error" ondismiss={() => (error = undefined)}>
      <Prose text={error} />
    </Notice>{/if}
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
{#if deleting}
  {const profile = $derived(deleting)}
  <ConfirmDialog
    question="Delete this profile?"
    action="Delete"
    onconfirm={() => remove(profile.id)}
    onclose={() => (deleting = undefined)}
  >
    <p><strong>{describeProfile(profile)}</strong></p>
    <p>
      This cannot be undone, and a profile from another machine cannot be made again here. Its runs stay in the trace.
    </p>
  </ConfirmDialog>
{/if}
{#if isComparing}<TimesDialog onclose={() => (isComparing = false)} />{/if}
