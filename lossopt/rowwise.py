"""Quick ways to sum or multiply each row of an array, and to pick one entry from each row."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


def row_sums(array: NDArray[Any]) -> NDArray[Any]:
    """Sums over the last axis. A product is faster for short rows, `sum` more exact for long.

    On some processors a product warns of invalid values that are not in its result, so call this
    under `np.errstate`.
    """
    width = array.shape[-1]
    return product(array, ones(width, array.dtype)) if width < 512 else array.sum(axis=-1)


def product(array: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    """array @ other, for a vector or matrix `other`. `dot` starts sooner, but is slow on stacks."""
    return array.dot(other) if array.ndim == 2 else array @ other


@functools.lru_cache(maxsize=8)
def ones(length: int, dtype: np.dtype) -> NDArray[Any]:
    """A shared vector of ones: a product with it is a sum."""
    return np.ones(length, dtype)


@functools.lru_cache(maxsize=4)
def row_starts(shape: tuple[int, ...]) -> NDArray[Any]:
    """Where each row begins in the flattened array. Add columns to it for `take` and `put`."""
    return np.arange(0, math.prod(shape), shape[-1]).reshape(shape[:-1])
