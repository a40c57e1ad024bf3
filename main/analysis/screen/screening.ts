/** Decides for each launch whether a GPU screens it, and what the simulator then has to run. */
import type { Checked, ScreenUse } from '../../../shared/checked.ts';
import { ShaderError } from '../../ir/error.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { KernelFault, type LaunchRun } from '../../simulator/launch-run.ts';
import { undefinedMemories } from '../../simulator/leftovers.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import type { Catalog } from '../../trace/catalog.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import { getRun } from '../../trace/runs.ts';
import { dependsOnOthers } from '../compare/atomic-order.ts';
import type { LaunchInputs } from '../execution/launch-inputs.ts';
import { LAUNCH_WEIGHT } from '../execution/budget.ts';
import { countChosen, Trial, type TrialInputs } from '../execution/trial.ts';
import type { ScreenDevice } from './device.ts';
import { Screen, type Screened, type Wanted } from './screen.ts';

/** In operations. Opening a GPU and compiling for it take most of a second, which the simulator may as well have first. */
const QUICK = { launch: 3e7, trace: 5e8 };

export interface ScreenOffer {
  /** Screens the launches too that the simulator would finish at once. */
  readonly takesAll: boolean;
  /** Null if there is no GPU. Gives the same device each time. */
  open(): Promise<ScreenDevice | null>;
}

export interface Route {
  /** For the simulator, if they have been read, with the workgroups to run. */
  readonly inputs?: TrialInputs;
  readonly screened?: Screened;
  /** Why it was not screened, as a clause. */
  readonly reason?: string;
}

export function placeOf(
  { screened, reason }: Route,
  { workgroups, finished }: Pick<LaunchRun, 'workgroups' | 'finished'>,
): Pick<Checked, 'where' | 'reason' | 'workgroups' | 'simulated'> {
  return { where: screened ? 'gpu' : 'cpu', reason: reason ?? null, workgroups, simulated: finished };
}

export class Screening {
  /** Undefined until a launch needs it. */
  private screen: Screen | null | undefined;
  private quickWork = 0;
  /** For each kernel, the fewest workgroups that were not quick. */
  private readonly slowFrom = new WeakMap<Program, number>();
  private readonly lacksContents: boolean;
  private readonly subgroupSize: number;

  constructor(
    private readonly catalog: Catalog,
    run: number,
    private readonly offer: ScreenOffer | undefined,
    private readonly tick: () => void,
  ) {
    this.screen = offer ? undefined : null;
    this.lacksContents = getRun(catalog.trace, run).withoutContents > 0;
    this.subgroupSize = subgroupSizeFor(catalog, run);
  }

  get isPossible(): boolean {
    return this.screen !== null;
  }

  use(): ScreenUse | null {
    const { screen } = this;
    return screen ? { adapter: screen.device.name, gpuNs: Number.isNaN(screen.gpuNs) ? null : screen.gpuNs } : null;
  }

  /** `isUnordered`: the simulator has to see every byte that it touches. */
  async route(
    command: LaunchCommand,
    source: LaunchInputs,
    { isUnordered, stores }: { readonly isUnordered: boolean; readonly stores: boolean },
  ): Promise<Route> {
    if (isUnordered) return this.screen ? { reason: 'it may touch the same bytes as a command in no set order' } : {};
    const route = await this.attempt(command, source, { stores });
    const { inputs, screened } = route;
    if (!inputs || !screened) return route;
    if (screened.flagged.length > 0 && dependsOnOthers(inputs.program))
      return { inputs, reason: 'the GPU flagged it, and its workgroups depend on each other through atomics' };
    return { inputs: { ...inputs, chosen: screened.flagged }, screened };
  }

  async attempt(command: LaunchCommand, source: LaunchInputs, asked: Wanted): Promise<Route> {
    const inputs = this.isPossible && this.read(command, source);
    if (!inputs) return {};
    if (inputs.grid.includes(0) || (!this.offer?.takesAll && this.isQuick(inputs))) return { inputs };
    if (this.screen === undefined) {
      const device = await this.offer?.open();
      this.screen = device ? new Screen(device, this.tick) : null;
    }
    if (!this.screen) return { inputs };
    const wanted = { ...asked, outputs: this.lacksContents };
    const screened = inputs.nulled
      ? 'the alias rule unbinds one of its slots'
      : await this.screen.screen(inputs, wanted);
    return typeof screened === 'string' ? { inputs, reason: screened } : { inputs, screened };
  }

  /** A launch that has been screened, with other code. Null if the GPU declines. */
  async again(inputs: TrialInputs): Promise<Screened | null> {
    const screened = await this.screen?.screen(inputs, {});
    return typeof screened === 'object' ? screened : null;
  }

  /** Null for a launch that cannot run anywhere, which the simulator will say more about. */
  private read(command: LaunchCommand, source: LaunchInputs): TrialInputs | null {
    const program = command.status === 'ran' && loweredProgram(this.catalog, command.operation.kernel);
    if (!program || program instanceof ShaderError) return null;
    try {
      return source.setUp(command, program);
    } catch (error) {
      if (error instanceof KernelFault) return null;
      throw error;
    }
  }

  private isQuick(inputs: TrialInputs): boolean {
    const workgroups = countChosen(inputs);
    if (this.quickWork > QUICK.trace || workgroups >= (this.slowFrom.get(inputs.program) ?? Infinity)) return false;
    const work = this.workOf(inputs, QUICK.launch / workgroups);
    if (work > QUICK.launch) this.slowFrom.set(inputs.program, workgroups);
    else this.quickWork += LAUNCH_WEIGHT + work;
    return work <= QUICK.launch;
  }

  /** Judged by its first workgroup. Infinity if that does more than the limit. */
  private workOf(inputs: TrialInputs, workLimit: number): number {
    const { subgroupSize, tick } = this;
    const trial = new Trial(inputs, { subgroupSize, workLimit, budget: Infinity, tick });
    try {
      const run = trial.start({ flavour: { screens: true, tracked: undefinedMemories(inputs) } });
      run.step();
      return trial.spent + run.spent * run.workgroups;
    } catch (error) {
      if (error instanceof KernelFault) return Infinity;
      throw error;
    }
  }
}
