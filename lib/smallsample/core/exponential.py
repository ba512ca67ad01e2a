"""An exponential that the compiler can vectorize, which the C library's is not.

Write -x = m log 2 + r, with m an integer and |r| at most (log 2) / 2. Then exp(-x) is
2**m exp(r). A short Taylor series gives exp(r), and 2**m is made by setting a float's
exponent. Nothing is called, so the processor takes several x at once. The benchmark
`copies` shows what that saves.
"""

import math

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.jit import kernel

_ROUNDER = 1.5 * 2**52
# The head is short, so that its product with an integer is exact.
_LOG_TWO_HEAD, _LOG_TWO_TAIL = 0.693145751953125, 1.4286068203094173e-06
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


# The flags are explicit since a caller's "reassoc" would cancel _ROUNDER out.
@kernel(fastmath={"contract"})
def decay(values: Floats) -> None:
    """Replace each x >= -700 of a matrix by exp(-x), to 1e-15, or 0 from 708 on.

    Since |r| < 0.35, the series' first omitted term, r**13 / 13!, is under 2e-16. Past
    708, 2**m would be too small for a float's exponent.
    """
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            x = values[row, column]
            # Adding _ROUNDER rounds to an integer, and leaves m in the lowest bits.
            shifted = np.float64(_ROUNDER - x * (1 / math.log(2)))
            m = shifted - _ROUNDER
            r = (-x - m * _LOG_TWO_HEAD) - m * _LOG_TWO_TAIL
            series = 0.0
            for coefficient in _TAYLOR:
                series = series * r + coefficient
            # Moving m to the exponent's bits makes 2**m.
            power = np.int64((shifted.view(np.int64) + 1023) << 52).view(np.float64)
            values[row, column] = 0.0 if x >= 708 else series * power
