"""Ridge-penalised logistic and Cox regression, by one limited-memory quasi-Newton method."""

from typing import Any, NamedTuple

import numpy as np

from steinermark.core.arrays import Floats, Ints
from steinermark.core.kernels import kernel, step
from steinermark.core.lanes import load, repeat, store, sum_of

_LANES = 8
_MEMORY = 8
_TOLERANCE = 3e-5
"""Once the gradient has shrunk to this share, one more step ends the search. That step needs no reading of `x`."""
_MOST_STEPS = 300
_LONGEST_STEP = 100.0
_SHORTEST_STEP = 1e-12

Rows = tuple[Floats, Floats, Floats, Floats]


@step
def _logistic_loss(eta: Floats, event: Floats, slope: Floats) -> float:
    loss = 0.0
    for i in range(len(eta)):
        tail = np.exp(-abs(eta[i]))
        loss += max(eta[i], 0.0) - event[i] * eta[i] + np.log1p(tail)
        slope[i] = (1.0 if eta[i] > 0 else tail) / (1 + tail) - event[i]
    return loss


@step
def _cox_loss(eta: Floats, event: Floats, order: Ints, deaths: Floats, slope: Floats, steps: Floats) -> float:
    """Breslow's partial likelihood. `order` runs from last to first; `deaths` stands at the end of each tie."""
    shift, loss, at_risk, hazard = -np.inf, 0.0, 0.0, 0.0
    for value in eta:
        shift = max(shift, value)
    for position, i in enumerate(order):
        slope[i] = np.exp(eta[i] - shift)
        at_risk += slope[i]
        steps[position] = deaths[position] / at_risk
        loss -= event[i] * (eta[i] - shift)
        if deaths[position] > 0:
            loss += deaths[position] * np.log(at_risk)
    for position in range(len(order) - 1, -1, -1):
        hazard += steps[position]
        slope[order[position]] = slope[order[position]] * hazard - event[order[position]]
    return loss


@step
def _add(target: Floats, factor: float | np.float32, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@step
def _set(target: Floats, factor: np.float32, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = factor * source[i]


@step
def _dot(a: Floats, b: Floats, n: int) -> float:
    """Return the product of the first n entries."""
    whole = n - n % _LANES
    sums = repeat(a.dtype.type(0), _LANES)
    for i in range(0, whole, _LANES):
        sums += load(a, i, _LANES) * load(b, i, _LANES)
    total = np.float64(sum_of(sums))
    for i in range(whole, n):
        total += a[i] * b[i]
    return total


class History(NamedTuple):
    """The last moves, and the turns of the gradient that they caused. Move number `k` is in row `k % _MEMORY`."""

    moves: Floats
    turns: Floats
    curvature: Floats
    share: Floats
    """Room for a number for each."""


@step
def _quasi_newton_step(history: History, taken: int, size: int, least_scale: float, direction: Floats) -> None:
    """Turn the steepest direction into that of L-BFGS."""
    moves, turns, curvature, share = history
    oldest = max(taken - _MEMORY, 0)
    newest = (taken - 1) % _MEMORY
    for age in range(taken - 1, oldest - 1, -1):
        k = age % _MEMORY
        share[k] = _dot(moves[k], direction, size) / curvature[k]
        _add(direction, np.float32(-share[k]), turns[k])
    scale = max(curvature[newest] / _dot(turns[newest], turns[newest], size), least_scale)
    _set(direction, np.float32(scale), direction)
    for age in range(oldest, taken):
        k = age % _MEMORY
        _add(direction, np.float32(share[k] - _dot(turns[k], direction, size) / curvature[k]), moves[k])


class Problem(NamedTuple):
    """Minimise the loss plus ridge / 2 times the squared weights of `(x - mean) * factor`.

    A vector holds an entry for each feature, one for the intercept, and then the scores that those give the patients.
    Sums of vectors so carry their scores along, and only a new gradient needs a reading of `x`.
    """

    x: Floats
    """Features by patients, of whom the first `len(event)` are read. Single precision halves the time to read it."""
    mean: Floats
    factor: Floats
    ridge: float
    event: Floats
    order: Ints
    """The patients from last to first for Cox's loss; empty for the logistic one."""
    deaths: Floats
    constant: float
    """The feature whose weight, the last and unpenalised one, is the intercept."""


@step
def _loss(problem: Problem, eta: Floats, slope: Floats, steps: Floats) -> float:
    """Return the loss at the patients' scores, and write its derivatives to `slope`."""
    if len(problem.order) == 0:
        return _logistic_loss(eta, problem.event, slope)
    return _cox_loss(eta, problem.event, problem.order, problem.deaths, slope, steps)


@step
def _four_rows(x: Floats, first: int, quarter: int) -> Rows:
    """Return a row of each quarter of `x`, so that memory is read in four long runs. The last row pads."""
    last = len(x) - 1
    a, b, c, d = first, first + quarter, first + 2 * quarter, first + 3 * quarter
    return x[min(a, last)], x[min(b, last)], x[min(c, last)], x[min(d, last)]


@step
def _sweep(new: Rows, slope: Floats, old: Rows, weights: Floats, scores: Floats) -> tuple[float, float, float, float]:
    """Return the new rows' products with the slope. While they arrive from memory, add the old rows to the scores."""
    whole = len(slope) - len(slope) % _LANES
    a = b = c = d = repeat(np.float32(0), _LANES)
    of_a, of_b = repeat(weights[0], _LANES), repeat(weights[1], _LANES)
    of_c, of_d = repeat(weights[2], _LANES), repeat(weights[3], _LANES)
    for i in range(0, whole, _LANES):
        own = load(slope, i, _LANES)
        a += own * load(new[0], i, _LANES)
        b += own * load(new[1], i, _LANES)
        c += own * load(new[2], i, _LANES)
        d += own * load(new[3], i, _LANES)
        first = of_a * load(old[0], i, _LANES) + of_b * load(old[1], i, _LANES)
        second = of_c * load(old[2], i, _LANES) + of_d * load(old[3], i, _LANES)
        store(scores, i, load(scores, i, _LANES) + (first + second))
    along_a, along_b, along_c, along_d = sum_of(a), sum_of(b), sum_of(c), sum_of(d)
    for i in range(np.uint64(whole), np.uint64(len(slope))):
        along_a += slope[i] * new[0][i]
        along_b += slope[i] * new[1][i]
        along_c += slope[i] * new[2][i]
        along_d += slope[i] * new[3][i]
        scores[i] += weights[0] * old[0][i] + weights[1] * old[1][i] + weights[2] * old[2][i] + weights[3] * old[3][i]
    return along_a, along_b, along_c, along_d


@step
def _gradient(problem: Problem, u: Floats, slope: Floats, room: Floats, gradient: Floats) -> None:
    """Write the gradient with its scores. Four features at a time give both, so `x` is read from memory once."""
    p = len(problem.x)
    weights = room[:4]
    single = room[4:]
    scores = gradient[p + 1 :]
    total = 0.0
    for i in range(len(slope)):
        total += slope[i]
        single[i] = slope[i]
        scores[i] = 0
    gradient[p] = total * problem.constant
    intercept = gradient[p] * problem.constant
    weights[:] = 0
    quarter = (p + 3) // 4
    old = _four_rows(problem.x, 0, quarter)
    for first in range(quarter + 1):
        new = _four_rows(problem.x, first, quarter)
        along = _sweep(new, single, old, weights, scores)
        old = new
        for k in range(4):
            j = np.uint64(first + k * quarter)
            weights[k] = 0
            if first < quarter and j < p:
                gradient[j] = (along[k] - total * problem.mean[j]) * problem.factor[j] + problem.ridge * u[j]
                weights[k] = gradient[j] * problem.factor[j]
                intercept -= weights[k] * problem.mean[j]
    for i in range(len(scores)):
        scores[i] += intercept


@step
def _line_search(
    problem: Problem, u: Floats, direction: Floats, slope: Floats, loss: float, steps: Floats
) -> tuple[float, float]:
    """Move `u` along the direction, and return the step's length and the new loss. `slope` follows.

    A secant lands near the line's lowest point, which saves far more reading of `x` than it costs.
    """
    p = len(problem.x)
    eta = u[p + 1 :]
    change = direction[p + 1 :]
    across = problem.ridge * _dot(u, direction, p)
    squared = problem.ridge * _dot(direction, direction, p)
    descent = _dot(slope, change, len(slope)) + across
    _add(eta, 1.0, change)
    _loss(problem, eta, slope, steps)
    bend = _dot(slope, change, len(slope)) + across + squared - descent
    length = min(-descent / bend, _LONGEST_STEP) if bend > 0 and descent < 0 else 1.0
    _add(eta, length - 1, change)
    while True:
        value = _loss(problem, eta, slope, steps)
        rise = value - loss + length * across + length**2 * squared / 2
        if rise <= 1e-4 * length * descent or length < _SHORTEST_STEP:
            _add(u[: p + 1], length, direction)
            return length, value
        length /= 2
        _add(eta, -length, change)


def minimise(problem: Problem) -> tuple[Floats, float, Floats]:
    """Return the weights and intercept for `x` itself, and its scores. Each step reads `x` once."""
    return _minimise(*problem)  # Numba is slow to find the type of a named tuple.


@kernel
def _minimise(*parts: Any) -> tuple[Floats, float, Floats]:
    problem = Problem(*parts)
    p = len(problem.x)
    n = len(problem.event)
    u = np.zeros(p + 1 + n)
    gradient = np.empty(len(u), dtype=np.float32)
    direction = np.empty_like(gradient)
    moves = np.empty((_MEMORY, len(u)), dtype=np.float32)
    history = History(moves, np.empty_like(moves), np.empty(_MEMORY), np.empty(_MEMORY))
    slope = np.empty(n)
    steps = np.empty(n)
    room = np.empty(4 + n, dtype=np.float32)
    loss = _loss(problem, u[p + 1 :], slope, steps)
    _gradient(problem, u, slope, room, gradient)
    enough = _TOLERANCE**2 * _dot(gradient, gradient, p + 1)
    least_scale = 1 / (problem.ridge + n / 4)  # Most directions curve no more than a single feature does.
    _set(direction, np.float32(-least_scale / 2), gradient)
    for taken in range(_MOST_STEPS):
        steepness = _dot(gradient, gradient, p + 1)
        if steepness == 0:
            break
        length, loss = _line_search(problem, u, direction.astype(np.float64), slope, loss, steps)
        if steepness <= enough:
            break
        k = taken % _MEMORY
        _set(history.moves[k], np.float32(length), direction)
        _set(history.turns[k], np.float32(-1), gradient)
        _gradient(problem, u, slope, room, gradient)
        _add(history.turns[k], np.float32(1), gradient)
        history.curvature[k] = _dot(history.moves[k], history.turns[k], p + 1)
        if history.curvature[k] <= 0 or length < _SHORTEST_STEP:  # rounding has taken over
            break
        _set(direction, np.float32(-1), gradient)
        _quasi_newton_step(history, taken + 1, p + 1, least_scale, direction)
    weights = u[:p] * problem.factor
    return weights, u[p] * problem.constant - _dot(problem.mean, weights, p), u[p + 1 :]
