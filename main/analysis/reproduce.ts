/** Whether the simulator, from the inputs that a launch had in a run, gives the output that it left there. */
import { between, endOf } from '../../shared/ranges.ts';
import { DEFAULT_WORK_LIMIT } from '../../shared/replay.ts';
import { isStored } from '../ir/types.ts';
import { KernelFault } from '../simulator/launch-run.ts';
import type { Catalog } from '../trace/catalog.ts';
import { bindingOf } from '../trace/launch-memory.ts';
import type { Side } from './buffers/buffer-diff.ts';
import { RunContents, shifted } from './buffers/moments.ts';
import { prepare } from './execution/prepare.ts';
import { bytesIn } from './execution/trial.ts';
import { Pace, type Progress } from './pace.ts';
import { kernelStoresFloatBits } from './compare/float-bits.ts';
import { HalfPrecision } from './compare/half-precision.ts';
import { compareValues } from './compare/values.ts';

/** In operations: about five seconds. */
const BUDGET = 5e9;

export interface Reproduction {
  readonly run: number;
  readonly launch: number;
  readonly tolerance: number;
}

function sideOf(bytes: Uint8Array): Side {
  return {
    read: (range) => ({ bytes: bytes.slice(range.offset, endOf(range)), missing: [] }),
    provenance: () => 'replayed',
  };
}

/** False too where it cannot be told. */
export async function reproducesOutput(
  catalog: Catalog,
  { run, launch, tolerance }: Reproduction,
  job: Progress,
): Promise<boolean> {
  const request = { run, launch, subgroupSize: null, workLimit: DEFAULT_WORK_LIMIT };
  const { command, trial, hasComputedInputs } = await prepare(catalog, request, new Pace(job));
  if (hasComputedInputs) return false;
  const contents = new RunContents(catalog.trace, run);
  const halves = new HalfPrecision(catalog, run);
  try {
    const simulated = trial.aside({}, { budget: BUDGET }).run();
    return (
      simulated.isDone &&
      trial.written.every((memory) => {
        const binding = bindingOf(catalog, command.operation, memory);
        if (!binding?.range || !isStored(memory.type)) return false;
        const values = {
          left: shifted(contents.side(binding.resource, command.position + 1), binding.range.offset),
          right: sideOf(bytesIn(simulated, memory)),
          range: between(0, binding.range.size),
          type: memory.type,
          base: 0,
          holdsFloatBits: kernelStoresFloatBits(catalog, command.operation.kernel, binding),
          wereHalves: () => halves.holds(binding.resource, command.position + 1),
        };
        return compareValues(values, tolerance)?.differing === 0;
      })
    );
  } catch (error) {
    if (error instanceof KernelFault) return false;
    throw error;
  }
}
