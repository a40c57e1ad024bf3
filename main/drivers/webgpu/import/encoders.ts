/** Follows a stream's encoders and passes, holding their commands until they are submitted. */
import { withImmediates } from '../../../../shared/immediates.ts';
import { idOf, type Json } from '../../../../shared/json.ts';
import type { CallDetails, Reservation } from '../capture/protocol.ts';
import type { Launch, Operation, RecordedCall } from '../../../trace/operations.ts';
import type { ObjectWriter } from './objects.ts';
import { integer, renderPass, transferOf } from './transfers.ts';

export interface RaisedError {
  /** Its row in the trace. */
  readonly id: number;
  readonly message: string;
}

/** A call with its ids and time in the trace's terms. */
export interface Ingested extends Reservation {
  readonly name: string;
  /** The recorder's own number for it. */
  readonly id: number;
  readonly seq: number;
  readonly timeNs: number;
  readonly durationNs: number | null;
  readonly target: number;
  readonly result: number;
  readonly site: number | null;
  readonly args: readonly Json[];
  readonly details: CallDetails;
  readonly error: RaisedError | undefined;
}

export interface Encoded extends Reservation, Pick<Ingested, 'id' | 'seq' | 'site'> {
  readonly operation: Operation;
}

export interface CommandBuffer {
  readonly commands: Encoded[];
  /** What `finish` raised, and the commands that fail alone. */
  fault?: { readonly error: RaisedError; readonly culprits: ReadonlyMap<number, string> };
}

interface Encoder extends CommandBuffer {
  readonly type: 'encoder';
  debugGroups: readonly string[];
}

interface ComputePass {
  readonly type: 'compute';
  readonly encoder: Encoder;
  kernel: number;
  groups: Launch['groups'];
  immediates: Launch['immediates'];
  debugGroups: readonly string[];
}

/** A render pass, or the encoder of a bundle. */
interface Drawing {
  readonly type: 'drawing';
  readonly encoder: Encoder | null;
  readonly start: Ingested;
  readonly device: number;
  readonly calls: RecordedCall[];
}

function encoded(operation: Operation, { id, seq, site, timer, pieces }: Ingested): Encoded {
  return { operation, id, seq, site, timer, pieces };
}

function trackDebugGroups(scope: Encoder | ComputePass, { name, args }: Ingested): void {
  if (name === 'pushDebugGroup') scope.debugGroups = [...scope.debugGroups, String(args[0])];
  else if (name === 'popDebugGroup') scope.debugGroups = scope.debugGroups.slice(0, -1);
}

export class Encoders {
  private readonly open = new Map<number, Encoder | ComputePass | Drawing>();
  private readonly finished = new Map<number, CommandBuffer>();

  constructor(
    private readonly objects: ObjectWriter,
    private readonly onLaunchEncoded: () => void,
  ) {}

  /** Whether the call belonged to an encoder or a pass. */
  accept(call: Ingested): boolean {
    const scope = this.open.get(call.target);
    if (call.name === 'createCommandEncoder')
      this.open.set(call.result, { type: 'encoder', commands: [], debugGroups: [] });
    else if (call.name === 'createRenderBundleEncoder') this.beginDrawing(call, null);
    else if (scope?.type === 'encoder') this.onEncoder(scope, call);
    else if (scope?.type === 'compute') this.onComputePass(scope, call);
    else if (scope?.type === 'drawing') this.onDrawing(scope, call);
    else return false;
    return true;
  }

  /** A command buffer can be submitted once. */
  take(commandBuffer: number): CommandBuffer | undefined {
    const taken = this.finished.get(commandBuffer);
    this.finished.delete(commandBuffer);
    return taken;
  }

  private onEncoder(encoder: Encoder, call: Ingested): void {
    const { name, details, result, error } = call;
    if (name === 'beginComputePass') {
      const { debugGroups } = encoder;
      this.open.set(result, { type: 'compute', encoder, kernel: 0, groups: [], immediates: undefined, debugGroups });
    } else if (name === 'beginRenderPass') this.beginDrawing(call, encoder);
    else if (name === 'finish') {
      if (error) encoder.fault = { error, culprits: new Map(details.culprits) };
      this.open.delete(call.target);
      this.finished.set(result, encoder);
    } else {
      trackDebugGroups(encoder, call);
      const operation = transferOf(this.objects.catalog, name, call.args);
      if (operation) encoder.commands.push(encoded(operation, call));
    }
  }

  private onComputePass(pass: ComputePass, call: Ingested): void {
    const { name, args } = call;
    if (name === 'setPipeline') pass.kernel = idOf(args[0]);
    else if (name === 'setBindGroup') {
      const [index, group] = [integer(args[0]), idOf(args[1])];
      const others = pass.groups.filter(([other]) => other !== index);
      const bound: Launch['groups'][number] = (args[2] as number[] | null)?.length
        ? [index, group, args[2] as number[]]
        : [index, group];
      pass.groups = group ? [...others, bound].sort((a, b) => a[0] - b[0]) : others;
    } else if (name === 'setImmediates') {
      const [offset, bytes] = [integer(args[0]), args[1] as number[]];
      pass.immediates = withImmediates(pass.immediates ?? [], offset, bytes);
    } else if (name.startsWith('dispatch')) this.launch(pass, call);
    else if (name === 'end') this.open.delete(call.target);
    else trackDebugGroups(pass, call);
  }

  private launch({ encoder, kernel, groups, immediates, debugGroups }: ComputePass, call: Ingested): void {
    const { args } = call;
    const isDirect = call.name === 'dispatchWorkgroups';
    const operation: Launch = {
      kind: 'launch',
      kernel,
      bindingSet: this.objects.bindingSet(kernel, groups),
      pass: call.target,
      groups,
      grid: isDirect ? [integer(args[0]), integer(args[1], 1), integer(args[2], 1)] : undefined,
      indirect: isDirect ? undefined : { buffer: idOf(args[0]), offset: integer(args[1]) },
      immediates,
      debugGroups: debugGroups.length > 0 ? debugGroups : undefined,
    };
    encoder.commands.push(encoded(operation, call));
    this.onLaunchEncoded();
  }

  private beginDrawing(start: Ingested, encoder: Encoder | null): void {
    this.open.set(start.result, { type: 'drawing', encoder, start, device: start.target, calls: [] });
  }

  private onDrawing({ encoder, start, device, calls }: Drawing, call: Ingested): void {
    const { name, args, details, result, error } = call;
    if (name === 'setLabel') return;
    if (name !== 'end' && name !== 'finish') return void calls.push([name, args]);
    this.open.delete(call.target);
    const descriptor = start.args[0] ?? null;
    if (encoder) {
      const operation = renderPass(this.objects.catalog, descriptor, calls, details.writes ?? []);
      encoder.commands.push({ ...encoded(operation, start), pieces: call.pieces });
    } else {
      const bundle = { id: result, parent: device, device, label: labelOf(args[0]), site: null };
      this.objects.add({
        ...bundle,
        kind: 'render-bundle',
        descriptor: { descriptor, calls },
        error: error?.message ?? null,
      });
    }
  }
}

export function labelOf(descriptor: Json | undefined): string {
  return String((descriptor as { label?: string } | null | undefined)?.label ?? '');
}
