#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 4) in;
layout(buffer_reference) buffer Words { uint at[]; };
layout(push_constant) uniform Constants { Words words; };
void main() {
  words.at[gl_GlobalInvocationID.x] += 10;
}
