import type { Profile } from '../../shared/profile.ts';
import { getRun, RECORDING } from './runs.ts';
import { parseStored } from './stored-json.ts';
import type { Trace } from './trace.ts';

export function addProfile(trace: Trace, profile: Omit<Profile, 'id'>): number {
  return Number(trace.sql('INSERT INTO profiles (profile) VALUES (?)').run(JSON.stringify(profile)).lastInsertRowid);
}

/** An older profile has no doubts, and says `verified` even when the recording held too little to compare. */
function withAllFields(trace: Trace, profile: Profile): Profile {
  if (profile.backends.every((backend) => 'matchesRecording' in backend)) return profile;
  const { complete, withoutContents } = getRun(trace, RECORDING);
  return {
    ...profile,
    backends: profile.backends.map((backend) => {
      const matchesRecording = backend.verified && ((complete && withoutContents === 0) || null);
      return { ...backend, matchesRecording, verified: matchesRecording === true };
    }),
    kernels: profile.kernels.map((kernel) => ({ ...kernel, recordedNs: null, doubt: null })),
    ratios: profile.ratios.map((ratio) => ({ ...ratio, withheld: null })),
  };
}

/** The newest first. */
export function listProfiles(trace: Trace): Profile[] {
  return trace
    .sql<{ id: number; profile: string }>('SELECT id, profile FROM profiles ORDER BY id DESC')
    .all()
    .map(({ id, profile }) => withAllFields(trace, { ...(parseStored(profile) as Profile), id }));
}

export function deleteProfile(trace: Trace, id: number): void {
  trace.write(() => trace.sql('DELETE FROM profiles WHERE id = ?').run(id));
}
