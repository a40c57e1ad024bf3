import type { DataType } from '../../../../shared/data-type.ts';
import type { LaidField, Severity } from '../../../../shared/findings.ts';
import type { Range } from '../../../../shared/ranges.ts';
import type { Span } from '../../../ir/source.ts';
import type { UploadCommand } from '../../../trace/overwritten-uploads.ts';
import type { SlotUse } from '../kernels.ts';
import type { HostData } from './host-data.ts';
import type { Shape } from './shape.ts';

/** A kernel's variable, and the bytes that a launch binds to it. */
export interface BoundSlot extends SlotUse, Shape {
  readonly type: DataType;
  /** The buffer's name. */
  readonly buffer: string;
  readonly size: number;
  readonly data: HostData;
}

/** Offsets count from the binding's start. */
export interface Mismatch {
  readonly severity: Severity;
  readonly message: string;
  readonly bytes: Range;
  readonly spans: readonly Span[];
  readonly upload: UploadCommand | undefined;
  /** How the host laid out a range; by default, as the elements of the upload's array. */
  readonly host?: { readonly title: string; fields(range: Range): LaidField[] };
}
