#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
shared uint sums[4];
void main() {
  uint i = gl_LocalInvocationIndex;
  sums[i] = source[i];
  for (uint stride = 2; stride > 0; stride /= 2) {
    if (i < stride) {
      sums[i] += sums[i + stride];
    }
  }
  if (i == 0) {
    target[0] = sums[0];
  }
  target[4 + i % 2] += source[i];
}
