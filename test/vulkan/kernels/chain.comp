#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; };
layout(binding = 0) buffer Head { Node head; };
layout(binding = 1) buffer Found { Node last; uint sum; };
void main() {
  sum += head.value + head.next.value;
  last = head.next;
}
