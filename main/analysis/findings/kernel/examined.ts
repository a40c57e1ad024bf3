/** What the findings that come from running a launch have in common. */
import { SCALAR_SIZES } from '../../../../shared/data-type.ts';
import type { Finding, FindingLocation, ThreadRef } from '../../../../shared/findings.ts';
import type { Grid } from '../../../../shared/model.ts';
import type { Range } from '../../../../shared/ranges.ts';
import type { ThreadId } from '../../../simulator/host.ts';
import type { LaunchRun } from '../../../simulator/launch-run.ts';
import type { LaunchCommand } from '../../../trace/commands.ts';
import type { Memory, Program, AccessSite } from '../../../ir/lowered/program.ts';
import { locateOrigin } from '../../../ir/origins.ts';
import type { Span } from '../../../ir/source.ts';
import { isStored, type Type } from '../../../ir/types.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { bindingOf } from '../../../trace/launch-memory.ts';
import { programTypeOf } from '../../../trace/program-types.ts';
import { getRun, RECORDING } from '../../../trace/runs.ts';
import { placeAt } from '../../compare/values.ts';
import type { Race } from '../../execution/race-detector.ts';
import { coordinatesOf, formatCoordinates } from '../../../../shared/thread-text.ts';
import { type Trial } from '../../execution/trial.ts';
import { fieldAt } from '../../buffers/fields.ts';
import type { Example, Ledger, Occurrence } from '../ledger.ts';
import type { ApiFindings } from '../source.ts';

const LONGEST_QUOTE = 60;

/** The scalar or the whole vector at an offset, with a path such as `[3].position`. */
export function leafAt(type: Type, offset: number): Range & { path: string } {
  if (!isStored(type)) return { path: '', offset, size: 0 };
  const steps: string[] = [];
  const { scalar, vector, isPadding } = placeAt(type, offset, steps);
  if (isPadding || vector.size > SCALAR_SIZES[scalar]) steps.pop();
  return { path: steps.join(''), offset: vector.offset, size: vector.size };
}

export function pathIn(type: Type, offset: number): string {
  return leafAt(type, offset).path;
}

/** Down to a vector's component. */
export function scalarPathIn(type: Type, offset: number): string {
  const steps: string[] = [];
  if (isStored(type)) placeAt(type, offset, steps);
  return steps.join('');
}

function describeCoordinates(index: number, extent: Grid): string {
  return formatCoordinates(coordinatesOf(index, extent), extent);
}

export interface KernelOccurrence extends Pick<Occurrence, 'kind' | 'severity' | 'variable' | 'count'> {
  readonly memory: Memory | null;
  readonly spans: readonly Span[];
  example(): Example;
}

export interface Examiner {
  readonly catalog: Catalog;
  readonly apiFindings: ApiFindings;
  readonly ledger: Pick<Ledger, 'add'>;
}

export class Examined {
  readonly program: Program;
  private readonly catalog: Catalog;

  /** `run` is the trial's first, which screens and tracks. */
  constructor(
    private readonly context: Examiner,
    readonly command: LaunchCommand,
    readonly trial: Trial,
    readonly run: LaunchRun,
  ) {
    this.program = trial.program;
    this.catalog = context.catalog;
  }

  /** Whether the device contains the accesses to bound buffers. */
  get isRobust(): boolean {
    return !!this.context.apiFindings.containsAccesses?.(this.catalog, this.command.operation.kernel);
  }

  /** The least and the most that the launch's adapter has, and the constants that the program set. */
  get given(): {
    readonly subgroupSizes: readonly number[];
    readonly knowsSubgroupSizes: boolean;
    readonly overrides: Readonly<Record<string, unknown>>;
  } {
    const { catalog, command } = this;
    const device = getRun(catalog.trace, RECORDING).devices.find(({ id }) => id === command.device);
    const { overrides = {} } = catalog.kernel(command.operation.kernel) ?? {};
    const knowsSubgroupSizes = !!this.context.apiFindings.hasReadSubgroupSizes?.(catalog);
    return { subgroupSizes: device?.adapter.subgroupSizes ?? [], knowsSubgroupSizes, overrides };
  }

  excuseFor({ accesses: [{ memory, shared, site }] }: Race): string | undefined {
    const element = this.element(memory, shared, site.bytes);
    return element ? this.context.apiFindings.excuseForRace?.(this.catalog, element) : undefined;
  }

  locate({ start }: Span): FindingLocation {
    return locateOrigin(this.program.kernel.source, start);
  }

  quote({ start, end }: Span): string {
    const text = this.program.kernel.source.code.slice(start, end).replace(/\s+/g, ' ');
    return `\`${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text}\``;
  }

  /** With the calls that lead there. */
  spansOf(sites: readonly AccessSite[]): Span[] {
    return sites.flatMap(({ span, callers }) => [span, ...callers]);
  }

  threadRef({ workgroup, thread }: ThreadId): ThreadRef {
    return {
      workgroup: coordinatesOf(workgroup, this.trial.inputs.grid),
      local: coordinatesOf(thread, this.program.kernel.workgroupSize),
    };
  }

  describeWorkgroup(index: number): string {
    return `workgroup ${describeCoordinates(index, this.trial.inputs.grid)}`;
  }

  describeLocal(thread: number): string {
    return describeCoordinates(thread, this.program.kernel.workgroupSize);
  }

  describeThread({ workgroup, thread }: ThreadId, namesWorkgroup = this.run.workgroups > 1): string {
    const group = namesWorkgroup ? ` of ${this.describeWorkgroup(workgroup)}` : '';
    return `thread ${this.describeLocal(thread)}${group}`;
  }

  /** `offset` is into the binding. Null for memory that is not a buffer. */
  element(memory: Memory | null, offset: number, size: number): Finding['element'] {
    const bound = memory && bindingOf(this.catalog, this.command.operation, memory);
    if (!bound?.range) return null;
    return {
      buffer: bound.resource,
      offset: bound.range.offset + offset,
      size,
      slot: { group: bound.group, binding: bound.binding },
    };
  }

  report({ memory, spans, example, ...occurrence }: KernelOccurrence): void {
    const { operation, launch, site } = this.command;
    this.context.ledger.add({
      ...occurrence,
      launch,
      kernel: this.catalog.kernel(operation.kernel),
      buffer: (memory && bindingOf(this.catalog, operation, memory)?.resource) ?? null,
      locations: spans.map((span) => this.locate(span)),
      example: () => this.withField({ sites: [['launched at', site]], ...example() }),
    });
  }

  /** Names the element as the program does, where that has its own type for it. */
  private withField(example: Example): Example {
    const { element, message } = example;
    const program = element && programTypeOf(this.catalog, element.buffer);
    const field = program && fieldAt(program.type, 0, element.offset);
    return field
      ? { ...example, message: `${message} In the program, that is ${program.name}${field.path}.` }
      : example;
  }
}

export function groupedBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, [T, ...T[]]> {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}

/** Such as "4, 8 and 16". */
export function listed(items: readonly (string | number)[], and = ' and '): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')}${and}${items.at(-1)}` : items.join();
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
