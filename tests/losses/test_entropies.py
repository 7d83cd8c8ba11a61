from itertools import product

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from lossopt.losses import binary_cross_entropy, cross_entropy, entropy, focal, kl_divergence

pytestmark = pytest.mark.filterwarnings("error")
INF, LN2 = np.inf, np.log(2)
quick = settings(derandomize=True, deadline=None, max_examples=60)
logit_rows = st.lists(st.floats(-100, 100), min_size=3, max_size=3).map(np.array)
weight_rows = st.lists(st.integers(0, 3), min_size=3, max_size=3).filter(any).map(np.array)


def test_kl_divergence_takes_no_class_indices():
    with pytest.raises(ValueError, match=r"\(2, 3\).*\(2,\)"):
        kl_divergence(np.zeros((2, 3)), target=[0, 1])


@pytest.mark.parametrize(
    "loss, one_hot", [(cross_entropy, False), (cross_entropy, True), (kl_divergence, True)]
)
@pytest.mark.parametrize(
    "logits, label, value, grad",
    [
        ([0, 0, -INF], 0, LN2, [-0.5, 0.5, 0]),
        ([0, 0, -INF], 2, INF, [0.5, 0.5, -1]),
        ([800, 0, -800], 2, 1600, [1, 0, -1]),
        ([0, -50], 0, 1.92875e-22, [-1.92875e-22, 1.92875e-22]),
        ([1e308, -1e308], 0, 0, [0, 0]),
        ([INF, 0], 0, 0, [0, 0]),
        ([5], 0, 0, [0]),
    ],
)
def test_hard_cases(loss, one_hot, logits, label, value, grad):
    result = loss(logits, target=np.eye(len(logits))[label] if one_hot else label)
    assert_allclose(result.value, value, rtol=1e-6)
    assert_allclose(result.grad, grad, rtol=1e-6)
    assert not np.signbit(result.value)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("loss", [cross_entropy, kl_divergence])
def test_masked_logits_give_no_warning_at_any_shape(loss, dtype):
    rng = np.random.default_rng(0)
    for samples, width in product(range(1, 10), range(1, 18)):
        logits = rng.choice([0, -INF], (samples, width), p=[0.8, 0.2]).astype(dtype)
        logits[:, 0] = 0
        value = loss(logits, target=np.full(logits.shape, 1 / width)).value
        assert_array_equal(value == INF, np.isinf(logits).any(axis=-1))


@pytest.mark.parametrize("dtype, edge", [(np.float32, 88), (np.float64, 709)])
@pytest.mark.parametrize("beyond", [-1, 0, 0.5, 1, 2])
def test_class_indices_are_right_on_both_sides_of_overflow(dtype, edge, beyond):
    lead = edge + beyond
    value, grad = cross_entropy(np.array([[0, lead, lead], [0, 0, 0]], dtype), target=[0, 1])
    assert_allclose(value, [lead + LN2, np.log(3)], rtol=1e-6)
    assert_allclose(grad, [[-1, 0.5, 0.5], [1 / 3, -2 / 3, 1 / 3]], rtol=1e-6)
    assert value.dtype == grad.dtype == dtype


@quick
@given(logit_rows, st.integers(0, 2))
def test_class_indices_match_mpmath(logits, label):
    with mp.workdps(120):
        probs = [mp.exp(z) / sum(map(mp.exp, logits)) for z in logits]
        value, grad = -mp.log(probs[label]), [p - (k == label) for k, p in enumerate(probs)]
    result = cross_entropy(logits, target=label)
    assert_allclose(result.value, float(value), rtol=1e-12)
    assert_allclose(result.grad, list(map(float, grad)), rtol=1e-12)


@quick
@given(logit_rows, weight_rows)
def test_rows_match_mpmath(logits, weights):
    target = weights / weights.sum()
    with mp.workdps(120):
        total = sum(map(mp.exp, logits))
        pairs = [(mp.mpf(t), mp.exp(z) / total) for t, z in zip(target, logits)]
        cross = -sum(t * mp.log(p) for t, p in pairs)
        own = -sum(t * mp.log(t) for t, _ in pairs if t)
        grad = [float(p - t) for t, p in pairs]
    result = cross_entropy(logits, target=target)
    assert_allclose(result.value, float(cross), rtol=1e-12)
    assert_allclose(result.grad, grad, atol=1e-15 if target.max() < 1 else 0, rtol=1e-12)
    assert_allclose(entropy(target), float(own), rtol=1e-14)
    assert_allclose(kl_divergence(logits, target=target).value, float(cross - own), 1e-12, 1e-15)


@quick
@given(logit_rows, st.floats(-1e4, 1e4))
def test_a_shift_changes_nothing_and_self_divergence_is_zero(logits, shift):
    moved = cross_entropy(logits + shift, target=1)
    assert_allclose(moved.value, cross_entropy(logits, target=1).value, rtol=1e-10)
    probs = np.exp(logits) / np.exp(logits).sum()
    assert 0 <= kl_divergence(logits, target=probs).value < 1e-13


@pytest.mark.parametrize("logit", [-1e4, -200, -40, -1, -0.0, 0.0, 1e-9, 3, 40, 200, 1e4])
@pytest.mark.parametrize("target, gamma", [(0, 0), (1, 0), (0.25, 0), (0, 2), (1, 0.5)])
def test_binary_losses_match_mpmath(logit, target, gamma):
    def exact(z):
        up, down = mp.exp(z), mp.exp(-z)
        return (
            target * mp.log1p(down) / (1 + up) ** gamma
            + (1 - target) * mp.log1p(up) / (1 + down) ** gamma
        )

    with mp.workdps(50):
        expected = [float(exact(mp.mpf(logit))), float(mp.diff(exact, logit))]
    if gamma == 0:
        assert_allclose(binary_cross_entropy(logit, target=target), expected, rtol=1e-13)
    if target in (0, 1):
        assert_allclose(focal(logit, target=target, gamma=gamma), expected, rtol=1e-13)


@pytest.mark.parametrize("loss", [binary_cross_entropy, focal])
def test_infinite_binary_logits(loss):
    result = loss([INF, -INF, INF, -INF], target=[1, 0, 0, 1])
    assert_array_equal(result, [[0, 0, INF, INF], [0, 0, 1, -1]])


def test_a_large_float32_vocabulary_keeps_its_digits():
    uniform = np.full(200_000, 1 / 200_000, np.float32)
    assert_allclose(cross_entropy(uniform, target=uniform).value, np.log(200_000), rtol=1e-6)


@pytest.mark.parametrize("target", [[True], np.uint8([1]), [1.0]])
def test_class_indices_of_any_type(target):
    assert_allclose(cross_entropy([[0, np.log(3)]], target=target).value, [np.log(4 / 3)])


@pytest.mark.parametrize("smoothing", [0, 0.1])
@pytest.mark.parametrize(
    "target", [[-1], [2], [0.5], [np.nan], [INF], [[0.5, 0.6]], [[-1, 2]], [[np.nan, 1]]]
)
def test_bad_class_targets_are_refused(target, smoothing):
    with pytest.raises(ValueError, match="target"):
        cross_entropy([[0, 0]], target=target, smoothing=smoothing)


@pytest.mark.parametrize(
    "loss, target", [(binary_cross_entropy, -1), (binary_cross_entropy, 2), (focal, 0.5)]
)
def test_bad_binary_targets_are_refused(loss, target):
    with pytest.raises(ValueError, match="target"):
        loss([0], target=[target])


@pytest.mark.parametrize("probs", [[2, 3], [-0.5, 1.5], 1, []])
def test_entropy_needs_distributions(probs):
    with pytest.raises(ValueError, match="probs"):
        entropy(probs)
