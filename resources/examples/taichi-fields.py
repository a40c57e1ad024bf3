"""Tagging each particle changes its count, on Vulkan only. `--fixed` gives both fields the same width."""

import sys

import taichi as ti

ti.init(arch=ti.vulkan)
TAG = ti.i32 if "--fixed" in sys.argv else ti.i16
counts = ti.field(ti.i32)
tags = ti.field(TAG)
ti.root.dense(ti.i, 8).place(counts, tags)


@ti.kernel
def count():
    for i in counts:
        counts[i] = 10 * i


@ti.kernel
def tag():
    for i in tags:
        tags[i] = ti.cast(7, TAG)


count()
tag()
print("counts:", counts.to_numpy().tolist())
