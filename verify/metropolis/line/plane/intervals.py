"""Lazily subdivided intervals of x or z, each with enclosures of a logarithm on it.

h(x, z) = L(x) - L(y) + g(z) is a sum of functions of one variable, so many windows of the plane
share the work done for one interval.
"""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from flint import arb, fmpq

from verify.exact import clear_denominators

from ..extrema import select_enclosure, select_lower_bound, select_upper_bound
from ..shape_sums import LogJet
from ..shapes import HALF, ZERO, ComplexBox

# The enclosures of derivatives extend past an interval's ends by this fraction of its length.
MARGIN = arb(1) / 128
# A thin window between two large intervals is usually resolved without descending to its size.
MAX_DESCENT = 3


class FixedPointGrid:
    """Positions as integer multiples of `unit`: integers add, compare and hash quickly.

    All of `points` lie on the grid, and the unit is at most 2^-bits.
    """

    def __init__(self, points: Iterable[fmpq], bits: int) -> None:
        self._denominator = clear_denominators(points)[1] << bits
        self.unit = 1 / arb(self._denominator)
        self._cached_logs: dict[tuple[PositiveFunction, int], arb] = {}

    def to_index(self, point: fmpq) -> int:
        """The greatest grid index at or below `point`."""
        return int((point * self._denominator).floor())

    def to_fraction(self, index: int) -> fmpq:
        """The exact position of `index`."""
        return fmpq(index, self._denominator)

    def to_ball(self, index: int) -> arb:
        """The position of `index` at the working precision."""
        return self.unit * index

    def evaluate_log(self, function: "PositiveFunction", index: int) -> arb:
        """The logarithm of `function` at `index`. The corners of windows share few positions."""
        if (log := self._cached_logs.get((function, index))) is None:
            log = self._cached_logs[function, index] = function.evaluate(self.to_ball(index)).log()
        return log

    def round_ball(self, point: arb) -> int:
        """A grid index near the midpoint of `point`."""
        mantissa, exponent = map(int, (point / self.unit).mid().man_exp())
        return mantissa << exponent if exponent >= 0 else mantissa >> -exponent


class PositiveFunction(Protocol):
    """A `ShapeSum` of the target, or the `HastingsRatio` of the steps."""

    def evaluate(self, x: arb) -> arb:
        """The value at `x`."""

    def compute_jet(self, centre: arb, spread: arb) -> LogJet:
        """The jet of the logarithm over centre + spread."""

    def bound_values(self, box: ComplexBox) -> tuple[arb, arb]:
        """Exact lower and upper bounds on the real part of `box`."""


class LogEnclosure(NamedTuple):
    """Enclosures of a logarithm on an interval."""

    minimum: arb
    maximum: arb
    """Exact bounds on the logarithm."""
    min_slope: arb
    max_slope: arb
    """Exact bounds on its derivative."""
    slope: arb
    intercept: arb
    """At an offset d from the midpoint, it lies in intercept + slope * d."""
    first: arb
    second: arb
    third: arb
    """Its derivatives, on the interval extended by `margin` at each end."""
    margin: arb
    box: ComplexBox
    """That extended interval."""


def _enclose_logarithm(function: PositiveFunction, centre: arb, radius: arb) -> LogEnclosure:
    margin = (2 * MARGIN * radius).lower()
    spread = arb(0, radius + margin)
    value, slope, curvature, first, second, third = function.compute_jet(centre, spread)
    second = select_enclosure(second, curvature + third * spread)
    first = select_enclosure(first, slope + second * spread)
    intercept = value + (second * radius * radius * HALF).union(ZERO)
    box = ComplexBox.from_interval(centre - radius, centre + radius)
    minimum, maximum = function.bound_values(box)
    taylor = intercept + slope * arb(0, radius)
    return LogEnclosure(
        select_lower_bound(taylor, minimum.log()),
        select_upper_bound(taylor, maximum.log()),
        select_lower_bound(first),
        select_upper_bound(first),
        slope,
        intercept,
        first,
        second,
        third,
        margin,
        box.widen(margin),
    )


class IntervalNode:
    """The interval of grid indices [low, high], as a node of a binary tree built on demand.

    A heavy tail varies with the logarithm of the distance from the modes. For such a `function`,
    `core` is a centre and a radius that contain the modes, and the tree outside it is balanced in
    that logarithm. Windows can then cover many octaves at once.
    """

    def __init__(
        self,
        function: PositiveFunction,
        grid: FixedPointGrid,
        low: int,
        high: int,
        core: tuple[int, int] | None = None,
    ) -> None:
        self.function, self.grid, self.low, self.high, self._core = function, grid, low, high, core
        self.middle = self._split_point = (low + high) // 2
        self.octave_count = 0
        """About log2 of the ratio of its distances from the centre, or 0 if that is at most 2."""
        self._uses_children = False
        if core is not None:
            self._choose_geometric_split(*core)
        self._children: tuple[IntervalNode, IntervalNode] | None = None
        self._enclosure: LogEnclosure | None = None
        self.cached_densities: dict[tuple[int, int], list[tuple[arb, arb]]] = {}
        """For an interval of z: bounds on the step densities over ranges inside it."""

    def _choose_geometric_split(self, centre: int, radius: int) -> None:
        near = max(0, self.low - centre, centre - self.high)
        far = max(self.high - centre, centre - self.low)
        inner = max(near, radius)
        self._uses_children = 2 * far > 3 * inner
        if far > 2 * inner:
            self.octave_count = (far // inner).bit_length()
            distance = radius if near < radius else near << self.octave_count // 2
            self._split_point = centre + (distance if self.high - centre == far else -distance)

    @property
    def children(self) -> "tuple[IntervalNode, IntervalNode]":
        """The lower and upper parts."""
        if self._children is None:
            self._children = (
                IntervalNode(self.function, self.grid, self.low, self._split_point, self._core),
                IntervalNode(self.function, self.grid, self._split_point, self.high, self._core),
            )
        return self._children

    def find_descendant(self, low: int, high: int) -> "IntervalNode":
        """The smallest node, at most MAX_DESCENT levels down, that contains [low, high]."""
        node = self
        for _ in range(MAX_DESCENT):
            if low < node._split_point < high or node._split_point == node.low:
                break
            node = node.children[low >= node._split_point]
        return node

    @property
    def enclosure(self) -> LogEnclosure:
        """Enclosures of the logarithm of `function` on this interval."""
        if self._enclosure is None:
            to_ball = self.grid.to_ball
            centre, radius = to_ball(self.middle), to_ball(self.high - self.middle)
            self._enclosure = _enclose_logarithm(self.function, centre, radius)
            if self._uses_children:
                self._enclosure = _tighten(self._enclosure, *self.children)
        return self._enclosure


def _tighten(enclosure: LogEnclosure, *children: IntervalNode) -> LogEnclosure:
    """Intersect the bounds of `enclosure` with the hull of those of the two children."""
    left, right = (child.enclosure for child in children)
    return enclosure._replace(
        minimum=select_lower_bound(enclosure.minimum, left.minimum.min(right.minimum)),
        maximum=select_upper_bound(enclosure.maximum, left.maximum.max(right.maximum)),
        min_slope=select_lower_bound(enclosure.min_slope, left.min_slope.min(right.min_slope)),
        max_slope=select_upper_bound(enclosure.max_slope, left.max_slope.max(right.max_slope)),
    )
