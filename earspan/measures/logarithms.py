"""Logarithms and powers without branches, for compiled loops.

The C library's log and exp take one value at a time. These are plain arithmetic, so the compiler
runs them on several values at once, and every processor gives the same bits.
"""

import numpy as np

from earspan.measures.arrays import Floats, compiled

# ln 2 in two parts, the first short enough to be multiplied by an exponent exactly.
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
BITS_OF_ROOT_HALF, BITS_OF_ONE = 0x3FE6A09E667F3BCD, 0x3FF0000000000000
# Adding this rounds a float to a whole number, which is then its last bits.
SHIFTER, BITS_OF_SHIFTER = 1.5 * 2.0**52, 0x4338000000000000
LOWEST_EXPONENT = -700.0


@compiled
def logarithms(values: Floats, found: Floats, count: int) -> None:
    """Of the first `count` values, which are positive, finite and not subnormal."""
    for place in range(count):
        # value = m * 2**exponent, with m within a factor of root 2 from 1.
        bits = np.float64(values[place]).view(np.uint64) + np.uint64(
            BITS_OF_ONE - BITS_OF_ROOT_HALF
        )
        shifted = np.uint64((bits >> np.uint64(52)) | np.uint64(BITS_OF_SHIFTER))
        exponent = shifted.view(np.float64) - (SHIFTER + 1023)
        m = np.uint64((bits & np.uint64(2**52 - 1)) + np.uint64(BITS_OF_ROOT_HALF)).view(np.float64)
        # ln m = 2 (s + s**3 / 3 + s**5 / 5 + ...)
        s = np.divide(m - 1, m + 1)
        z = s * s
        z2 = z * z
        z4 = z2 * z2
        low = (2 / 3 + z * (2 / 5)) + z2 * (2 / 7 + z * (2 / 9))
        high = (2 / 11 + z * (2 / 13)) + z2 * (2 / 15 + z * (2 / 17))
        tail = s * z * (low + z4 * (high + z4 * (2 / 19)))
        found[place] = exponent * LN2_HIGH + (2 * s + (tail + exponent * LN2_LOW))


@compiled
def powers(logs: Floats, order: float, found: Floats, count: int) -> None:
    """exp(order * log) of the first `count` logs, which are at most 0. Never below 1e-305."""
    for place in range(count):
        x = order * logs[place]
        x = x if x > LOWEST_EXPONENT else LOWEST_EXPONENT
        shifted = np.float64(x * (1 / (LN2_HIGH + LN2_LOW)) + SHIFTER)
        exponent = shifted - SHIFTER
        r = (x - exponent * LN2_HIGH) - exponent * LN2_LOW
        r2 = r * r
        r4 = r2 * r2
        low = (1 + r * (1 / 2)) + r2 * (1 / 6 + r * (1 / 24))
        middle = (1 / 120 + r * (1 / 720)) + r2 * (1 / 5040 + r * (1 / 40320))
        high = (1 / 362880 + r * (1 / 3628800)) + r2 * (1 / 39916800 + r * (1 / 479001600))
        scale = np.uint64((shifted.view(np.uint64) << np.uint64(52)) + np.uint64(BITS_OF_ONE))
        found[place] = (1 + r * (low + r4 * (middle + r4 * high))) * scale.view(np.float64)
