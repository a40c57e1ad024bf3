"""A prefix sum in three launches and a tiled matrix product, through wgpu-py.

WGSL zeroes workgroup memory and wgpu-native does not. With `--trusting`, the prefix sum counts on it.
"""

import sys
from array import array
from itertools import accumulate

import wgpu

SCAN = """
@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn scan(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
  let inside = id.x < arrayLength(&values);
  if (inside) { tile[t] = values[id.x]; } else { tile[t] = 0u; }
  for (var reach = 1u; reach < 64u; reach *= 2u) {
    workgroupBarrier();
    var sum = tile[t];
    if (t >= reach) { sum += tile[t - reach]; }
    workgroupBarrier();
    tile[t] = sum;
  }
  if (inside) { values[id.x] = tile[t]; }
  if (t == 63u) { totals[id.x / 64u] = tile[t]; }
}

@compute @workgroup_size(64)
fn spread(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= 64u && id.x < arrayLength(&values)) { values[id.x] += totals[id.x / 64u - 1u]; }
}"""

if "--trusting" in sys.argv:
    SCAN = SCAN.replace(" else { tile[t] = 0u; }", "")

PRODUCT = """
@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> rows: array<array<f32, 8>, 8>;
var<workgroup> columns: array<array<f32, 8>, 8>;

@compute @workgroup_size(8, 8)
fn product(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) l: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < n; start += 8u) {
    rows[l.y][l.x] = select(0.0, a[id.y * n + start + l.x], id.y < n && start + l.x < n);
    columns[l.y][l.x] = select(0.0, b[(start + l.y) * n + id.x], id.x < n && start + l.y < n);
    workgroupBarrier();
    for (var k = 0u; k < 8u; k++) { sum += rows[l.y][k] * columns[k][l.x]; }
    workgroupBarrier();
  }
  if (id.x < n && id.y < n) { c[id.y * n + id.x] = sum; }
}"""

device = wgpu.gpu.request_adapter_sync().request_device_sync()
encoder = device.create_command_encoder()


def buffer(label, data):
    return device.create_buffer_with_data(label=label, data=data, usage="STORAGE|UNIFORM|COPY_SRC")


def empty(label, words):
    return device.create_buffer(label=label, size=4 * words, usage="STORAGE|COPY_SRC")


def launch(code, entry, buffers, *grid):
    stage = {"module": device.create_shader_module(code=code), "entry_point": entry}
    pipeline = device.create_compute_pipeline(label=entry, layout="auto", compute=stage)
    entries = [{"binding": i, "resource": {"buffer": each}} for i, each in enumerate(buffers)]
    work = encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
    work.dispatch_workgroups(*grid)
    work.end()


numbers = array("I", (i * 7 % 13 for i in range(1000)))
values, totals = buffer("values", numbers), empty("totals", 16)
launch(SCAN, "scan", [values, totals], 16)
launch(SCAN, "scan", [totals, empty("total", 1)], 1)
launch(SCAN, "spread", [values, totals], 16)

N = 21
a, b = (array("f", (i * step % 9 - 4 for i in range(N * N))) for step in (2, 5))
c = empty("c", N * N)
launch(PRODUCT, "product", [buffer("a", a), buffer("b", b), c, buffer("n", array("I", [N]))], 3, 3)
device.queue.submit([encoder.finish()])

expected = [sum(a[y * N + k] * b[k * N + x] for k in range(N)) for y in range(N) for x in range(N)]
print("sums", list(device.queue.read_buffer(values).cast("I")) == list(accumulate(numbers)))
print("product", list(device.queue.read_buffer(c).cast("f")) == expected)
