/** Replays on the CPU. It can also run what an API will not: launches without barriers, and aliased bindings. */
import { UserError } from '../../../shared/errors.ts';
import type { DeviceInfo } from '../../../shared/model.ts';
import { endOf } from '../../../shared/ranges.ts';
import type { ReplaySettings } from '../../../shared/replay.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { describeCommand } from '../../trace/describe.ts';
import type { BufferBytes } from '../../trace/launch-memory.ts';
import type { Launch } from '../../trace/operations.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Program } from '../../ir/lowered/program.ts';
import type { Backend, Work } from '../../replay/backend.ts';
import { loweredPrograms } from '../../replay/lowered-programs.ts';
import type { Survey } from '../../replay/survey.ts';
import { nulledMemories } from '../../simulator/alias-rule.ts';
import { KernelFault, LaunchRun, OutOfWork } from '../../simulator/launch-run.ts';
import { seeded, type Random } from '../../simulator/random.ts';
import { Resources } from '../../simulator/resources.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';

/** How many launches overlap when nothing orders them. */
const MOST_OVERLAPPING = 8;

interface Running {
  readonly work: Work;
  readonly run: LaunchRun;
}

function fillWords({ buffer, byteOffset, length }: Uint8Array, word: number): void {
  Buffer.from(buffer, byteOffset, length).fill(new Uint8Array(Uint32Array.of(word).buffer));
}

export class CpuBackend implements Backend {
  private readonly buffers = new Map<number, Uint8Array>();
  private readonly resources: Resources;
  private readonly programs = new Map<number, Program>();
  private readonly deviceIds = new Set<number>();
  private readonly subgroupSize: number;
  private readonly random: Random;

  /** `tick` is called often while a launch runs, since nothing else then can be. */
  constructor(
    private readonly catalog: Catalog,
    private readonly settings: ReplaySettings,
    private readonly tick: () => void,
  ) {
    this.resources = new Resources(catalog);
    this.subgroupSize = settings.subgroupSize ?? subgroupSizeFor(catalog, RECORDING);
    this.random = seeded(settings.seed);
  }

  async accept(survey: Survey): Promise<number> {
    for (const id of survey.devices) this.deviceIds.add(id);
    const problems = [...survey.lastUse.keys()].flatMap((id) =>
      survey.computedOn.has(id) ? this.textureProblem(id) : [],
    );
    for (const [id, program] of loweredPrograms(this.catalog, survey, 'cpu', problems)) this.programs.set(id, program);
    // Its kernels are compiled as they are first launched.
    return 0;
  }

  devices(): Omit<DeviceInfo, 'label'>[] {
    const size = this.subgroupSize;
    const description = `subgroups of ${size}`;
    const adapter = {
      vendor: '',
      architecture: '',
      device: 'the cpu backend',
      description,
      software: true,
      subgroupSizes: [size, size],
    } as const;
    return Array.from(this.deviceIds, (id) => ({ id, adapter, features: [], limits: {} }));
  }

  prepare(): void {}

  upload(work: Work): void {
    this.transfer(work);
  }

  submit(works: readonly Work[]): void {
    const overlap = this.settings.sync === 'none' ? MOST_OVERLAPPING : 1;
    const running: Running[] = [];
    const runUntil = (left: number): void => {
      while (running.length > left) this.advance(running);
    };
    for (const work of works) {
      const { operation } = work.command;
      if (operation.kind === 'signal') continue;
      // Only launches overlap: a copy waits for those before it.
      runUntil(operation.kind === 'launch' ? overlap - 1 : 0);
      if (operation.kind === 'launch') running.push({ work, run: this.explained(work, () => this.start(operation)) });
      else this.transfer(work);
    }
    runUntil(0);
  }

  readBack(work: Work): void {
    this.keepOutputs(work);
  }

  async wait(): Promise<void> {}

  async drain(): Promise<void> {}

  release(resource: number): void {
    this.buffers.delete(resource);
    this.resources.textures.delete(resource);
  }

  private readonly bytesOf: BufferBytes = (buffer, range) => {
    let bytes = this.buffers.get(buffer);
    if (!bytes) this.buffers.set(buffer, (bytes = new Uint8Array(this.catalog.bufferSize(buffer))));
    return bytes.subarray(range.offset, endOf(range));
  };

  private textureProblem(id: number): string[] {
    try {
      if (this.catalog.object(id)?.kind === 'texture') this.resources.texture(id);
      return [];
    } catch (error) {
      if (error instanceof KernelFault) return [error.message];
      throw error;
    } finally {
      this.release(id);
    }
  }

  private keepOutputs(work: Work): void {
    for (const range of work.written) work.outputs.push({ ...range, bytes: this.bytesOf(range.buffer, range).slice() });
    for (const level of work.texels)
      work.outputs.push({ ...level, bytes: this.resources.texture(level.buffer).output(level) });
  }

  private transfer(work: Work): void {
    const { bytesOf } = this;
    const { operation } = work.command;
    if (operation.kind === 'texture')
      this.explained(work, () => this.resources.transfer(operation, work.data, bytesOf));
    else if (operation.kind === 'clear') fillWords(bytesOf(operation.buffer, operation), operation.value ?? 0);
    else if (operation.kind === 'copy') {
      bytesOf(operation.buffer, operation).set(
        bytesOf(operation.source, { offset: operation.sourceOffset, size: operation.size }),
      );
    } else if (work.data && 'offset' in operation) bytesOf(operation.buffer, operation).set(work.data);
    this.keepOutputs(work);
  }

  private start(launch: Launch): LaunchRun {
    const { subgroupSize, settings } = this;
    const program = this.programs.get(launch.kernel) as Program;
    const setup = this.resources.setUp(program, launch, this.bytesOf);
    return new LaunchRun(setup, {
      subgroupSize,
      seed: settings.seed,
      workLimit: settings.workLimit,
      flavour: { nulled: nulledMemories(this.catalog, setup.program, launch, settings) },
    });
  }

  /** Gives one of the launches a workgroup's turn. */
  private advance(running: Running[]): void {
    const index = running.length > 1 ? this.random(running.length) : 0;
    const { work, run } = running[index] as Running;
    if (!run.isDone) this.explained(work, () => run.step());
    this.tick();
    if (!run.isDone) return;
    running.splice(index, 1);
    this.keepOutputs(work);
  }

  private explained<T>({ command }: Work, step: () => T): T {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
      const hint = error instanceof OutOfWork ? ' (`--work-limit` allows more)' : '';
      throw new UserError(`in ${describeCommand(this.catalog, command)}, ${error.message}${hint}`);
    }
  }
}
