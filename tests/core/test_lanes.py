import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from steinermark.core.lanes import aligned_zeros, highest_of, load, lowest_of, repeat, store, sum_of


@numba.njit
def every_operation(x):
    a = load(x, 1, 8)
    b = load(x, 12, 8)
    out = aligned_zeros(2, 8, x)
    store(out, 0, a - b + (a + b) * a * repeat(x[0], 8))
    store(out, 8, max(a, b) - min(a, b))
    return out, (sum_of(a), lowest_of(a), highest_of(a))


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_lanes_compute_as_numpy_does(precision):
    x = np.random.default_rng(0).normal(size=20).astype(precision)
    a = x[1:9]
    b = x[12:]
    out, across = every_operation(x)
    assert_allclose(out, [a - b + (a + b) * a * x[0], np.abs(a - b)], rtol=1e-5)
    assert_allclose(across, [a.sum(), a.min(), a.max()], rtol=1e-5)
    assert out.ctypes.data % 64 == 0
