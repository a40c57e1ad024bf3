#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Places { vec4 places[]; };
layout(binding = 1) buffer Sums { vec4 sums[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= places.length()) return;
  vec4 sum = sums[i];
  for (uint j = 0; j < places.length(); j++) {
    vec4 offset = places[j] - places[i];
    sum += offset * pow(max(0.04 - dot(offset, offset), 0.001), 3);
  }
  sums[i] = sum;
}
