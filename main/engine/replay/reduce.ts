/** Writes a small trace that holds one launch and its exact inputs. */
import { basename, dirname, extname } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import { nameOf } from '../../../shared/format.ts';
import { refsIn, type Json } from '../../../shared/json.ts';
import { intersect, merge, type Range } from '../../../shared/ranges.ts';
import { replaySettings } from '../../../shared/replay.ts';
import { withoutUrlSecrets } from '../../../shared/url-secrets.ts';
import { Catalog } from '../../analysis/catalog.ts';
import { requireIntact } from '../../analysis/intact.ts';
import { RunContents } from '../../analysis/moments.ts';
import { originsOf } from '../../analysis/origins.ts';
import type { TextureContents } from '../../replay/webgpu/textures.ts';
import { getLaunch, type LaunchCommand } from '../../trace/commands.ts';
import { linkError } from '../../trace/host-calls.ts';
import { addBindingSet, addObject, addSite, findKernel, findSite, objectRef, putKernel } from '../../trace/objects.ts';
import type { Operation } from '../../trace/operations.ts';
import { addDevice, addRun, endRun, getRun, RECORDING } from '../../trace/runs.ts';
import { sealRecording } from '../../trace/seal.ts';
import { Trace } from '../../trace/trace.ts';
import type { Workspace } from '../handlers.ts';
import { isSameFile, openOutput, writeNewTrace } from '../record/output-file.ts';
import { textureTransfer } from '../record/transfers.ts';
import { RunBuilder, type Placed } from '../run-builder.ts';
import { runTask } from './gpu-process.ts';
import { rebuild, wantedFor } from './rebuild.ts';

/** A shell's line is stored as one word, and may start by setting variables. */
function programOf([first = '']: readonly string[]): string[] {
  const words = first.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|`[^`]*`|\\.|\S)+/g) ?? [];
  return withoutUrlSecrets(words.filter((word) => !/^\w+=/.test(word)).slice(0, 1));
}

class Reducer {
  private readonly target: Catalog;
  private readonly builder: RunBuilder;
  private readonly contents: RunContents;
  private readonly copied = new Set<number>();

  constructor(
    private readonly source: Catalog,
    private readonly launch: LaunchCommand,
    trace: Trace,
  ) {
    const recording = getRun(source.trace, RECORDING);
    this.target = new Catalog(trace);
    this.builder = new RunBuilder(this.target, addRun(trace, { ...recording, command: programOf(recording.command) }));
    this.contents = new RunContents(source.trace, RECORDING);
    for (const device of recording.devices) if (device.id === launch.device) addDevice(trace, RECORDING, device);
  }

  write(textures: readonly TextureContents[]): void {
    const { source, builder, launch } = this;
    const { trace } = this.target;
    const bindings = source.bindings(launch.operation.bindingSet);
    const groups = launch.operation.groups.filter(([index]) => bindings.some(({ group }) => group === index));
    const uses = source.uses(launch.operation);
    for (const id of [launch.operation.kernel, ...groups.map(([, group]) => group)]) this.copyObject(id);
    for (const id of new Set(uses.map(({ resource }) => resource))) {
      this.copyObject(id);
      const ranges = uses.flatMap(({ resource, range }) => (resource === id && range ? [range] : []));
      for (const range of merge(ranges)) this.uploadInput(id, range);
    }
    for (const texture of textures) this.uploadTexture(texture);

    const operation = { ...withoutUrlSecrets(launch.operation), groups, bindingSet: addBindingSet(trace, bindings) };
    const { device, status, reason } = withoutUrlSecrets(launch);
    const site = this.copySite(launch.site);
    const call = this.addCall('dispatchWorkgroups', site);
    const submit = builder.addSubmit(
      { device, call: this.addCall('submit', null), timeNs: 0, durationNs: 0, site: null },
      true,
    );
    // Alone, a launch that was only dropped along with another has nothing to stop it.
    const verdict = status === 'refused' ? { status, reason } : ({ status: 'ran', reason: null } as const);
    const placed = builder.addCommand({ operation, device, submit, call, site, startNs: 0, ...verdict });
    if (status === 'refused') {
      linkError(
        trace,
        builder.addError({ type: 'validation', message: reason ?? '', call: 'submit', timeNs: 0, site }),
        0,
      );
    }
    if (launch.durationNs !== null) builder.setTime(placed, 0, launch.durationNs);
    const inputs = this.contents.isRebuilt || textures.length > 0 ? ', with inputs rebuilt by replay' : '';
    if (status === 'ran') this.keepOutputs(placed);
    builder.save();
    sealRecording(trace);
    endRun(trace, RECORDING, true, `reduced from launch ${launch.launch} of ${basename(source.trace.path)}${inputs}`);
  }

  private copySite(id: number | null): number | null {
    const site = findSite(this.source.trace, id);
    return site && addSite(this.target.trace, site.stack);
  }

  private copyObject(id: number): void {
    const object = this.source.object(id);
    if (!object || this.copied.has(id)) return;
    this.copied.add(id);
    addObject(this.target.trace, { ...withoutUrlSecrets(object), site: this.copySite(object.site) });
    const kernel = findKernel(this.source.trace, id);
    if (kernel) putKernel(this.target.trace, withoutUrlSecrets(kernel));
    for (const other of [object.parent, ...refsIn(object.descriptor)]) this.copyObject(other);
  }

  private addCall(name: string, site: number | null): number {
    const target = this.launch.device;
    return this.builder.addCall({
      name,
      site,
      target,
      timeNs: 0,
      durationNs: null,
      result: null,
      args: null,
      error: null,
    });
  }

  private addDirect(name: string, operation: Operation, site: number | null = null): Placed {
    const command = { operation, device: this.launch.device, submit: null, call: this.addCall(name, site), site };
    return this.builder.addCommand({ ...command, status: 'ran', reason: null, startNs: 0 });
  }

  /** Each stretch keeps the call site and the array type of what wrote it, and unwritten bytes stay unwritten. */
  private uploadInput(buffer: number, bound: Range): void {
    const { trace } = this.source;
    const { position } = this.launch;
    const range = intersect(bound, { offset: 0, size: this.source.bufferSize(buffer) });
    for (const { offset, size, command } of range ? originsOf(trace, RECORDING, buffer, range, position) : []) {
      if (!command) continue;
      // An upload moves whole words, and a binding need not end on one.
      const words = { offset, size: 4 * Math.ceil(size / 4) };
      const { bytes, missing } = this.contents.side(buffer, position).read(words);
      if (missing.length > 0)
        throw new UserError(`The contents of ${nameOf(objectRef(trace, buffer))} could not be rebuilt.`);
      const arrayType = (command.operation.kind === 'upload' && command.operation.arrayType) || 'ArrayBuffer';
      const placed = this.addDirect(
        'writeBuffer',
        { kind: 'upload', buffer, ...words, arrayType },
        this.copySite(command.site),
      );
      this.builder.addContents(placed, buffer, offset, bytes);
    }
  }

  private uploadTexture({ texture, mipLevel, layout, size, bytes }: TextureContents): void {
    const args: Json[] = [{ texture: { $: texture }, mipLevel }, null, layout, size];
    const operation = textureTransfer(this.target, 'writeTexture', args, bytes.length);
    this.builder.addContents(this.addDirect('writeTexture', operation), texture, 0, bytes);
  }

  /** Recorded outputs are also stored as read back, so that a replay is checked against them. */
  private keepOutputs(placed: Placed): void {
    const outputs = placed.written.map((range) => ({
      range,
      side: this.contents.side(range.buffer, this.launch.position + 1),
    }));
    for (const { range, side } of outputs) {
      if (side.provenance(range) !== 'recorded') continue;
      const { bytes } = side.read(range);
      for (const holder of [placed, this.addDirect('getMappedRange', { kind: 'readback', ...range })]) {
        this.builder.addContents(holder, range.buffer, range.offset, bytes);
      }
    }
  }
}

async function inputTextures(workspace: Workspace, path: string, launch: number): Promise<TextureContents[]> {
  const { file, position, textures } = await workspace.traces.use(path, (catalog) => {
    const command = getLaunch(catalog.trace, RECORDING, launch);
    const used = catalog.uses(command.operation).flatMap(({ resource, range }) => (range ? [] : [resource]));
    return { file: catalog.trace.file, position: command.position, textures: [...new Set(used)] };
  });
  if (textures.length === 0) return [];
  return runTask(workspace, 'readTextures', { path, file, position, textures, settings: replaySettings.parse({}) });
}

/** Gives the new trace's path. */
export async function reduce(
  workspace: Workspace,
  path: string,
  launch: number,
  output: string | undefined,
  replaces: boolean,
): Promise<string> {
  const { position } = await workspace.traces.use(path, ({ trace }) => getLaunch(trace, RECORDING, launch));
  if (output !== undefined && isSameFile(output, path)) {
    throw new UserError('The small trace cannot replace the one that it comes from.');
  }
  // The small trace gets seals of its own, which would vouch for the damage.
  await workspace.traces.use(path, ({ trace }) => requireIntact(trace, [], workspace));
  await rebuild(workspace, path, (catalog) => wantedFor(catalog, launch).filter((part) => part.position === position));
  const textures = await inputTextures(workspace, path, launch);
  const small = openOutput(
    output === undefined ? { folder: dirname(path) } : { path: output, replace: replaces },
    `${basename(path, extname(path))}-launch-${launch}`,
  );
  await writeNewTrace(small, (file) =>
    workspace.traces.use(path, (source) => {
      const trace = Trace.create(file);
      try {
        trace.write(() => new Reducer(source, getLaunch(source.trace, RECORDING, launch), trace).write(textures));
      } finally {
        trace.close();
      }
    }),
  );
  return small.path;
}
