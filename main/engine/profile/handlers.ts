import { generatedSource } from '../generated-source.ts';
import { deleteProfile, listProfiles } from '../../trace/profiles.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { profile } from './profile.ts';

export function profileHandlers(
  kit: HandlerKit,
): Handlers<'profile' | 'listProfiles' | 'deleteProfile' | 'getGeneratedSource'> {
  return {
    profile: kit.job('profile', (job, { trace, settings }) => profile(job, trace, settings)),
    listProfiles: kit.query(({ trace }) => listProfiles(trace)),
    deleteProfile: kit.change(({ trace }, { id }) => deleteProfile(trace, id)),
    getGeneratedSource: (request) => generatedSource(kit.traces, request),
  };
}
