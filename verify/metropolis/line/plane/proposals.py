"""Approximate zeros of h in a window: points on a line, and polynomial curves.

Nothing here is trusted: the caller checks every proposal in ball arithmetic. Floats do most of the
search, because they are several times faster than balls.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from flint import arb, ctx

from ..chebyshev import ChebyshevPolynomial, estimate_log2, get_chebyshev_points, interpolate
from .windows import PlaneWindow

MAX_NEWTON_STEPS = 60
# The relative error of a float after a few operations.
FLOAT_ERROR = 2.0**-51
# Floats are used where their error in h is below this.
MAX_FLOAT_ERROR = 2.0**-24
# Past this many scales from 0, a square may overflow.
MAX_FLOAT_DISTANCE = 1e100
# Degrees are multiples of this, so that few interpolation tables are built.
DEGREE_STEP = 4


class PlaneLine(NamedTuple):
    """The points (x + v dx, z + v dz) for v from `low` to `high`."""

    x: arb
    z: arb
    dx: int
    dz: int
    low: arb
    high: arb


class ZeroFinder:
    """Finds zeros of h along lines in `window` on which it is monotone."""

    def __init__(self, window: PlaneWindow) -> None:
        self._products = products = window.products
        size = products.source.max_offset + products.forward.max_offset + 4
        for part in (window.x, window.y, window.z):
            distance = abs(float(part.box.low)) + abs(float(part.box.high))
            is_in_range = distance < MAX_FLOAT_DISTANCE * float(products.min_scale)
            size += abs(float(part.maximum)) + abs(float(part.slope)) * distance
            size += 0 if is_in_range else math.inf
        self._float_error = FLOAT_ERROR * size

    def find_zero(self, line: PlaneLine, initial_point: arb, tolerance: arb) -> arb:
        """The v at which h is 0 on `line`, as an exact number within about `tolerance`."""
        x, z, dx, dz, low, high = line
        if self._float_error < MAX_FLOAT_ERROR:
            evaluate = self._products.approximate_with_gradient
            float_line = float(x), float(z), dx, dz, float(low), float(high)
            limit = float(tolerance)
            v, slope = _solve(evaluate, float, float_line, initial_point, limit, self._float_error)
            noise = self._float_error / abs(slope) + FLOAT_ERROR * abs(v) if slope else math.inf
            initial_point = arb(v)
            if noise < limit:
                return initial_point
            if slope:
                h = self._products.evaluate_log_ratio(
                    x + initial_point * dx, z + initial_point * dz
                )
                step: arb = h / slope
                initial_point = (initial_point - step).mid()
                # The slope has about the relative error of the float zero.
                if 16 * noise * abs(float(step)) < limit * (float_line[5] - float_line[4]):
                    return initial_point
        ball_line = x, z, dx, dz, low.mid(), high.mid()
        zero: arb = _solve(
            self._products.evaluate_with_gradient, arb.mid, ball_line, initial_point, tolerance, 0
        )[0]
        return zero

    def estimate_noise(self, min_slope: arb, position: arb) -> arb:
        """The least tolerance that floats meet for a zero near `position`, or 0 if not in use."""
        if not self._float_error < MAX_FLOAT_ERROR:
            return arb(0)
        noise: arb = 2 * self._float_error / min_slope + 4 * FLOAT_ERROR * abs(position)
        return noise.mid()


def _solve(
    evaluate: Callable[[Any, Any], tuple[Any, Any, Any]],
    round_number: Callable[[Any], Any],
    line: tuple[Any, ...],
    initial_point: arb,
    tolerance: Any,
    value_error: float,
) -> tuple[Any, Any]:
    """Newton's method in floats or in balls. Returns v and the slope, which is 0 on failure."""
    x, z, dx, dz, low, high = line
    v, previous_size = round_number(initial_point), 0
    v = high if v > high else v if v > low else low
    for _ in range(MAX_NEWTON_STEPS):
        h, x_slope, z_slope = evaluate(x + v * dx, z + v * dz)
        if (slope := x_slope * dx + z_slope * dz) == 0:
            break
        step = round_number(h / slope)
        low, high = (low, v) if step > 0 else (v, high)
        v, size = round_number(v - step), abs(step)
        if size < tolerance or abs(h) < value_error:
            return v, slope
        if not low <= v <= high:
            v, size = round_number((low + high) / 2), 0
        elif 4 * size * size * size < tolerance * previous_size * previous_size:
            # Convergence is quadratic, so the next step would be below the tolerance.
            return v, slope
        previous_size = size
    return v, 0


def fit_curve(
    find_zero: Callable[[arb, arb, arb], arb],
    initial_curve: ChebyshevPolynomial,
    tolerance: arb,
    noise: arb,
) -> list[arb] | None:
    """Chebyshev coefficients within about `tolerance` of a curve; None if it needs a high degree.

    `find_zero` maps a parameter, an initial point and a tolerance to a point of the curve. The
    degree is chosen from points with the tolerance `noise` if that is greater, as they cost less.
    """
    curve, degree = initial_curve, DEGREE_STEP
    limit = noise if noise > tolerance else tolerance
    zeros: list[arb] = []
    while True:
        zeros = [
            zeros[k // 2] if zeros and k % 2 == 0 else find_zero(tau, curve.evaluate(tau), limit)
            for k, tau in enumerate(get_chebyshev_points(degree))
        ]
        coefficients = [entry.mid() for entry in interpolate(zeros)]
        tail = abs(coefficients[-1]) + abs(coefficients[-2])
        if tail < tolerance and limit is tolerance:
            break
        curve = ChebyshevPolynomial(coefficients)
        if limit is not tolerance and tail < 4 * limit:
            limit, zeros = tolerance, []
        elif degree == DEGREE_STEP:
            degree *= 2
        else:
            # The coefficients fall about geometrically.
            size = sum(map(abs, coefficients[1:]), tolerance)
            decay = max(estimate_log2(size / tail), 0.01) / (degree - 2)
            required_degree = degree + max(1, estimate_log2(tail / tolerance) / decay)
            if not required_degree <= ctx.prec // 4 + 8:
                return None
            degree = DEGREE_STEP * math.ceil(required_degree / DEGREE_STEP + 0.25)
            limit, zeros = tolerance, []
    while len(coefficients) > 2 and abs(coefficients[-1]) < tolerance / 4:
        coefficients.pop()
    return coefficients
