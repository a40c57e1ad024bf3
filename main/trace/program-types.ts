/**
 * The types that a program gives its data, where a recorder can learn them. Generated kernels often see only words, so
 * these come before a kernel's own wherever values are shown or compared.
 */
import { z } from 'zod';
import { SCALAR_SIZES, type DataType, type Scalar } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { patchDescriptor } from './amend.ts';
import { declarationAt, type Catalog } from './catalog.ts';
import type { GpuObject } from './objects.ts';
import type { Binding } from './operations.ts';

export interface ProgramType {
  readonly name: string;
  readonly type: DataType;
}

const whole = z.int().nonnegative();
const laid = { name: z.string(), size: whole, align: whole };
const scalar = z.object({
  ...laid,
  kind: z.literal('scalar'),
  scalar: z.enum(Object.keys(SCALAR_SIZES) as Scalar[]),
  size: z.int().positive(),
});
const dataType: z.ZodType<DataType> = z.lazy(() =>
  z.discriminatedUnion('kind', [
    scalar,
    z.object({ ...laid, kind: z.literal('vector'), element: scalar, count: whole.max(4) }),
    z.object({ ...laid, kind: z.literal('array'), element: dataType, count: whole.nullable(), stride: whole.min(1) }),
    z.object({
      ...laid,
      kind: z.literal('struct'),
      members: z.array(z.object({ name: z.string(), offset: whole, type: dataType })),
    }),
  ]),
);

/** In descriptors: a buffer's `programType` counts from its start, and a pipeline's `programTypes` are by variable. */
const typed = z.object({
  programType: dataType.optional(),
  programTypes: z.array(z.tuple([z.string(), z.object({ name: z.string(), type: dataType })])).optional(),
});

type Typed = z.infer<typeof typed>;

const parsed = new WeakMap<GpuObject, Typed>();

function typesOf(catalog: Catalog, id: number): Typed {
  const object = catalog.object(id);
  if (!object) return {};
  const types = parsed.get(object) ?? typed.safeParse(object.descriptor ?? {}).data;
  if (!types) throw new UserError(`${catalog.trace.path} is damaged: the types of object ${id} are not valid.`);
  parsed.set(object, types);
  return types;
}

export function addProgramTypes(catalog: Catalog, id: number, types: Typed): void {
  patchDescriptor(catalog, id, types);
}

export function programTypeOf(catalog: Catalog, buffer: number): ProgramType | undefined {
  const { programType: type } = typesOf(catalog, buffer);
  return type && { name: catalog.object(buffer)?.label ?? '', type };
}

export function programTypeAt(catalog: Catalog, kernel: number, binding: Binding): ProgramType | undefined {
  if (!binding.range) return undefined;
  const own = binding.range.offset === 0 ? programTypeOf(catalog, binding.resource) : undefined;
  return own ?? typesOf(catalog, kernel).programTypes?.find(([variable]) => variable === binding.name)?.[1];
}

/** What to call a slot's bytes, and how to read them: as the program does, or else as the kernel does. */
export function meaningOf(
  catalog: Catalog,
  kernel: number,
  binding: Binding,
): { readonly name: string | null; readonly type: DataType | null } {
  return (
    programTypeAt(catalog, kernel, binding) ?? {
      name: binding.name,
      type: declarationAt(catalog.kernel(kernel), binding)?.type ?? null,
    }
  );
}
