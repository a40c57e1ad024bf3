import { expect, test } from 'vitest';
import { pairKernels } from './kernel-pairs.ts';

const side = (names: string) => new Map(names.split(',').map((name) => [name, { name, times: [1, 20] }]));
const paired = (first: string, second: string, isAcrossApis = true) =>
  pairKernels(side(first), side(second), isAcrossApis).map(([a, b]) => `${a?.name ?? ''}=${b?.name ?? ''}`);

test.each([
  [
    'step.0,step.1,loss.grad',
    'Solver.step.0,Solver.step.1,loss.grad',
    'loss.grad=loss.grad|step.0=Solver.step.0|step.1=Solver.step.1',
  ],
  ['loss.grad', 'Net.loss.grad,other.grad', 'loss.grad=Net.loss.grad|=other.grad'],
  ['fill #3,fill #4', 'fill #20,fill #9', 'fill #3=fill #20|fill #4=fill #9'],
  ['fill #3,fill #4', 'fill', 'fill #3=|fill #4=|=fill'],
  ['a.0,a.1', 'a.0,a.1,a.2', 'a (2 tasks)=a (3 tasks)'],
  ['a.0,a.1', 'A.a', 'a (2 tasks)=A.a'],
  ['a.0 #1,a.1 #2,a.0 #3,a.1 #4', 'a', 'a.0 #1=|a.1 #2=|a.0 #3=|a.1 #4=|=a'],
  ['step', 'A.step,B.step', 'step=|=A.step|=B.step'],
  ['A.step', 'B.step', 'A.step=|=B.step'],
])('across APIs, %s and %s', (first, second, pairs) => expect(paired(first, second)).toEqual(pairs.split('|')));

test('within an API, only the same name pairs', () =>
  expect(paired('a,step', 'A.step,a', false)).toEqual(['a=a', 'step=', '=A.step']));

test('the tasks of each call are summed', () =>
  expect(pairKernels(side('a.0,a.1'), side('a'), true)).toMatchObject([[{ times: [2, 40] }, { times: [1, 20] }]]));
