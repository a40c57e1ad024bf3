import { expect, test } from 'vitest';
import { shortName, taichiTaskOf } from './names.ts';

test.each([
  ['step', 'step'],
  ['step(float*, void (*)(int))', 'step'],
  ['void a::(anonymous namespace)::b<4, a::Add<std::byte>, Outer::Inner>(int)', 'a::b<4, Add<byte>, Outer::Inner>'],
  ['void run<go(at::Iter&)::{lambda(int)#1}>(int, go(at::Iter&)::{lambda(int)#1})', 'run<go(Iter&)::{lambda(int)#1}>'],
  [`${'x'.repeat(101)}(int)`, `${'x'.repeat(99)}…`],
])('%s is shortened', (declaration, name) => expect(shortName(declaration)).toBe(name));

test.each([
  ['step_c80_0_kernel_2_range_for', 'step', 2],
  ['mix_c3_c80_1_kernel_0_serial', 'mix_c3', 0],
  ['loss_c81_0_reverse_grad_kernel_1_struct_for', 'loss.grad', 1],
  ['snode_writer_4_kernel_0_serial', 'field.write', 0],
])('%s is a task of Taichi', (symbol, name, task) => expect(taichiTaskOf(symbol)).toMatchObject({ name, task }));

test('other kernels are not', () => expect(taichiTaskOf('conv_c3_1_kernel_0')).toBeUndefined());
