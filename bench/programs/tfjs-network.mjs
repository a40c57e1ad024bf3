// node tfjs-network.mjs SHRINK [BLOCKS]: 420 residual blocks of 3 × 3 convolutions, which is 1,260 launches.
import * as tf from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-webgpu';

const shrink = Number(process.argv[2]);
const [side, channels, usualBlocks] = shrink > 1 ? [16, 32, 4] : [64, 512, 420];
const blocks = Number(process.argv[3] ?? usualBlocks);

// Small tensors would otherwise be computed on the CPU.
tf.env().set('WEBGPU_CPU_FORWARD', false);
await tf.setBackend('webgpu');
const weights = (seed) =>
  tf.randomNormal([3, 3, channels, channels], 0, 0.2 / Math.sqrt(9 * channels), 'float32', seed);
const [first, second] = [weights(1), weights(2)];
const block = (x) => {
  const inner = tf.fused.conv2d({ x, filter: first, strides: 1, pad: 'same', activation: 'relu' });
  return tf.add(x, tf.conv2d(inner, second, 1, 'same'));
};

let x = tf.randomNormal([1, side, side, channels], 0, 1, 'float32', 3);
await tf.tidy(() => block(x)).data();
const start = performance.now();
for (let i = 0; i < blocks; i++) {
  const next = tf.tidy(() => block(x));
  x.dispose();
  x = next;
}
await x.data();
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
process.exit(0);
