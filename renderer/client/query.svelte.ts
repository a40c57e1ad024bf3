import type { Method, Request, Responses } from '../../shared/api.ts';
import { messageOf } from '../../shared/errors.ts';
import { call } from './bridge.ts';

export interface Answer<M extends Method> {
  readonly request: Request<M>;
  readonly value: Responses[M];
}

export interface Query<M extends Method> {
  /** The answer to the present request, and never to an earlier one. */
  readonly value: Responses[M] | undefined;
  /** Why the present request failed. */
  readonly error: string | undefined;
  /** The last answer with its request, for views that stay useful while the next one loads. */
  readonly latest: Answer<M> | undefined;
  /** The value was asked for since the last `reloadQueries`. */
  readonly isFresh: boolean;
}

let generation = $state(0);

/** Makes every query ask again. */
export function reloadQueries(): void {
  generation++;
}

/**
 * Keeps the engine's answer to a request that changes; null asks nothing. One call is in flight at a time and only
 * the newest request waits behind it, so a held key or a dragged scrollbar cannot queue work in the engine.
 */
export function query<M extends Method>(method: M, request: () => Request<M> | null): Query<M> {
  const wanted = $derived(JSON.stringify(request()));
  let answer = $state.raw<Answer<M> & { readonly key: string; readonly generation: number }>();
  let failure = $state.raw<{ readonly key: string; readonly message: string }>();
  let waiting: string | null = null;
  let busy = false;

  async function drain(): Promise<void> {
    busy = true;
    while (waiting !== null) {
      const key = waiting;
      waiting = null;
      const asked = JSON.parse(key) as Request<M> | null;
      if (asked === null) break;
      try {
        answer = { key, generation, request: asked, value: await call(method, asked) };
        failure = undefined;
      } catch (error) {
        failure = { key, message: messageOf(error) };
      }
    }
    busy = false;
  }

  $effect(() => {
    void generation;
    waiting = wanted;
    if (!busy) void drain();
    return () => (waiting = null);
  });

  return {
    get value() {
      return answer?.key === wanted ? answer.value : undefined;
    },
    get error() {
      return failure?.key === wanted ? failure.message : undefined;
    },
    get isFresh() {
      return answer?.key === wanted && answer.generation === generation;
    },
    get latest() {
      return answer;
    },
  };
}
