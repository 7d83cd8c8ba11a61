"""Cut parameters into the pieces on which an elementwise rule runs fastest.

The pieces give the same numbers as whole arrays do. Each keeps its own part of the rule's state.
"""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from lossopt.inputs import Array

PACK_BYTES = 128 * 1024
BLOCK_BYTES = 384 * 1024


class Block:
    """Some rows of one large parameter, so that the rule's temporary arrays stay in the cache."""

    def __init__(self, index: int, rows: Any = ...) -> None:
        self.index, self.rows = index, rows

    def of(self, arrays: list[Array]) -> Array:
        """This piece of a list of arrays."""
        return arrays[self.index][self.rows]

    def spread(self, values: Array, arrays: list[Array]) -> Iterable[tuple[Array, Array]]:
        """The reverse: each place in `arrays`, with the values that belong there."""
        return [(self.of(arrays), values)]


class Pack:
    """Small parameters end to end in one vector, because each call to NumPy has a fixed cost."""

    def __init__(self, params: list[Array]) -> None:
        ends = accumulate((w.size for w in params), initial=0)
        self.spans = [slice(start, end) for start, end in pairwise(ends)]

    def of(self, arrays: list[Array]) -> Array:
        return np.concatenate(arrays, axis=None)

    def spread(self, values: Array, arrays: list[Array]) -> Iterable[tuple[Array, Array]]:
        return [(a, values[span].reshape(a.shape)) for a, span in zip(arrays, self.spans)]


class InPlace:
    """Stands in for `w` in a rule, so that `w - step` and `w * shrink - step` need no copy."""

    def __init__(self, params: list[Array], piece: Block | Pack, shrink: float = 1.0) -> None:
        self.params, self.piece, self.shrink = params, piece, shrink

    def __mul__(self, shrink: float) -> "InPlace":
        return InPlace(self.params, self.piece, self.shrink * shrink)

    def __sub__(self, step: Array) -> None:
        for w, change in self.piece.spread(step, self.params):
            if self.shrink != 1:
                w *= self.shrink
            w -= change


def pieces(params: list[Array]) -> list[Block | Pack]:
    """One pack if the parameters are small and of one type, and otherwise blocks."""
    # Once it has freed a large array, Linux's allocator keeps that much memory for reuse. Until
    # then it asks the system afresh for the rule's temporary arrays, which triples a step's time.
    np.empty(10 * BLOCK_BYTES, dtype=np.uint8)
    small = sum(w.nbytes for w in params) <= PACK_BYTES
    if small and len(params) > 1 and len({w.dtype for w in params}) == 1:
        return [Pack(params)]
    return [Block(i, rows) for i, w in enumerate(params) for rows in _cuts(w)]


def _cuts(w: Array) -> list:
    if w.nbytes <= BLOCK_BYTES:
        return [...]
    rows = max(1, BLOCK_BYTES * len(w) // w.nbytes)
    return [slice(start, start + rows) for start in range(0, len(w), rows)]


def detached(grads: list[Array], params: list[Array]) -> list[Array]:
    """Copy the gradients that are views of a parameter, as (b, a) is for the loss a * b."""
    owners = set(map(_owner, params))
    return [g.copy() if _owner(g) in owners else g for g in grads]


def _owner(array: Array) -> int:
    return id(array if array.base is None else array.base)
