/** What WebGPU refused or threw, by its first cause, where no other finding explains it. */
import type { FindingLocation, Severity } from '../../../../shared/findings.ts';
import { nameOf } from '../../../../shared/format.ts';
import { Lru } from '../../../../shared/lru.ts';
import { nameInvisible } from '../../../../shared/stray-character.ts';
import { testKey } from '../../../../shared/tests.ts';
import { commandsOf } from '../../../trace/commands.ts';
import { READ_SUBGROUP_SIZES } from '../flags.ts';
import { hasCall, listErrors, type StoredError } from '../../../trace/host-calls.ts';
import { listObjects, objectRef, type GpuObject } from '../../../trace/objects.ts';
import type { Binding, Command, Use } from '../../../trace/operations.ts';
import { writablePairs } from '../../../trace/overlap.ts';
import { RECORDING } from '../../../trace/runs.ts';
import { listScopeCalls, type ScopeCall } from '../../../trace/surveys.ts';
import { originAt } from '../../../ir/origins.ts';
import { lineAt, type Source } from '../../../ir/source.ts';
import { describeCommand, kernelName } from '../../../trace/describe.ts';
import { describeSlot } from '../../../analysis/findings/aliased-binding.ts';
import { declarationLine } from '../../../analysis/findings/kernels.ts';
import type { Example } from '../../../analysis/findings/ledger.ts';
import {
  bypassedValidation,
  type CheckContext,
  type FindingSource,
  type ApiFindings,
} from '../../../analysis/findings/source.ts';

const PAGE_ROWS = 20_000;
const CASCADE = /^[^\n]*is invalid due to a previous error/;
const COMPILE_ERROR = /:(\d+):(\d+) error: (.*)/g;
const EARLIER_ERROR = 'The earlier error:\n';
/** Dawn's words for two writable slots, and for a writable slot beside any other use. */
const REFUSED_FOR_SHARING = /binding aliasing|in the same synchronization scope/;

const ADVICE: Readonly<Record<StoredError['type'], string>> = {
  validation: 'Correct the call: WebGPU ignores it, and all that depends on it.',
  'out-of-memory': 'Allocate less, or destroy what is no longer needed.',
  internal: 'The driver could not do it. Simplify the kernel, or try another adapter.',
  exception: 'Correct the call.',
  'device-lost': 'Nothing runs on it after that. Look for a kernel that takes too long or never ends.',
};

/** Dawn's message, without its source excerpts and without the calls that it was in. */
function gistOf(message: string): string {
  const compileErrors = [...message.matchAll(COMPILE_ERROR)].map(([, line, , text]) => `${text} (line ${line})`);
  if (compileErrors.length > 0) return `The shader does not compile: ${compileErrors.join('; ')}.`;
  const gist = (message.split(/\n\s*- While /)[0] ?? '').trim().replace(/\s*\n\s*/g, ' ');
  return gist.endsWith('.') ? gist : `${gist}.`;
}

/** The same for errors that differ only in their numbers and labels, and a suppression's pattern for them. */
function topicOf(message: string): string {
  const gist = gistOf(message);
  return message.search(COMPILE_ERROR) >= 0 ? gist : gist.replace(/"[^"]*"|\d+/g, '*');
}

function compileErrorLines(source: Source | null, message: string): FindingLocation[] {
  if (!source) return [];
  return [...message.matchAll(COMPILE_ERROR)].map(([, line, column]) => originAt(source, Number(line), Number(column)));
}

/** Dawn says only that a character is invalid, and counts its column in bytes. */
function strayCharacter(source: Source | null, message: string): string {
  const [[, line, column] = []] = message.matchAll(COMPILE_ERROR);
  if (!source || !line) return '';
  const name = nameInvisible(Buffer.from(lineAt(source, Number(line))).toString('utf8', Number(column) - 1));
  return name ? ` It is ${name}.` : '';
}

/** A buffer is tracked as a whole within a launch, so it cannot be writable in one slot and read-only in another. */
function usageConflict(bindings: readonly Binding[]): [Binding, Binding] | undefined {
  const { first, second } =
    writablePairs(bindings).find(
      ({ first, second }) => first.range && [first.access, second.access].includes('read'),
    ) ?? {};
  return first && second && (first.access === 'read' ? [second, first] : [first, second]);
}

/** Tells, for times in rising order, whether one of the program's error scopes would catch an error. */
function scopeWatcher(calls: readonly ScopeCall[]): (error: StoredError) => boolean {
  const open: string[] = [];
  let next = 0;
  return ({ type, timeNs }) => {
    for (let call = calls[next]; call && call.timeNs <= timeNs; call = calls[++next]) {
      if (call.filter === null) open.pop();
      else open.push(call.filter);
    }
    return open.includes(type);
  };
}

class ValidationErrors implements FindingSource {
  /** The topics of errors that a refused command stands for, each within its test. */
  private readonly covered = new Set<string>();
  private readonly lines = new Lru<string, FindingLocation[]>(256);
  /** Of each test, so that the order in which tests ran decides nothing. Under `undefined`, of all. */
  private readonly lastLaunchNs = new Map<string | undefined, number>();
  private firstAfterDestroy: Command | undefined;
  private isAnyRefused = false;

  /** A replay repeats none of the program's own calls, so their errors are the recording's, less what its launches stand for. */
  constructor(private readonly context: CheckContext) {
    const { catalog, run } = context;
    if (run.id === RECORDING) return;
    for (const command of commandsOf(catalog.trace, RECORDING)) {
      this.noteTime(command);
      this.noteRefusal(command, catalog.uses(command.operation));
    }
  }

  visit(command: Command, uses: readonly Use[]): void {
    const { catalog, run, ledger, explained } = this.context;
    const { operation, status, reason, launch, call } = command;
    if (run.id === RECORDING) this.noteTime(command);
    if (status === 'dropped' && reason?.includes('destroyed or lost')) this.firstAfterDestroy ??= command;
    if (operation.kind === 'launch' && bypassedValidation(this.context, command) && !explained.delete(call)) {
      const why = `WebGPU refused it in the recording, and a run on ${run.backend} does not show whether it still would.`;
      ledger.skip(launch as number, kernelName(catalog, operation.kernel), { reason: why, sampled: false });
    }
    const cause = this.noteRefusal(command, uses);
    if (cause !== undefined && !explained.delete(call)) this.reportRefusal(command, uses, cause);
  }

  async finish(): Promise<void> {
    const { trace } = this.context.catalog;
    let isCaught: ((error: StoredError) => boolean) | undefined;
    let shaders: GpuObject[] | undefined;
    let [hasRoot, isLost] = [this.isAnyRefused, false];
    for (let start = 0; ; start += PAGE_ROWS) {
      const errors = listErrors(trace, RECORDING, start, PAGE_ROWS);
      for (const error of errors) {
        isLost ||= error.type === 'device-lost';
        if ((hasRoot && CASCADE.test(error.message)) || this.isCovered(error)) continue;
        hasRoot = true;
        isCaught ??= scopeWatcher(listScopeCalls(trace, RECORDING, 'pushErrorScope', 'popErrorScope'));
        shaders ??= listObjects<GpuObject['descriptor']>(trace, 'shader').filter((shader) => shader.error);
        const shader = shaders.find((candidate) => candidate.error === error.message);
        this.reportError(error, shader, isCaught(error));
      }
      if (errors.length < PAGE_ROWS) break;
      await this.context.pace.step('Checking errors');
    }
    if (this.firstAfterDestroy && !isLost) this.reportAfterDestroy(this.firstAfterDestroy);
  }

  private noteTime({ status, launch, startNs, site }: Command): void {
    if (status !== 'ran' || launch === null) return;
    this.lastLaunchNs.set(undefined, startNs).set(this.testAt(site), startNs);
  }

  /** Gives the cause, if the command was refused and stands for it. */
  private noteRefusal({ status, reason, site }: Command, uses: readonly Use[]): string | undefined {
    if (status !== 'refused') return undefined;
    const invalid = uses.map(({ resource }) => this.context.catalog.object(resource)).find((object) => object?.error);
    const given = reason?.split(EARLIER_ERROR).at(-1) ?? '';
    const cause = CASCADE.test(given) ? (invalid?.error ?? given) : given;
    // Its root is among the run's errors.
    if (CASCADE.test(cause)) return undefined;
    this.isAnyRefused = true;
    for (const test of [undefined, this.testAt(site)]) this.covered.add(JSON.stringify([topicOf(cause), test]));
    return cause;
  }

  /** Another test's error is its own, since a suppression may hide just the first. */
  private isCovered({ message, site }: StoredError): boolean {
    return this.covered.has(JSON.stringify([topicOf(message), this.testAt(site)]));
  }

  private testAt(site: number | null): string | undefined {
    const test = this.context.ledger.sites.testAt(site);
    return test && testKey(test);
  }

  private reportRefusal(command: Command, uses: readonly Use[], cause: string): void {
    const { catalog, ledger } = this.context;
    const { operation, launch, site } = command;
    const isLaunch = operation.kind === 'launch';
    const kernel = isLaunch ? catalog.kernel(operation.kernel) : null;
    const bindings = isLaunch ? catalog.bindings(operation.bindingSet) : [];
    const conflict = cause.includes('synchronization scope') ? usageConflict(bindings) : undefined;
    const gist = gistOf(cause);
    const isNamed = ({ resource }: Binding | Use): boolean =>
      gist.includes(`Buffer "${catalog.object(resource)?.label}"`) || catalog.object(resource)?.error === cause;
    const slot = conflict?.[0] ?? bindings.find(isNamed);
    const buffer = (slot ?? uses.find(isNamed))?.resource ?? null;
    const topic = topicOf(cause);
    const slots = conflict ?? (slot ? [slot] : []);
    const locations = this.lines.get(`${kernel?.id} ${slots.map(({ name }) => name).join()} ${topic}`, () => [
      ...compileErrorLines(kernel, cause),
      ...slots.flatMap((involved) => declarationLine(kernel, involved)),
    ]);

    const example = (): Example => {
      const advice = conflict
        ? `${nameOf(objectRef(catalog.trace, conflict[0].resource))} is bound as ${conflict.map(describeSlot).join(' and ')}. ` +
          'WebGPU tracks a buffer as a whole, so it does not help that the ranges are apart. ' +
          'Declare both as var<storage, read_write>, or use two buffers.'
        : `Correct that: until then ${command.submit === null ? 'it has no effect' : 'nothing in its submit runs'}.`;
      const groups = isLaunch ? operation.groups.map(([, group]) => group) : [];
      const origin = [buffer ?? 0, kernel?.module ?? 0, kernel?.id ?? 0, ...groups]
        .map((id) => catalog.object(id))
        .find((object) => object?.error?.trim() === cause.trim());
      return {
        message: `WebGPU refused ${describeCommand(catalog, command)}. ${gist}${strayCharacter(kernel, cause)} ${advice}`,
        sites: [
          ['raised at', origin?.site ?? null],
          [isLaunch ? 'launched at' : 'called at', site],
        ],
      };
    };
    const subject = { launch, kernel, buffer, variable: slot?.name ?? null, locations, topic, gist };
    ledger.add({ kind: 'validation-error', severity: 'error', ...subject, example });
  }

  private reportError(error: StoredError, shader: GpuObject | undefined, isInScope: boolean): void {
    const { type, message, call, timeNs, site } = error;
    const isCreation = /^(create|request)/.test(call ?? '');
    // An exception that the program outlives was caught.
    const wentOn = (this.lastLaunchNs.get(this.testAt(site)) ?? -Infinity) > timeNs;
    const isProbe = isCreation && (isInScope || type === 'exception') && wentOn;
    const severity: Severity = isProbe ? 'note' : type === 'exception' ? 'warning' : 'error';
    const source = shader ? this.context.catalog.source(shader.id) : null;
    const what =
      type === 'device-lost'
        ? 'The device was lost'
        : `${call ?? 'A call'} ${type === 'exception' ? 'threw' : 'failed'}`;
    const advice = isProbe ? 'The program caught this, made no use of the result and went on.' : ADVICE[type];
    const gist = `${what}. ${gistOf(message)}`;
    this.context.ledger.add({
      kind: 'validation-error',
      severity,
      launch: null,
      kernel: shader ? { name: nameOf(shader), code: source?.code ?? '' } : null,
      buffer: null,
      variable: null,
      topic: topicOf(message),
      gist,
      locations: compileErrorLines(source, message),
      example: () => ({ message: `${gist}${strayCharacter(source, message)} ${advice}`, sites: [['raised at', site]] }),
    });
  }

  private reportAfterDestroy(command: Command): void {
    const { catalog, ledger } = this.context;
    const { operation, launch, site } = command;
    const gist = 'all that followed, because the device had been destroyed';
    const message = `WebGPU ignored ${describeCommand(catalog, command)} and ${gist}. Destroy it after its last use.`;
    ledger.add({
      kind: 'validation-error',
      severity: 'warning',
      launch,
      kernel: operation.kind === 'launch' ? catalog.kernel(operation.kernel) : null,
      buffer: null,
      variable: null,
      gist,
      locations: [],
      example: () => ({ message, sites: [['called at', site]] }),
    });
  }
}

export const findings: ApiFindings = {
  // The only one that a WebGPU program can lack.
  spellCall: () => 'device.queue.submit([encoder.finish()]); encoder = device.createCommandEncoder();',
  hasReadSubgroupSizes: ({ trace }) => hasCall(trace, RECORDING, READ_SUBGROUP_SIZES),
  sources: [ValidationErrors],
  isRefusalForSharing: (reason) => REFUSED_FOR_SHARING.test(reason),
};
