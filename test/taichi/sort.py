"""An odd-even merge sort: one kernel, launched with other arguments each time and no sync between."""

import numpy as np
import taichi as ti

ti.init(arch=ti.vulkan)
COUNT = 50
keys = ti.field(ti.i32, shape=COUNT)


@ti.kernel
def merge(run: ti.i32, gap: ti.i32):
    for low in keys:
        high = low + gap
        step = low - gap % run
        is_pair = step >= 0 and step % (2 * gap) < gap and high < COUNT and low // (2 * run) == high // (2 * run)
        if is_pair:  # noqa: SIM102 (Taichi may evaluate both sides of an `and`)
            if keys[low] > keys[high]:
                keys[low], keys[high] = keys[high], keys[low]


keys.from_numpy(np.arange(COUNT, dtype=np.int32) * 37 % COUNT)
for level in range(6):
    for half in range(level, -1, -1):
        merge(2**level, 2**half)
print("sorted" if keys.to_numpy().tolist() == list(range(COUNT)) else "out of order")
