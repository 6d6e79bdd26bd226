"""Windows, and bounds on h over them.

A window is the hexagon in which x, y = x + z and z each lie in an interval.
"""

from typing import NamedTuple

from flint import arb

from ..extrema import (
    POSITIVE_INFINITY,
    bound_product,
    find_max_index,
    select_enclosure,
    select_lower_bound,
    select_upper_bound,
)
from ..products import FlowProducts, ProductBounds
from ..shapes import HALF, ComplexBox
from .intervals import IntervalNode

GridPoint = tuple[int, int]
"""The grid indices of x and z."""


class DirectionalBounds(NamedTuple):
    """Bounds on the derivatives of h in one direction."""

    sign: int
    """Of the first derivative, or 0 if it may vanish."""
    min_slope: arb
    max_slope: arb
    """Bounds on the absolute value of the first derivative."""
    max_curvature: arb
    """An upper bound on that of the second."""

    @staticmethod
    def from_derivatives(first: arb, second: arb) -> "DirectionalBounds":
        """From enclosures of the `first` and `second` derivatives."""
        sign = 1 if first > 0 else -1 if first < 0 else 0
        return DirectionalBounds(sign, first.abs_lower(), first.abs_upper(), second.abs_upper())


def create_windows(
    products: FlowProducts, x: IntervalNode, y: IntervalNode, z: IntervalNode
) -> list["PlaneWindow"]:
    """The window of the intervals `x`, `y` and `z` in a list, which is empty if the window is."""
    is_empty = y.low >= x.high + z.high or x.low + z.low >= y.high
    return [] if is_empty else [PlaneWindow(products, x, y, z)]


class PlaneWindow:
    """A nonempty window. `ranges` are its projections on x, y and z, as grid indices."""

    def __init__(
        self, products: FlowProducts, x: IntervalNode, y: IntervalNode, z: IntervalNode
    ) -> None:
        self.products, self.grid = products, x.grid
        self.ranges = x_range, y_range, z_range = (
            (max(x.low, y.low - z.high), min(x.high, y.high - z.low)),
            (max(y.low, x.low + z.low), min(y.high, x.high + z.high)),
            (max(z.low, y.low - x.high), min(z.high, y.high - x.low)),
        )
        self.nodes = x, y, z = (
            x.find_descendant(*x_range),
            y.find_descendant(*y_range),
            z.find_descendant(*z_range),
        )
        self.x, self.y, self.z = x.enclosure, y.enclosure, z.enclosure
        # Then the mean value theorem applies from x to y, and captures cancellation for small z.
        self._is_connected = x.function is y.function and y.low <= x.high

    def get_outline(self) -> list[GridPoint]:
        """The corners anticlockwise, with the first repeated at the end."""
        (x0, x1), (y0, y1), (z0, z1) = self.ranges
        bottom, top = [(y0 - z0, z0), (x1, z0)], [(y1 - z1, z1), (x0, z1)]
        return [*bottom, (x1, y1 - x1), *top, (x0, y0 - x0), bottom[0]]

    def bound_area(self) -> arb:
        """An upper bound on the area: the product of any two of the three lengths is one."""
        shortest, second, _ = sorted([high - low for low, high in self.ranges])
        return self.grid.to_ball(shortest) * self.grid.to_ball(second)

    @property
    def step_box(self) -> ComplexBox:
        """The range of z."""
        return ComplexBox.from_interval(*map(self.grid.to_ball, self.ranges[2]))

    def evaluate_log_ratio(self, x: int, z: int) -> arb:
        """h at the grid indices `x` and `z`."""
        source, destination, ratio = (node.function for node in self.nodes)
        evaluate_log = self.grid.evaluate_log
        return evaluate_log(source, x) - evaluate_log(destination, x + z) + evaluate_log(ratio, z)

    def bound_log_ratio(self) -> tuple[arb, arb]:
        """Exact lower and upper bounds on h, which may be infinite."""
        x, y, z = self.x, self.y, self.z
        low = select_lower_bound(x.minimum - y.maximum + z.minimum)
        high = select_upper_bound(x.maximum - y.minimum + z.maximum)
        if low < 0 < high:
            taylor = self._enclose_by_taylor()
            low, high = select_lower_bound(low, taylor), select_upper_bound(high, taylor)
        if low < 0 < high and self._is_connected:
            lower_bounds, upper_bounds = self._bound_by_mean_value()
            return select_lower_bound(low, *lower_bounds), select_upper_bound(high, *upper_bounds)
        return low, high

    def _enclose_by_taylor(self) -> arb:
        # As x - y + z = 0, any number may be subtracted from all three slopes. The median is best.
        parts, nodes, unit = (self.x, self.y, self.z), self.nodes, self.grid.unit
        median, half_unit = sorted([part.slope.mid() for part in parts])[1], unit * HALF
        x, y, z = [
            part.intercept
            + (part.slope - median) * arb(low + high - 2 * node.middle, high - low) * half_unit
            for part, node, (low, high) in zip(parts, nodes, self.ranges, strict=True)
        ]
        return x - y + z - median * unit * (nodes[0].middle - nodes[1].middle + nodes[2].middle)

    def _bound_by_mean_value(self) -> tuple[list[arb], list[arb]]:
        """h = g(z) - z L', also expanded at the shortest step to keep its sign down to z = 0."""
        x, y, z, to_ball = self.x, self.y, self.z, self.grid.to_ball
        node, (low, high) = self.nodes[2], self.ranges[2]
        min_slope = select_lower_bound(x.min_slope.min(y.min_slope))
        max_slope = select_upper_bound(x.max_slope.max(y.max_slope))
        min_term, max_term = bound_product(min_slope, max_slope, to_ball(low), to_ball(high))
        slopes = x.first.union(y.first)
        start, derivative = (
            self.grid.evaluate_log(node.function, node.low) - slopes * to_ball(node.low),
            z.first - slopes,
        )
        min_change, max_change = bound_product(
            derivative.lower(),
            derivative.upper(),
            to_ball(low - node.low),
            to_ball(high - node.low),
        )
        lower_bounds = [z.minimum - max_term, start + min_change]
        return lower_bounds, [z.maximum - min_term, start + max_change]

    def bound_products(self) -> ProductBounds:
        """Bounds on p and q over the window."""
        source = self.x.minimum.exp(), self.x.maximum.exp()
        destination = self.y.minimum.exp(), self.y.maximum.exp()
        cached_steps, z_range = self.nodes[2].cached_densities, self.ranges[2]
        if (steps := cached_steps.get(z_range)) is None:
            steps = cached_steps[z_range] = self.products.bound_step_densities(self.step_box)
        return ProductBounds.from_factors(source, destination, *steps)

    def bound_products_with_margins(self) -> ProductBounds:
        """Bounds on p and q over the three intervals, extended by their margins."""
        return self.products.bound_products(self.x.box, self.y.box, self.z.box)

    def bound_at_fixed_x(self) -> DirectionalBounds:
        """The derivatives of h in z at fixed x."""
        y, z = self.y, self.z
        return DirectionalBounds.from_derivatives(z.first - y.first, z.second - y.second)

    def bound_at_fixed_y(self) -> DirectionalBounds:
        """The derivatives of h in z at fixed y."""
        x, z = self.x, self.z
        return DirectionalBounds.from_derivatives(z.first - x.first, z.second + x.second)

    def bound_at_fixed_z(self) -> DirectionalBounds:
        """The derivatives of h in x at fixed z."""
        x, y = self.x, self.y
        if not self._is_connected:
            return DirectionalBounds.from_derivatives(x.first - y.first, x.second - y.second)
        shortest, longest = map(self.grid.to_ball, self.ranges[2])
        steps, curvatures = shortest.union(longest), x.second.union(y.second)
        bounds = DirectionalBounds.from_derivatives(
            select_enclosure(x.first - y.first, -steps * curvatures),
            select_enclosure(x.second - y.second, -steps * x.third.union(y.third)),
        )
        min_slope = (shortest * curvatures.abs_lower()).lower()
        if min_slope > 0 and not bounds.min_slope > min_slope:
            return bounds._replace(sign=1 if curvatures < 0 else -1, min_slope=min_slope)
        return bounds

    def split_by_octaves(self) -> list["PlaneWindow"] | None:
        """Split the interval that covers most octaves of a heavy tail, if there is one."""
        counts = [node.octave_count for node in self.nodes]
        return self._split_axis(counts.index(max(counts))) if any(counts) else None

    def split_by_curvature(self) -> list["PlaneWindow"]:
        """Split the interval that contributes most to the nonlinearity of h."""
        lengths = [node.high - node.low for node in self.nodes]
        if self._is_connected:
            lengths[:2] = (min(length, self.ranges[2][1]) for length in lengths[:2])
        priorities = [
            part.first.rad() * length if part.first.is_finite() else POSITIVE_INFINITY
            for part, length in zip((self.x, self.y, self.z), lengths, strict=True)
        ]
        return self._split_by_priority(priorities)

    def split_by_variation(self) -> list["PlaneWindow"]:
        """Split the interval over which the products vary most."""
        x, y = self.x, self.y
        minimum, maximum = self.products.forward.bound_values(self.z.box)
        changes = x.maximum - x.minimum, y.maximum - y.minimum, (maximum / minimum).log()
        return self._split_by_priority(
            [change if change.is_finite() else POSITIVE_INFINITY for change in changes]
        )

    def _split_by_priority(self, priorities: list[arb]) -> list["PlaneWindow"]:
        # Ties go to the longest interval.
        axes = sorted(range(3), key=lambda axis: self.nodes[axis].low - self.nodes[axis].high)
        return self._split_axis(axes[find_max_index([priorities[axis] for axis in axes])])

    def _split_axis(self, axis: int) -> list["PlaneWindow"]:
        nodes, windows = list(self.nodes), []
        for child in self.nodes[axis].children:
            nodes[axis] = child
            windows += create_windows(self.products, *nodes)
        return windows
