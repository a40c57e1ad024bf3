import type { BindingDetails, Grid, LaunchDetails, LaunchRow } from '../../../shared/model.ts';
import { viewOf } from '../../../shared/scalars.ts';
import { declarationAt, type Catalog, type KernelSource } from '../../trace/catalog.ts';
import { commandRef, kernelName } from '../../trace/describe.ts';
import { bufferAt } from '../../analysis/buffers/moments.ts';
import { INDIRECT_BYTES } from '../../trace/uses.ts';
import { barriersBefore, getCommand, getLaunch, syncBetween, type LaunchCommand } from '../../trace/commands.ts';
import { callTime, findSubmit, severalQueues } from '../../trace/host-calls.ts';
import { findSite, objectRef } from '../../trace/objects.ts';
import type { Binding } from '../../trace/operations.ts';
import { programTypeAt } from '../../trace/program-types.ts';
import { RECORDING } from '../../trace/runs.ts';
import { boundView } from '../../trace/textures.ts';
import type { Trace } from '../../trace/trace.ts';

const MOST_SYNC_COMMANDS = 16;

export function launchRow(
  catalog: Catalog,
  { launch, operation, status, startNs, durationNs }: LaunchCommand,
): LaunchRow {
  return {
    launch,
    kernel: kernelName(catalog, operation.kernel),
    grid: operation.grid ?? null,
    status,
    startNs,
    durationNs,
  };
}

function indirectDetails(trace: Trace, run: number, { launch, operation }: LaunchCommand): LaunchDetails['indirect'] {
  if (!operation.indirect) return null;
  const { buffer, offset } = operation.indirect;
  const { bytes, missing } = bufferAt(trace, buffer, { run, at: 'before', launch }).read({
    offset,
    size: INDIRECT_BYTES,
  });
  const word = (index: number): number => viewOf(bytes).getUint32(4 * index, true);
  const grid: Grid | null = missing.length > 0 ? null : [word(0), word(1), word(2)];
  return { buffer: objectRef(trace, buffer), offset, grid };
}

function bindingDetails(catalog: Catalog, kernel: KernelSource | null, bound: Binding): BindingDetails {
  const { group, binding, element, name, kind, access, kernelAccess, resource, range } = bound;
  const { typeName = null, type = null, line = null } = declarationAt(kernel, bound) ?? {};
  const { baseMipLevel: level = 0, baseArrayLayer: layer = 0 } = boundView(catalog, bound);
  const program = kernel && programTypeAt(catalog, kernel.id, bound);
  return {
    group,
    binding,
    element,
    name: program?.name ?? name,
    kind,
    access: kernelAccess ?? access,
    typeName: program?.type.name ?? typeName,
    type: program?.type ?? type,
    line,
    resource: objectRef(catalog.trace, resource),
    range,
    ...(catalog.object(resource)?.kind === 'texture' && { view: { level, layer } }),
  };
}

function syncDetails(
  catalog: Catalog,
  run: number,
  { launch, position }: LaunchCommand,
): LaunchDetails['synchronization'] {
  const { trace, api } = catalog;
  if (api.impliesBarriers) return { commands: [], omitted: 0 };
  const after = launch > 0 ? getLaunch(trace, run, launch - 1).position : -1;
  const { commands, count } = syncBetween(trace, run, after, position, MOST_SYNC_COMMANDS);
  return {
    commands: commands.map((command) => ({
      ...commandRef(catalog, command),
      dependencies: (command.operation.kind === 'barrier' ? command.operation.dependencies : []).map(
        ({ source, destination, limit }) => ({
          source,
          destination,
          resource: limit ? objectRef(trace, limit.resource) : null,
          range: limit?.range ?? null,
        }),
      ),
    })),
    omitted: count - commands.length,
  };
}

export function launchDetails(catalog: Catalog, run: number, launch: number): LaunchDetails {
  const { trace } = catalog;
  const command = getLaunch(trace, run, launch);
  const { operation } = command;
  const kernel = catalog.kernel(operation.kernel);
  const submit = findSubmit(trace, run, command.submit);
  const implied = catalog.api.impliesBarriers ? barriersBefore(trace, run, command.position) : [];
  const submittedNs = submit?.timeNs ?? command.startNs;
  return {
    ...launchRow(catalog, command),
    reason: command.reason,
    indirect: indirectDetails(trace, run, command),
    workgroupSize: operation.footprint?.workgroupSize ?? kernel?.reflection?.workgroupSize ?? null,
    footprint: operation.footprint,
    declaration: catalog.object<{ declaration?: string }>(operation.kernel)?.descriptor?.declaration,
    entryPoint: kernel?.entryPoint ?? null,
    overrides: kernel?.overrides ?? {},
    shader: kernel && {
      module: objectRef(trace, kernel.module),
      code: kernel.code,
      entryLine: kernel.reflection?.line ?? null,
      problem: kernel.problem,
    },
    bindings: catalog.bindings(operation.bindingSet).map((binding) => bindingDetails(catalog, kernel, binding)),
    barriers: implied.map(({ hazard, resource, range, waitsOn }) => ({
      hazard,
      resource: objectRef(trace, resource),
      range,
      waitsOn: commandRef(catalog, getCommand(trace, run, waitsOn)),
    })),
    synchronization: syncDetails(catalog, run, command),
    debugGroups: operation.debugGroups ?? [],
    site: findSite(trace, command.site),
    encodedNs: (run === RECORDING ? callTime(trace, run, command.call) : undefined) ?? submittedNs,
    submit: {
      number: command.submit ?? 0,
      timeNs: submittedNs,
      site: findSite(trace, submit?.site ?? null),
      queue: severalQueues(trace, run).find(({ id }) => id === submit?.queue) ?? null,
    },
  };
}
