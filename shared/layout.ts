/** What the user declares of a buffer: the fields of a packed one that kernels address by hand, and its shape. */
import { z } from 'zod';
import { runtimeArray, SCALAR_SIZES, scalarType, type ArrayType, type Scalar, type StructType } from './data-type.ts';
import type { ObjectRef } from './model.ts';
import { arrayShape } from './shape.ts';

const field = z.strictObject({
  name: z.string().min(1),
  type: z.enum(Object.keys(SCALAR_SIZES) as Scalar[]),
  offset: z.int().nonnegative(),
});

export const bufferLayout = z.strictObject({ stride: z.int().positive(), fields: z.array(field).min(1) });

export const declaration = bufferLayout
  .partial()
  .extend({ shape: arrayShape.optional() })
  .refine(
    ({ stride, fields, shape }) => (stride || fields ? stride && fields : shape),
    'it needs a stride and fields, or a shape',
  );

/** For one that is being declared. A second field of one name would replace the first in JSON, and break a .npy file. */
export const newLayout = declaration.refine(
  ({ fields = [] }) => new Set(fields.map(({ name }) => name)).size === fields.length,
  'two fields have the same name',
);

export type BufferLayout = z.infer<typeof bufferLayout>;
export type Declaration = z.infer<typeof declaration>;
/** By the buffer's name, or `#id`. */
export type Layouts = Readonly<Record<string, Declaration>>;

export type LayoutType = ArrayType & { readonly element: StructType };

export function layoutType({ stride, fields }: BufferLayout): LayoutType {
  const members = fields.map(({ name, type, offset }) => ({ name, offset, type: scalarType(type) }));
  const element: StructType = { kind: 'struct', name: 'declared', size: stride, align: 1, members };
  return { ...runtimeArray(element), element };
}

/** The name under which a buffer's layout is declared. Its id wins over its name, which others may share. */
export function layoutKey(layouts: Layouts, { id, label, name }: ObjectRef): string | undefined {
  return [`#${id}`, name ?? label].find((candidate) => Object.hasOwn(layouts, candidate));
}

export function declarationFor(layouts: Layouts, buffer: ObjectRef): Declaration {
  const key = layoutKey(layouts, buffer);
  return (key !== undefined && layouts[key]) || {};
}

export function layoutFor(layouts: Layouts, buffer: ObjectRef): BufferLayout | undefined {
  const { stride, fields } = declarationFor(layouts, buffer);
  return stride && fields ? { stride, fields } : undefined;
}
