"""The quick row operations against plain NumPy and exact sums."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lossopt.rowwise import row_starts, row_sums


@pytest.mark.parametrize("width", [1, 511, 512, 300_000])
def test_float32_sums_stay_accurate_at_any_width(width):
    array = np.full((2, width), 0.1, np.float32)
    assert_allclose(row_sums(array), np.float32([math.fsum(array[0])] * 2), rtol=2e-6, strict=True)


@pytest.mark.parametrize("shape", [(4,), (3, 4), (2, 3, 4)])
def test_starts_find_the_first_column_in_any_memory_order(shape):
    array = np.asfortranarray(np.random.default_rng(0).random(shape))
    assert_array_equal(array.take(row_starts(shape)), array[..., 0], strict=True)
