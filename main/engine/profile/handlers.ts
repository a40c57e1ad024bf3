import { deleteProfile, listProfiles } from '../../trace/profiles.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { cudaSourceOf } from '../../drivers/cuda/cuda-source.ts';
import { profile } from './profile.ts';

export function profileHandlers(
  kit: HandlerKit,
): Handlers<'profile' | 'listProfiles' | 'deleteProfile' | 'getCudaSource'> {
  return {
    profile: kit.job('profile', (job, { trace, settings }) => profile(job, trace, settings)),
    listProfiles: kit.query(({ trace }) => listProfiles(trace)),
    deleteProfile: kit.change(({ trace }, { id }) => deleteProfile(trace, id)),
    getCudaSource: kit.query((catalog, { run, launch }) => cudaSourceOf(catalog, run, launch)),
  };
}
