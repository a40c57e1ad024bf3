// The types of operands and results. `count` is of scalars.

export const WIDTHS = [1, 2, 3, 4];
export const VECTORS = [2, 3, 4];

export const type = (scalar, count = 1) => ({ scalar, count, name: count === 1 ? scalar : `vec${count}<${scalar}>` });

export function matrix(scalar, columns, rows) {
  return { scalar, count: columns * rows, rows, name: `mat${columns}x${rows}<${scalar}>` };
}

/**
 * `code` is an expression of the operands a, b, c and d. `allowed` takes a component of the result and each operand's
 * scalars, and gives an interval for a float. It throws where WGSL leaves the result open.
 */
export const operation = (code, operands, result, allowed) => ({ code, operands, result, allowed });

export const call = (name, arity) => `${name}(${['a', 'b', 'c', 'd'].slice(0, arity).join(', ')})`;
