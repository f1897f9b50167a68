"""Compiling the inner loops with Numba."""

import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

# No "nnan" or "ninf": an infinite cost stands for an impossible path.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use, cache the result on disk, and let threads run it side by side."""
    return _compile(function)


def inner_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that allocates nothing, and so is spared the counting of references to its arrays."""
    # `_nrt` is private to Numba, which has no public way to ask for this. tests/test_jit.py guards it.
    return _compile(function, _nrt=False, forceinline=True)


def _compile[F: Callable[..., Any]](function: F, **flags: Any) -> F:
    # Numba's cache overlooks the callees' files, and fails on an old entry that names a class since renamed.
    # So a digest of all the files goes into the kernel's name.
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    sources = {source for callee in used for source in _sources(callee)}
    sources.add(Path(function.__code__.co_filename))
    function.__qualname__ += f"_{zlib.crc32(b''.join(path.read_bytes() for path in sorted(sources))):x}"
    flags |= {"cache": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    compiled = numba.njit(**flags)(function)
    compiled.sources = sources
    return cast(F, compiled)


def _sources(callee: object) -> set[Path]:
    if isinstance(callee, ModuleType):
        return {Path(str(callee.__file__))} if callee.__name__.startswith("hubbub.") else set()
    return getattr(callee, "sources", set())


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        item = builder.gep(data, [context.cast(builder, values[1], index, numba.intp)])
        address = builder.bitcast(item, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep close, data

    return numba.void(array, index), generate


prefetch: Any = intrinsic(_prefetch)
"""prefetch(array, index): have the processor start to fetch an item that a kernel will soon need."""
