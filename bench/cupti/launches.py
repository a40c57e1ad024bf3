"""Tiny PyTorch launches, and a few long ones. With `profile` it then repeats the long ones under its own profiler."""

import collections
import json
import sys
import time

import torch

LAUNCHES = 20_000
small = torch.zeros(64, device="cuda")
square = torch.rand(4096, 4096, device="cuda")


def tiny_launches():
    start = time.perf_counter()
    for _ in range(LAUNCHES):
        small.add_(1)
    torch.cuda.synchronize()
    return 1000 * (time.perf_counter() - start)


def long_launches():
    for _ in range(30):
        torch.softmax(torch.sin(square @ square), 1)
    torch.cuda.synchronize()


result = {"phaseMs": sorted(tiny_launches() for _ in range(5))[2]}
long_launches()
if "profile" in sys.argv:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        long_launches()
    result["kernels"] = collections.defaultdict(list)
    for event in profile.events():
        if event.device_type == torch.autograd.DeviceType.CUDA and not event.name.startswith("Mem"):
            result["kernels"][event.name].append(1000 * event.time_range.elapsed_us())
print(json.dumps(result))
