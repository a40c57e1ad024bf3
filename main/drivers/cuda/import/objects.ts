/** The devices, streams and kernels of a run, each stored when it is first used. */
import type { Json } from '../../../../shared/json.ts';
import type { RunBuilder } from '../../../recording/run-builder.ts';
import { addObject, putKernel, setLabel, type ObjectKind } from '../../../trace/objects.ts';
import { addDevice } from '../../../trace/runs.ts';
import { demangle, shortName, taichiTaskOf, type TaichiTask } from './names.ts';
import type { DeviceRecord, KernelRecord } from './records.ts';

/** What one process has said of itself. */
export interface Process {
  readonly pid: string;
  readonly devices: Map<number, DeviceRecord>;
  description: string;
}

export class Objects {
  private readonly ids = new Map<string, number>();
  private readonly processes = new Set<Process>();
  private readonly tasks = new Map<string, (TaichiTask & { id: number; symbol: string })[]>();

  constructor(private readonly builder: RunBuilder) {}

  device(process: Process, ordinal: number): number {
    return this.once(`device ${process.pid} ${ordinal}`, (id) => {
      const { name = '', architecture = '', warpSize = 32, limits = {} } = process.devices.get(ordinal) ?? {};
      const { description } = process;
      const subgroupSizes = [warpSize, warpSize] as const;
      const adapter = { vendor: 'nvidia', architecture, device: name, description, software: false, subgroupSizes };
      this.store(id, 'device', id, '', { ordinal });
      addDevice(this.builder.catalog.trace, this.builder.run, { id, adapter, features: [], limits });
    });
  }

  /** CUPTI's numbers are distinct within a process. */
  stream(process: Process, stream: number, device: number): number {
    return this.once(`stream ${process.pid} ${stream}`, (id) => {
      const whose = this.processes.add(process).values().next().value === process ? '' : ` of process ${process.pid}`;
      this.store(id, 'queue', device, `stream ${stream}${whose}`, { stream });
    });
  }

  knownStream(process: Process, stream: number | null): number | undefined {
    return this.ids.get(`stream ${process.pid} ${stream}`);
  }

  /** It has no code, so its symbol stands as its entry point, which tells overloads apart. */
  kernel({ symbol }: KernelRecord, device: number): number {
    return this.once(`kernel ${symbol}`, (id) => {
      const declaration = demangle(symbol);
      this.store(id, 'compute-pipeline', device, '', { declaration });
      const task = taichiTaskOf(symbol);
      if (!task) return this.name(id, symbol, shortName(declaration) || 'unnamed kernel');
      const tasks = [...(this.tasks.get(task.kernel) ?? []), { ...task, id, symbol }].sort((a, b) => a.task - b.task);
      this.tasks.set(task.kernel, tasks);
      tasks.forEach((each, i) => this.name(each.id, each.symbol, tasks.length > 1 ? `${task.name}.${i}` : task.name));
    });
  }

  private name(id: number, symbol: string, name: string): void {
    const { trace } = this.builder.catalog;
    setLabel(trace, id, name);
    putKernel(trace, { id, name, module: 0, entryPoint: symbol, overrides: {} });
  }

  private store(id: number, kind: ObjectKind, device: number, label: string, descriptor: Json): void {
    const parent = id === device ? 0 : device;
    addObject(this.builder.catalog.trace, { id, kind, parent, device, label, descriptor, site: null, error: null });
  }

  private once(key: string, add: (id: number) => void): number {
    let id = this.ids.get(key);
    if (id === undefined) {
      this.ids.set(key, (id = this.ids.size + 1));
      add(id);
    }
    return id;
  }
}
