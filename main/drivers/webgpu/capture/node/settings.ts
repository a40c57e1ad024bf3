import type { CaptureSettings } from '../../../../recording/importer.ts';

/** Holds a `NodeSettings` as JSON. */
export const SETTINGS_VARIABLE = 'KERNELSCOPE_CAPTURE';

export interface NodeSettings extends CaptureSettings {
  /** The `webgpu` package's entry, for programs that expect `navigator.gpu`. */
  readonly webgpu: string;
}
