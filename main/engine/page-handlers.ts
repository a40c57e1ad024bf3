/** What has to outlast a page, which may be reloaded, closed, or served from another port. */
import { z } from 'zod';
import { isRecordMethod, type JobMethod, type JobStarted } from '../../shared/api.ts';
import { readDataFile, writeDataFile } from './data-file.ts';
import type { HandlerKit, Handlers } from './handlers.ts';
import { summarizeTrace } from './open-traces.ts';
import { forgetTrace, rememberTrace } from './recent-traces.ts';

type PageMethod =
  'startJob' | 'listJobs' | 'resendJob' | 'dropJob' | 'listRuns' | 'forgetTrace' | 'getPreferences' | 'setPreference';

const PREFERENCES_FILE = 'preferences.json';

function getPreferences(): Record<string, string> {
  return readDataFile(PREFERENCES_FILE, z.record(z.string(), z.string())) ?? {};
}

export function pageHandlers(
  kit: HandlerKit,
  answer: (method: string, request: unknown) => unknown,
): Handlers<PageMethod> {
  const { jobs } = kit;
  return {
    startJob(label) {
      const method = label.method as JobMethod;
      const started = answer(method, label.request) as JobStarted;
      void jobs.keep(started.job, { ...label, method }).then((ending) => {
        // No page may be left to open it.
        if (ending?.type === 'done' && isRecordMethod(method)) rememberTrace(ending.result as string);
      });
      return started;
    },
    listJobs: () => jobs.list(),
    resendJob: ({ job }) => jobs.resend(job),
    dropJob: ({ job }) => jobs.drop(job).then(() => null),
    listRuns: kit.query(({ trace }) => summarizeTrace(trace).runs),
    forgetTrace({ path }) {
      forgetTrace(path);
      return null;
    },
    getPreferences,
    setPreference({ name, value }) {
      writeDataFile(PREFERENCES_FILE, { ...getPreferences(), [name]: value });
      return null;
    },
  };
}
