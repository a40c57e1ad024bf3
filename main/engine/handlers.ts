import type { Diff, JobMethod, JobResults, JobStarted, Method, ParsedRequest, Responses } from '../../shared/api.ts';
import type { BufferDiff } from '../analysis/buffers/buffer-diff.ts';
import type { Catalog } from '../trace/catalog.ts';
import { openDiff } from './queries/buffers.ts';
import { Tickets } from './queries/tickets.ts';
import type { JobContext, Jobs } from './jobs.ts';
import type { OpenTraces } from './open-traces.ts';

type Handler<M extends Method> = (request: ParsedRequest<M>) => Responses[M] | Promise<Responses[M]>;
export type Handlers<Methods extends Method = Method> = { readonly [M in Methods]: Handler<M> };

/** What a job has to work with, under the engine or under a command. */
export interface Workspace extends JobContext {
  readonly traces: OpenTraces;
}

/** Only a request with a ticket has a signal. */
type Work<R, T> = (catalog: Catalog, request: R, signal?: AbortSignal) => T | Promise<T>;

/** The shapes of handler. */
export class HandlerKit {
  readonly tickets = new Tickets();

  constructor(
    readonly traces: OpenTraces,
    readonly jobs: Jobs,
  ) {}

  query<R extends { trace: string; ticket?: string }, T>(work: Work<R, T>): (request: R) => Promise<T> {
    return (request) =>
      this.tickets.use(request.ticket, (signal) =>
        this.traces.use(request.trace, (catalog) => work(catalog, request, signal)),
      );
  }

  /** A query about a diff, whose right side may be in another trace. */
  diffQuery<R extends Diff, T>(work: (diff: BufferDiff, request: R) => T | Promise<T>): (request: R) => Promise<T> {
    return this.query((catalog, request: R, signal) =>
      this.traces.use((request.other ?? request).trace, (other) =>
        work({ ...openDiff(catalog, other, request), signal }, request),
      ),
    );
  }

  /** A query that writes. */
  change<R extends { trace: string }>(work: Work<R, unknown>): (request: R) => Promise<null> {
    return async (request) => {
      await this.traces.makeWritable(request.trace);
      await this.query(work)(request);
      return null;
    };
  }

  /** The method's name ties the work to its request and its result. */
  job<M extends JobMethod>(
    _method: M,
    work: (workspace: Workspace, request: ParsedRequest<M>) => Promise<JobResults[M]>,
  ): (request: ParsedRequest<M>) => JobStarted {
    return (request) => this.jobs.start((context) => work({ ...context, traces: this.traces }, request));
  }
}
