"""Windows in which h is monotone in one coordinate v, x or z, at each value t of the other.

The products then cross at most once for each t. The crossing is approximated by a boundary that
follows the window's edge where h keeps its sign, and a polynomial elsewhere. If |h| <= threshold on
the boundary, it lies within threshold / slope of the crossing, and between them the products differ
by a relative error of about the threshold. The error is therefore quadratic in the threshold, so
the boundary needs only half the digits.
"""

from bisect import bisect_right
from functools import partial
from itertools import groupby, pairwise

from flint import arb, ctx, fmpq

from ..chebyshev import ChebyshevPolynomial
from ..extrema import find_max_index, select_upper_bound
from ..products import PlanePath, ProductBounds, create_path_flux
from ..quadrature import MomentAccumulator
from ..shapes import HALF, ONE, ZERO
from .boundaries import BoundaryAccumulator
from .edges import SignChanges, WindowEdge
from .proposals import PlaneLine, ZeroFinder, fit_curve
from .windows import DirectionalBounds, GridPoint, PlaneWindow

BOTTOM, TOP, INSIDE = range(3)
# One polynomial spans flows that differ by at most this factor.
MAX_VARIATION = 2**12
# Above the Lebesgue constant of any degree in use, up to 50,000 (Trefethen, Theorem 15.2).
LEBESGUE_BOUND = 8


class CrossingTracer:
    """Integrates one `window` whose `bounds` show h monotone in v. t is z if `t_is_z`, else x."""

    def __init__(
        self,
        window: PlaneWindow,
        moments: MomentAccumulator,
        bounds: DirectionalBounds,
        *,
        t_is_z: bool,
    ) -> None:
        self._window, self._moments, self._bounds = window, moments, bounds
        self._grid, self._t_is_z = window.grid, t_is_z
        x, self._y, z = window.ranges
        self._t, self._v = (z, x) if t_is_z else (x, z)
        self._margin = window.y.margin.min((window.x if t_is_z else window.z).margin).lower()
        self._steps = window.step_box if t_is_z else window.z.box
        self._budget = moments.compute_error_budget(self._steps) / 32
        self._margins = (self._margin, ZERO) if t_is_z else (ZERO, self._margin)
        # The counts of p and q that turn the flow below the boundary into that above it.
        count = bounds.sign if t_is_z else -bounds.sign
        self._counts = count, -count
        self._finder = ZeroFinder(window)
        self._limits = [
            self._grid.to_ball(end) + self._margin * offset
            for end, offset in zip(self._v + self._y, (-0.5, 0.5, -0.5, 0.5), strict=True)
        ]

    @staticmethod
    def from_window(window: PlaneWindow, moments: MomentAccumulator) -> "CrossingTracer | None":
        """A tracer in the direction where the slope of h varies least; None if not monotone."""
        choices = [(window.bound_at_fixed_z(), True), (window.bound_at_fixed_x(), False)]
        monotone = [choice for choice in choices if choice[0].sign]
        if not monotone:
            return None
        ratios = [bounds.min_slope / bounds.max_slope for bounds, _ in monotone]
        bounds, t_is_z = monotone[find_max_index(ratios)]
        return CrossingTracer(window, moments, bounds, t_is_z=t_is_z)

    def try_add_window(self, boundaries: BoundaryAccumulator) -> bool:
        """Account for the window. If it is too large to trace, change nothing and return False."""
        start, end = self._t
        product_bounds = self._window.bound_products_with_margins()
        threshold = self._choose_threshold(product_bounds, start, end)
        bottom = self._find_edge_signs(BOTTOM, threshold)
        top = None if bottom is None else self._find_edge_signs(TOP, threshold)
        if bottom is None or top is None:
            return False

        def classify_interval(ends: tuple[int, int]) -> int:
            is_increasing = self._bounds.sign > 0
            if _get_sign_after(bottom, ends[0]) == is_increasing:
                return BOTTOM
            return INSIDE if _get_sign_after(top, ends[0]) == is_increasing else TOP

        saved_totals, top_edge = self._moments.totals, self._get_side_points(TOP, start, end)[::-1]
        polylines = [top_edge]
        for side, run in groupby(
            pairwise(sorted({end, *(t for t, _ in bottom + top)})), classify_interval
        ):
            parts = list(run)
            if side != INSIDE:
                polylines[-1] = polylines[-1] + self._get_side_points(
                    side, parts[0][0], parts[-1][1]
                )
            elif arcs := self._integrate_arcs(parts[0][0], parts[-1][1]):
                for arc_start, arc_end in arcs:
                    polylines[-1:] = [*polylines[-1], arc_start], [arc_end]
            else:
                self._moments.totals = saved_totals
                return False
        for polyline in (*polylines[:-1], [*polylines[-1], top_edge[0]]):
            boundaries.add_polyline(polyline, *self._counts)
        boundaries.add_region(self._window.get_outline(), flow_is_p=self._bounds.sign > 0)
        self._add_boundary_error(product_bounds, start, end, threshold)
        return True

    def _choose_threshold(self, product_bounds: ProductBounds, start: int, end: int) -> arb:
        """A threshold that meets the budget and keeps the boundary within the margin."""
        max_threshold = (
            self._budget
            * self._bounds.min_slope
            / (product_bounds.max_flow * self._grid.to_ball(end - start))
        ).sqrt()
        return select_upper_bound(
            ONE / 8, (self._bounds.min_slope * self._margin / 4).lower(), max_threshold.mid()
        )

    def _add_boundary_error(
        self, product_bounds: ProductBounds, start: int, end: int, threshold: arb
    ) -> None:
        # Within 2 threshold / min_slope of the boundary, |p - q| < 2 max_flow * threshold.
        area = self._grid.to_ball(end - start) * 2 * threshold / self._bounds.min_slope
        self._moments.add_error(area * 2 * product_bounds.max_flow * threshold, self._steps)

    def _make_point(self, t: int, v: int) -> GridPoint:
        return (v, t) if self._t_is_z else (t, v)

    def _get_edge_coordinate(self, side: int, t: int) -> int:
        return (min if side == TOP else max)(self._v[side], self._y[side] - t)

    def _get_corners(self, side: int, start: int, end: int) -> list[int]:
        corner = self._y[side] - self._v[side]
        return [start, corner, end] if start < corner < end else [start, end]

    def _get_side_points(self, side: int, start: int, end: int) -> list[GridPoint]:
        return [
            self._make_point(t, self._get_edge_coordinate(side, t))
            for t in self._get_corners(side, start, end)
        ]

    def _find_edge_signs(self, side: int, threshold: arb) -> SignChanges | None:
        signs: SignChanges = []
        for start, end in pairwise(self._get_corners(side, *self._t)):
            first, last = self._get_side_points(side, start, end)
            if (result := WindowEdge(self._window, first, last, threshold).find_signs()) is None:
                return None
            signs += [(start + distance, positive) for distance, positive in result]
        return signs

    def _integrate_arcs(self, start: int, end: int) -> list[tuple[GridPoint, GridPoint]]:
        """Integrate along polynomials near the crossing. Return their ends, or [] on failure."""
        arcs, pending = [], [(start, end)]
        for _ in range(ctx.prec):
            self._moments.count_subdivision()
            start, end = pending.pop()
            if (arc := self._integrate_arc(start, end)) is not None:
                arcs.append(arc)
            else:
                pending += ((start + end) // 2, end), (start, (start + end) // 2)
            if not pending:
                return arcs
        return []

    def _integrate_arc(self, start: int, end: int) -> tuple[GridPoint, GridPoint] | None:
        to_ball = self._grid.to_ball
        t = ChebyshevPolynomial.from_endpoints(to_ball(start), to_ball(end))
        coefficients = self._propose_coefficients(t, start, end)
        if coefficients is None:
            return None
        first, last = sum(coefficients[::2]) - sum(coefficients[1::2]), sum(coefficients)
        path = self._make_path(t, ChebyshevPolynomial([*map(to_ball, coefficients)]))
        product_bounds = path.bound_products(*self._margins)
        threshold = self._choose_threshold(product_bounds, start, end)
        # With |h| <= threshold, a path that starts inside the margin cannot leave it.
        outside = max(
            self._get_edge_coordinate(BOTTOM, start) - first,
            first - self._get_edge_coordinate(TOP, start),
        )
        if not (
            to_ball(outside) < self._margin and _is_near_crossing(path, product_bounds, threshold)
        ):
            return None
        self._moments.integrate(partial(create_path_flux, path, *self._counts), fmpq(-1), fmpq(1))
        self._add_boundary_error(product_bounds, start, end, threshold)
        return self._make_point(start, first), self._make_point(end, last)

    def _make_path(self, t: ChebyshevPolynomial, v: ChebyshevPolynomial) -> PlanePath:
        return PlanePath(self._window.products, *((v, t) if self._t_is_z else (t, v)))

    def _propose_coefficients(
        self, t: ChebyshevPolynomial, start: int, end: int
    ) -> list[int] | None:
        """The coefficients on the grid of a polynomial that should follow the crossing."""

        def find_zero(tau: arb, initial_point: arb, tolerance: arb) -> arb:
            return self._finder.find_zero(self._get_line(t.evaluate(tau)), initial_point, tolerance)

        ends = []
        for at in (start, end):
            line = self._get_line(self._grid.to_ball(at))
            ends.append(
                self._finder.find_zero(line, (line.low + line.high) * HALF, self._margin / 1024)
            )
        chord = ChebyshevPolynomial.from_endpoints(*ends)
        product_bounds = self._make_path(t, chord).bound_products(*self._margins)
        if not product_bounds.max_flow < MAX_VARIATION * product_bounds.min_larger:
            return None
        tolerance = (
            self._choose_threshold(product_bounds, start, end)
            * product_bounds.min_larger
            / (64 * product_bounds.max_flow * self._bounds.max_slope)
        )
        noise = self._finder.estimate_noise(self._bounds.min_slope, abs(ends[0]) + abs(ends[1]))
        coefficients = fit_curve(find_zero, chord, tolerance.mid(), noise)
        return None if coefficients is None else [*map(self._grid.round_ball, coefficients)]

    def _get_line(self, t: arb) -> PlaneLine:
        """The line across the window at `t`, extended by half of the margin."""
        v_low, v_high, y_low, y_high = self._limits
        y_low, y_high = y_low - t, y_high - t
        ends = y_low if y_low > v_low else v_low, y_high if y_high < v_high else v_high
        return PlaneLine(ZERO, t, 1, 0, *ends) if self._t_is_z else PlaneLine(t, ZERO, 0, 1, *ends)


def _get_sign_after(signs: SignChanges, t: int) -> bool:
    return signs[bisect_right(signs, t, key=lambda sign: sign[0]) - 1][1]


def _is_near_crossing(path: PlanePath, product_bounds: ProductBounds, threshold: arb) -> bool:
    """Whether |h| <= threshold along all of `path`, by interpolating p - q."""
    budget = threshold * product_bounds.min_larger * HALF
    if not budget > 0 or (plan := path.plan_difference(budget / 2)) is None:
        return False
    return all(
        LEBESGUE_BOUND * abs(difference) + plan.error < budget
        for difference in path.sample_difference(plan.degree)
    )
