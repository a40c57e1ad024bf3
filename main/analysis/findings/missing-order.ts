/** `missing-barrier` and `missing-wait`: accesses to the same bytes that the program's own synchronization leaves unordered. */
import { describeLine } from '../../../shared/findings.ts';
import { nameOf } from '../../../shared/format.ts';
import { between, CHUNK_BYTES, cutAt, intersect, roundUp, type Range } from '../../../shared/ranges.ts';
import { describeDependency, type UnorderedCommand, type UnorderedPair } from '../../../shared/synchronization.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import { describeCommand, kernelName } from '../../trace/describe.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Command, RecordedBarrier } from '../../trace/operations.ts';
import type { SyncScope } from '../../trace/synchronization.ts';
import { RunContents } from '../buffers/moments.ts';
import { FollowedContents } from '../execution/followed-contents.ts';
import type { Trial } from '../execution/trial.ts';
import { Conflicts, dependencyFor, hazardOf } from '../ordering/conflicts.ts';
import { describeActor, describeOverlap, isTexture, lineOf } from '../ordering/describe.ts';
import type { Overlap } from '../ordering/last-touches.ts';
import { HOST, Links } from '../ordering/links.ts';
import { TexelWrites } from '../ordering/texel-writes.ts';
import { declaredParts, observedParts, WORD_BYTES, type Part, type Touch } from '../ordering/touches.ts';
import { capitalized } from './kernel/examined.ts';
import type { Example, Occurrence } from './ledger.ts';
import type { CheckContext } from './source.ts';

const LONGEST_QUOTE = 80;
const HAZARD_RANKS = ['read-after-write', 'write-after-write', 'write-after-read'];

type Subject = Pick<Occurrence, 'kernel' | 'variable'>;

const isSure = ({ earlier, later }: Overlap): boolean => earlier.isSure && later.isSure;

/** A barrier cannot mend what crosses queues, so that is shown first; then the likeliest to do harm, and the nearest. */
function byInterest(a: Overlap, b: Overlap): number {
  const crosses = ({ earlier, later }: Overlap): number => Number(earlier.queue !== later.queue);
  const rank = (conflict: Overlap): number => HAZARD_RANKS.indexOf(hazardOf(conflict));
  return crosses(b) - crosses(a) || rank(a) - rank(b) || b.earlier.position - a.earlier.position;
}

function quoteLine(touch: Touch): string {
  const line = lineOf(touch);
  if (!line) return '';
  const text = line.text.trim();
  const place = describeLine(line).replace(/^Line/, 'line');
  return ` at ${place} (\`${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text}\`)`;
}

export class MissingOrder {
  private readonly links: Links;
  private readonly conflicts = new Conflicts();
  private readonly stored: RunContents;
  private readonly contents: FollowedContents;
  /** By queue. */
  private readonly lastBarriers = new Map<number, Command<RecordedBarrier>>();
  /** One line of the host's that writes too early is one finding, whichever kernels it catches. */
  private readonly waitSubjects = new Map<string, Subject>();
  private texelWrites: TexelWrites | undefined;
  private readonly doubts = new Set<string>();
  /** The suspects that ran to their end. */
  private readonly finished = new WeakSet<Command>();
  private observed: { readonly position: number; readonly parts: Part[] } | undefined;
  private lastLaunch = 0;

  constructor(
    private readonly context: CheckContext,
    private readonly lastUse: ReadonlyMap<number, number>,
    readonly suspects: ReadonlySet<number>,
  ) {
    const { catalog, run } = context;
    this.links = new Links(catalog, run.id);
    this.stored = new RunContents(catalog.trace, run.id);
    this.contents = new FollowedContents(this.stored);
  }

  /**
   * Before the launch is passed.
   *
   * @throws KernelFault
   */
  observe(command: LaunchCommand, trial: Trial): void {
    if (!this.suspects.has(command.position)) return;
    const { run, parts } = observedParts(this.context.catalog, command, this.links.queueOf(command), trial);
    if (run.isDone) this.finished.add(command);
    this.observed = { position: command.position, parts };
  }

  /** Takes every command that ran. */
  pass(command: Command): void {
    if (this.suspects.size === 0) return;
    const { catalog } = this.context;
    const { operation, position } = command;
    const queue = this.links.queueOf(command);
    this.lastLaunch = command.launch ?? this.lastLaunch;
    for (const link of this.links.of(command)) this.conflicts.link(link);
    if (operation.kind === 'barrier') this.lastBarriers.set(queue, command as Command<RecordedBarrier>);
    if (this.suspects.has(position)) {
      const parts = this.observed?.position === position ? this.observed.parts : declaredParts(catalog, command, queue);
      const found = this.conflicts.add(parts, (conflict) => this.changedBy(conflict));
      const sure = found.filter(isSure).sort(byInterest);
      if (sure.length > 0) this.report(sure);
      else for (const conflict of found) this.doubt(conflict);
      this.conflicts.mend(sure);
    }
    const uses = catalog.uses(operation);
    this.contents.pass(command, uses);
    for (const { resource } of uses)
      if (this.lastUse.get(resource) === position)
        for (const held of [this.conflicts, this.contents]) held.release(resource);
  }

  /** A transfer or a write of the host's does no harm where it leaves the bytes as they were. */
  private changedBy(conflict: Overlap): Overlap | undefined {
    const { earlier, later, resource, range } = conflict;
    if (later.action !== 'write' || later.code || !later.isSure || earlier.action === 'update') return conflict;
    const { operation, position } = later.command;
    for (const chunk of cutAt(range, CHUNK_BYTES)) {
      const before = this.contents.read(resource, chunk, position);
      const after =
        operation.kind === 'copy'
          ? this.contents.read(
              operation.source,
              { ...chunk, offset: chunk.offset - operation.offset + operation.sourceOffset },
              position,
            )
          : this.stored.side(resource, position + 1).read(chunk);
      if (before.missing.length + after.missing.length > 0) return conflict;
      if (Buffer.compare(before.bytes, after.bytes) === 0) continue;
      const differs = (byte: number, i: number): boolean => byte !== after.bytes[i];
      const [first, last] = [before.bytes.findIndex(differs), before.bytes.findLastIndex(differs)];
      const start = chunk.offset + first;
      const words = between(start - (start % WORD_BYTES), roundUp(chunk.offset + last + 1, WORD_BYTES));
      return { ...conflict, range: intersect(words, range) as Range };
    }
    return undefined;
  }

  /** A launch that could not be run is listed as unchecked already. */
  private doubt({ earlier, later, resource }: Overlap): void {
    const { catalog, ledger } = this.context;
    if ((this.texelWrites ??= new TexelWrites(catalog)).areApart(resource, earlier, later)) return;
    const name = nameOf(objectRef(catalog.trace, resource));
    const isLaunchUnrun = [earlier, later].some(
      ({ command, isSure }) => !isSure && command.launch !== null && !this.finished.has(command),
    );
    if (isLaunchUnrun) {
      if (this.doubts.has(name)) return;
      this.doubts.add(name);
      const [first, second] = [earlier, later].map((touch) => describeActor(catalog, touch));
      return ledger.remark(
        `Nothing orders ${second} after ${first}. Whether they touch the same bytes of ${name} was not checked.`,
      );
    }
    const command = [later, earlier].find((touch) => touch.command.launch !== null)?.command ?? later.command;
    const { operation, launch } = command;
    const subject =
      operation.kind === 'launch' ? kernelName(catalog, operation.kernel) : describeCommand(catalog, command);
    const reason = `Nothing orders it against another command that uses ${name}, and which parts of that they touch is not followed.`;
    ledger.skip(launch ?? this.lastLaunch, subject, { reason, sampled: false });
  }

  /** `conflicts` are one command's, the example first. */
  private report(conflicts: readonly Overlap[]): void {
    const { catalog, ledger } = this.context;
    const conflict = conflicts[0] as Overlap;
    const { earlier, later, resource } = conflict;
    const shown = later.command.launch !== null || earlier.command.launch === null ? later : earlier;
    const { operation, launch } = shown.command;
    const kernel = operation.kind === 'launch' ? catalog.kernel(operation.kernel) : null;
    const name = nameOf(objectRef(catalog.trace, resource));
    let subject: Subject = { kernel, variable: shown.binding?.name ?? null };
    if (later.queue === HOST) {
      const key = `${later.command.site} ${name}`;
      subject = this.waitSubjects.get(key) ?? subject;
      this.waitSubjects.set(key, subject);
    }
    const inKernel = [earlier, later].filter(({ code }) => code?.program.kernel.source.code === subject.kernel?.code);
    const pair: UnorderedPair = {
      hazard: hazardOf(conflict),
      earlier: this.sideOf(earlier),
      later: this.sideOf(later),
      add: earlier.queue === later.queue ? dependencyFor(conflicts) : null,
    };
    ledger.add({
      kind: later.queue === HOST ? 'missing-wait' : 'missing-barrier',
      severity: 'error',
      launch,
      ...subject,
      buffer: resource,
      ...(subject.variable === null && { topic: name, gist: name }),
      locations: inKernel.flatMap((touch) => lineOf(touch) ?? []),
      pair,
      example: () => this.describe(conflicts, shown),
    });
  }

  private sideOf(touch: Touch): UnorderedCommand {
    const { command, queue } = touch;
    const { position, launch, startNs } = command;
    const description = describeCommand(this.context.catalog, command);
    return { position, launch, startNs, description, queue: queue === HOST ? null : queue, line: lineOf(touch) };
  }

  private describe(conflicts: readonly Overlap[], { binding }: Touch): Example {
    const { catalog } = this.context;
    const conflict = conflicts[0] as Overlap;
    const { earlier, later, resource, range } = conflict;
    const last = earlier.queue === later.queue ? this.lastBarriers.get(later.queue) : undefined;
    const barrier = last && last.position > earlier.position ? last : undefined;
    const slot = binding && binding.group >= 0 ? { group: binding.group, binding: binding.binding } : null;
    const role = (touch: Touch): string => `${touch.action === 'read' ? 'read' : 'written'} at`;
    return {
      message: `${capitalized(describeOverlap(catalog, conflict, quoteLine))}. ${this.advise(conflicts, barrier)}`,
      element: isTexture(catalog, resource) ? null : { ...range, buffer: resource, slot },
      sites: [
        [`then ${role(later)}`, later.command.site],
        [`first ${role(earlier)}`, earlier.command.site],
        ['barrier at', barrier?.site ?? null],
      ],
    };
  }

  private advise(conflicts: readonly Overlap[], barrier: Command<RecordedBarrier> | undefined): string {
    const { catalog, apiFindings } = this.context;
    const { earlier, later, resource } = conflicts[0] as Overlap;
    const nameOfId = (id: number): string => nameOf(objectRef(catalog.trace, id));
    const spell = (names: SyncScope['stages' | 'accesses']): string =>
      [...new Set(names.map((name) => apiFindings.syncNames?.[name] ?? name))].join(' | ');
    const spelled = ({ stages, accesses }: SyncScope): string =>
      `${spell(stages)}${accesses.length > 0 ? ` with ${spell(accesses)}` : ''}`;

    if (later.queue === HOST) {
      return (
        `The host has not waited for that submit (${earlier.command.submit}), which may still be running. ` +
        'Wait for its fence or its queue before writing, or give each submit in flight a range of its own.'
      );
    }
    if (earlier.queue !== later.queue) {
      return (
        `They are on the queues ${nameOfId(earlier.queue)} and ${nameOfId(later.queue)}, and no semaphore or wait orders them. ` +
        `Signal a semaphore after the first, and have the second's submit wait for it at ${spell([later.stage])}.`
      );
    }
    const { source, destination } = dependencyFor(conflicts);
    const needed = `from ${spelled(source)} to ${spelled(destination)}`;
    if (!barrier) return `No barrier lies between them. Add one ${needed}.`;
    const { dependencies, since } = barrier.operation;
    const nearest = dependencies.find(({ limit }) => (limit?.resource ?? resource) === resource) ?? dependencies[0];
    const { limit } = nearest ?? {};
    const facts = [
      nearest ? describeDependency(nearest) : 'empty',
      limit &&
        `on ${limit.range ? `${limit.range.size} bytes from byte ${limit.range.offset} of ` : ''}${nameOfId(limit.resource)}`,
      since && 'for the work before its event',
    ];
    return `The last barrier between them does not cover that: it is ${facts.filter(Boolean).join(', ')}. They need one ${needed}.`;
  }
}
