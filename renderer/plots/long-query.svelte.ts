import type { Method, Request, Responses } from '../../shared/api.ts';
import { call } from '../client/bridge.ts';
import { query, type Answer, type Query } from '../client/query.svelte.ts';

export interface LongQuery<M extends Method> extends Pick<Query<M>, 'value' | 'error' | 'latest'> {
  /** The user ended the present request. */
  readonly isCancelled: boolean;
  cancel(): void;
  retry(): void;
}

/** A query that may read a whole buffer. The engine stops once its answer is no longer wanted. */
export function longQuery<M extends Method>(method: M, request: () => Request<M> | null): LongQuery<M> {
  const key = $derived(JSON.stringify(request()));
  let isCancelled = $derived.by(() => {
    void key;
    return false;
  });
  const ticket = $derived(isCancelled || key === 'null' ? null : Math.random().toString(36));
  const asked = query(method, () => (ticket === null ? null : ({ ...request(), ticket } as Request<M>)));

  $effect(() => {
    const given = ticket;
    // An engine that cannot be reached has nothing to stop.
    return () => void (given !== null && call('cancelQuery', { ticket: given }).catch(() => undefined));
  });

  return {
    get value(): Responses[M] | undefined {
      return asked.value;
    },
    get error(): string | undefined {
      return asked.error;
    },
    get latest(): Answer<M> | undefined {
      return asked.latest;
    },
    get isCancelled(): boolean {
      return isCancelled;
    },
    cancel: () => void (isCancelled = true),
    retry: () => void (isCancelled = false),
  };
}
