import type { OpenedSummary } from '../../shared/api.ts';
import type { Profile } from '../../shared/profile.ts';
import type { MathMode } from '../../shared/replay.ts';
import { call } from '../client/bridge.ts';
import { query, reloadQueries, type Query } from '../client/query.svelte.ts';

/** The profiles stored in one trace, and the settings for the next. Made while a component starts. */
export class Profiles {
  settings = $state<{ backends: string[]; math: MathMode }>({ backends: [], math: 'fast' });
  chosenId = $state<number>();

  readonly #trace: string;
  readonly #stored: Query<'listProfiles'>;

  constructor({ path: trace, drivers }: OpenedSummary) {
    const first = drivers.backends.find(({ timesLaunches }) => timesLaunches);
    if (first) this.settings.backends.push(first.name);
    this.#trace = trace;
    this.#stored = query('listProfiles', () => ({ trace }));
  }

  /** The newest first; undefined until they are known. */
  get all(): readonly Profile[] | undefined {
    return this.#stored.value;
  }

  get error(): string | undefined {
    return this.#stored.error;
  }

  get shown(): Profile | undefined {
    return this.all?.find(({ id }) => id === this.chosenId) ?? this.all?.[0];
  }

  async delete(id: number): Promise<void> {
    await call('deleteProfile', { trace: this.#trace, id });
    reloadQueries();
  }
}
