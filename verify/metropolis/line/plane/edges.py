"""The sign of h along an edge of a window, wherever |h| exceeds a threshold."""

from itertools import pairwise
from typing import Any

from flint import arb, fmpq, fmpz_poly

from verify.exact import lower_bound

from ..chebyshev import ChebyshevPolynomial, interpolate
from ..products import PlanePath
from ..shapes import HALF, ZERO
from .proposals import PlaneLine, ZeroFinder
from .windows import DirectionalBounds, GridPoint, PlaneWindow

MAX_BISECTIONS = 64
# If h may deviate from its chord by more than this, smaller windows are less work.
MAX_CHORD_DEVIATION = 256

SignChanges = list[tuple[int, bool]]
"""From each distance on, whether h is positive. Where that is wrong, |h| <= threshold."""


class WindowEdge:
    """The edge from the corner `start` to `end`. Distances are in z, or in x if z is fixed."""

    def __init__(
        self, window: PlaneWindow, start: GridPoint, end: GridPoint, threshold: arb
    ) -> None:
        self._products, self._grid, self._threshold = window.products, window.grid, threshold
        self._window, self._corner = window, start
        self._length = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
        self._start = [self._grid.to_ball(index) for index in start]
        self._direction = dx, dz = [
            (b - a) // self._length for a, b in zip(start, end, strict=True)
        ]
        self._bounds: DirectionalBounds = (
            window.bound_at_fixed_x()
            if not dx
            else window.bound_at_fixed_y()
            if dz
            else window.bound_at_fixed_z()
        )

    def find_signs(self) -> SignChanges | None:
        """The sign changes of h, or None if the edge is too long to determine them."""
        length = self._grid.to_ball(self._length)
        deviation = self._bounds.max_curvature * length * length
        if not (self._bounds.sign or deviation < MAX_CHORD_DEVIATION):
            return None
        return self._find_signs_by_bisection() or self._find_signs_by_polynomial()

    def _evaluate(self, distance: int) -> arb:
        (x, z), (dx, dz) = self._corner, self._direction
        return self._window.evaluate_log_ratio(x + dx * distance, z + dz * distance)

    def _find_signs_by_bisection(self) -> SignChanges | None:
        signs: SignChanges = []
        pending = [(0, self._length, self._evaluate(0), self._evaluate(self._length))]
        for _ in range(MAX_BISECTIONS):
            low, high, at_low, at_high = pending.pop()
            length = self._grid.to_ball(high - low)
            # h is within a quarter of this of its chord, and monotone if it changes by more.
            deviation = self._bounds.max_curvature * length * length * HALF
            monotone = self._bounds.sign or abs(at_high - at_low) > deviation
            allowance = self._threshold - (ZERO if monotone else deviation / 4)
            is_positive = at_low > -allowance and at_high > -allowance
            if is_positive or (at_low < allowance and at_high < allowance):
                signs.append((low, is_positive))
            elif monotone and (root := self._find_root(low, high, at_low, at_high)) is not None:
                signs += (low, at_low > 0), (root, at_high > 0)
            else:
                middle = (low + high) // 2
                at_middle = self._evaluate(middle)
                pending += (middle, high, at_middle, at_high), (low, middle, at_low, at_middle)
            if not pending:
                return signs
        return None

    def _find_root(self, low: int, high: int, at_low: arb, at_high: arb) -> int | None:
        if not at_low * at_high < 0:
            return None
        start, end = self._grid.to_ball(low).mid(), self._grid.to_ball(high).mid()
        initial_point = start + (end - start) * at_low / (at_low - at_high)
        tolerance = self._threshold / (2 * self._bounds.max_slope)
        (x, z), (dx, dz) = self._start, self._direction
        line = PlaneLine(x, z, dx, dz, start, end)
        approximation = ZeroFinder(self._window).find_zero(line, initial_point, tolerance)
        root = self._round_distance(approximation, low, high)
        return root if abs(self._evaluate(root)) < self._threshold else None

    def _round_distance(self, distance: arb, low: int, high: int) -> int:
        return min(max(low, self._grid.round_ball(distance)), high)

    def _find_signs_by_polynomial(self) -> SignChanges | None:
        """For a crossing nearly parallel to the edge: the signs of an interpolant of p - q."""
        length = self._grid.to_ball(self._length)
        lines = zip(self._start, self._direction, strict=True)
        path = PlanePath(
            self._products,
            *(ChebyshevPolynomial.from_endpoints(at, at + step * length) for at, step in lines),
        )
        # Where p and q are this close, |h| <= threshold.
        budget = (self._threshold * path.bound_products().min_larger * HALF).lower()
        if not budget > 0 or (plan := path.plan_difference(budget / 4)) is None:
            return None
        coefficients = interpolate(path.sample_difference(plan.degree))
        unit = (budget / (8 * len(coefficients))).mid()
        integer_coefficients = [lower_bound(entry / unit).floor() for entry in coefficients]
        error = plan.error + sum(
            abs(entry - unit * k)
            for entry, k in zip(coefficients, integer_coefficients, strict=True)
        )
        terms = (fmpz_poly.chebyshev_t(degree) * k for degree, k in enumerate(integer_coefficients))
        polynomial: Any = sum(terms, fmpz_poly())
        roots = [root.real for root, _ in polynomial.complex_roots() if root.imag == 0]
        inside = [(root + 1) * HALF * length for root in roots if not abs(root) > 1]
        cuts = [self._round_distance(root, 0, self._length) for root in inside]
        # Between a root and its cut the polynomial is small, by Markov's inequality.
        max_derivative = (
            unit
            * sum(abs(k) * degree**2 for degree, k in enumerate(integer_coefficients))
            * 2
            / length
        )
        displacement = sum(
            abs(root - self._grid.to_ball(cut)) for root, cut in zip(inside, cuts, strict=True)
        )
        if not error + 2 * max_derivative * displacement < budget:
            return None
        return [
            (low, polynomial(fmpq(low + high, self._length) - 1) > 0)
            for low, high in pairwise(sorted({0, self._length, *cuts}))
        ]
