/** Answers the requests of shared/api.ts. */
import { z } from 'zod';
import { requests, type EngineEvent, type Method } from '../../shared/api.ts';
import { UserError } from '../../shared/errors.ts';
import { barrierHandlers } from './analyses/barriers.ts';
import { checkHandlers } from './check/handlers.ts';
import { suppressionHandlers } from './check/suppression-handlers.ts';
import { debuggerHandlers } from './debugger/handlers.ts';
import { draftHandlers } from './draft-handlers.ts';
import { fixHandlers } from './fix/handlers.ts';
import { HandlerKit, type Handlers } from './handlers.ts';
import { Jobs } from './jobs.ts';
import { OpenTraces } from './open-traces.ts';
import { pageHandlers } from './page-handlers.ts';
import { pipelineHandlers } from './pipeline/handlers.ts';
import { compareToReference } from './queries/reference.ts';
import { plotHandlers } from './queries/plot-handlers.ts';
import { profileHandlers } from './profile/handlers.ts';
import { replayHandlers } from './replay/handlers.ts';
import { searchHandlers } from './queries/search-handlers.ts';
import { sweep } from './sweep.ts';
import { traceHandlers } from './trace-handlers.ts';

export interface Engine {
  call(method: string, request: unknown): Promise<unknown>;
  /** Stops its jobs first. */
  close(): Promise<void>;
}

export function createEngine(emit: (event: EngineEvent) => void): Engine {
  const traces = new OpenTraces();
  const jobs = new Jobs(emit);
  const kit = new HandlerKit(traces, jobs);
  const handlers: Handlers = {
    ...traceHandlers(kit),
    ...searchHandlers(kit),
    ...replayHandlers(kit),
    ...draftHandlers(kit),
    ...pageHandlers(kit, answer),
    ...checkHandlers(kit),
    ...suppressionHandlers(kit),
    ...fixHandlers(kit),
    sweep: kit.job('sweep', (job, { trace, settings, choices }) => sweep(job, trace, settings, choices)),
    ...barrierHandlers(kit),
    ...debuggerHandlers(kit),
    ...plotHandlers(kit),
    ...profileHandlers(kit),
    ...pipelineHandlers(kit),
    compareReference: kit.job('compareReference', compareToReference),
  };

  function answer(method: string, request: unknown): unknown {
    if (!Object.hasOwn(requests, method)) throw new UserError(`The engine has no method "${method}".`);
    const parsed = requests[method as Method].safeParse(request);
    if (!parsed.success) throw new UserError(`Bad ${method} request: ${z.prettifyError(parsed.error)}`);
    return (handlers[method as Method] as (request: unknown) => unknown)(parsed.data);
  }

  return {
    call: async (method, request) => answer(method, request),
    async close() {
      await jobs.cancelAll();
      traces.close();
    },
  };
}
