/** A whole buffer at one moment, for a command that streams its values. */
import { requireContents } from '../../../shared/drivers.ts';
import { SCALAR_SIZES, type Scalar } from '../../../shared/data-type.ts';
import { nameOf } from '../../../shared/format.ts';
import { declarationFor } from '../../../shared/layout.ts';
import type { Moment, ObjectRef, Provenance } from '../../../shared/model.ts';
import type { Shape } from '../../../shared/shape.ts';
import type { Side } from '../../analysis/buffers/buffer-diff.ts';
import { typeAt, typeOfView } from '../../analysis/buffers/buffer-type.ts';
import { bufferAt, positionOf } from '../../analysis/buffers/moments.ts';
import { programField, type ProgramField } from '../../analysis/buffers/program-field.ts';
import { requireIntact } from '../../analysis/intact.ts';
import { objectNamed } from '../../trace/find-object.ts';
import { getLayouts } from '../../trace/layouts.ts';
import { programTypeOf } from '../../trace/program-types.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { rebuild } from '../replay/rebuild.ts';
import { unlikeReplayWarning } from './buffers.ts';

export interface BufferAt {
  readonly buffer: ObjectRef;
  readonly size: number;
  readonly side: Side;
  /** The one scalar that its kernel then reads it as, if there is one. */
  scalar(): Scalar | undefined;
  typeName(): string | undefined;
  /** The declared one, which counts the elements of its type, with an axis more where those are vectors. */
  shape(): Shape | undefined;
  field(name: string): ProgramField;
  /** Why values from this source may not be the program's. */
  warningAbout(source: Provenance): string | null;
}

/** `name` is a label or an id. It replays first if the recording lacks any of it. The buffer lasts as long as `work`. */
export async function withBufferAt<T>(
  workspace: Workspace,
  path: string,
  name: string,
  moment: Moment,
  work: (found: BufferAt) => Promise<T>,
): Promise<T> {
  const { traces } = workspace;
  await traces.use(path, ({ trace, api }) => {
    requireContents(api);
    return requireIntact(trace, [moment.run], workspace);
  });
  await rebuild(workspace, path, (catalog) => {
    const { id } = objectNamed(catalog.trace, 'buffer', name);
    const position = positionOf(catalog.trace, moment);
    return moment.run === RECORDING ? [{ buffer: id, offset: 0, size: catalog.bufferSize(id), position }] : [];
  });
  return traces.use(path, (catalog) => {
    const { trace } = catalog;
    const buffer = objectNamed(trace, 'buffer', name);
    return work({
      buffer,
      size: catalog.bufferSize(buffer.id),
      side: bufferAt(trace, buffer.id, moment),
      scalar: () => typeAt(catalog, buffer.id, moment)?.scalar ?? undefined,
      typeName: () => typeAt(catalog, buffer.id, moment)?.name,
      shape: () => {
        const { shape } = declarationFor(getLayouts(trace), buffer);
        const { view, scalar } = (shape && typeAt(catalog, buffer.id, moment)) ?? {};
        const type = view && typeOfView(catalog, moment.run, view);
        const width = type?.kind === 'array' && scalar ? type.stride / SCALAR_SIZES[scalar] : 1;
        return shape && (width > 1 ? [...shape, width] : shape);
      },
      field: (field) => programField(programTypeOf(catalog, buffer.id)?.type, field, nameOf(buffer)),
      warningAbout: (source) => unlikeReplayWarning(trace, moment.run, source),
    });
  });
}
