/** Answers the requests of shared/api.ts. */
import { z } from 'zod';
import { requests, type EngineEvent, type Method, type Request, type Responses } from '../../shared/api.ts';
import { UserError } from '../../shared/errors.ts';
import { diffPage, diffSummary, findChange } from '../analysis/buffer-diff.ts';
import type { Catalog } from '../analysis/catalog.ts';
import { rowOfElement } from '../analysis/rows.ts';
import { listLaunches } from '../trace/commands.ts';
import { listErrors } from '../trace/host-calls.ts';
import { countObjects, findSite, listObjects, type GpuBuffer } from '../trace/objects.ts';
import { getTimeline } from '../trace/timeline.ts';
import { bufferRow, openDiff } from './buffers.ts';
import { exampleCommand, EXAMPLES } from './examples.ts';
import { Jobs } from './jobs.ts';
import { launchDetails, launchRow } from './launches.ts';
import { OpenTraces, summarizeTrace } from './open-traces.ts';
import { examplesFolder } from './paths.ts';
import { listRecentTraces, rememberTrace } from './recent-traces.ts';
import { recordJob } from './record/record-job.ts';

export interface Engine {
  call(method: string, request: unknown): Promise<unknown>;
  /** Stops its jobs first. */
  close(): Promise<void>;
}

type Answer<M extends Method> = Responses[M] | Promise<Responses[M]>;
type Handlers = { readonly [M in Method]: (request: Request<M>) => Answer<M> };

function createHandlers(traces: OpenTraces, jobs: Jobs): Handlers {
  const query =
    <R extends { trace: string }, T>(work: (catalog: Catalog, request: R) => T | Promise<T>) =>
    (request: R): Promise<T> =>
      traces.use(request.trace, (catalog) => work(catalog, request));

  return {
    openTrace: ({ path }) =>
      traces.use(path, ({ trace }) => {
        const summary = summarizeTrace(trace);
        rememberTrace(trace.path);
        return summary;
      }),
    listRecentTraces,
    listExamples: () => [...EXAMPLES],
    getWorkingFolder: () => process.cwd(),

    listLaunches: query((catalog, { run, start, count }) =>
      listLaunches(catalog.trace, run, start, count).map((command) => launchRow(catalog, command)),
    ),
    getLaunch: query((catalog, { run, launch }) => launchDetails(catalog, run, launch)),
    listBuffers: query(({ trace }, { start, count }) => ({
      total: countObjects(trace, 'buffer'),
      rows: listObjects<GpuBuffer['descriptor']>(trace, 'buffer', start, count).map((buffer) =>
        bufferRow(trace, buffer),
      ),
    })),
    listErrors: query(({ trace }, { run, start, count }) =>
      listErrors(trace, run, start, count).map((error) => ({ ...error, site: findSite(trace, error.site) })),
    ),
    getTimeline: query(({ trace }, window) => getTimeline(trace, window)),

    getDiffPage: query((catalog, request) => diffPage(openDiff(catalog, request), request.start, request.count)),
    getDiffSummary: query((catalog, request) => diffSummary(openDiff(catalog, request), request.bins)),
    findChange: query((catalog, request) => findChange(openDiff(catalog, request), request.row, request.direction)),
    findElement: query((catalog, request) => rowOfElement(openDiff(catalog, request).rows, request.index)),

    record: ({ command, folder, light, output }) =>
      jobs.start((context) => recordJob({ command: [command], folder, light, shell: true, path: output }, context)),
    recordExample: ({ id }) => {
      const command = exampleCommand(id);
      return jobs.start((context) =>
        recordJob({ command, folder: examplesFolder, light: false, shell: false }, context),
      );
    },
    cancelJob: ({ job }) => {
      jobs.cancel(job);
      return null;
    },
  };
}

export function createEngine(emit: (event: EngineEvent) => void): Engine {
  const traces = new OpenTraces();
  const jobs = new Jobs(emit);
  const handlers = createHandlers(traces, jobs);
  return {
    async call(method, request) {
      if (!Object.hasOwn(requests, method)) throw new UserError(`The engine has no method "${method}".`);
      const parsed = requests[method as Method].safeParse(request);
      if (!parsed.success) throw new UserError(`Bad ${method} request: ${z.prettifyError(parsed.error)}`);
      return (handlers[method as Method] as (request: unknown) => unknown)(parsed.data);
    },
    async close() {
      await jobs.cancelAll();
      traces.close();
    },
  };
}
