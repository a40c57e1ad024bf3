/** A backend at work on a trace, inside the process that runs kernels. */
import { requireContents } from '../../../shared/drivers.ts';
import { UserError } from '../../../shared/errors.ts';
import type { ReplaySettings } from '../../../shared/replay.ts';
import { backendFor } from '../drivers.ts';
import { APIS } from '../../drivers/drivers.ts';
import { Catalog } from '../../trace/catalog.ts';
import { describeCommand } from '../../trace/describe.ts';
import { requireIntactNow } from '../../analysis/intact.ts';
import type { Progress } from '../../analysis/pace.ts';
import type { Backend } from '../../replay/backend.ts';
import { Execution, type Instruments, type Issued } from '../../replay/execute.ts';
import { schedule, type Plan } from '../../replay/schedule.ts';
import { survey, type Survey } from '../../replay/survey.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { explainFailure } from '../../trace/seal.ts';
import { Trace } from '../../trace/trace.ts';
import type { FromWorker, TraceFile } from './messages.ts';

const STATUS_MS = 200;
const LEAST_TIMEOUT_SECONDS = 60;
/** How many times the recording's whole length one wait may take: on like hardware, and on the CPU in place of a GPU. */
const SLOWDOWN = { alike: 10, onCpu: 1000 };

export interface Surveyed {
  readonly plan: Plan;
  readonly survey: Survey;
  readonly compileNs: number;
}

export class Session {
  private opened: Catalog | undefined;
  private current: { execution: Execution; take: (steps: readonly Issued[]) => void } | undefined;
  private message = 'Starting';
  private fraction: number | undefined;
  private passes = 0;
  private reportedMs = 0;
  /** For an analysis. It is cancelled by ending the process. */
  readonly job: Progress = {
    signal: new AbortController().signal,
    progress: (message, fraction) => {
      [this.message, this.fraction] = [message, fraction];
      this.tick();
    },
    found: (findings) => this.send({ type: 'found', findings }),
  };

  constructor(private readonly send: (message: FromWorker) => void) {
    setInterval(() => this.report(), STATUS_MS);
  }

  get catalog(): Catalog {
    if (!this.opened) throw new UserError('No trace is open.');
    return this.opened;
  }

  /** `run` is the one that the task is about. */
  open({ path, file, run = RECORDING }: TraceFile & { readonly run?: number }): Catalog {
    this.opened = new Catalog(Trace.open(path, file), APIS);
    requireContents(this.opened.api);
    requireIntactNow(this.opened.trace, [run], this.job);
    return this.opened;
  }

  explain(error: unknown): unknown {
    return this.opened ? explainFailure(error, this.opened.trace) : error;
  }

  createBackend(settings: ReplaySettings): Promise<Backend> {
    const { catalog } = this;
    return backendFor(catalog.api, settings).create(catalog, settings, () => this.tick());
  }

  /** Nothing has run when this throws. */
  async start(backend: Backend, plans: readonly Plan[], { timeoutSeconds }: ReplaySettings): Promise<Surveyed[]> {
    this.message = 'Compiling';
    const surveyed: Surveyed[] = [];
    for (const plan of plans) {
      const needs = survey(this.catalog, schedule(this.catalog, plan));
      surveyed.push({ plan, survey: needs, compileNs: await backend.accept(needs) });
    }

    const recording = getRun(this.catalog.trace, RECORDING);
    const isSoftware = ({ adapter }: { adapter: { software: boolean } }): boolean => adapter.software;
    const isOnCpu = backend.devices().some(isSoftware) && !recording.devices.some(isSoftware);
    const scaled = Math.round((SLOWDOWN[isOnCpu ? 'onCpu' : 'alike'] * recording.durationNs) / 1e9);
    this.send({ type: 'started', timeoutSeconds: timeoutSeconds ?? Math.max(LEAST_TIMEOUT_SECONDS, scaled) });
    return surveyed;
  }

  /** One pass over a plan. Gives its length on the run's clock. */
  async run(
    message: string,
    backend: Backend,
    { plan, survey }: Omit<Surveyed, 'compileNs'>,
    instruments: Instruments,
    take: (steps: readonly Issued[]) => void,
  ): Promise<number> {
    const execution = new Execution(this.catalog, backend, survey);
    this.message = message;
    this.current = { execution, take };
    this.passes++;
    await execution.run(schedule(this.catalog, plan), instruments, (steps) => {
      take(steps);
      this.report();
    });
    return execution.elapsedNs;
  }

  /** Reports at once, ahead of work that may end the process. */
  announce(message: string): void {
    this.message = message;
    this.report();
  }

  /** Says that work has moved on, from code that keeps timers from running. */
  tick(): void {
    if (performance.now() < this.reportedMs + STATUS_MS) return;
    this.passes++;
    this.report();
  }

  /** Hands over the steps that were issued, though their results will not come. */
  salvage(): void {
    this.current?.take(this.current.execution.issued.splice(0));
  }

  private report(): void {
    this.reportedMs = performance.now();
    const execution = this.current?.execution;
    const launches = execution?.inFlight ?? [];
    const [first, last] = [launches[0], launches.at(-1)];
    const one = first ? describeCommand(this.catalog, first) : '';
    this.send({
      type: 'status',
      message: this.message,
      fraction: execution?.fraction ?? this.fraction,
      ticks: this.passes * 2 ** 32 + (execution?.ticks ?? 0),
      running: first === last ? one : `launches ${first?.launch} to ${last?.launch}`,
    });
  }
}
