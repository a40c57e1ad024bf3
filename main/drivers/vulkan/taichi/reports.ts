/** What reporter.py says. Each call's report is followed by a `leave` on its thread, and calls nest. */
import { z } from 'zod';

const whole = z.int().nonnegative();

/** One of Taichi's SNodes: a container of cells, or with the kind `place` one scalar of each. */
const node = z.object({
  id: whole,
  kind: z.string(),
  name: z.string(),
  dtype: z.string(),
  /** In its parent's cell. */
  offset: whole,
  cellBytes: whole,
  /** Each axis with its length, counted from the root. */
  extents: z.array(z.tuple([whole, whole])),
  get children() {
    return z.array(node);
  },
});

/** A variable of the program, with the node of each component. */
const field = z.object({ name: z.string(), shape: z.array(whole), nodes: z.array(whole.nullable()) });

const ndarray = z.object({ id: z.number(), dtype: z.string(), shape: z.array(whole), element: z.array(whole) });

const argument = z.object({
  name: z.string(),
  /** For a NumPy array. */
  dtype: z.string().optional(),
  bytes: whole.optional(),
  /** For an ndarray, when it is first passed. */
  array: z.number().optional(),
  variable: z.string().nullish(),
});

const caller = {
  /** Innermost first, and without Taichi's own. */
  stack: z.array(z.tuple([z.string(), z.int(), z.string()])).nullish(),
  /** As pytest names it. */
  test: z.string().nullish(),
};

export const report = z.discriminatedUnion('call', [
  z.object({
    call: z.literal('launch'),
    ...caller,
    function: z.string(),
    /** Of automatic differentiation. */
    mode: z.string().nullable(),
    returns: z.boolean(),
    /** Without the templates, as the generated code numbers them. */
    arguments: z.array(argument),
  }),
  /** `x[i]` in Python, for which Taichi makes a kernel. */
  z.object({ call: z.enum(['read', 'write']), ...caller, node: whole }),
  z.object({ call: z.enum(['start', 'tree', 'array', 'graph', 'other']), ...caller }),
  z.object({
    call: z.literal('leave'),
    tree: node.optional(),
    fields: z.array(field).optional(),
    array: ndarray.optional(),
  }),
]);

export type Report = z.infer<typeof report>;
export type TreeNode = z.infer<typeof node>;
export type NamedField = z.infer<typeof field>;
export type Ndarray = z.infer<typeof ndarray>;
export type Argument = z.infer<typeof argument>;
