#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform usamplerBuffer source;
layout(binding = 1) buffer Target { uint target[]; };
void main() {
  target[gl_LocalInvocationID.x] = texelFetch(source, int(gl_LocalInvocationID.x)).g;
}
