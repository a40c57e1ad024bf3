"""Tells the Vulkan layer what Taichi is doing while it calls Vulkan, which is told no names.

The layer runs this in a process that has imported Taichi. It reports before and after each call of a few of Taichi's
functions, and reports.ts says how. Whatever it cannot find in this version of Taichi goes unreported.
"""

from __future__ import annotations

import collections
import contextlib
import ctypes
import functools
import itertools
import json
import os
import sys
from types import FrameType
from typing import Any, Callable, Iterator

Describe = Callable[..., "dict[str, Any]"]

MOST_FRAMES = 16
MOST_SEARCHED = 10_000
MOST_ITEMS = 256
LEAVE = b'{"call":"leave"}'

taichi: Any = sys.modules["taichi"]
#: Each placed expression with its SNode's id, by the expression's. An SNode is freed while fields still point to it.
placed: dict[int, tuple[object, int]] = {}
#: By the id of Taichi's own object.
unnamed_arrays: set[int] = set()


def is_taichi(module: object) -> bool:
    return isinstance(module, str) and (module + ".").startswith("taichi.") and ".examples." not in module


def program_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals is not globals() and not is_taichi(frame.f_globals.get("__name__")):
            yield frame
        frame = frame.f_back


def stack() -> list[tuple[str, int, str]]:
    frames = itertools.islice(program_frames(), MOST_FRAMES)
    return [(frame.f_code.co_filename, frame.f_lineno or 0, frame.f_code.co_name) for frame in frames]


def parts_of(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Runs none of the program's code: no property, no `__getattr__` and no `__iter__`."""
    kind = type(value)
    if kind in (list, tuple):
        yield from ((f"{name}[{i}]", item) for i, item in enumerate(value[:MOST_ITEMS]))
    elif kind is dict:
        items = list(itertools.islice(value.items(), MOST_ITEMS))
        yield from ((f"{name}[{key!r}]", item) for key, item in items if type(key) in (str, int))
    elif kind.__module__ != "builtins" and not is_taichi(kind.__module__):
        with contextlib.suppress(AttributeError):
            attributes = list(object.__getattribute__(value, "__dict__").items())
            yield from ((key if name == "self" else f"{name}.{key}", item) for key, item in attributes)


def variables(wanted: type) -> Iterator[tuple[str, Any]]:
    """The program's values of this type, each under its shortest name."""
    frames = list(program_frames())
    modules = [frame.f_globals for frame in frames]
    modules += [kernel.func.__globals__ for kernel in taichi.lang.impl.get_runtime().kernels]
    scopes = [*{id(scope): scope for scope in modules if not is_taichi(scope.get("__name__"))}.values()]
    scopes += [frame.f_locals for frame in reversed(frames)]
    queue = collections.deque(item for scope in scopes for item in scope.items() if not str(item[0]).startswith("__"))
    seen = set()
    for _ in range(MOST_SEARCHED):
        if not queue:
            return
        name, value = queue.popleft()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if issubclass(type(value), wanted):
            yield name, value
        else:
            queue.extend(parts_of(name, value))


def describe_field(name: str, field: Any, nodes: dict[int, int]) -> Iterator[dict[str, Any]]:
    if isinstance(field, taichi.StructField):
        for key, member in field.field_dict.items():
            yield from describe_field(f"{name}.{key}", member, nodes)
    elif any(id(member.ptr) in nodes for member in field.vars):
        shape = [field.n, field.m][: field.ndim] if isinstance(field, taichi.MatrixField) else []
        yield {"name": name, "shape": shape, "nodes": [nodes.get(id(member.ptr)) for member in field.vars]}
        for suffix in ("grad", "dual"):
            other = getattr(field, suffix, None)
            if other is not None:
                ids = [getattr(member.ptr.snode(), "id", None) for member in other.vars]
                yield {"name": f"{name}.{suffix}", "shape": shape, "nodes": ids}


def describe_node(node: Any, ids: set[int]) -> dict[str, Any]:
    ids.add(node.id)
    axes = node.get_physical_index_position()[: node.num_active_indices()]
    return {
        "id": node.id,
        "kind": node.type.name,
        "name": node.name(),
        "dtype": node.data_type().to_string(),
        "offset": node.offset_bytes_in_parent_cell,
        "cellBytes": node.cell_size_bytes,
        "extents": [[axis, node.get_shape_along_axis(i)] for i, axis in enumerate(axes)],
        "children": [describe_node(node.get_ch(i), ids) for i in range(node.get_num_ch())],
    }


def describe_tree(_tree: Any, _registry: Any, root: Any, *_: Any) -> dict[str, Any]:
    ids: set[int] = set()
    described = describe_node(root, ids)
    kept = {key: placed.pop(key) for key, (_expression, node) in list(placed.items()) if node in ids}
    nodes = {key: node for key, (_expression, node) in kept.items()}
    fields = [each for name, field in variables(taichi.Field) for each in describe_field(name, field, nodes)]
    return {"tree": described, "fields": fields}


def describe_array(array: Any, *_: Any, **_named: Any) -> dict[str, Any]:
    unnamed_arrays.add(id(array))
    dtype = array.element_data_type().to_string()
    return {"array": {"id": id(array), "dtype": dtype, "shape": array.shape, "element": array.element_shape()}}


def describe_argument(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, sys.modules["numpy"].ndarray):
        return {"name": name, "dtype": value.dtype.name, "bytes": value.nbytes}
    if unnamed_arrays and isinstance(value, taichi.Ndarray) and id(value.arr) in unnamed_arrays:
        unnamed_arrays.discard(id(value.arr))
        variable = next((found for found, other in variables(taichi.Ndarray) if other is value), None)
        return {"name": name, "array": id(value.arr), "variable": variable}
    return {"name": name}


def describe_launch(kernel: Any, /, *args: Any, **named: Any) -> dict[str, Any]:
    code = kernel.func.__code__
    names = code.co_varnames[: code.co_argcount]
    values = dict(zip(names, args), **named)
    passed = [name for i, name in enumerate(names) if i not in kernel.template_slot_locations]
    return {
        "function": kernel.func.__qualname__,
        "mode": kernel.autodiff_mode.name if hasattr(kernel, "autodiff_mode") else None,
        "returns": kernel.return_type is not None,
        "arguments": [describe_argument(name, values.get(name)) for name in passed],
    }


def describe_start(_program: Any) -> dict[str, Any]:
    placed.clear()
    return {}


def note_placed(original: Callable[..., Any]) -> Callable[..., Any]:
    def place(node: Any, expression: Any, *rest: Any) -> Any:
        result = original(node, expression, *rest)
        with contextlib.suppress(Exception):
            placed[id(expression)] = (expression, expression.snode().id)
        return result

    return place


def install(address: int) -> None:
    """`address` is that of the layer's `kernelscope_annotate`."""
    annotate = ctypes.PYFUNCTYPE(None, ctypes.c_char_p)(address)
    under_pytest = "_pytest" in sys.modules or "PYTEST_CURRENT_TEST" in os.environ

    def encode(call: str, describe: Describe | None, args: Any, named: Any) -> bytes:
        caller: dict[str, Any] = {}
        try:
            if call != "leave":
                caller = {"stack": stack(), "test": os.environ.get("PYTEST_CURRENT_TEST") if under_pytest else None}
            return json.dumps({"call": call, **caller, **(describe(*args, **named) if describe else {})}).encode()
        except Exception:
            return json.dumps({"call": "leave" if call == "leave" else "other", **caller}).encode()

    def reporting(call: str, before: Describe | None = None, after: Describe | None = None) -> Callable[..., Any]:
        def wrap(original: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(original)
            def reported(*args: Any, **named: Any) -> Any:
                annotate(encode(call, before, args, named))
                leave = LEAVE
                try:
                    result = original(*args, **named)
                    if after:
                        leave = encode("leave", after, (result, *args), named)
                    return result
                finally:
                    annotate(leave)

            return reported

        return wrap

    def node_of(node: Any, *_: Any) -> dict[str, Any]:
        return {"node": node.id}

    accessors = [(verb, f"{verb}_{kind}") for verb in ("read", "write") for kind in ("int", "uint", "float")]
    wrappers = {
        "Kernel.__call__": reporting("launch", before=describe_launch),
        "Program.materialize_runtime": reporting("start", before=describe_start),
        "Program.synchronize": reporting("other"),
        "Program.create_ndarray": reporting("array", after=describe_array),
        "CompiledGraph.jit_run": reporting("graph"),
        "SNode.place": note_placed,
        ".finalize_snode_tree": reporting("tree", after=describe_tree),
        **{f"SNode.{method}": reporting(verb, before=node_of) for verb, method in accessors},
        **{f"Ndarray.{method}": reporting("other") for _, method in accessors},
    }
    for path, wrap in wrappers.items():
        with contextlib.suppress(Exception):
            owner_name, method = path.split(".")
            python = taichi.lang.kernel_impl
            module = python if owner_name == "Kernel" else python._ti_core
            owner = getattr(module, owner_name) if owner_name else module
            setattr(owner, method, wrap(getattr(owner, method)))
