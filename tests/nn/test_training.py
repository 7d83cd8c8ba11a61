"""Training runs, from one exact step to real data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lossopt import datasets, losses, nn, optimizers

X, Y = np.array([[1.0], [2.0], [3.0]]), np.array([[2.0], [4.0], [9.0]])


def fit_line(**settings):
    net = nn.mlp([1, 1], init=0.0)
    defaults = {"loss": losses.squared_error, "rule": optimizers.sgd, "lr": 0.1, "steps": 1}
    history = nn.train(net, X, **{"target": Y, **defaults, **settings})
    return np.concatenate(net.params, axis=None), history


@pytest.mark.parametrize(
    "loss",
    [
        losses.squared_error,
        lambda pred, *, target: losses.squared_error(pred, target=target).mean(),
        lambda pred, *, target: (((pred - target) ** 2).tolist(), 2 * (pred - target)),
    ],
)
def test_one_step_descends_the_mean_loss(loss):
    weights, history = fit_line(loss=loss)
    assert_allclose(weights, [0.2 * 37 / 3, 0.2 * 5])
    assert history.loss == pytest.approx([101 / 3])


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.mlp([3, 4, 3]),
        lambda: nn.mlp([3, 4, 3], activation="maxout"),
        lambda: nn.Residual(nn.Linear(3, 3, seed=0)),
        lambda: nn.Sequential(nn.Linear(3, 3, seed=0), nn.PReLU(3)),
    ],
)
def test_a_step_follows_the_whole_backward_pass_and_leaves_it_whole(make):
    net, twin, x = make(), make(), np.random.default_rng(0).normal(size=(5, 3))
    out, backward = twin.forward(x)
    _, grads = backward(losses.squared_error(out, target=x).mean().grad)
    nn.train(net, x, target=x, loss=losses.squared_error, rule=optimizers.sgd, lr=0.1, steps=1)
    for trained, w, g in zip(net.params, twin.params, grads, strict=True):
        assert_allclose(trained, w - 0.1 * g)
    assert net.forward(x)[1](x)[0].shape == x.shape


def test_reweight_and_transform_are_applied():
    weights, _ = fit_line(
        reweight=lambda values, step: values == values.max(),
        transform=lambda grads: [-g for g in grads],
    )
    assert_allclose(weights, [-0.2 * 27, -0.2 * 9])


def test_history_and_progress(capsys):
    weights, history = fit_line(
        lr=lambda step: 0.1 / (1 + step),
        steps=5,
        every=2,
        held_out=([[1.0]], [[3.0]]),
        watch=lambda net: net([[1.0]]).item(),
        progress=True,
    )
    assert history.lr == [0.1 / n for n in range(1, 6)] and history.checked_at == [0, 2, 4, 5]
    assert_allclose(history.held_out, (np.array(history.watched) - 3) ** 2)
    assert history.watched[-1] == pytest.approx(weights.sum())
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[1] for line in lines] == ["2/5", "4/5", "5/5"]


def test_the_seed_alone_sets_the_order():
    first, again, other = (fit_line(steps=12, batch_size=1, seed=s)[1].loss for s in (0, 0, 1))
    assert again == first != other


@pytest.mark.parametrize("lr, steps", [(1.0, 100), (1e300, 100), (1e308, 1), (1e9, 1)])
def test_divergence_is_reported_once(lr, steps):
    with pytest.warns(RuntimeWarning, match="diverged") as caught:
        _, history = fit_line(lr=lr, steps=steps)
    assert history.diverged and len(caught) == 1 and len(history.loss) == len(history.lr) < 100


def test_a_target_that_does_not_fit_is_refused():
    for target in Y[:2], Y[:, 0]:
        with pytest.raises(ValueError, match=r"\(3, 1\)"):
            fit_line(target=target)


@pytest.mark.filterwarnings("error")
def test_range_test_blows_up_past_the_stability_limit_and_leaves_the_network_alone():
    net = nn.mlp([1, 1], init=0.0)
    history = nn.range_test(net, X, target=Y, loss=losses.squared_error, rule=optimizers.sgd)
    limit = 2 / np.linalg.eigvalsh(2 / 3 * np.array([[14, 6], [6, 3]])).max()
    assert history.diverged and history.lr[-1] > limit
    assert np.all(np.diff(history.loss)[np.array(history.lr[:-1]) < limit] < 0)
    assert_array_equal(net.params[0], 0)


def digits_accuracy(seed, *, activation="relu", noise=0.0, **settings):
    (x, y), (x_test, y_test) = datasets.split(*datasets.digits(), seed=seed)
    net = nn.mlp([64, 64, 10], activation=activation, seed=seed)
    target = datasets.flip_labels(y, rate=noise, seed=seed)
    nn.train(net, x, target=target, loss=losses.cross_entropy, lr=0.01, seed=seed, **settings)
    return np.mean(net(x_test).argmax(axis=1) == y_test)


@pytest.mark.parametrize("activation", ["relu", "prelu", "maxout", "swiglu"])
@pytest.mark.parametrize("rule", [optimizers.adam, optimizers.muon])
def test_learns_digits(activation, rule):
    assert digits_accuracy(0, activation=activation, rule=rule, steps=300) > 0.93


@pytest.mark.parametrize("seed", range(3))
def test_pumpout_resists_noisy_labels(seed):
    def reweight(values, step):
        return optimizers.pumpout(values, forget_rate=0.4 * min(1, step / 100))

    settings = {"noise": 0.4, "rule": optimizers.adam, "steps": 1200, "batch_size": 128}
    plain = digits_accuracy(seed, **settings)
    assert digits_accuracy(seed, reweight=reweight, **settings) > plain + 0.05


def test_attention_learns_to_fill_a_gap_from_another_position():
    tokens = np.repeat(np.arange(1, 6), 2).reshape(5, 2)
    hidden = tokens * [1, 0]
    rng = np.random.default_rng(0)
    net = nn.Sequential(
        nn.Embedding(6, 8, seed=rng),
        nn.Positions(2, 8, seed=rng),
        nn.Residual(nn.SelfAttention(8, seed=rng)),
        nn.Linear(8, 6, seed=rng),
    )
    nn.train(
        net,
        hidden,
        target=tokens,
        loss=losses.cross_entropy,
        rule=optimizers.adam,
        lr=0.02,
        steps=99,
    )
    assert_array_equal(net(hidden).argmax(axis=-1), tokens)
