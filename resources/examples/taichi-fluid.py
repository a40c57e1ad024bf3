"""A fluid's densities and forces, summed over all pairs of particles. TI_ARCH chooses cuda or vulkan."""

import os

import numpy as np
import taichi as ti

# Taichi would otherwise keep sums as simple as these in locals itself.
ti.init(arch=ti.gpu, cache_loop_invariant_global_vars=False)
COUNT = int(os.environ.get("COUNT", 9261))
REACH = 0.2


@ti.kernel
def update_density(places: ti.types.ndarray(ndim=1), densities: ti.types.ndarray(ndim=1)):
    for i in range(COUNT):
        densities[i] = 0.0
        for j in range(COUNT):
            densities[i] += ti.max(REACH**2 - (places[i] - places[j]).norm_sqr(), 0.0) ** 3


@ti.kernel
def update_force(
    places: ti.types.ndarray(ndim=1), densities: ti.types.ndarray(ndim=1), forces: ti.types.ndarray(ndim=1)
):
    for i in range(COUNT):
        forces[i] = [0.0, -9.8, 0.0]
        for j in range(COUNT):
            offset = places[i] - places[j]
            forces[i] += offset * ti.max(REACH - offset.norm(), 0.0) ** 2 / densities[j]


places = ti.Vector.ndarray(3, ti.f32, shape=COUNT)
densities = ti.ndarray(ti.f32, shape=COUNT)
forces = ti.Vector.ndarray(3, ti.f32, shape=COUNT)
places.from_numpy(np.random.default_rng(1).random((COUNT, 3), dtype=np.float32))
for _ in range(20):
    update_density(places, densities)
    update_force(places, densities, forces)
print(f"Mean force: {np.abs(forces.to_numpy()).mean():.2f}")
