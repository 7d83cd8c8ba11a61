"""Entropy, and the losses that compare distributions. All are in nats.

The losses take logits, not probabilities: a probability that has rounded to 0 has lost its log.
"""

import numpy as np
from numpy.typing import ArrayLike

from lossopt.activations import log_softmax, softplus
from lossopt.inputs import (
    Array,
    binary_labels,
    distributions,
    floats,
    matching,
    numbers,
    probabilities,
    rows,
    true_places,
    within,
)
from lossopt.losses.result import Loss
from lossopt.rowwise import row_sums


def times(weight: Array, x: Array) -> Array:
    """weight · x, where 0 · inf is 0: an outcome that never happens costs nothing."""
    if np.count_nonzero(np.isfinite(x)) == x.size:
        return weight * x
    return weight * np.where(weight == 0, weight, x)


@np.errstate(all="ignore")
def entropy(probs: ArrayLike) -> Array:
    """-Σ p log p, one per row, with 0 log 0 = 0. It is a plain array, with no gradient.

    >>> entropy([[0.5, 0.5], [1, 0]]).round(4)
    array([0.6931, 0.    ])
    """
    probs = distributions(rows(probs, "probs"), "probs")
    return (probs * -_finite_log(probs)).sum(axis=-1)


@np.errstate(all="ignore")
def cross_entropy(logits: ArrayLike, *, target: ArrayLike, smoothing: float = 0.0) -> Loss:
    """-Σ target · log softmax(logits), one per row. The gradient is softmax(logits) - target.

    The target is a class index for each row, or rows of probabilities. Smoothing takes that share
    of each target row and spreads it evenly over all classes. A logit of -inf rules a class out,
    which costs nothing unless the target gives it weight.

    >>> cross_entropy([[800, 0, -800]], target=[2])
    Loss(value=array([1600.]), grad=array([[ 1.,  0., -1.]]))
    """
    logits, target = rows(logits, "logits"), numbers(target, "target")
    smoothing = within(smoothing, "smoothing", 0, 1)
    if not smoothing and target.shape != logits.shape:  # class indices have a short cut
        loss = against_true_class(logits, true_places(logits, target))
        if loss.value.item(loss.value.argmax()) < np.inf:  # nothing overflowed
            return loss
    log_probs, target = log_softmax(logits), _target_rows(target, logits)
    if smoothing:
        target = (1 - smoothing) * target + smoothing / logits.shape[-1]
    return Loss(0.0 - row_sums(times(target, log_probs)), _softmax_minus(target, log_probs))


def against_true_class(logits: Array, true: Array) -> Loss:
    """log(1 + Σ exp(z - z_true)) over the wrong classes. It overflows if one is far ahead."""
    odds = logits - logits.take(true)[..., None]
    np.exp(odds, out=odds)
    odds.put(true, 0.0)
    against = row_sums(odds)
    odds.put(true, -against)  # gives p - 1 in full, even when p rounds to 1
    odds /= (1.0 + against)[..., None]
    return Loss(np.log1p(against), odds)


@np.errstate(all="ignore")
def kl_divergence(logits: ArrayLike, *, target: ArrayLike) -> Loss:
    """KL(target ‖ softmax(logits)), one per row: the cross-entropy minus the target's entropy.

    The target is rows of probabilities, shaped like the logits.

    >>> kl_divergence([0, np.log(3), -np.inf], target=[0.5, 0.5, 0]).value.round(6).item()
    0.143841
    """
    log_probs, target = matching(log_softmax(logits), target)
    target = distributions(target)
    value = row_sums(times(target, _finite_log(target) - log_probs))
    return Loss(np.maximum(value, 0.0), _softmax_minus(target, log_probs))  # never below 0


def binary_cross_entropy(logits: ArrayLike, *, target: ArrayLike) -> Loss:
    """-y log σ(z) - (1 - y) log(1 - σ(z)) for targets y in [0, 1]. The gradient is σ(z) - y.

    σ(z) is split into a hard step and a small tail, so that neither is lost in the other.

    >>> binary_cross_entropy([40, -np.inf], target=[0, 0])
    Loss(value=array([40.,  0.]), grad=array([1., 0.]))
    """
    logits, target = matching(logits, target)
    step = ~np.signbit(logits)  # 1 for positive logits, 0 for negative ones
    miss: Array = step - probabilities(target)
    tail = np.exp(-np.abs(logits))
    value = times(miss, logits) + np.log1p(tail)
    return Loss(value, miss - np.copysign(tail / (1.0 + tail), logits))


def focal(logits: ArrayLike, *, target: ArrayLike, gamma: float = 2.0) -> Loss:
    """-(1 - p)^gamma · log p, where p is the probability that σ(logit) gives the true class.

    Targets are 0 or 1. Easy samples count for less; gamma = 0 is binary cross-entropy.

    >>> focal([np.log(9)], target=[1]).value.round(6)  # p = 0.9, so 0.1² · 0.10536
    array([0.001054])
    """
    logits, target = matching(logits, binary_labels(target))
    gamma = within(gamma, "gamma", 0)
    away = 1 - 2 * target  # the direction in which the logit gets worse
    surprise = softplus(away * logits)  # -log p
    p, doubt = np.exp(-surprise), -np.expm1(-surprise)
    weight = doubt**gamma
    return Loss(weight * surprise, away * weight * (doubt + gamma * times(p, surprise)))


def _finite_log(probs: Array) -> Array:
    """log p, but finite where p is 0, ready to be multiplied by p."""
    return np.log(np.maximum(probs, np.finfo(probs.dtype).tiny))


def _softmax_minus(target: Array, log_probs: Array) -> Array:
    """p - target. Where the target is 1, expm1 keeps the digits that p - 1 would lose."""
    return np.expm1(log_probs, out=np.exp(log_probs) - target, where=target == 1.0)


def _target_rows(target: Array, logits: Array) -> Array:
    """The target as rows of probabilities; a class index becomes a one-hot row."""
    if target.shape == logits.shape:
        return distributions(floats(target, "target", logits.dtype))
    one_hot = np.zeros_like(logits)
    one_hot.put(true_places(logits, target), 1)
    return one_hot
