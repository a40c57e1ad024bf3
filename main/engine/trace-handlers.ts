/** Recording a trace, and looking at one. */
import { resolve } from 'node:path';
import { plural } from '../../shared/format.ts';
import { diffPage, diffSummary, findChange } from '../analysis/buffers/buffer-diff.ts';
import { typeAt } from '../analysis/buffers/buffer-type.ts';
import { historyOf } from '../analysis/buffers/history.ts';
import { rowOfByte, rowOfElement } from '../analysis/buffers/rows.ts';
import { kernelTotals, listLaunches } from '../trace/commands.ts';
import { listErrors } from '../trace/host-calls.ts';
import { findSite } from '../trace/objects.ts';
import { getTimeline } from '../trace/timeline.ts';
import { driversFor } from './drivers.ts';
import { EXAMPLES, traceExample } from './examples.ts';
import { exportTrace } from './export.ts';
import type { HandlerKit, Handlers } from './handlers.ts';
import { launchDetails, launchRow } from './queries/launches.ts';
import { summarizeTrace } from './open-traces.ts';
import { expandHome } from '../host/home.ts';
import { examplesFolder, recordingsFolder } from '../host/paths.ts';
import { recordTestJob, testNamedBy } from './pipeline/handlers.ts';
import { listRecentTraces, rememberTrace } from './recent-traces.ts';
import { recordJob } from './record/record-job.ts';
import { recordPage } from './record/record-page.ts';

type TraceMethod =
  | 'openTrace'
  | 'listRecentTraces'
  | 'listExamples'
  | 'getInitialExample'
  | 'getWorkingFolder'
  | 'listLaunches'
  | 'listKernelTotals'
  | 'getLaunch'
  | 'listErrors'
  | 'getTimeline'
  | 'getBufferType'
  | 'getDiffPage'
  | 'getDiffSummary'
  | 'findChange'
  | 'findElement'
  | 'findOffset'
  | 'getHistory'
  | 'record'
  | 'recordPage'
  | 'recordExample'
  | 'export'
  | 'cancelJob';

export function traceHandlers(kit: HandlerKit): Handlers<TraceMethod> {
  const { traces, jobs } = kit;
  return {
    openTrace: ({ path }) =>
      traces.use(path, ({ trace, api }) => {
        const summary = summarizeTrace(trace);
        rememberTrace(trace.path);
        return { ...summary, drivers: driversFor(api.name) };
      }),
    listRecentTraces,
    listExamples: () => [...EXAMPLES],
    getInitialExample: () => EXAMPLES.find(({ id }) => id === process.env.KERNELSCOPE_EXAMPLE) ?? null,
    getWorkingFolder: () => process.cwd(),

    listLaunches: kit.query((catalog, { run, start, count }) =>
      listLaunches(catalog.trace, run, start, count).map((command) => launchRow(catalog, command)),
    ),
    listKernelTotals: kit.query(({ trace }, { run }) => kernelTotals(trace, run)),
    getLaunch: kit.query((catalog, { run, launch }) => launchDetails(catalog, run, launch)),
    listErrors: kit.query(({ trace }, { run, start, count }) =>
      listErrors(trace, run, start, count).map((error) => ({ ...error, site: findSite(trace, error.site) })),
    ),
    getTimeline: kit.query((catalog, window) => getTimeline(catalog, window)),

    getBufferType: kit.query((catalog, { buffer, moment }) => typeAt(catalog, buffer, moment)),
    getDiffPage: kit.diffQuery((diff, { start, count }) => diffPage(diff, start, count)),
    getDiffSummary: kit.diffQuery((diff, { bins }) => diffSummary(diff, bins)),
    findChange: kit.diffQuery((diff, { row, direction }) => findChange(diff, row, direction)),
    findElement: kit.diffQuery(({ rows }, { index }) => rowOfElement(rows, index)),
    findOffset: kit.diffQuery(({ rows, range }, { byte }) => rowOfByte(rows, byte - range.offset)),
    getHistory: kit.query(historyOf),

    record: kit.job('record', (workspace, request) => {
      const { command, light } = request;
      const [folder, output] = [expandHome(request.folder), request.output && expandHome(request.output)];
      const test = testNamedBy(expandHome(command), folder);
      if (test) return recordTestJob(workspace, test, output && resolve(folder, output));
      return recordJob({ command: [command], folder, light, shell: true, path: output }, workspace);
    }),
    recordPage: kit.job('recordPage', ({ signal, output: print, progress }, request) => {
      const onProgress = (launches: number): void => progress(`${plural(launches, 'launch', 'launches')} recorded`);
      return recordPage({
        ...request,
        folder: process.cwd(),
        output: { folder: recordingsFolder() },
        signal,
        print,
        onProgress,
      });
    }),
    export: kit.job('export', exportTrace),
    recordExample: kit.job('recordExample', (workspace, { id }) =>
      traceExample(id, (command) =>
        recordJob({ command, folder: examplesFolder, light: false, shell: false }, workspace),
      ),
    ),
    cancelJob: ({ job }) => {
      jobs.cancel(job);
      return null;
    },
  };
}
