/** Compiles and runs a pipeline test, inside the process that runs kernels. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import type { TestReport } from '../../../shared/pipeline.ts';
import { SUBGROUP_SIZES, USUAL_SUBGROUP_SIZE, type ReplaySettings } from '../../../shared/replay.ts';
import { simulatingBackend } from '../drivers.ts';
import { bindTest } from '../../formats/pipeline/bind.ts';
import { inFile, unsupported } from '../../languages/test-error.ts';
import { parseTest } from '../../formats/pipeline/test-file.ts';
import { LANGUAGES } from '../../languages/languages.ts';
import type { Translation } from '../../languages/translation.ts';
import type { Backend, Work } from '../../replay/backend.ts';
import type { Plan } from '../../replay/schedule.ts';
import type { Session, Surveyed } from '../kernel-process/session.ts';
import { reportOn, type Fallback } from './test-report.ts';
import { DEVICE, planTest, writeTestTrace, type Outcome, type TestPlan } from './test-trace.ts';

export interface TestFile {
  /** As the user named it. */
  readonly file: string;
  readonly text: string;
}

export interface TestRun extends TestFile {
  readonly translation: Translation | null;
  /** The caller removes it. */
  readonly folder: string;
  /** An empty file, for the trace. */
  readonly output: string;
  readonly settings: ReplaySettings;
}

const AS_WRITTEN: Plan = { sync: 'recorded', substitutes: new Map() };

const ONLY_THE_ADAPTER =
  "It passes on the cpu backend, so it relies on what WGSL leaves to the adapter: precision, NaNs and infinities, the wave's size, a race, or an index out of bounds. `check` looks for the last three.";

function explanationOf(error: unknown): string {
  if (error instanceof UserError) return error.message;
  throw error;
}

/** Null for a test whose language needs no translation. */
export function compileTest({ file, text }: TestFile): Promise<Translation | null> {
  return inFile(file, async () => {
    const test = parseTest(text);
    const language = LANGUAGES.find(({ name }) => name === test.language);
    if (!language) throw unsupported(null, test.language.toUpperCase());
    return (await language.translator?.translate(test)) ?? null;
  });
}

class TestRunner {
  constructor(
    private readonly session: Session,
    private readonly plan: TestPlan,
    private readonly settings: ReplaySettings,
  ) {}

  async run(): Promise<Outcome> {
    const backend = await this.session.createBackend(this.settings);
    const accepted = await this.accept(backend).catch(explanationOf);
    if (typeof accepted === 'string') return this.runOnCpu(accepted);
    const wanted = this.plan.subgroupSize;
    const sizes = [...new Set(backend.devices()[0]?.adapter.subgroupSizes)];
    if (wanted !== null && sizes.some((size) => size !== wanted))
      return this.runOnCpu(`It needs waves of ${wanted} threads, and the adapter's have ${sizes.join(' to ')}.`);

    const outcome = await this.execute(backend, accepted, null);
    const { report } = outcome;
    if (report.passed !== false) return outcome;
    const second = await this.runOnCpu('').catch(explanationOf);
    if (typeof second === 'string') return outcome;
    const remark = second.report.passed !== false ? ONLY_THE_ADAPTER : 'It fails on the cpu backend too.';
    return { ...outcome, report: { ...report, remarks: [...report.remarks, remark] } };
  }

  private async accept(backend: Backend): Promise<Surveyed> {
    const [surveyed] = await this.session.start(backend, [AS_WRITTEN], this.settings);
    return surveyed as Surveyed;
  }

  private async runOnCpu(why: string): Promise<Outcome> {
    const { session, plan } = this;
    const subgroupSize = SUBGROUP_SIZES.find((size) => size === (plan.subgroupSize ?? USUAL_SUBGROUP_SIZE));
    if (!subgroupSize) throw unsupported(null, `a WaveSize of ${plan.subgroupSize}`);
    const name = simulatingBackend()?.name;
    if (!name) throw new UserError(why);
    const backend = await session.createBackend({ ...this.settings, backend: name, subgroupSize });
    return this.execute(backend, await this.accept(backend), { backend: name, why });
  }

  private async execute(backend: Backend, surveyed: Surveyed, fallback: Fallback | null): Promise<Outcome> {
    const works: Work[] = [];
    const instruments = { timestamps: fallback === null, keeps: () => true };
    const durationNs = await this.session.run('Running the test', backend, surveyed, instruments, (steps) =>
      works.push(...steps.flatMap((step) => step.works)),
    );
    const refusal = works.find((work) => work.refusal !== null)?.refusal;
    if (refusal) throw new UserError(`WebGPU refused it: ${refusal}`);
    const launch = works.find(({ command }) => command.launch !== null) as Work;
    const device = backend.devices().find(({ id }) => id === DEVICE) as Outcome['device'];
    return { report: reportOn(this.plan, launch.outputs, fallback), device, launch, durationNs };
  }
}

export function runTest(session: Session, request: TestRun): Promise<TestReport> {
  const { file, text, translation, folder, output, settings } = request;
  return inFile(file, async () => {
    const plan = planTest(file, bindTest(parseTest(text), translation));
    const planned = join(folder, 'plan.ktrace');
    writeFileSync(planned, '');
    writeTestTrace(planned, plan, null);
    const { trace } = session.open({ path: output, file: planned });
    const outcome = await new TestRunner(session, plan, settings).run().finally(() => trace.close());
    writeTestTrace(output, plan, outcome);
    return outcome.report;
  });
}
