"""Array types and helpers that the measures share."""

import inspect
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import ParamSpec, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import is_jitted
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Counts: TypeAlias = Integers | Floats
Columns: TypeAlias = dict[str, Floats]
# Users by items, or items by tags. Stored values are positive and no pair is stored twice.
Matrix: TypeAlias = "csr_array[np.float64]"

# Relative differences up to this are floating-point rounding.
ROUNDING = 1e-9

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a loop, cached between runs and free to run on threads."""
    # Numba notices changes only in the function's own file, and would keep running the old code of
    # a loop that it calls in another. Its cache goes by name, so their source goes into the name.
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    modules = sorted({callee.__module__ for callee in used if is_jitted(callee)})
    sources = "".join(inspect.getsource(sys.modules[name]) for name in modules)
    function.__qualname__ += f"_{zlib.crc32(sources.encode()):x}"
    loop = numba.njit(nogil=True)(function)
    with suppress(RuntimeError):  # there is no folder that it may write to
        loop.enable_caching()
    return cast(Callable[P, R], loop)


def matrix(
    rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]
) -> Matrix:
    """Repeated pairs add up, and zeros are left out."""
    positions = (np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32))
    result = csr_array((np.asarray(values, dtype=np.float64), positions), shape=shape)
    result.eliminate_zeros()
    return result


def summed_runs(starts: Integers, columns: Integers, values: ArrayLike, width: int) -> Matrix:
    """A row for each run, as `matrix` would give it, but unsorted: columns come as first seen."""
    found = _summed_runs(starts, columns, np.asarray(values, dtype=np.float64), width)
    return csr_array(found, shape=(len(starts) - 1, width))


@compiled
def _summed_runs(
    starts: Integers, columns: Integers, values: Floats, width: int
) -> tuple[Floats, Integers, Integers]:
    sums, kept, ends = np.empty_like(values), np.empty_like(columns), np.zeros_like(starts)
    place_of, count = np.full(width, -1), 0
    for run in range(len(starts) - 1):
        for row in range(starts[run], starts[run + 1]):
            place = place_of[columns[row]]
            if place >= ends[run]:
                sums[place] += values[row]
            elif values[row] != 0:
                place_of[columns[row]], kept[count], sums[count] = count, columns[row], values[row]
                count += 1
        ends[run + 1] = count
    return sums[:count], kept[:count], ends


def with_values(pattern: Matrix, values: Floats) -> Matrix:
    """Other values in the same places."""
    return csr_array((values, pattern.indices, pattern.indptr), shape=pattern.shape)


def run_starts(*columns: Integers) -> Integers:
    """The first row of each run of rows that are equal in all these columns, and the end."""
    is_start = np.ones(len(columns[0]) + 1, dtype=np.bool_)
    is_start[1:-1] = reduce(np.logical_or, (column[1:] != column[:-1] for column in columns))
    return np.flatnonzero(is_start)


def run_numbers(starts: Integers) -> Integers:
    """For each row, which of these runs it is in."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def sorting_order(*columns: Integers) -> Integers:
    """By the first column, then by the next. Ties keep their order.

    NumPy sorts plain numbers many times as fast as it finds an order, so each row's place rides in
    the low bits of a digit of its key.
    """
    order = places = np.arange(len(columns[0]))
    low = len(order).bit_length()
    for column in reversed(columns if len(order) else ()):
        above = (column - column.min()).view(np.uint64)
        for shift in range(0, int(above.max()).bit_length(), 64 - low):
            packed = (above[order] >> shift << low) | places.view(np.uint64)
            packed.sort()
            order = order[packed.view(np.int64) & ((1 << low) - 1)]
    return order


@compiled
def order_in_runs(starts: Integers, first: Floats, second: NDArray[np.uint64]) -> Integers:
    """The rows, with each of these short runs sorted by two keys. Ties keep their order."""
    order = np.arange(len(first))
    for run in range(len(starts) - 1):
        for row in range(starts[run], starts[run + 1]):
            place, key = row, (first[row], second[row])
            while place > starts[run] and key < (first[order[place - 1]], second[order[place - 1]]):
                order[place], place = order[place - 1], place - 1
            order[place] = row
    return order


def ratio(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = np.nan) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.divide(numerator, denominator, dtype=np.float64)
    return np.where(np.asarray(denominator) != 0, np.asarray(quotient), otherwise)


def snap(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """Undo rounding past a bound. A real violation stays, for the checks to find."""
    clipped = np.clip(values, low, high)
    return np.where(np.isclose(values, clipped, rtol=ROUNDING, atol=0), clipped, values)
