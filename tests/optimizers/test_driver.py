"""The Optimizer with schedules, with a student's own rules, and with bad input."""

import copy
import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lossopt.optimizers import Optimizer, adam, adamw, momentum, sgd
from lossopt.schedules import anneal_momentum


def in_place(w, g, velocity=0.0, *, lr):
    g += 0.9 * velocity
    w -= lr * g
    return w, g


def no_star(w, g, velocity=0.0, lr=0.1, beta=0.9):
    return list(momentum(w, g, velocity, lr=lr, beta=beta))


def no_default(w, g, velocity, *, lr):
    return momentum(w, g, velocity, lr=lr)


def lists(w, g, velocity=0.0, *, lr):
    return tuple(part.tolist() for part in momentum(w, g, velocity, lr=lr))


def open_ended(w, g, *state, **options):
    return momentum(w, g, *state, **options)


@pytest.mark.parametrize(
    "rule",
    [in_place, no_star, no_default, lists, open_ended, functools.partial(momentum, beta=0.9)],
)
def test_runs_a_rule_however_it_is_written(rule):
    w, g = np.zeros(2), np.array([1.0, 2.0])
    optimizer = Optimizer(rule, [w], lr=1)
    for _ in range(3):
        optimizer.step([g])
    assert_array_equal(g, [1, 2])
    assert_allclose(w, -(1 + 1.9 + 2.71) * g)


def test_an_unknown_rule_sees_each_array_whole_even_when_it_wraps_a_library_rule():
    shapes = []

    @functools.wraps(sgd)
    def normalised(w, g, *, lr):
        shapes.append(w.shape)
        return w - lr * g / np.linalg.norm(g)

    for params in [np.zeros((400, 400))], [np.zeros(2), np.zeros(3)]:
        Optimizer(normalised, params, lr=1).step([w + 1 for w in params])
        assert_allclose([np.linalg.norm(w) for w in params], 1)
    assert shapes == [(400, 400), (2,), (3,)]


@pytest.mark.parametrize(
    "wrong, message",
    [
        (lambda w: None, r"must return \(w, m\), but it returned None"),
        (lambda w: w, "returned 1 value"),
        (lambda w: (w, w, w), "returned 3 value"),
        (lambda w: (w.sum(), w), r"shape \(2,\).*shape \(\)"),
        (lambda w: (w[:, None], w), r"shape \(2,\).*shape \(2, 1\)"),
        (lambda w: ([None, None], w), "returned object"),
    ],
)
def test_a_wrong_result_is_named_and_changes_nothing(wrong, message):
    def mine(w, g, m=0.0, *, lr):
        w -= lr * g
        return (w, g) if len(w) == 3 else wrong(w)

    params = [np.zeros(3), np.zeros(2)]
    optimizer = Optimizer(mine, params, lr=1)
    with pytest.raises((TypeError, ValueError), match=f"^mine .*{message}"):
        optimizer.step([np.ones(3), np.ones(2)])
    assert not any(w.any() for w in params)
    assert (optimizer.steps, optimizer.state) == (0, [(), ()])


@pytest.mark.parametrize("size", [2, 100_000])
def test_bad_gradients_change_nothing(size):
    params = [np.zeros(size), np.zeros(2)]
    optimizer = Optimizer(adam, params, lr=1)
    with pytest.raises(ValueError, match=r"\(2,\).*gradient 1.*\(2, 1\)"):
        optimizer.step([np.ones(size), np.ones((2, 1))])
    with pytest.raises(ValueError, match="1 gradients for 2 parameters"):
        optimizer.step([np.ones(size)])
    assert not params[0].any()


@pytest.mark.parametrize("size", [2, 100_000])
def test_a_bad_option_does_not_even_shrink_the_weights(size):
    params = [np.ones(size), np.ones(2)]
    with pytest.raises(ZeroDivisionError):
        Optimizer(adamw, params, lr=1, weight_decay=0.5, beta1=1).step(params)
    assert set(np.concatenate(params)) == {1}


@pytest.mark.parametrize("size", [2, 100_000])
def test_a_copy_goes_on_with_its_own_parameters(size):
    first = Optimizer(momentum, [np.zeros(size), np.zeros(2)], lr=1)
    first.step([np.ones(size), np.ones(2)])
    second = copy.deepcopy(first)
    second.step([np.ones(size), np.ones(2)])
    assert_allclose(np.concatenate(first.params), -1)
    assert_allclose(np.concatenate(second.params), -2.9)


@pytest.mark.parametrize(
    "params", [np.ones(2), [[1.0]], [1.0], [np.ones(2, int)], [], [np.ones(0)], [np.ones(2)] * 2]
)
def test_parameters_that_cannot_be_updated_are_refused(params):
    with pytest.raises((TypeError, ValueError), match="param"):
        Optimizer(sgd, params, lr=1)


@pytest.mark.parametrize("size", [1, 100_000])
def test_gradients_may_be_the_parameters_themselves(size):
    a, b = np.full(size, 1.0), np.full(size, 2.0)
    Optimizer(sgd, [a, b], lr=1).step([b, a[::-1]])
    assert (set(a), set(b)) == ({-1}, {1})


@pytest.mark.parametrize("rule", [momentum, no_star])
def test_rate_and_momentum_follow_schedules_from_step_zero(rule):
    w = np.zeros(())
    beta = functools.partial(anneal_momentum, total=2)
    optimizer = Optimizer(rule, [w], lr=lambda step: 10.0**step, beta=beta)
    for _ in range(3):
        optimizer.step([1])
    assert w == pytest.approx(-(1 + 10 * 1.7 + 100 * (0.9 * 1.7 + 1)))


def test_an_option_that_is_meant_to_be_a_function_is_passed_as_it_is():
    w = np.zeros(1)
    Optimizer(lambda w, g, *, lr, f: w - lr * f(g), [w], lr=1, f=np.sign).step([[7]])
    assert w == -1
