/** The instructions that are known by name, and what can be said of each without knowing what it computes. */

/**
 * `bare` gives nothing, and `untyped` an id alone. The others give a value: from their operands alone, by reading
 * memory, or with an effect that fixes their place in the order.
 */
export type Form = 'bare' | 'untyped' | 'pure' | 'reading' | 'acting';

/** Each row has consecutive opcodes. */
const ROWS = [
  [0, 'bare', 'Nop'],
  [1, 'pure', 'Undef'],
  [2, 'bare', 'SourceContinued Source SourceExtension Name MemberName'],
  [7, 'untyped', 'String'],
  [8, 'bare', 'Line'],
  [10, 'bare', 'Extension'],
  [11, 'untyped', 'ExtInstImport'],
  [12, 'pure', 'ExtInst'],
  [14, 'bare', 'MemoryModel EntryPoint ExecutionMode Capability'],
  [19, 'untyped', 'TypeVoid TypeBool TypeInt TypeFloat TypeVector TypeMatrix TypeImage TypeSampler TypeSampledImage'],
  [28, 'untyped', 'TypeArray TypeRuntimeArray TypeStruct TypeOpaque TypePointer TypeFunction'],
  [39, 'bare', 'TypeForwardPointer'],
  [41, 'pure', 'ConstantTrue ConstantFalse Constant ConstantComposite ConstantSampler ConstantNull'],
  [48, 'pure', 'SpecConstantTrue SpecConstantFalse SpecConstant SpecConstantComposite SpecConstantOp'],
  [54, 'acting', 'Function FunctionParameter'],
  [56, 'bare', 'FunctionEnd'],
  [57, 'acting', 'FunctionCall'],
  [59, 'pure', 'Variable ImageTexelPointer'],
  [61, 'reading', 'Load'],
  [62, 'bare', 'Store CopyMemory CopyMemorySized'],
  [65, 'pure', 'AccessChain InBoundsAccessChain PtrAccessChain ArrayLength'],
  [70, 'pure', 'InBoundsPtrAccessChain'],
  [71, 'bare', 'Decorate MemberDecorate'],
  [73, 'untyped', 'DecorationGroup'],
  [74, 'bare', 'GroupDecorate GroupMemberDecorate'],
  [77, 'pure', 'VectorExtractDynamic VectorInsertDynamic VectorShuffle CompositeConstruct CompositeExtract'],
  [82, 'pure', 'CompositeInsert CopyObject Transpose'],
  [86, 'pure', 'SampledImage ImageSampleImplicitLod ImageSampleExplicitLod ImageSampleDrefImplicitLod'],
  [90, 'pure', 'ImageSampleDrefExplicitLod ImageSampleProjImplicitLod ImageSampleProjExplicitLod'],
  [93, 'pure', 'ImageSampleProjDrefImplicitLod ImageSampleProjDrefExplicitLod ImageFetch ImageGather ImageDrefGather'],
  [98, 'reading', 'ImageRead'],
  [99, 'bare', 'ImageWrite'],
  [100, 'pure', 'Image'],
  [103, 'pure', 'ImageQuerySizeLod ImageQuerySize ImageQueryLod ImageQueryLevels ImageQuerySamples'],
  [109, 'pure', 'ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert QuantizeToF16'],
  [117, 'pure', 'ConvertPtrToU'],
  [120, 'pure', 'ConvertUToPtr'],
  [124, 'pure', 'Bitcast'],
  [126, 'pure', 'SNegate FNegate IAdd FAdd ISub FSub IMul FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod'],
  [142, 'pure', 'VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix'],
  [147, 'pure', 'OuterProduct Dot IAddCarry ISubBorrow UMulExtended SMulExtended'],
  [154, 'pure', 'Any All IsNan IsInf'],
  [164, 'pure', 'LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot Select IEqual INotEqual'],
  [172, 'pure', 'UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan'],
  [178, 'pure', 'ULessThanEqual SLessThanEqual FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual'],
  [184, 'pure', 'FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual'],
  [189, 'pure', 'FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual'],
  [194, 'pure', 'ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd Not'],
  [201, 'pure', 'BitFieldInsert BitFieldSExtract BitFieldUExtract BitReverse BitCount'],
  [207, 'acting', 'DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse'],
  [224, 'bare', 'ControlBarrier MemoryBarrier'],
  [227, 'acting', 'AtomicLoad'],
  [228, 'bare', 'AtomicStore'],
  [229, 'acting', 'AtomicExchange AtomicCompareExchange AtomicCompareExchangeWeak AtomicIIncrement AtomicIDecrement'],
  [234, 'acting', 'AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd AtomicOr AtomicXor'],
  [245, 'acting', 'Phi'],
  [246, 'bare', 'LoopMerge SelectionMerge'],
  [248, 'untyped', 'Label'],
  [249, 'bare', 'Branch BranchConditional Switch Kill Return ReturnValue Unreachable'],
  [317, 'bare', 'NoLine'],
  [330, 'bare', 'ModuleProcessed ExecutionModeId DecorateId'],
  [333, 'acting', 'GroupNonUniformElect GroupNonUniformAll GroupNonUniformAny GroupNonUniformAllEqual'],
  [337, 'acting', 'GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformBallot'],
  [340, 'pure', 'GroupNonUniformInverseBallot GroupNonUniformBallotBitExtract GroupNonUniformBallotBitCount'],
  [343, 'pure', 'GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB'],
  [345, 'acting', 'GroupNonUniformShuffle GroupNonUniformShuffleXor GroupNonUniformShuffleUp'],
  [348, 'acting', 'GroupNonUniformShuffleDown GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul'],
  [352, 'acting', 'GroupNonUniformFMul GroupNonUniformSMin GroupNonUniformUMin GroupNonUniformFMin'],
  [356, 'acting', 'GroupNonUniformSMax GroupNonUniformUMax GroupNonUniformFMax GroupNonUniformBitwiseAnd'],
  [360, 'acting', 'GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd'],
  [363, 'acting', 'GroupNonUniformLogicalOr GroupNonUniformLogicalXor GroupNonUniformQuadBroadcast'],
  [366, 'acting', 'GroupNonUniformQuadSwap'],
  [400, 'pure', 'CopyLogical PtrEqual PtrNotEqual PtrDiff'],
  [4416, 'bare', 'TerminateInvocation'],
  [4417, 'untyped', 'TypeUntypedPointerKHR'],
  [4418, 'pure', 'UntypedVariableKHR'],
  [4427, 'pure', 'FmaKHR'],
  [4431, 'acting', 'GroupNonUniformRotateKHR'],
  [4433, 'pure', 'ExtInstWithForwardRefsKHR'],
  [4448, 'bare', 'IgnoreIntersectionKHR TerminateRayKHR'],
  [4450, 'pure', 'SDot UDot SUDot SDotAccSat UDotAccSat SUDotAccSat'],
  [4456, 'untyped', 'TypeCooperativeMatrixKHR'],
  [4457, 'acting', 'CooperativeMatrixLoadKHR'],
  [4458, 'bare', 'CooperativeMatrixStoreKHR'],
  [4459, 'acting', 'CooperativeMatrixMulAddKHR CooperativeMatrixLengthKHR'],
  [4461, 'pure', 'ConstantCompositeReplicateEXT SpecConstantCompositeReplicateEXT CompositeConstructReplicateEXT'],
  [4472, 'untyped', 'TypeRayQueryKHR'],
  [5056, 'acting', 'ReadClockKHR'],
  [5288, 'untyped', 'TypeVectorIdEXT'],
  [5294, 'bare', 'EmitMeshTasksEXT'],
  [5341, 'untyped', 'TypeAccelerationStructureKHR'],
  [5358, 'untyped', 'TypeCooperativeMatrixNV'],
  [5367, 'acting', 'CooperativeMatrixLoadTensorNV'],
  [5368, 'bare', 'CooperativeMatrixStoreTensorNV'],
  [5370, 'untyped', 'TypeTensorLayoutNV TypeTensorViewNV'],
  [5614, 'acting', 'AtomicFMinEXT AtomicFMaxEXT'],
  [5630, 'bare', 'AssumeTrueKHR'],
  [5631, 'pure', 'ExpectKHR'],
  [5632, 'bare', 'DecorateString MemberDecorateString'],
  [6035, 'acting', 'AtomicFAddEXT'],
] as const;

export type Words<Text> = Text extends `${infer First} ${infer Rest}` ? First | Words<Rest> : Text;

/** Without the `Op` that starts each name. */
export type Op = Words<(typeof ROWS)[number][2]> | 'Unknown';

export const OPCODES: ReadonlyMap<number, { readonly op: Op; readonly form: Form }> = new Map(
  ROWS.flatMap(([first, form, names]) => names.split(' ').map((op, i) => [first + i, { op: op as Op, form }] as const)),
);

/** For those that have literals or labels: `i` for an operand that is a value's id, else `-`. The last letter repeats. */
const PATTERNS: readonly (readonly [RegExp, string])[] = [
  [/^Branch$/, '-'],
  [/^(Variable|SpecConstantOp)$/, '-i'],
  [/^ExtInst/, '--i'],
  [/^(Load|ArrayLength|CompositeExtract|BranchConditional|Switch)$/, 'i-'],
  [/^(Store|CopyMemory|VectorShuffle|CompositeInsert|(S|U|SU)Dot)$/, 'ii-'],
  [/DotAccSat$|^CooperativeMatrix(Load|MulAdd)KHR$/, 'iii-'],
  [/^CooperativeMatrixStoreKHR$/, 'iiii-'],
  [/^Image(Write|Gather|\w*Dref\w*)$/, 'iii-i'],
  [/^Image(Fetch|Read|Sample\w*)$/, 'ii-i'],
  [/^GroupNonUniform(\w(Add|Mul|Min|Max)|Bitwise\w+|Logical\w+|BallotBitCount)$/, 'i-i'],
];

const patterns = new Map(
  Array.from(OPCODES.values(), ({ op }) => [op, PATTERNS.find(([names]) => names.test(op))?.[1]] as const),
);

/** Every operand of an unknown instruction may be one. */
export function isIdOperand(op: Op, index: number): boolean {
  const pattern = patterns.get(op) ?? 'i';
  return pattern.charAt(Math.min(index, pattern.length - 1)) === 'i';
}

const GLSL_450 = [
  'Round RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh',
  'Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt Determinant MatrixInverse Modf ModfStruct',
  'FMin UMin SMin FMax UMax SMax FClamp UClamp SClamp FMix IMix Step SmoothStep Fma Frexp FrexpStruct Ldexp',
  'PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16 PackDouble2x32 UnpackSnorm2x16 UnpackUnorm2x16',
  'UnpackHalf2x16 UnpackSnorm4x8 UnpackUnorm4x8 UnpackDouble2x32 Length Distance Cross Normalize FaceForward Reflect',
  'Refract FindILsb FindSMsb FindUMsb InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset NMin NMax NClamp',
] as const;

export type GlslOp = Words<(typeof GLSL_450)[number]>;

/** The extended instructions of GLSL.std.450, by number. */
export const GLSL_OPS: readonly (GlslOp | undefined)[] = [undefined, ...(GLSL_450.join(' ').split(' ') as GlslOp[])];
