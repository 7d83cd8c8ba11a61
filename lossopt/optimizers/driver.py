"""Run any update rule, the library's or your own, and keep its state between steps."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from lossopt.inputs import Array, floats, matching
from lossopt.optimizers.layout import InPlace, detached, pieces
from lossopt.optimizers.rules import ELEMENTWISE, Rule

Rate: TypeAlias = float | Callable[[int], float]


class Optimizer:
    """Hold a rule's state for a list of arrays, and update them in place on `step(grads)`.

    `lr` is a number or a schedule: a function of the number of completed steps. So is any option
    whose default is a number, such as `beta`. A step that raises an error changes no parameter.

    >>> w = np.array([1.0, 2.0])
    >>> Optimizer(lambda w, g, *, lr: w - lr * g, [w], lr=0.5).step([[2.0, 2.0]])
    >>> w
    array([0., 1.])
    """

    def __init__(self, rule: Rule, params: Iterable[Array], *, lr: Rate, **options: Any) -> None:
        self.params = _updatable(params)
        self.lr, self.options, self.steps = lr, options, 0
        self._elementwise = rule in ELEMENTWISE
        self._update = inspect.unwrap(rule) if self._elementwise else _guarded(rule, options)
        arguments = inspect.signature(rule).parameters.values()
        self._numeric = {"lr"} | {a.name for a in arguments if isinstance(a.default, int | float)}
        cut = pieces(self.params) if self._elementwise else []
        self._pieces = [InPlace(self.params, piece) for piece in cut]
        self._states: list[tuple] = [()] * len(self._pieces or self.params)

    def step(self, grads: Iterable[Any]) -> None:
        """Take one step, given one gradient for each parameter."""
        take = self._step_in_pieces if self._elementwise else self._step_whole
        take(self._gradients(grads), self._current_options())
        self.steps += 1

    def _step_whole(self, grads: list[Array], options: dict[str, Any]) -> None:
        """Suits any rule. Nothing is written unless every call works."""
        calls = zip(self.params, grads, self._states)
        results = [self._update(w, g, *state, **options) for w, g, state in calls]
        for w, result in zip(self.params, results):
            w[...] = result[0]
        self._states = [result[1:] for result in results]

    def _step_in_pieces(self, grads: list[Array], options: dict[str, Any]) -> None:
        if len(self._pieces) > 1:  # writing one piece must not change the next one's gradient
            grads = detached(grads, self.params)
        for i, w in enumerate(self._pieces):
            result = self._update(w, w.piece.of(grads), *self._states[i], **options)
            self._states[i] = result[1:] if result else ()

    @property
    def state(self) -> list[tuple]:
        """The rule's state for each parameter, such as Adam's (m, v, t); () before any step."""
        if not self._elementwise:
            return list(self._states)
        slots = [self._gather(parts) for parts in zip(*self._states)]
        return [tuple(slot[i] for slot in slots) for i in range(len(self.params))]

    def _gather(self, parts: tuple) -> list:
        """One part of the state for each parameter, put together from that of each piece."""
        if type(parts[0]) is int:
            return [parts[0]] * len(self.params)
        arrays = [np.empty_like(w) for w in self.params]
        for w, part in zip(self._pieces, parts):
            for place, values in w.piece.spread(part, arrays):
                place[...] = values
        return arrays

    def _gradients(self, grads: Iterable[Any]) -> list[Array]:
        grads = list(grads)
        if len(grads) != len(self.params):
            raise ValueError(f"got {len(grads)} gradients for {len(self.params)} parameters")
        for i, (w, g) in enumerate(zip(self.params, grads)):
            if type(g) is not np.ndarray or g.dtype is not w.dtype or g.shape != w.shape:
                grads[i] = matching(w, g, f"gradient {i}")[1]
        return grads

    def _current_options(self) -> dict[str, Any]:
        options = {"lr": self.lr, **self.options}
        for name, value in options.items():
            if callable(value) and name in self._numeric:
                value = value(self.steps)
            # Plain numbers only: a NumPy float64 would turn float32 state into float64.
            options[name] = float(value) if self._elementwise or name == "lr" else value
        return options


def trajectory(
    rule: Rule, surface: Callable, start: Any, *, lr: Rate, steps: int, **options: Any
) -> Array:
    """The `steps + 1` points that `rule` visits, where `surface(w)` gives `(value, grad)`.

    >>> trajectory(lambda w, g, *, lr: w - lr * g, lambda w: (w**2, 2 * w), 8, lr=0.25, steps=3)
    array([8., 4., 2., 1.])
    """
    w = floats(start).copy()
    optimizer = Optimizer(rule, [w], lr=lr, **options)
    path = [w.copy()]
    for _ in range(steps):
        optimizer.step([surface(w)[1]])
        path.append(w.copy())
    return np.array(path)


def _updatable(params: Iterable[Array]) -> list[Array]:
    if isinstance(params, np.ndarray):
        raise TypeError("params is a list of arrays: write [w] for a single one")
    params = list(params)
    if not params or not all(np.size(w) for w in params):
        raise ValueError("params is empty, or holds an empty array")
    if len({id(w) for w in params}) < len(params):
        raise ValueError("params holds an array twice: list it once, and add up its gradients")
    for i, w in enumerate(params):
        if not (isinstance(w, np.ndarray) and w.dtype.char in "fd" and w.flags.writeable):
            raise TypeError(
                f"parameter {i} cannot be updated in place: it must be a writeable array of "
                "float32 or float64, such as np.array(w, dtype=float)"
            )
    return params


def _guarded(rule: Rule, options: dict[str, Any]) -> Rule:
    """Wrap an unknown rule: it works on copies, and its result is checked against its signature."""
    name = getattr(rule, "__name__", "the rule")
    arguments = list(inspect.signature(rule).parameters.values())[2:]
    open_ended = any(a.kind is a.VAR_POSITIONAL for a in arguments)
    states = []
    for a in arguments:  # the state is whatever comes between g and the options
        if a.name in ("lr", *options) or a.kind > a.POSITIONAL_OR_KEYWORD:
            break
        states.append(a)
    start = [0.0 if a.default is a.empty else a.default for a in states]
    wanted = f"({', '.join(['w', *(a.name for a in states)])})" if states else "the new w"

    def update(w: Array, g: Array, *state: Any, **options: Any) -> tuple:
        result = rule(w.copy(), g.copy(), *(state or start), **options)
        several = isinstance(result, tuple) or (states and isinstance(result, list))
        values = tuple(result) if several else (result,)
        if result is None or (len(values) != 1 + len(states) and not open_ended):
            got = "None" if result is None else f"{len(values)} value(s)"
            raise TypeError(f"{name} must return {wanted}, but it returned {got}")
        new = np.asarray(values[0])
        if new.dtype.kind not in "fiu" or new.shape != w.shape:
            raise ValueError(
                f"{name} must return {wanted}, where w holds numbers and has shape {w.shape}, "
                f"but it returned {new.dtype} of shape {new.shape}"
            )
        return new, *values[1:]

    return update
