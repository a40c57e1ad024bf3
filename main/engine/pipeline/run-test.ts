/** Compiles and runs a pipeline test, inside the process that runs kernels. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import type { TestReport } from '../../../shared/pipeline.ts';
import { replaySettings, SUBGROUP_SIZES, type ReplaySettings } from '../../../shared/replay.ts';
import { bindTest } from '../../formats/pipeline/bind.ts';
import { inFile, unsupported } from '../../formats/pipeline/errors.ts';
import { compileHlsl, type CompiledHlsl } from '../../formats/pipeline/hlsl/compile.ts';
import { loadSlang } from '../../formats/pipeline/hlsl/slang.ts';
import { parseTest } from '../../formats/pipeline/test-file.ts';
import type { Backend, Work } from '../../replay/backend.ts';
import { CpuBackend } from '../../replay/cpu/backend.ts';
import { WebGpuBackend } from '../../replay/webgpu/backend.ts';
import type { Session, Surveyed } from '../replay/session.ts';
import { reportOn } from './test-report.ts';
import { DEVICE, planTest, writeTestTrace, type TestPlan } from './test-trace.ts';

export interface TestFile {
  /** As the user named it. */
  readonly file: string;
  readonly text: string;
}

export interface TestRun extends TestFile {
  readonly hlsl: CompiledHlsl | null;
  /** The caller removes it. */
  readonly folder: string;
  /** An empty file, for the trace. */
  readonly output: string;
  readonly settings: ReplaySettings;
}

const AS_WRITTEN = { sync: 'recorded', substitutes: new Map<number, never>() } as const;

/** Null for a test in WGSL. */
export function compileTest({ file, text }: TestFile): Promise<CompiledHlsl | null> {
  return inFile(file, async () => {
    const test = parseTest(text);
    return test.language === 'hlsl' ? compileHlsl(await loadSlang(), test) : null;
  });
}

interface Started {
  readonly backend: Backend;
  readonly surveyed: Surveyed;
  /** Null when it runs on the adapter. */
  readonly whyCpu: string | null;
}

async function start(session: Session, { subgroupSize: wanted }: TestPlan, settings: ReplaySettings): Promise<Started> {
  const subgroupSize = SUBGROUP_SIZES.find((size) => size === wanted) ?? null;
  if (wanted !== subgroupSize) throw unsupported(null, `a WaveSize of ${wanted}`);
  const on = async (backend: Backend, whyCpu: string | null): Promise<Started> => {
    const [surveyed] = (await session.start(backend, [AS_WRITTEN], settings)) as [Surveyed];
    return { backend, surveyed, whyCpu };
  };
  const onCpu = (why: string): Promise<Started> =>
    on(
      new CpuBackend(session.catalog, replaySettings.parse({ backend: 'cpu', subgroupSize }), () => session.tick()),
      why,
    );

  let started: Started;
  try {
    started = await on(new WebGpuBackend(session.catalog), null);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return onCpu(error.message);
  }
  const sizes = [...new Set(started.backend.devices()[0]?.adapter.subgroupSizes)];
  if (wanted === null || sizes.every((size) => size === wanted)) return started;
  return onCpu(`It needs waves of ${wanted} threads, and the adapter's have ${sizes.join(' to ')}.`);
}

export function runTest(session: Session, request: TestRun): Promise<TestReport> {
  const { file, text, hlsl, folder, output, settings } = request;
  return inFile(file, async () => {
    const plan = planTest(file, bindTest(parseTest(text), hlsl));
    const planned = join(folder, 'plan.ktrace');
    writeFileSync(planned, '');
    writeTestTrace(planned, plan, null);
    const { trace } = session.open({ path: output, file: planned });
    try {
      const { backend, surveyed, whyCpu } = await start(session, plan, settings);
      const works: Work[] = [];
      const instruments = { timestamps: whyCpu === null, keeps: () => true };
      const durationNs = await session.run('Running the test', backend, surveyed, instruments, (steps) =>
        works.push(...steps.flatMap((step) => step.works)),
      );
      const refusal = works.find((work) => work.refusal !== null)?.refusal;
      if (refusal) throw new UserError(`WebGPU refused the test: ${refusal}`);
      const launch = works.find(({ command }) => command.launch !== null) as Work;
      const report = reportOn(plan, launch.outputs, whyCpu);
      const device = backend.devices().find(({ id }) => id === DEVICE) as ReturnType<Backend['devices']>[number];
      writeTestTrace(output, plan, { report, device, launch, durationNs });
      return report;
    } finally {
      trace.close();
    }
  });
}
