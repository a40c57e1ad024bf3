#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Parts { uint at[]; } parts[2];
void main() {
  uint i = gl_GlobalInvocationID.x;
  parts[1].at[i] = parts[0].at[i] * 2;
}
