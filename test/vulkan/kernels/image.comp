#version 450
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0) uniform usampler2D source;
layout(binding = 1, r32ui) uniform uimage2D target;
void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  imageStore(target, at, imageLoad(target, at) + texelFetch(source, at.yx, 0));
}
