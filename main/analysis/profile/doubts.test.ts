import { expect, test } from 'vitest';
import { holdAgainstRecording, scatterOf } from './doubts.ts';
import { kernelTimes } from './kernel-times.ts';
import { allRatios } from './ratios.ts';

const ns = (...ms) => Float64Array.from(ms, (each) => each * 1e6);

function disagreement(profiled, recorded, replayed) {
  const held = holdAgainstRecording([0], [ns(profiled)], { recorded: ns(recorded), replayed: ns(replayed) });
  return held?.disagreement;
}

test('times must agree with the recorded ones, but for a first use that a replay pays for too', () => {
  expect(disagreement(17.2, 17, 17)).toBeNull();
  expect(disagreement(46, 17, 46)).toBe('a launch took 46 ms here and 17 ms in the recording');
  expect(disagreement(0.071, 0.2, 0.19)).toBeNull();
  expect(disagreement(17, 46, 17)).toBe('a launch took 17 ms here and 46 ms in the recording');
  expect(disagreement(17, 46, NaN)).not.toBeNull();
  expect(disagreement(17, NaN, 17)).toBeUndefined();
});

test('repeats scatter when their middle half is wide, and not for one outlier or a tick of the timer', () => {
  const scatter = (...ms) =>
    scatterOf(
      kernelTimes(
        new Map([['k', [0]]]),
        ms.map((each) => ns(each)),
      )[0],
    );
  expect(scatter(17, 17, 46, 76, 76)).toBe('the repeats scatter, with their middle half from 17 ms to 76 ms');
  expect([scatter(17, 17, 17, 17, 76), scatter(0.002, 0.003, 0.004)]).toEqual([null, null]);
});

test("a doubt withholds its kernel's ratio, and that of all kernels unless the kernel is slight", () => {
  const timed = (backend, kernels) => ({
    profile: { backend, adapter: {}, edited: false, matchesRecording: true },
    wasCompared: true,
    kernels: kernels.map(([name, totalNs, doubt = null]) => ({ figures: { name, totalNs, doubt }, totals: [totalNs] })),
  });
  const ratios = (...webgpu) =>
    allRatios([
      timed('webgpu', webgpu),
      timed('cuda', [
        ['large', 99],
        ['slight', 1],
      ]),
    ] as never).map(({ ratio, withheld }) => ratio ?? withheld);
  expect(ratios(['large', 198], ['slight', 2, 'why'])).toEqual([2, 'for slight on webgpu, why', 2]);
  expect(ratios(['large', 198, 'why'], ['slight', 2])).toEqual([
    'for large on webgpu, why',
    2,
    'for large on webgpu, why',
  ]);
});
