/** Without the number that tells it from other kernels of its label: `MatMul` for `MatMul #12`. */
export function labelOfKernel(name: string): string {
  return name.replace(/ #\d+$/, '');
}
