/** Says what differed between two launches. A cause is named only where it was seen, and else is said to be unknown. */
import type { BufferDifference, CauseKind, Divergence, InputDifference } from '../../../shared/comparison.ts';
import { formatCount, formatFrame, nameOf, nameWithPath } from '../../../shared/format.ts';
import type { CommandRef } from '../../../shared/model.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import { findSubmit } from '../../trace/host-calls.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Binding, Command } from '../../trace/operations.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Kernel } from '../../ir/ir.ts';
import { findAccesses, isFollowed } from '../../ir/static/accesses.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import { dependsOnAtomicOrder } from './atomic-order.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { commandRef, describeCommand, kernelName } from '../../trace/describe.ts';
import { originsOf } from '../../trace/origins.ts';
import type { ComparedBuffer, LaunchPair } from './launch-pair.ts';
import type { ReadbackDifference } from './readbacks.ts';
import type { ComparedSide, RunPair } from './run-pair.ts';
import type { TexelDifference } from './texels.ts';

const UNKNOWN_CAUSE =
  'The cause is not known. `kernelscope check` looks for races, missing barriers and waits, and indices out of bounds.';

const ROUNDED_INPUTS = 'differed, but within the tolerance';

interface Input {
  readonly difference: InputDifference;
  readonly writers: readonly [left: Command | null, right: Command | null];
  readonly isWritable: boolean;
}

export function describeValues({ left, right }: RunPair, name: string, difference: BufferDifference): string {
  const { differingValues, totalValues, examples } = difference;
  const [example] = examples;
  const count = `${formatCount(differingValues)} of ${formatCount(totalValues)} values`;
  const first = `${nameWithPath(name, example?.path ?? '')} is ${example?.left} in ${left.name} and ${example?.right} in ${right.name}`;
  return totalValues === 1 ? first : `${first} (${count} differ)`;
}

function mayRead(catalog: Catalog, kernel: number, { group, binding }: Binding): boolean {
  const program = catalog.typedKernel(kernel);
  const found = program instanceof ShaderError ? program : orShaderError(() => findAccesses(program));
  if (found instanceof ShaderError || !isFollowed(program as Kernel, { group, binding })) return true;
  return found.accesses.some(
    ({ kind, variable: { slot } }) => kind === 'load' && slot?.group === group && slot.binding === binding,
  );
}

function differingInput(pair: RunPair, launches: LaunchPair, { parts, found }: ComparedBuffer): Input[] {
  const offset = found?.examples[0]?.offset;
  if (!found || offset === undefined) return [];
  const writerIn = ({ catalog, run }: ComparedSide, side: 'left' | 'right'): Command | null => {
    const range = { offset: offset - parts.left.offset + parts[side].offset, size: 1 };
    return originsOf(catalog.trace, run, parts[side].buffer, range, launches[side].position)[0]?.command ?? null;
  };
  const writers = [writerIn(pair.left, 'left'), writerIn(pair.right, 'right')] as const;
  const difference: InputDifference = {
    ...pair.describe(parts, launches.before, found),
    leftWriter: writers[0] && commandRef(pair.left.catalog, writers[0]),
    rightWriter: writers[1] && commandRef(pair.right.catalog, writers[1]),
  };
  return [{ difference, writers, isWritable: parts.isWritable }];
}

function describeWriter(writer: CommandRef | null): string {
  if (!writer) return 'nothing';
  const what = writer.launch === null ? `the ${writer.description}` : writer.description;
  return writer.site ? `${what} at ${formatFrame(writer.site.frame)}` : what;
}

/** Why a launch saw an upload that the program made only after encoding it, if it did. */
function lateUpload({ catalog, name, summary }: ComparedSide, launch: LaunchCommand, writer: Command | null): string[] {
  if (writer?.operation.kind !== 'upload' || writer.call < launch.call) return [];
  if (summary.replay?.sync === 'batched') {
    const submit = findSubmit(catalog.trace, summary.id, launch.submit);
    if (submit && submit.call > launch.call) {
      return [
        `With the submits merged, as in ${name}, a later upload overwrites the launch's before it runs.` +
          ' To take the syncs out, give each launch its own buffer or offset.',
      ];
    }
  }
  return [
    `In ${name} that upload came after the launch was encoded and before it was submitted, so it overwrote the one` +
      ' meant for the launch. Give each launch its own buffer or offset, or submit before the next upload.',
  ];
}

function blameInput(pair: RunPair, launches: LaunchPair, { difference, writers }: Input): string {
  const { left, right } = pair;
  const name = difference.variable ?? nameOf(difference.buffer);
  const [ours, theirs] = [describeWriter(difference.leftWriter), describeWriter(difference.rightWriter)];
  const isOneCall = !pair.isOneTrace || writers[0]?.call === writers[1]?.call;
  const written =
    ours === theirs
      ? `It was last written by ${ours}${isOneCall ? '' : ', but by a different call in each run'}.`
      : `It was last written by ${ours} in ${left.name}, and by ${theirs} in ${right.name}.`;
  // Only another run of the same program shows which upload the launch would otherwise have seen.
  const late = pair.isOneTrace
    ? [...lateUpload(left, launches.left, writers[0]), ...lateUpload(right, launches.right, writers[1])]
    : [];
  const input = `Its input ${nameOf(difference.buffer)} already differed: ${describeValues(pair, name, difference)}.`;
  return [input, written, ...(late.length === 1 ? late : [])].join(' ');
}

export function kernelChange(pair: RunPair, { left, right }: LaunchPair): string | undefined {
  const [ours, theirs] = [
    pair.left.catalog.kernel(left.operation.kernel),
    pair.right.catalog.kernel(right.operation.kernel),
  ];
  const between = (a: unknown, b: unknown): string => `${a} in ${pair.left.name} and ${b} in ${pair.right.name}`;
  const [ourGrid, theirGrid] = [left, right].map(({ operation }) => operation.grid?.join(' × ') ?? 'indirect');
  const [ourOverrides, theirOverrides] = [ours, theirs].map((kernel) => JSON.stringify(kernel?.overrides));
  if (ours?.code !== theirs?.code || ours?.entryPoint !== theirs?.entryPoint) return "The kernel's code differs.";
  if (ourGrid !== theirGrid) return `Its grid is ${between(ourGrid, theirGrid)}.`;
  if (ourOverrides !== theirOverrides) return `Its overrides are ${between(ourOverrides, theirOverrides)}.`;
  const [ourBytes, theirBytes] = [left, right].map(({ operation }) => JSON.stringify(operation.immediates));
  return ourBytes === theirBytes ? undefined : 'Its immediate data differs.';
}

/** For inputs among which no difference was found. */
function describeInputs(
  { unmatched, before }: LaunchPair,
  pair: RunPair,
  read: readonly ComparedBuffer[],
): { isWhole: boolean; text: string } {
  const lacking = read.filter(({ parts, found }) => !found || pair.isUnconfirmed(parts, before));
  const names = [
    ...unmatched.filter(({ kernelAccess }) => kernelAccess !== 'write').map(({ name }) => name),
    ...lacking.map(({ parts }) => parts.variable),
  ].map((name) => name ?? 'a buffer');
  if (names.length > 0)
    return { isWhole: false, text: `Of its inputs, ${[...new Set(names)].join(', ')} could not be compared.` };
  const isRounded = read.some(({ found }) => found?.tolerated);
  // What a transfer moved is worked out from the order of commands, and not seen.
  const proviso = pair.left.catalog.api.impliesBarriers ? '' : ', if every command took effect in its order';
  return {
    isWhole: true,
    text: `Its inputs ${isRounded ? ROUNDED_INPUTS : 'were the same'}${proviso}.`,
  };
}

function causeOf(
  pair: RunPair,
  launches: LaunchPair,
  read: readonly ComparedBuffer[],
  inputs: readonly Input[],
): [CauseKind, string] {
  const { left, right } = launches;
  if (left.status !== right.status) {
    const [side, { status, reason }] = left.status === 'ran' ? [pair.right, right] : [pair.left, left];
    return ['missing-launch', `It was ${status} in ${side.name}: ${reason?.split('\n')[0]}`];
  }
  const change = kernelChange(pair, launches);
  const [input] = inputs;
  if (input) return ['input', [blameInput(pair, launches, input), ...(change ? [`Also: ${change}`] : [])].join(' ')];
  const same = describeInputs(launches, pair, read);
  if (change) return ['kernel', `${same.text} ${change}`];
  const resized = launches.buffers.find((parts) => parts.left.size !== parts.right.size);
  if (resized)
    return ['kernel', `It binds ${resized.left.size} bytes as ${resized.variable}, against ${resized.right.size}.`];

  const { catalog } = pair.left;
  const [ourRule, theirRule] = [pair.left, pair.right].map(({ summary }) => summary.replay?.alias);
  const resources = catalog.bindings(left.operation.bindingSet).map(({ resource }) => resource);
  if (ourRule && theirRule && ourRule !== theirRule && new Set(resources).size < resources.length) {
    const rules = `${ourRule} in ${pair.left.name} and ${theirRule} in ${pair.right.name}`;
    return ['kernel', `It binds one buffer in two slots, and the rule for that is ${rules}.`];
  }
  if (same.isWhole && dependsOnAtomicOrder(catalog, left.operation.kernel)) {
    const isReordered = launches.buffers.every((parts) => !parts.isWritable || pair.isReordered(parts, launches.after));
    const uses = `${same.text} It uses the order in which threads reach its atomics`;
    return isReordered
      ? [
          'atomic-order',
          `${uses}, and it left the same values but for their order or rounding, as a correct program may.`,
        ]
      : ['unexplained', `${uses}, but more differs than the order or rounding of its values. ${UNKNOWN_CAUSE}`];
  }
  return ['unexplained', `${same.text} ${UNKNOWN_CAUSE}`];
}

/** For an unexplained divergence that went away when the run was repeated with its barriers. */
export function blameBarriers(divergence: Divergence): Divergence {
  const why = 'Run again in the same way but with the barriers, it agrees, so it needs them.';
  return { ...divergence, cause: 'barriers', explanation: divergence.explanation.replace(UNKNOWN_CAUSE, why) };
}

export function hasRoundedInputs({ explanation }: Divergence): boolean {
  return explanation.includes(`Its inputs ${ROUNDED_INPUTS}`);
}

/** For an unexplained divergence whose two outputs each follow from their inputs. */
export function blameRounding(divergence: Divergence): Divergence {
  const why =
    "From each run's inputs the CPU gives that run's output, so the kernel magnifies their rounding, as one that rounds to integers does.";
  return { ...divergence, cause: 'rounding', explanation: divergence.explanation.replace(UNKNOWN_CAUSE, why) };
}

/** `what` is given the launch in words. */
function explain(pair: RunPair, launches: LaunchPair, buffer: string, what: (launch: string) => string): Divergence {
  const { left, right } = launches;
  const { catalog } = pair.left;
  const read = launches.buffers
    .filter(
      ({ slot }) =>
        !slot ||
        mayRead(catalog, left.operation.kernel, slot) ||
        mayRead(pair.right.catalog, right.operation.kernel, slot),
    )
    .map((parts) => ({ parts, found: pair.compare(parts, launches.before) }));
  const inputs = read
    .flatMap((buffer) => differingInput(pair, launches, buffer))
    // An output that also differed before is more often an effect than the cause.
    .sort((a, b) => Number(a.isWritable) - Number(b.isWritable));
  const [cause, why] = causeOf(pair, launches, read, inputs);
  const kernel = kernelName(catalog, left.operation.kernel);
  return {
    launch: left.launch,
    rightLaunch: right.launch,
    kernel,
    buffer,
    output: null,
    inputs: inputs.map(({ difference }) => difference),
    cause,
    explanation: `${what(`launch ${left.launch} (${kernel})`)} ${why}`,
  };
}

export function explainLaunch(pair: RunPair, launches: LaunchPair, output: BufferDifference): Divergence {
  const buffer = nameOf(output.buffer);
  const values = describeValues(pair, output.variable ?? buffer, output);
  return { ...explain(pair, launches, buffer, (launch) => `The output of ${launch} differs: ${values}.`), output };
}

/** What the texture held before is not known, so the launch may only have passed the difference on. */
export function explainTexels(pair: RunPair, launches: LaunchPair, { texture, example }: TexelDifference): Divergence {
  const name = nameOf(texture.texture);
  return {
    ...explain(pair, launches, name, (launch) => `Texture ${name} differs after ${launch}: ${example}.`),
    texture,
  };
}

export function explainLoneLaunch(
  pair: RunPair,
  side: 'left' | 'right',
  { launch, operation }: LaunchCommand,
): Divergence {
  const { catalog, name } = pair[side];
  const other = side === 'left' ? pair.right : pair.left;
  const kernel = kernelName(catalog, operation.kernel);
  const written = catalog
    .bindings(operation.bindingSet)
    .find(({ kernelAccess }) => kernelAccess && kernelAccess !== 'read');
  const target = written && objectRef(catalog.trace, written.resource);
  return {
    launch: side === 'left' ? launch : null,
    rightLaunch: side === 'right' ? launch : null,
    kernel,
    buffer: target ? nameOf(target) : null,
    output: null,
    inputs: [],
    cause: 'missing-launch',
    explanation: `Launch ${launch} (${kernel}) of ${name} has no counterpart in ${other.name}.`,
  };
}

export function explainReadback(pair: RunPair, { output, sourceName, origin }: ReadbackDifference): Divergence {
  const writer = origin
    ? `${origin.launch === null ? 'the ' : ''}${describeCommand(pair.left.catalog, origin)}`
    : 'nothing';
  const reader = pair.left.run === RECORDING ? 'the program read' : 'was read';
  const isUploaded = origin?.operation.kind === 'upload';
  return {
    launch: null,
    rightLaunch: null,
    kernel: null,
    buffer: sourceName,
    output,
    inputs: [],
    cause: isUploaded ? 'input' : 'unexplained',
    explanation: `What ${reader} back differs: ${describeValues(pair, sourceName, output)}. In ${pair.left.name} it was last written by ${writer}.${isUploaded ? '' : ` ${UNKNOWN_CAUSE}`}`,
  };
}
