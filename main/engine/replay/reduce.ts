/** Writes a small trace that holds one launch and its exact inputs. */
import { basename, dirname, extname } from 'node:path';
import type { RunAddress } from '../../../shared/comparison.ts';
import { UserError } from '../../../shared/errors.ts';
import { nameOf } from '../../../shared/format.ts';
import { refsIn } from '../../../shared/json.ts';
import { intersect, merge, type Range } from '../../../shared/ranges.ts';
import { replaySettings, type ReplaySettings } from '../../../shared/replay.ts';
import { withoutUrlSecrets } from '../../../shared/url-secrets.ts';
import { backendsFor, reductionFor } from '../drivers.ts';
import type { Reduction } from '../../drivers/driver.ts';
import type { CallRole } from '../../trace/api.ts';
import { Catalog } from '../../trace/catalog.ts';
import { requireIntact } from '../../analysis/intact.ts';
import { RunContents } from '../../analysis/buffers/moments.ts';
import { originsOf } from '../../trace/origins.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import { isAliased } from '../../replay/schedule.ts';
import type { TextureContents } from '../../trace/textures.ts';
import { getLaunch, type LaunchCommand } from '../../trace/commands.ts';
import { linkError } from '../../trace/host-calls.ts';
import {
  addBindingSet,
  addObject,
  addSite,
  findKernel,
  findSite,
  objectRef,
  putKernel,
  type GpuObject,
  addModule,
  findModule,
} from '../../trace/objects.ts';
import type { Operation } from '../../trace/operations.ts';
import { addDevice, addRun, endRun, getRun, RECORDING } from '../../trace/runs.ts';
import { sealRecording } from '../../trace/seal.ts';
import { Trace } from '../../trace/trace.ts';
import type { Workspace } from '../handlers.ts';
import { isSameFile, openOutput, writeNewTrace } from '../../recording/output-file.ts';
import { RunBuilder, type Placed } from '../../recording/run-builder.ts';
import { substitutesOf } from './edits.ts';
import { rebuild, wantedFor } from './rebuild.ts';
import { replay } from './replay.ts';
import { runReplayTask } from './tasks.ts';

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
  private readonly isEdited: boolean;

  constructor(
    private readonly source: Catalog,
    private readonly reduction: Reduction,
    private readonly run: number,
    private readonly launch: LaunchCommand,
    trace: Trace,
  ) {
    const recording = getRun(source.trace, RECORDING);
    const { backend, instrumentation, devices, replay: info } = getRun(source.trace, run);
    this.isEdited =
      info?.edits.some(({ module }) => module === source.kernel(launch.operation.kernel)?.module) ?? false;
    this.target = new Catalog(trace, source.apis);
    this.builder = new RunBuilder(
      this.target,
      addRun(trace, { ...recording, backend, instrumentation, command: programOf(recording.command) }),
    );
    this.contents = new RunContents(source.trace, run);
    // The program's features and limits, and the adapter that gave the output.
    const [asked, used] = [recording.devices, devices].map((list) => list.find(({ id }) => id === launch.device));
    if (asked) addDevice(trace, RECORDING, { ...asked, adapter: (used ?? asked).adapter });
  }

  write(textures: readonly TextureContents[]): void {
    const { source, builder, launch } = this;
    const { trace } = this.target;
    const uses = source.uses(launch.operation);
    this.copyObject(launch.operation.kernel);
    const kept = this.reduction.copyLaunch(source, launch.operation, this.isEdited, (id, changed) =>
      this.copyObject(id, changed),
    );
    for (const id of new Set(uses.map(({ resource }) => resource))) {
      this.copyObject(id);
      const ranges = uses.flatMap(({ resource, range }) => (resource === id && range ? [range] : []));
      for (const range of merge(ranges)) this.uploadInput(id, range);
    }
    for (const texture of textures) this.uploadTexture(texture);

    const operation = { ...withoutUrlSecrets(kept.launch), bindingSet: addBindingSet(trace, kept.bindings) };
    const { device, status, reason } = withoutUrlSecrets(launch);
    const site = this.copySite(launch.site);
    const call = this.addCall('launch', site);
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
        builder.addError({
          type: 'validation',
          message: reason ?? '',
          call: source.api.calls.submit[0],
          timeNs: 0,
          site,
        }),
        0,
      );
    }
    if (launch.durationNs !== null) builder.setTime(placed, 0, launch.durationNs);
    const inputs = this.contents.isRebuilt || textures.length > 0 ? ', with inputs rebuilt by replay' : '';
    if (status === 'ran') this.keepOutputs(placed);
    builder.save();
    sealRecording(trace);
    const run = this.run === RECORDING ? '' : `run ${this.run} of `;
    endRun(
      trace,
      RECORDING,
      true,
      `reduced from launch ${launch.launch} of ${run}${basename(source.trace.path)}${inputs}`,
    );
  }

  private copySite(id: number | null): number | null {
    const site = findSite(this.source.trace, id);
    return site && addSite(this.target.trace, site.stack);
  }

  private copyObject(id: number, object: GpuObject | null = this.source.object(id)): void {
    if (!object || this.copied.has(id)) return;
    this.copied.add(id);
    addObject(this.target.trace, { ...withoutUrlSecrets(object), site: this.copySite(object.site) });
    const kernel = findKernel(this.source.trace, id);
    if (kernel) putKernel(this.target.trace, withoutUrlSecrets(kernel));
    const code = findModule(this.source.trace, id);
    if (code) addModule(this.target.trace, id, code);
    for (const other of [object.parent, ...refsIn(object.descriptor)]) this.copyObject(other);
  }

  private addCall(role: CallRole, site: number | null): number {
    const target = this.launch.device;
    return this.builder.addCall({
      name: this.source.api.calls[role][0],
      site,
      target,
      timeNs: 0,
      durationNs: null,
      result: null,
      args: null,
      error: null,
    });
  }

  private addDirect(role: CallRole, operation: Operation, site: number | null = null): Placed {
    const command = { operation, device: this.launch.device, submit: null, call: this.addCall(role, site), site };
    return this.builder.addCommand({ ...command, status: 'ran', reason: null, startNs: 0 });
  }

  /** Each stretch keeps the call site and the array type of what wrote it, and unwritten bytes stay unwritten. */
  private uploadInput(buffer: number, bound: Range): void {
    const { trace } = this.source;
    const { position } = this.launch;
    const range = intersect(bound, { offset: 0, size: this.source.bufferSize(buffer) });
    for (const { offset, size, command } of range ? originsOf(trace, this.run, buffer, range, position) : []) {
      if (!command) continue;
      // An upload moves whole words, and a binding need not end on one.
      const words = { offset, size: 4 * Math.ceil(size / 4) };
      const { bytes, missing } = this.contents.side(buffer, position).read(words);
      const why = this.run === RECORDING ? 'could not be rebuilt' : `were not kept in run ${this.run}`;
      if (missing.length > 0) throw new UserError(`The contents of ${nameOf(objectRef(trace, buffer))} ${why}.`);
      const arrayType = (command.operation.kind === 'upload' && command.operation.arrayType) || 'ArrayBuffer';
      const placed = this.addDirect(
        'upload',
        { kind: 'upload', buffer, ...words, arrayType },
        this.copySite(command.site),
      );
      this.builder.addContents(placed, buffer, offset, bytes);
    }
  }

  private uploadTexture(contents: TextureContents): void {
    const placed = this.addDirect('texture', this.reduction.textureUpload(this.target, contents));
    this.builder.addContents(placed, contents.texture, 0, contents.bytes);
  }

  /** The run's own outputs are also stored as read back, so that a replay is checked against them. */
  private keepOutputs(placed: Placed): void {
    const outputs = placed.written.map((range) => ({
      range,
      side: this.contents.side(range.buffer, this.launch.position + 1),
    }));
    for (const { range, side } of outputs) {
      if (side.provenance(range) !== (this.run === RECORDING ? 'recorded' : 'replayed')) continue;
      const { bytes } = side.read(range);
      for (const holder of [placed, this.addDirect('readback', { kind: 'readback', ...range })]) {
        this.builder.addContents(holder, range.buffer, range.offset, bytes);
      }
    }
  }
}

/** No run stores textures, so the commands before the launch are replayed, with the run's edits. */
async function inputTextures(
  workspace: Workspace,
  { trace: path, run }: RunAddress,
  launch: number,
): Promise<TextureContents[]> {
  const request = await workspace.traces.use(path, (catalog) => {
    const { trace } = catalog;
    const used = catalog
      .uses(getLaunch(trace, run, launch).operation)
      .flatMap(({ resource, range }) => (range ? [] : [resource]));
    if (used.length === 0) return null;
    const { sync = 'recorded', alias, tunings, addedCalls } = getRun(trace, run).replay ?? {};
    if (alias || tunings || sync === 'batched' || sync === 'none') {
      const how = alias ? `--alias ${alias}` : tunings ? '--set' : `--sync ${sync}`;
      throw new UserError(`Launch ${launch} uses a texture, which cannot be rebuilt for a run with \`${how}\`.`);
    }
    const { position: end } = getLaunch(trace, RECORDING, launch);
    const plan = { sync, addedCalls, substitutes: substitutesOf(catalog, run), end };
    return { path, file: trace.file, plan, textures: [...new Set(used)], settings: replaySettings.parse({}) };
  });
  const [backend] = await workspace.traces.use(path, ({ api }) => backendsFor(api));
  return request ? runReplayTask(workspace, 'readTextures', request, backend) : [];
}

/** For a launch that ran only by the run's alias rule: the API's refusal, and how to replay it by that rule. */
function aliasedLaunch(
  catalog: Catalog,
  run: number,
  launch: number,
): { refusal: Pick<LaunchCommand, 'status' | 'reason'>; settings: ReplaySettings } | null {
  const { trace } = catalog;
  const { replay: info } = getRun(trace, run);
  const { status, reason } = getLaunch(trace, RECORDING, launch);
  if (!info?.alias || status !== 'refused' || !isAliased(catalog, getLaunch(trace, run, launch))) return null;
  const { alias, nulledSlot, seed } = info;
  const subgroupSize = subgroupSizeFor(catalog, run);
  return {
    refusal: { status, reason },
    settings: replaySettings.parse({ alias, nulledSlot, seed, subgroupSize }),
  };
}

/** Gives the new trace's path. */
export async function reduce(
  workspace: Workspace,
  { trace: path, run }: RunAddress,
  launch: number,
  output: string | undefined,
  replaces: boolean,
): Promise<string> {
  const { position } = await workspace.traces.use(path, ({ trace }) => getLaunch(trace, run, launch));
  if (output !== undefined && isSameFile(output, path)) {
    throw new UserError('The small trace cannot replace the one that it comes from.');
  }
  const reduction = await workspace.traces.use(path, ({ api }) => reductionFor(api.name));
  // The small trace gets seals of its own, which would vouch for the damage.
  await workspace.traces.use(path, ({ trace }) => requireIntact(trace, [run], workspace));
  if (run === RECORDING) {
    await rebuild(workspace, path, (catalog) =>
      wantedFor(catalog, launch).filter((part) => part.position === position),
    );
  }
  const textures = await inputTextures(workspace, { trace: path, run }, launch);
  const aliased = await workspace.traces.use(path, (catalog) => aliasedLaunch(catalog, run, launch));
  const small = openOutput(
    output === undefined ? { folder: dirname(path) } : { path: output, replace: replaces },
    `${basename(path, extname(path))}-launch-${launch}`,
  );
  await writeNewTrace(small, (file) =>
    workspace.traces.use(path, (source) => {
      const trace = Trace.create(file);
      try {
        const command = { ...getLaunch(source.trace, run, launch), ...aliased?.refusal };
        trace.write(() => new Reducer(source, reduction, run, command, trace).write(textures));
      } finally {
        trace.close();
      }
    }),
  );
  if (aliased) await replay(workspace, small.path, aliased.settings);
  return small.path;
}
