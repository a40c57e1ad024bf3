/** The built-in inputs, and the operations across a subgroup. Vulkan allows those no other scope. */
import type { BuiltinName, LaneCombiner } from '../../../ir/builtins.ts';
import type { BuiltinInput, Expression } from '../../../ir/ir.ts';
import type { BuiltIn } from '../binary/enumerants.ts';
import { invalid, refuse } from '../binary/instruction.ts';
import type { Op } from '../binary/opcodes.ts';
import { heldIn, isNumeric, mismatch, type Kind, type Nodes } from './nodes.ts';
import type { Operation } from './operations.ts';

const SCANS = ['', 'Inclusive', 'Exclusive', 'Clustered'] as const;
const QUAD_SWAPS: readonly BuiltinName[] = ['quadSwapX', 'quadSwapY', 'quadSwapDiagonal'];

const lane = (n: Nodes): Expression => n.input('subgroup_invocation_id');
const ballotType = (n: Nodes): Expression['type'] => n.types.vector('u32', 4);
const below = (n: Nodes, end: Expression): Expression => n.builtin('bitsBelow', ballotType(n), end);
const nextLane = (n: Nodes): Expression => n.binary('+', lane(n), n.u32(1));
const allLanes = (n: Nodes): Expression => below(n, n.input('subgroup_size'));
const between = (n: Nodes, start: Expression, end: Expression): Expression =>
  n.binary('^', below(n, start), below(n, end));

const input =
  (name: BuiltinInput, width = 1) =>
  (n: Nodes): Expression =>
    n.input(name, width);

export const INPUTS: Readonly<Record<Exclude<BuiltIn, 'gl_WorkGroupSize'>, (n: Nodes) => Expression>> = {
  gl_NumWorkGroups: input('num_workgroups', 3),
  gl_WorkGroupID: input('workgroup_id', 3),
  gl_LocalInvocationID: input('local_invocation_id', 3),
  gl_GlobalInvocationID: input('global_invocation_id', 3),
  gl_LocalInvocationIndex: input('local_invocation_index'),
  gl_SubgroupSize: input('subgroup_size'),
  gl_NumSubgroups: input('num_subgroups'),
  gl_SubgroupID: input('subgroup_id'),
  gl_SubgroupInvocationID: lane,
  gl_SubgroupEqMask: (n) => between(n, lane(n), nextLane(n)),
  gl_SubgroupGeMask: (n) => between(n, lane(n), n.input('subgroup_size')),
  gl_SubgroupGtMask: (n) => between(n, nextLane(n), n.input('subgroup_size')),
  gl_SubgroupLeMask: (n) => below(n, nextLane(n)),
  gl_SubgroupLtMask: (n) => below(n, lane(n)),
  gl_DeviceIndex: (n) => n.u32(0),
};

const bool = (n: Nodes, value: Expression): Expression => n.as(value, n.types.scalar('bool'));
const numeric = (value: Expression): Expression => (isNumeric(value.type) ? value : mismatch());

function constantIn(n: Nodes, value: Expression | undefined): number {
  const count = n.count(value ?? mismatch());
  return count.kind === 'constant' ? Number(count.value) : mismatch();
}

function clusterSize(n: Nodes, value: Expression | undefined): Expression {
  const size = constantIn(n, value);
  return size > 0 && (size & (size - 1)) === 0 ? n.u32(size) : invalid(`a cluster has ${size} threads`);
}

const combining =
  (name: LaneCombiner, kind: Kind): Operation =>
  (n, { literals: [operation = 0], values }, _scope, x) => {
    const scan = SCANS[operation] ?? refuse('A partitioned subgroup operation');
    const value = n.read(x, kind);
    return n.builtin(
      `subgroup${scan}${name}`,
      value.type,
      value,
      ...(scan === 'Clustered' ? [clusterSize(n, values[2])] : []),
    );
  };

const fromLane =
  (name: BuiltinName): Operation =>
  (n, _, _scope, x, given) =>
    n.builtin(name, x.type, numeric(x), n.count(given));

const voting =
  (name: BuiltinName): Operation =>
  (n, _, _scope, vote) =>
    n.builtin(name, vote.type, bool(n, vote));

function bitAt(n: Nodes, ballot: Expression, given: Expression): Expression {
  const index = n.shared(given);
  const word = n.element(n.as(ballot, ballotType(n)), n.binary('&', n.binary('>>', index, n.u32(5)), n.u32(3)));
  return n.binary('!=', n.binary('&', n.binary('>>', word, index), n.u32(1)), n.u32(0));
}

function masked(n: Nodes, ballot: Expression, mask: Expression): Expression {
  return n.binary('&', n.as(ballot, ballotType(n)), mask);
}

/** `words` are in the order in which a later one overrules an earlier. */
const findingLane =
  (name: BuiltinName, words: readonly number[]): Operation =>
  (n, _, _scope, ballot) => {
    const bits = n.shared(masked(n, ballot, allLanes(n)));
    return words.reduce<Expression>((found, i) => {
      const own = n.binary('+', n.builtin(name, found.type, n.part(bits, i)), n.u32(32 * i));
      return n.select(n.binary('!=', n.part(bits, i), n.u32(0)), own, found);
    }, n.u32(-1));
  };

export const SUBGROUP_OPERATIONS: Readonly<Partial<Record<Op, Operation>>> = {
  GroupNonUniformElect: (n) => n.builtin('subgroupElect', n.types.scalar('bool')),
  GroupNonUniformAll: voting('subgroupAll'),
  GroupNonUniformAny: voting('subgroupAny'),
  GroupNonUniformAllEqual: (n, _, _scope, given) => {
    const x = n.shared(numeric(given));
    const isEqual = n.binary('==', x, n.builtin('subgroupBroadcastFirst', x.type, x));
    return n.builtin('subgroupAll', n.types.scalar('bool'), n.builtin('all', n.types.scalar('bool'), isEqual));
  },
  GroupNonUniformBroadcast: fromLane('subgroupBroadcast'),
  GroupNonUniformBroadcastFirst: (n, _, _scope, x) => n.builtin('subgroupBroadcastFirst', x.type, numeric(x)),
  GroupNonUniformBallot: (n, _, _scope, vote) => n.builtin('subgroupBallot', ballotType(n), bool(n, vote)),
  GroupNonUniformInverseBallot: (n, _, _scope, ballot) => bitAt(n, ballot, lane(n)),
  GroupNonUniformBallotBitExtract: (n, _, _scope, ballot, index) => bitAt(n, ballot, n.count(index)),
  GroupNonUniformBallotBitCount: (n, { type, literals: [operation] }, _scope, ballot) => {
    const mask = operation === 0 ? allLanes(n) : below(n, operation === 1 ? nextLane(n) : lane(n));
    const counts = n.builtin('countOneBits', ballotType(n), masked(n, ballot, mask));
    return n.convert(n.builtin('dot', n.types.scalar('u32'), counts, n.number(counts.type, 1)), heldIn(type));
  },
  GroupNonUniformBallotFindLSB: findingLane('firstTrailingBit', [3, 2, 1, 0]),
  GroupNonUniformBallotFindMSB: findingLane('firstLeadingBit', [0, 1, 2, 3]),
  GroupNonUniformShuffle: fromLane('subgroupShuffle'),
  GroupNonUniformShuffleXor: fromLane('subgroupShuffleXor'),
  GroupNonUniformShuffleUp: fromLane('subgroupShuffleUp'),
  GroupNonUniformShuffleDown: fromLane('subgroupShuffleDown'),
  GroupNonUniformRotateKHR: (n, { values }, _scope, x, distance) => {
    const size = values[3] ? clusterSize(n, values[3]) : n.input('subgroup_size');
    const turned = n.binary('%', n.binary('+', lane(n), n.count(distance)), size);
    const source = n.binary('+', n.binary('-', lane(n), n.binary('%', lane(n), size)), turned);
    return n.builtin('subgroupShuffle', x.type, numeric(x), source);
  },
  GroupNonUniformQuadBroadcast: fromLane('quadBroadcast'),
  GroupNonUniformQuadSwap: (n, _, _scope, x, direction) =>
    n.builtin(QUAD_SWAPS[constantIn(n, direction)] ?? mismatch(), x.type, numeric(x)),
  GroupNonUniformIAdd: combining('Add', 'int'),
  GroupNonUniformFAdd: combining('Add', 'float'),
  GroupNonUniformIMul: combining('Mul', 'int'),
  GroupNonUniformFMul: combining('Mul', 'float'),
  GroupNonUniformSMin: combining('Min', 'sint'),
  GroupNonUniformUMin: combining('Min', 'uint'),
  GroupNonUniformFMin: combining('Min', 'float'),
  GroupNonUniformSMax: combining('Max', 'sint'),
  GroupNonUniformUMax: combining('Max', 'uint'),
  GroupNonUniformFMax: combining('Max', 'float'),
  GroupNonUniformBitwiseAnd: combining('And', 'int'),
  GroupNonUniformBitwiseOr: combining('Or', 'int'),
  GroupNonUniformBitwiseXor: combining('Xor', 'int'),
  GroupNonUniformLogicalAnd: combining('And', 'bool'),
  GroupNonUniformLogicalOr: combining('Or', 'bool'),
  GroupNonUniformLogicalXor: combining('Xor', 'bool'),
};
