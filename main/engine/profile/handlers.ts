import { generatedSource } from '../generated-source.ts';
import { deleteProfile, listProfiles } from '../../trace/profiles.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { profile } from './profile.ts';
import { compareTimes } from './recorded-times.ts';

export function profileHandlers(
  kit: HandlerKit,
): Handlers<'profile' | 'compareTimes' | 'listProfiles' | 'deleteProfile' | 'getGeneratedSource'> {
  return {
    profile: kit.job('profile', (job, { trace, settings }) => profile(job, trace, settings)),
    compareTimes: kit.job('compareTimes', (job, { trace, other }) => compareTimes(job, trace, other)),
    listProfiles: kit.query(({ trace }) => listProfiles(trace)),
    deleteProfile: kit.change(({ trace }, { id }) => deleteProfile(trace, id)),
    getGeneratedSource: (request) => generatedSource(kit.traces, request),
  };
}
