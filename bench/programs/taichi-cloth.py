"""python taichi-cloth.py STEPS: a hanging cloth of 32 x 32 masses on springs, under Vulkan."""

import sys

import taichi as ti

ti.init(arch=ti.vulkan)
SIDE = 32
positions = ti.Vector.field(3, ti.f32, shape=(SIDE, SIDE))
speeds = ti.Vector.field(3, ti.f32, shape=(SIDE, SIDE))


@ti.kernel
def spread():
    for i, j in positions:
        positions[i, j] = [i / SIDE, 1.0, j / SIDE]


@ti.kernel
def pull(dt: ti.f32):
    for i, j in positions:
        force = ti.Vector([0.0, -9.8, 0.0])
        for di, dj in ti.static([(-1, 0), (1, 0), (0, -1), (0, 1)]):
            if 0 <= i + di < SIDE and 0 <= j + dj < SIDE:
                spring = positions[i + di, j + dj] - positions[i, j]
                force += 3000 * (spring.norm() * SIDE - 1) * spring.normalized()
        speeds[i, j] = 0.999 * speeds[i, j] + dt * force


@ti.kernel
def move(dt: ti.f32):
    for i, j in positions:
        if i > 0:
            positions[i, j] += dt * speeds[i, j]


spread()
for step in range(int(sys.argv[1])):
    pull(5e-4)
    move(5e-4)
    if step % 100 == 99:
        positions.to_numpy()
