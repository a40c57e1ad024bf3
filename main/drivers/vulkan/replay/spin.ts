import { SPIN_STEPS } from '../../../replay/clocks.ts';
import { DescriptorSets } from './descriptors.ts';
import { DEVICE_MEMORY } from './memory.ts';
import { createPipeline } from './pipelines.ts';
import type { Runner } from './runner.ts';
import { Timestamps, type Timed } from './timestamps.ts';

const [MAIN, VOID, FUNCTION, U32, BOOL, BLOCK, TO_BLOCK, TO_U32, BUFFER] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const [ZERO, ONE, SEVEN, FACTOR, STEPS, ENTRY, LOOP, DONE, STATE, FIRST] = [10, 11, 12, 13, 14, 15, 16, 17, 18, 19];
const [X, I, SHIFTED, MIXED, SCALED, NEXT_X, NEXT_I, GOES_ON, BOUND] = [20, 21, 22, 23, 24, 25, 26, 27, 28];

/** `for (i = 0; i < steps; i++) state = (state ^ (state >> 7)) * 1664525 + i`, as opcodes and their operands. */
const instructionsFor = (steps: number): readonly (readonly [opcode: number, ...operands: number[]])[] => [
  [17, 1], // Capability Shader
  [14, 0, 1], // MemoryModel Logical GLSL450
  [15, 5, MAIN, Buffer.from('main').readUInt32LE(), 0], // EntryPoint GLCompute
  [16, MAIN, 17, 1, 1, 1], // ExecutionMode LocalSize
  [71, BLOCK, 2], // Decorate Block
  [72, BLOCK, 0, 35, 0], // MemberDecorate Offset
  [71, BUFFER, 34, 0], // Decorate DescriptorSet
  [71, BUFFER, 33, 0], // Decorate Binding
  [19, VOID], // TypeVoid
  [33, FUNCTION, VOID], // TypeFunction
  [21, U32, 32, 0], // TypeInt
  [20, BOOL], // TypeBool
  [30, BLOCK, U32], // TypeStruct
  [32, TO_BLOCK, 12, BLOCK], // TypePointer StorageBuffer
  [32, TO_U32, 12, U32],
  [59, TO_BLOCK, BUFFER, 12], // Variable
  [43, U32, ZERO, 0], // Constant
  [43, U32, ONE, 1],
  [43, U32, SEVEN, 7],
  [43, U32, FACTOR, 1664525],
  [43, U32, STEPS, steps],
  [54, VOID, MAIN, 0, FUNCTION], // Function
  [248, ENTRY], // Label
  [65, TO_U32, STATE, BUFFER, ZERO], // AccessChain
  [61, U32, FIRST, STATE], // Load
  [249, LOOP], // Branch
  [248, LOOP],
  [245, U32, X, FIRST, ENTRY, NEXT_X, LOOP], // Phi
  [245, U32, I, ZERO, ENTRY, NEXT_I, LOOP],
  [194, U32, SHIFTED, X, SEVEN], // ShiftRightLogical
  [198, U32, MIXED, X, SHIFTED], // BitwiseXor
  [132, U32, SCALED, MIXED, FACTOR], // IMul
  [128, U32, NEXT_X, SCALED, I], // IAdd
  [128, U32, NEXT_I, I, ONE],
  [176, BOOL, GOES_ON, NEXT_I, STEPS], // ULessThan
  [246, DONE, LOOP, 0], // LoopMerge
  [250, GOES_ON, LOOP, DONE], // BranchConditional
  [248, DONE],
  [62, STATE, NEXT_X], // Store
  [253], // Return
  [56], // FunctionEnd
];

/** In SPIR-V 1.3, since the machine may have no compiler. */
export function spinModule(steps = SPIN_STEPS): Uint8Array {
  const body = instructionsFor(steps).flatMap(([opcode, ...operands]) => [
    ((operands.length + 1) << 16) | opcode,
    ...operands,
  ]);
  return new Uint8Array(Uint32Array.from([0x07230203, 0x10300, 0, BOUND, 0, ...body]).buffer);
}

/** Gives what encodes one launch. */
function launcher({ device, queue, resources }: Runner, steps: number): () => void {
  const slots = [{ group: 0, binding: 0, type: 'VK_DESCRIPTOR_TYPE_STORAGE_BUFFER', count: 1 }];
  const pipeline = createPipeline(device, { code: spinModule(steps), entryPoint: 'main', overrides: {}, slots });
  const { handle: buffer, size: range } = resources.createBuffer(4, DEVICE_MEMORY);
  const [sets] = new DescriptorSets(device, [{ pipeline, fill: () => ({ pBufferInfo: [{ buffer, range }] }) }]).sets;
  return () => {
    queue.encode('vkCmdBindPipeline', 'VK_PIPELINE_BIND_POINT_COMPUTE', pipeline.handle);
    queue.encode('vkCmdBindDescriptorSets', 'VK_PIPELINE_BIND_POINT_COMPUTE', pipeline.layout, 0, 1, sets);
    queue.encode('vkCmdDispatch', 1, 1, 1);
  };
}

/** The arithmetic that `Clocks` repeats. */
export function spinOn(runner: Runner): () => Promise<void> {
  const launch = launcher(runner, SPIN_STEPS);
  return () => {
    launch();
    return runner.queue.wait();
  };
}

export async function timeEmptyLaunches(runner: Runner, count: number): Promise<number[]> {
  const { device, queue } = runner;
  const [launch, timestamps] = [launcher(runner, 1), new Timestamps(device)];
  if (!timestamps.areOffered) return [];
  const launches = Array.from({ length: count }, (): Timed => ({ startNs: 0, time: null }));
  timestamps.reserve(count);
  for (const each of launches) {
    timestamps.begin(queue.commands);
    launch();
    timestamps.end(queue.commands, each);
    await queue.wait();
  }
  timestamps.collect();
  return launches.flatMap(({ time }) => time?.durationNs ?? []);
}
