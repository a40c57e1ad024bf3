"""Each particle's pressure, summed over all others in an ndarray, or with `--fixed` in a local."""

import sys

import numpy as np
import taichi as ti

# Taichi would otherwise keep this simple sum in a local itself.
ti.init(arch=ti.vulkan, cache_loop_invariant_global_vars=False)
COUNT = 256
IN_LOCAL = "--fixed" in sys.argv


@ti.kernel
def press(at: ti.types.ndarray(ndim=1), out: ti.types.ndarray(ndim=1)):
    for i in range(COUNT):
        total = 0.0
        out[i] = 0.0
        for j in range(COUNT):
            push = 1.0 / (1.0 + (at[i] - at[j]).norm_sqr())
            if ti.static(IN_LOCAL):
                total += push
            else:
                out[i] += push
        if ti.static(IN_LOCAL):
            out[i] = total


positions = ti.Vector.ndarray(3, ti.f32, shape=COUNT)
pressures = ti.ndarray(ti.f32, shape=COUNT)
positions.from_numpy(np.sin(np.arange(3 * COUNT, dtype=np.float32)).reshape(COUNT, 3))
press(positions, pressures)
print(f"{pressures.to_numpy().mean():.1f}")
