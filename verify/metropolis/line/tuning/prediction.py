"""Chooses where, and how accurately, to evaluate next near a smooth maximum.

Nothing here is trusted: a wrong prediction only costs more evaluations.
"""

import math
from functools import reduce
from operator import mul
from typing import Any, NamedTuple

from flint import arb, arb_poly, fmpq

from verify.exact import lower_bound

from ..chebyshev import estimate_log2
from .piecewise import find_dyadic_between

MAX_NODE_COUNT = 8
# The midpoint of a value is usually this many bits more accurate than the requested error.
MIDPOINT_BITS = 8
# The same, compared with its radius.
RADIUS_BITS = 6
_NEWTON_STEPS = 8


class _Prediction(NamedTuple):
    """An approximate maximiser."""

    point: fmpq
    accuracy_bits: float
    """Its expected relative accuracy."""
    curvature: arb
    """An estimate of f'' there."""


def plan_pair(
    values: dict[fmpq, arb], low: fmpq, high: fmpq, max_curvature: arb, bits: int
) -> tuple[list[fmpq], int] | None:
    """Two close points near the maximiser in [low, high], and the bits that their values need.

    Each pair gives a slope, which more than doubles the accuracy of the prediction from `values`.
    The last pair certifies `bits` bits, given `max_curvature` < 0, from values with twice as many.
    Returns None if the prediction is no better than the interval.
    """
    nodes = sorted(values, key=lambda point: abs(2 * point - low - high))[:MAX_NODE_COUNT]
    predictions = (
        _predict_maximiser(nodes[:count], values, low, high) for count in range(3, len(nodes) + 1)
    )
    prediction = max(filter(None, predictions), key=lambda p: p.accuracy_bits, default=None)
    width_bits = estimate_log2(high / (high - low))
    if prediction is None or prediction.accuracy_bits < width_bits + 1:
        return None
    point, known_bits, curvature = prediction
    size = values[nodes[0]] / point**2
    goal_bits = bits + 3 + max(0, estimate_log2(curvature / max_curvature))
    if known_bits >= goal_bits:
        spacing_bits = bits + 2.0
        value_bits = 2 * spacing_bits + estimate_log2(size / max_curvature)
    else:
        goal_bits += 4
        spacing_bits = max(width_bits + 1, min(known_bits, goal_bits / 2))
        slope_bits = min(goal_bits, 2.6 * known_bits + 4)
        # The next prediction also interpolates this pair, and has about 5 times the bits.
        value_bits = max(spacing_bits + slope_bits, min(goal_bits + 6, 5 * known_bits))
        value_bits += estimate_log2(size / curvature) - MIDPOINT_BITS
    step = min(fmpq(2) ** math.floor(estimate_log2(point) - spacing_bits), (high - low) / 2)
    first = min(max(low, point - step / 2), high - 2 * step)
    first = find_dyadic_between(first, first + step / 64)
    return [first, first + step], math.ceil(value_bits)


def _predict_maximiser(
    points: list[fmpq], values: dict[fmpq, arb], low: fmpq, high: fmpq
) -> _Prediction | None:
    """Maximise the interpolant of `values` at `points`; None if it has no maximum in range."""
    centre = (low + high) / 2
    nodes = [arb(point / centre - 1) for point in points]

    def fit_derivative(heights: list[arb]) -> Any:
        return arb_poly.interpolate(nodes, heights, "newton").derivative()

    first = fit_derivative([values[point].mid() for point in points])
    second, offset = first.derivative(), arb(0)
    for _ in range(_NEWTON_STEPS):
        offset = (offset - first(offset) / second(offset)).mid()
    if not (second(offset) < 0 and abs(offset) * centre < (high - low) / 2):
        return None
    # The error of the interpolant is about a constant times the product of the distances.
    distances = [abs(node - offset) for node in nodes]
    products = (reduce(mul, distances[:k] + distances[k + 1 :]) for k in range(len(nodes)))
    error = sum((2 * product for product in products), arb(0))
    for index, point in enumerate(points):
        weight = fit_derivative([arb(int(k == index)) for k in range(len(nodes))])(offset)
        error += abs(weight * values[point].rad() / second(offset)) / 2**RADIUS_BITS
    point = centre * (1 + lower_bound(offset))
    return _Prediction(point, -estimate_log2(error), (second(offset) / centre**2).mid())
