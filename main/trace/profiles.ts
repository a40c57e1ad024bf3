import type { Profile } from '../../shared/profile.ts';
import { parseStored } from './stored-json.ts';
import type { Trace } from './trace.ts';

export function addProfile(trace: Trace, profile: Omit<Profile, 'id'>): number {
  return Number(trace.sql('INSERT INTO profiles (profile) VALUES (?)').run(JSON.stringify(profile)).lastInsertRowid);
}

/** The newest first. */
export function listProfiles(trace: Trace): Profile[] {
  return trace
    .sql<{ id: number; profile: string }>('SELECT id, profile FROM profiles ORDER BY id DESC')
    .all()
    .map(({ id, profile }) => ({ id, ...(parseStored(profile) as Omit<Profile, 'id'>) }));
}

export function deleteProfile(trace: Trace, id: number): void {
  trace.write(() => trace.sql('DELETE FROM profiles WHERE id = ?').run(id));
}
