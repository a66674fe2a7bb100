"""A linear support vector machine, by sequential minimal optimisation (Fan, Chen and Lin, 2005)."""

import numpy as np

from steinermark.core.arrays import Floats, Ints
from steinermark.core.kernels import kernel, step

TOLERANCE = 1e-3
_COST = 1.0
_OVERSHOOT = 1.5
"""A step is this many times as long as the way to the lowest point on its line.

Any factor below 2 converges, and one near this halves the number of steps.
"""
_BARRED = np.float32(-np.inf)
_TINY = np.float32(1e-12)


@step
def _sortable(value: np.float32) -> np.int32:
    """Return a whole number that sorts as the value does. The largest of those is found with vector instructions."""
    bits = np.float32(value).view(np.int32)
    return np.int32(bits ^ np.int32(np.int32(bits >> 31) & 0x7FFFFFFF))


@step
def _place_of(keys: Ints, wanted: np.int32) -> int:
    place = np.int32(0)
    for k in range(len(keys)):
        place = max(place, np.int32(k) if keys[k] == wanted else np.int32(0))
    return int(place)


@step
def _bars(sign: float, alpha: float) -> tuple[np.float32, np.float32]:
    """For rising and for falling, return 0 if the multiplier has room, and minus infinity if it has none."""
    can_rise = alpha < max(sign, 0.0) * _COST - 1e-12
    can_fall = alpha > min(sign, 0.0) * _COST + 1e-12
    return np.float32(0) if can_rise else _BARRED, np.float32(0) if can_fall else _BARRED


@kernel
def intercept_range(sign: Floats, alpha: Floats, miss: Floats) -> tuple[float, float]:
    """Return the lowest miss whose multiplier can fall, and the highest whose multiplier can rise.

    The multipliers are optimal once the second is no larger than the first. The intercept lies between the two.
    """
    lowest = np.inf
    highest = -np.inf
    for k in range(len(sign)):
        rising, falling = _bars(sign[k], alpha[k])
        lowest = min(lowest, miss[k] - falling)
        highest = max(highest, miss[k] + rising)
    return lowest, highest


@kernel
def improve(gram: Floats, sign: Floats, alpha: Floats, miss: Floats, tolerance: float) -> None:
    """Move the patients' signed multipliers, whose sum stays 0, until they are optimal within the tolerance.

    `miss` is each patient's sign less its fitted value, and follows the multipliers.
    """
    n = len(sign)
    diagonal = np.empty(n, dtype=np.float32)
    rising = np.empty(n, dtype=np.float32)
    falling = np.empty(n, dtype=np.float32)
    keys = np.empty(n, dtype=np.int32)
    for k in range(n):
        diagonal[k] = gram[k, k]
        rising[k], falling[k] = _bars(sign[k], alpha[k])
    i = j = 0
    move = np.float32(0)
    for _ in range(1000 * n + 10_000):
        for k in range(n):
            miss[k] -= move * (gram[i, k] - gram[j, k])
        top = _sortable(_BARRED)
        for k in range(n):
            keys[k] = _sortable(miss[k] + rising[k])
            top = max(top, keys[k])
        i = _place_of(keys, top)
        highest = miss[i]

        # Its partner is the patient with whom one step gains most.
        best = widest = np.int32(0)
        for k in range(n):
            gap = max(highest - miss[k] + falling[k], np.float32(0))
            curvature = abs(diagonal[i] + diagonal[k] - np.float32(2) * gram[i, k]) + _TINY
            keys[k] = np.float32(gap * gap / curvature).view(np.int32)
            best = max(best, keys[k])
            widest = max(widest, np.float32(gap).view(np.int32))
        if widest < np.float32(tolerance).view(np.int32):
            break
        j = _place_of(keys, best)

        room = min(max(sign[i], 0.0) * _COST - alpha[i], alpha[j] - min(sign[j], 0.0) * _COST)
        to_lowest = (highest - miss[j]) / max(diagonal[i] + diagonal[j] - 2 * gram[i, j], 1e-12)
        length = min(_OVERSHOOT * to_lowest, room)
        alpha[i] += length
        alpha[j] -= length
        move = np.float32(length)
        for k in (i, j):
            rising[k], falling[k] = _bars(sign[k], alpha[k])
