"""Asking memory for an item's row some links early. The catalogue does not fit in the caches."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from earspan.measures.arrays import Integers, compiled

CACHE_LINE_BYTES, LINKS_AHEAD = 64, 14
# How much of a row is asked for. Fixed sizes let the compiler unroll the loop, which pays.
EDGES_LOADED, AXES_LOADED = 32, 40


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        for_reading, keep_close, data = flag(0), flag(3), flag(1)
        builder.call(
            prefetch, [builder.inttoptr(arguments[0], pointer), for_reading, keep_close, data]
        )

    return types.void(types.int64), generate


@compiled
def _load(address: int, size: int) -> None:
    """Start bringing so many bytes from memory, without waiting for them."""
    for line in range(size // CACHE_LINE_BYTES + 1):
        _prefetch(address + line * CACHE_LINE_BYTES)


@compiled
def prefetch_vector(vectors: NDArray[Any], items: Integers, link: int) -> None:
    soon = items[min(link + LINKS_AHEAD, len(items) - 1)]
    _load(np.int64(vectors.ctypes.data) + soon * vectors.strides[0], 8 * AXES_LOADED)


@compiled
def prefetch_edges(edges: tuple[NDArray[Any], ...], items: Integers, link: int) -> None:
    (starts, tags, weights), last = edges, len(items) - 1
    _load(np.int64(starts.ctypes.data) + 8 * items[min(link + 2 * LINKS_AHEAD, last)], 16)
    soon = starts[items[min(link + LINKS_AHEAD, last)]]
    _load(np.int64(tags.ctypes.data) + 4 * soon, 4 * EDGES_LOADED)
    _load(np.int64(weights.ctypes.data) + 8 * soon, 8 * EDGES_LOADED)
