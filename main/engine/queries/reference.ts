import type { JobResults, ParsedRequest } from '../../../shared/api.ts';
import { SCALAR_SIZES } from '../../../shared/data-type.ts';
import { UserError } from '../../../shared/errors.ts';
import { nameOf, plural } from '../../../shared/format.ts';
import { countOf, formatShape } from '../../../shared/shape.ts';
import { positionOf } from '../../analysis/buffers/moments.ts';
import { compareWithReference } from '../../analysis/compare/reference.ts';
import { readNpy } from '../../formats/npy-file.ts';
import { kindOf } from '../../ir/scalars.ts';
import { originsOf } from '../../trace/origins.ts';
import type { Workspace } from '../handlers.ts';
import { withBufferAt } from './buffer-at.ts';

export type ReferenceRequest = ParsedRequest<'compareReference'>;

function withoutFourths(bytes: Uint8Array, size: number): Uint8Array {
  const packed = new Uint8Array((3 * bytes.length) / 4);
  for (let i = 0; 4 * size * i < bytes.length; i++)
    packed.set(bytes.subarray(4 * size * i, (4 * i + 3) * size), 3 * size * i);
  return packed;
}

/** `warning` says why the buffer's values may not be the program's. */
export async function compareToReference(
  workspace: Workspace,
  { trace: path, buffer: label, moment, reference: file, tolerance, as, start }: ReferenceRequest,
): Promise<JobResults['compareReference']> {
  const reference = readNpy(file);
  const { id, offsetOf, ...result } = await withBufferAt(workspace, path, label, moment, async (found) => {
    const scalar = as ?? found.scalar() ?? reference.scalar;
    const [name, size] = [nameOf(found.buffer), SCALAR_SIZES[scalar]];
    if ((kindOf(scalar) === 'float') !== (kindOf(reference.scalar) === 'float'))
      throw new UserError(
        `${file} holds ${reference.scalar}, and ${name} holds ${scalar}. Convert the reference, or read the buffer as another type.`,
      );
    const isPadded = reference.shape.at(-1) === 3 && /^array<vec3/.test(found.typeName() ?? '');
    const [length, needed] = [Math.floor(found.size / size), isPadded ? (4 * reference.count) / 3 : reference.count];
    if (needed === 0 || (start === undefined ? needed !== length : start + needed > length)) {
      const part =
        needed > 0 && needed < length && start === undefined
          ? ' To compare part of it, say at which index that starts.'
          : '';
      const sizes = `${plural(reference.count, 'value')} (${formatShape(reference.shape)}), and ${name} has ${plural(length - Math.min(length, start ?? 0), `${scalar} value`)}`;
      throw new UserError(`${file} has ${sizes}${start ? ` from ${start} on` : ''}.${part}`);
    }
    const range = { offset: (start ?? 0) * size, size: needed * size };
    const source = found.side.provenance(range);
    if (source === 'missing') throw new UserError(`The contents of ${name} at that moment are not in the trace.`);
    const { bytes } = found.side.read(range);
    const declared = reference.shape.length === 1 ? found.shape() : undefined;
    const shape = declared && countOf(declared) === reference.count ? declared : reference.shape;
    return {
      ...compareWithReference(
        isPadded ? withoutFourths(bytes, size) : bytes,
        scalar,
        { ...reference, shape },
        tolerance,
      ),
      warning: found.warningAbout(source),
      id: found.buffer.id,
      offsetOf: (index: number): number => range.offset + size * (isPadded ? index + Math.floor(index / 3) : index),
    };
  });
  const { worst } = result;
  if (!worst) return { ...result, worst };
  const offset = offsetOf(worst.index);
  const [origin] = await workspace.traces.use(path, ({ trace }) =>
    originsOf(trace, moment.run, id, { offset, size: 1 }, positionOf(trace, moment)),
  );
  return {
    ...result,
    worst: { ...worst, launch: origin?.command?.launch ?? null, written: origin?.source ?? { buffer: id, offset } },
  };
}
