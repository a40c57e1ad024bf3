"""Runs one of the examples in Taichi's package as it is, with no window and for so many frames."""

import itertools
import pathlib
import runpy
import sys

import taichi as ti

example, frames = sys.argv[1], int(sys.argv[2])
shown = itertools.count(1)


class Headless(ti.GUI):
    def __init__(self, *args, **named):
        super().__init__(*args, **named, show_gui=False)

    def show(self, file=None):
        if next(shown) == frames:
            ti.sync()
            sys.exit()


ti.GUI = Headless
sys.argv = [example]
runpy.run_path(str(pathlib.Path(ti.__file__).parent / "examples" / example), run_name="__main__")
