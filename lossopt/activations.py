"""Activation functions and their derivatives, accurate far into both tails.

Each derivative takes the same input as its function, not the function's output.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lossopt.inputs import Array, floats, rows, within
from lossopt.rowwise import row_starts, row_sums

GELU_SCALE = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715
SATURATED = 1000.0  # a sigmoid is exactly 0 or 1 beyond this; clipping there avoids inf * 0


def sigmoid(x: ArrayLike) -> Array:
    """1 / (1 + exp(-x)), written so that no exponent is positive and nothing overflows.

    >>> sigmoid([-1e4, 0, 1e4])
    array([0. , 0.5, 1. ])
    """
    x = floats(x)
    return np.exp(np.minimum(x, 0)) / (1 + np.exp(-np.abs(x)))


def sigmoid_derivative(x: ArrayLike) -> Array:
    """σ(x)(1 - σ(x)), without the subtraction, which would round to 0 for large x."""
    tail = np.exp(-np.abs(floats(x)))
    return tail / (1 + tail) ** 2


def tanh(x: ArrayLike) -> Array:
    """The hyperbolic tangent, 2σ(2x) - 1: a sigmoid stretched to run from -1 to 1."""
    return np.tanh(floats(x))


def tanh_derivative(x: ArrayLike) -> Array:
    """1 - tanh²(x), without the subtraction, which would round to 0 for large |x|."""
    tail = np.exp(-np.abs(floats(x))) ** 2
    return 4 * tail / (1 + tail) ** 2


def relu(x: ArrayLike) -> Array:
    """max(x, 0)."""
    return np.maximum(floats(x), 0.0)


def relu_derivative(x: ArrayLike) -> Array:
    """1 for x > 0, and otherwise 0."""
    x = floats(x)
    return (x > 0.0).astype(x.dtype)


def leaky_relu(x: ArrayLike, *, slope: float = 0.01) -> Array:
    """x for x > 0, and otherwise slope · x. Unlike max(x, slope · x), right for any slope.

    >>> leaky_relu([-2, 3], slope=0.25)
    array([-0.5,  3. ])
    """
    x, slope = floats(x), within(slope, "slope")
    return np.maximum(x, 0) + slope * np.minimum(x, 0) if slope else relu(x)


def leaky_relu_derivative(x: ArrayLike, *, slope: float = 0.01) -> Array:
    """1 for x > 0, and otherwise the slope."""
    active = relu_derivative(x)
    return active + within(slope, "slope") * (1 - active)


def elu(x: ArrayLike, *, alpha: float = 1.0) -> Array:
    """x for x > 0, and otherwise alpha · (exp(x) - 1).

    >>> elu([-1e4, 1e4])
    array([-1.e+00,  1.e+04])
    """
    x = floats(x)
    return np.maximum(x, 0) + within(alpha, "alpha") * np.expm1(np.minimum(x, 0))


def elu_derivative(x: ArrayLike, *, alpha: float = 1.0) -> Array:
    """1 for x > 0, and otherwise alpha · exp(x)."""
    x = floats(x)
    return (x > 0) + within(alpha, "alpha") * np.exp(np.minimum(x, 0)) * (x <= 0)


def softplus(x: ArrayLike) -> Array:
    """log(1 + exp(x)), written as a ReLU plus a correction that cannot overflow.

    >>> softplus([-1e4, 1e4])
    array([    0., 10000.])
    """
    x = floats(x)
    return np.maximum(x, 0.0) + np.log1p(np.exp(-np.abs(x)))


def softplus_derivative(x: ArrayLike) -> Array:
    """σ(x)."""
    return sigmoid(x)


def gelu(x: ArrayLike) -> Array:
    """x/2 · (1 + tanh u), where u = √(2/π) · (x + 0.044715 x³).

    Computed as x · σ(2u), which is equal and keeps its digits where tanh u is nearly -1.

    >>> gelu([-1, 1]).round(4)
    array([-0.1588,  0.8412])
    """
    x = floats(x)
    z = x.clip(-SATURATED, SATURATED)
    u = GELU_SCALE * z * (1 + GELU_CUBIC * z * z)
    return np.maximum(x, -SATURATED) * sigmoid(2 * u)


def gelu_derivative(x: ArrayLike) -> Array:
    """σ(2u) + 2x · σ′(2u) · du/dx, with u as in `gelu`."""
    x = floats(x).clip(-SATURATED, SATURATED)
    u = GELU_SCALE * x * (1 + GELU_CUBIC * x * x)
    du = GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x)
    return sigmoid(2 * u) + 2 * x * sigmoid_derivative(2 * u) * du


def silu(x: ArrayLike) -> Array:
    """x · σ(x), also called swish.

    >>> silu([-1, 1]).round(4)
    array([-0.2689,  0.7311])
    """
    x = floats(x)
    return np.maximum(x, -SATURATED) * sigmoid(x)


def silu_derivative(x: ArrayLike) -> Array:
    """σ(x) + x · σ′(x)."""
    x = floats(x).clip(-SATURATED, SATURATED)
    return sigmoid(x) + x * sigmoid_derivative(x)


@np.errstate(all="ignore")
def softmax(logits: ArrayLike) -> Array:
    """exp(z) / Σ exp(z) over the last axis, after shifting each row's largest logit to 0.

    A logit of -inf gets probability 0. A row that is all -inf has no answer, and gives NaN.

    >>> softmax([1e4, 1e4, -np.inf])
    array([0.5, 0.5, 0. ])
    """
    shifted, _ = _shift(rows(logits, "logits"))
    weights = np.exp(shifted)
    return weights / row_sums(weights)[..., None]


@np.errstate(all="ignore")
def log_softmax(logits: ArrayLike) -> Array:
    """z - log Σ exp(z) over the last axis: finite even where the softmax rounds to 0.

    >>> log_softmax([0, -50, -800])
    array([-1.92874985e-22, -5.00000000e+01, -8.00000000e+02])
    """
    shifted, top = _shift(rows(logits, "logits"))
    shifted -= _log_total(shifted, top)[..., None]
    return shifted


@np.errstate(all="ignore")
def logsumexp(logits: ArrayLike) -> Array:
    """log Σ exp(z) over the last axis, as m + log Σ exp(z - m) for the row's largest logit m.

    >>> logsumexp([[1000, 1000], [-np.inf, -np.inf]]).round(3)
    array([1000.693,     -inf])
    """
    logits = rows(logits, "logits")
    shifted, top = _shift(logits)
    # fmax passes over the NaN of a row that is all -inf.
    return logits.take(top) + np.fmax(_log_total(shifted, top), 0)


def _shift(logits: Array) -> tuple[Array, Array]:
    """Each row minus its largest logit, and that logit's index in the flattened array."""
    top = row_starts(logits.shape) + logits.argmax(axis=-1)
    shifted = logits - logits.take(top)[..., None]
    shifted.put(top, 0.0)  # also when it is inf, where inf - inf gave NaN
    return shifted, top


def _log_total(shifted: Array, top: Array) -> Array:
    """log Σ exp(shifted). The top term is exactly 1; log1p adds it without losing the others."""
    others = np.exp(shifted)
    others.put(top, 0.0)
    return np.log1p(row_sums(others))
