#version 450
layout(local_size_x = 4) in;
layout(constant_id = 7) const uint SCALE = 1;
layout(binding = 0) buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(push_constant) uniform Constants { uint extra; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  target[i] += source[i] * SCALE + extra;
}
