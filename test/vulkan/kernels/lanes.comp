#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 8) in;
layout(constant_id = 7) const uint64_t WIDE = 0;
layout(binding = 1) buffer Target { uint target[]; };
void main() {
  if (gl_LocalInvocationID.x == 0) target[gl_WorkGroupID.x] = gl_SubgroupSize + uint(WIDE >> 56) + uint(WIDE);
}
