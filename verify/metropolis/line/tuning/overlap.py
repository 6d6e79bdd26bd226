"""M = the integral over x of min(a pi(x), b pi(x + z)), for z, a and b anywhere in intervals."""

from itertools import groupby, pairwise
from typing import NamedTuple

from flint import arb, fmpq

from verify.exact import interval

from ..extrema import bound_product, select_enclosure, select_lower_bound, select_upper_bound
from ..shapes import ZERO
from .piecewise import PiecewiseDensity, find_dyadic_between

FORWARD, UNKNOWN, BACKWARD = -1, 0, 1


class OrderedSegment(NamedTuple):
    """An interval of x. `smaller` is the product that is strictly smaller there, or UNKNOWN."""

    low: fmpq
    high: fmpq
    smaller: int


class OverlapParameters(NamedTuple):
    """The ends of the interval of z, and enclosures of a, b and log(a / b)."""

    shortest: fmpq
    longest: fmpq
    a: arb
    b: arb
    log_ratio: arb


def create_initial_segments(target: PiecewiseDensity, longest: fmpq) -> list[OrderedSegment]:
    """Segments outside which x and x + z are beyond the target's ends, for z <= `longest`."""
    cuts = [target.ends[0] - longest, *(point for point, _, _ in target.jumps), target.ends[1]]
    return [OrderedSegment(low, high, UNKNOWN) for low, high in pairwise(cuts)]


class WeightedOverlap:
    """M in three parts: `forward` and `backward` where that product is smaller, and `unknown`."""

    def __init__(
        self,
        target: PiecewiseDensity,
        parameters: OverlapParameters,
        segments: list[OrderedSegment],
        tolerance: arb,
    ) -> None:
        """`segments` come from wider `parameters`, and are split unless their flow < tolerance."""
        self._target, self._parameters = target, parameters
        self._z = interval(parameters.shortest, parameters.longest)
        self._unknown_segments: list[tuple[fmpq, fmpq, arb]] = []
        self.segments: list[OrderedSegment] = []
        pending = segments[::-1]
        while pending:
            low, high, smaller = pending.pop()
            if not smaller:
                flow = ZERO.union(parameters.a * target.compute_mass(low, high))
                is_resolved = True
                if not flow < tolerance / 8:
                    smaller, flow, is_resolved = self._classify_segment(low, high)
                if not (smaller or is_resolved or flow < tolerance):
                    middle = find_dyadic_between((3 * low + high) / 4, (low + 3 * high) / 4)
                    pending += (
                        OrderedSegment(middle, high, UNKNOWN),
                        OrderedSegment(low, middle, UNKNOWN),
                    )
                    continue
                if not smaller:
                    self._unknown_segments.append((low, high, flow))
            if smaller and self.segments and self.segments[-1].smaller == smaller:
                low = self.segments.pop().low
            self.segments.append(OrderedSegment(low, high, smaller))
        outside_mass = ZERO.union(target.outside_mass * (parameters.a + parameters.b))
        self.unknown = sum((flow for _, _, flow in self._unknown_segments), outside_mass)
        self.forward = parameters.a * sum(
            (target.compute_mass(*run) for run in self._get_intervals(FORWARD)), ZERO
        )
        self.backward = parameters.b * sum(
            (self._enclose_shifted_mass(*run) for run in self._get_intervals(BACKWARD)), ZERO
        )

    def _get_intervals(self, smaller: int) -> list[tuple[fmpq, fmpq]]:
        return [(low, high) for low, high, label in self.segments if label == smaller]

    def _shift_interval(self, low: fmpq, high: fmpq) -> tuple[fmpq, fmpq]:
        """The range of x + z for x in [low, high]."""
        return low + self._parameters.shortest, high + self._parameters.longest

    def _enclose_shifted_mass(self, low: fmpq, high: fmpq) -> arb:
        """The mass of [low + z, high + z]."""
        minimum = self._target.compute_mass(
            low + self._parameters.longest, high + self._parameters.shortest
        )
        return minimum.union(self._target.compute_mass(*self._shift_interval(low, high)))

    def _classify_segment(self, low: fmpq, high: fmpq) -> tuple[int, arb, bool]:
        """The smaller product; if UNKNOWN, also the flow and whether bisection is useless."""
        target, (shortest, longest, a, b, log_ratio) = self._target, self._parameters
        minimum, maximum = target.bound_values(low, high)
        shifted_minimum, shifted_maximum = target.bound_values(*self._shift_interval(low, high))
        if maximum == 0 or shifted_maximum == 0:
            return FORWARD if maximum == 0 else BACKWARD, ZERO, True
        min_h = select_lower_bound(log_ratio + (minimum / shifted_maximum).log())
        max_h = select_upper_bound(log_ratio + (maximum / shifted_minimum).log())
        uncertainty = log_ratio.rad()
        if min_h <= 0 <= max_h and (jet := target.compute_jet(low, high + longest)):
            # h = log(a / b) - z L' at an intermediate point, and z > 0.
            if (jet.first < 0 <= log_ratio) or (jet.first > 0 >= log_ratio):
                return BACKWARD if jet.first < 0 else FORWARD, ZERO, True
            slopes = jet.first.lower(), jet.first.upper()
            min_term, max_term = bound_product(*slopes, arb(shortest), arb(longest))
            min_h, max_h = (
                select_lower_bound(min_h, log_ratio - max_term),
                select_upper_bound(max_h, log_ratio - min_term),
            )
            uncertainty += self._z.rad() * jet.first.abs_lower()
        if max_h < 0 or min_h > 0:
            return FORWARD if max_h < 0 else BACKWARD, ZERO, True
        forward = a * target.compute_mass(low, high)
        backward = b * self._enclose_shifted_mass(low, high)
        min_flow = select_lower_bound(ZERO, forward / max_h.exp(), backward * min_h.exp())
        is_resolved = 2 * (high - low) < min(longest - shortest, max(shortest, longest / 4))
        is_resolved = is_resolved or max_h - min_h < 4 * uncertainty
        return UNKNOWN, min_flow.union(select_upper_bound(forward, backward)), is_resolved

    def bound_crossing_term(self) -> arb:
        """A lower bound on the sum of flow / |dh/dx| over the zeros of the log ratio h."""
        target, parameters, total = self._target, self._parameters, ZERO
        runs = [list(run) for _, run in groupby(self.segments, lambda segment: segment.smaller)]
        for (*_, left), (middle, *_), (right, *_) in zip(runs, runs[1:], runs[2:], strict=False):
            if middle.smaller or left.smaller == right.smaller:
                continue
            # h has opposite signs on the two sides, so it has a zero unless it has a jump.
            step = (right.low - left.high) / 1024
            ends = max(left.low, left.high - step), min(right.high, right.low + step)
            source_jet = target.compute_jet(*ends)
            destination_jet = target.compute_jet(*self._shift_interval(*ends))
            if source_jet and destination_jet:
                slope = (source_jet.first - destination_jet.first).abs_upper()
                if joint_jet := target.compute_jet(ends[0], ends[1] + parameters.longest):
                    slope = select_upper_bound(slope, (self._z * joint_jet.second).abs_upper())
                forward = parameters.a * target.bound_values(*ends)[0]
                backward = parameters.b * target.bound_values(*self._shift_interval(*ends))[0]
                total += select_lower_bound(ZERO, forward / slope, backward / slope)
        return total

    def enclose_derivative(self) -> arb:
        """dM/dz at fixed a and b, for almost every z."""
        target, (shortest, longest, a, b, _) = self._target, self._parameters
        total = arb(0, b * target.outside_variation)
        for low, high in self._get_intervals(BACKWARD):
            start, end = (
                target.enclose_continuous_part(*self._shift_interval(x, x)) for x in (low, high)
            )
            total += b * (end - start)
        for low, high, flow in self._unknown_segments:
            shifted = self._shift_interval(low, high)
            total += select_enclosure(
                arb(0, b * target.bound_variation(*shifted)),
                flow * target.enclose_log_slopes(*shifted),
            )
        for point, before, after in target.jumps:
            minimum, maximum = target.bound_values(point - longest, point - shortest)
            forward = a * minimum.union(maximum)
            # The jump's contribution is capped by the product at x, and is monotone in that cap.
            ends = (
                cap.min(b * after) - cap.min(b * before)
                for cap in (forward.lower(), forward.upper())
            )
            total += arb.union(*ends)
        return total
