/**
 * What the engine asks of a driver. Every command loads each `NAME/driver.ts`, so that file states facts and imports the
 * rest when it is asked for.
 */
import type { Capabilities } from '../../shared/drivers.ts';
import type { CompileMessage, ReplaySettings } from '../../shared/replay.ts';
import type { ApiFindings } from '../analysis/findings/source.ts';
import type { Gauge } from '../analysis/profile/roofs.ts';
import type { ScreenDevice } from '../analysis/screen/device.ts';
import type { ShaderCode } from '../languages/language.ts';
import type { CaptureSettings, CreateImporter, ImportedApi } from '../recording/importer.ts';
import type { Backend } from '../replay/backend.ts';
import type { Catalog, KernelSource } from '../trace/catalog.ts';
import type { GpuObject } from '../trace/objects.ts';
import type { Binding, Launch, TextureTransfer } from '../trace/operations.ts';
import type { TextureContents } from '../trace/textures.ts';

export interface Driver {
  /** In lower case letters and digits. It names the backend, the API and the API's spool streams. */
  readonly name: string;
  readonly backend?: BackendDriver;
  readonly api?: ApiDriver;
  readonly screen?: ScreenDriver;
}

/** Runs the kernels that screen a launch of any API. */
export interface ScreenDriver {
  /** The variables to add for the process that it runs in. */
  environment(takesSoftware: boolean): Promise<Record<string, string>>;
  /** In that process. Null if there is no hardware GPU; one that `takesSoftware` fails instead. */
  open(takesSoftware: boolean): Promise<ScreenDevice | null>;
}

export interface BackendDriver extends Capabilities {
  /** The variables to add for the process that it runs in. */
  environment?(): Promise<Record<string, string>>;
  /** In that process. A backend that keeps timers from running calls `tick` often. */
  create(catalog: Catalog, settings: ReplaySettings, tick: () => void): Promise<Backend>;
  /** In that process: runs the kernels that measure roofs, on the GPU of this name if it has one. */
  openGauge?(gpuName: string): Promise<Gauge>;
  /** For one that `generates`. Needs no GPU. */
  generatedSource?(catalog: Catalog, run: number, launch: number): Promise<string>;
}

export interface ApiDriver extends Omit<ImportedApi, 'name' | 'createImporter'> {
  /** The variables that switch its recorder on in a whole process tree. `env` has the other drivers' already. */
  captureEnvironment(settings: CaptureSettings, env: NodeJS.ProcessEnv): Promise<Record<string, string>>;
  /** Why its programs cannot be recorded here, and the command or the step that mends that, if one does. */
  recorderProblem?(): { readonly message: string; readonly fix: string | null } | undefined;
  loadImporter(): Promise<CreateImporter>;
  loadFindings?(): Promise<ApiFindings>;
  /** Without these, the API's shaders cannot be edited, or its traces reduced. */
  loadEditing?(): Promise<Editing>;
  loadReduction?(): Promise<Reduction>;
}

/** An edit is stored as a copy of its module, and of each pipeline that used it. */
export interface Editing {
  /** For `--shader`. */
  readFile(path: string): ShaderCode;
  /** What the API's compiler says of the text in the editor. Runs in the process of the trace's default backend. */
  compile(text: string): Promise<CompileMessage[]>;
  /** The source that a binary carries, compiled again. Null if that cannot be done. */
  recompile?(source: string): ShaderCode | null;
  /** Stores `copy` of a shader object, with this code. */
  addModule(catalog: Catalog, copy: GpuObject, code: ShaderCode): void;
  /** Stores `copy` of a pipeline, with this module and these constants. Gives the entry point that it asks for, if it names one. */
  addPipeline(catalog: Catalog, copy: GpuObject, module: number, overrides: KernelSource['overrides']): string | null;
  /** What a launch's slots are to the edited kernel. */
  rebind(catalog: Catalog, launch: Launch, kernel: KernelSource | null): Binding[];
}

/** Copies an object into the small trace, as it is or as `changed`, with its parent and all that it refers to. */
export type CopyObject = (id: number, changed?: GpuObject) => void;

/** The kernel, the resources in use and their contents are copied by the engine. */
export interface Reduction {
  /** Copies whatever else the launch refers to, and gives the launch and its slots as the small trace is to have them. */
  copyLaunch(
    source: Catalog,
    launch: Launch,
    isEdited: boolean,
    copy: CopyObject,
  ): { readonly launch: Launch; readonly bindings: readonly Binding[] };
  /** The command that fills a mip level of the small trace from the host. */
  textureUpload(target: Catalog, contents: TextureContents): TextureTransfer;
}
