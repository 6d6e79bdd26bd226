"""Sums of shapes, with enclosures of their values, primitives and logarithmic derivatives."""

import math
from functools import cached_property, partial, reduce
from typing import NamedTuple

from flint import arb, fmpq

from .extrema import select_enclosure, select_lower_bound
from .shapes import HALF, LEFT, ONE, ZERO, ComplexBox, FloatLog, Shape, enclose_sigmoid

ShapeWeights = dict[Shape, fmpq]


class LogJet(NamedTuple):
    """A logarithm and two derivatives at a point, then three derivatives over a ball around it."""

    value: arb
    slope: arb
    curvature: arb
    first: arb
    second: arb
    third: arb

    def subtract(self, other: "LogJet") -> "LogJet":
        """The jet of the quotient of the two functions."""
        return LogJet(*map(arb.__sub__, self, other))


ZERO_JET = LogJet(*[ZERO] * 6)


class _ShapeTerm(NamedTuple):
    shape: Shape
    loc: arb
    rate: arb
    mass: arb
    log_height: arb


class ShapeSum:
    """A sum of shapes with positive `weights`, at the working precision."""

    def __init__(self, weights: ShapeWeights) -> None:
        self._terms = [
            _ShapeTerm(
                shape,
                arb(shape.loc),
                arb(1 / shape.scale),
                arb(weight),
                (shape.compute_constant() * weight / shape.scale).log(),
            )
            for shape, weight in weights.items()
        ]

    def evaluate(self, x: arb) -> arb:
        """The value at `x`."""
        total = ZERO
        for shape, loc, rate, _, log_height in self._terms:
            total += (log_height + shape.evaluate_log((x - loc) * rate)).exp()
        return total

    def evaluate_with_slope(self, x: arb) -> tuple[arb, arb]:
        """The value at `x`, and an approximation of the derivative that need not enclose it."""
        value = derivative = ZERO
        for shape, loc, rate, _, log_height in self._terms:
            t = (x - loc) * rate
            term = (log_height + shape.evaluate_log(t)).exp()
            value += term
            derivative += term * shape.evaluate_log_derivatives(t)[0] * rate
        return value, derivative

    @cached_property
    def _float_terms(self) -> list[tuple[FloatLog, float, float, float]]:
        return [
            (shape.create_float_log(), float(loc), float(rate), float(log_height))
            for shape, loc, rate, _, log_height in self._terms
        ]

    @cached_property
    def max_offset(self) -> float:
        """The greatest |loc| / scale, by which floats lose accuracy."""
        return max(abs(loc) * rate for _, loc, rate, _ in self._float_terms)

    def approximate_log(self, x: float) -> tuple[float, float]:
        """The logarithm and its derivative in floats, for proposals."""
        # The sums are relative to the greatest term so far, so that they cannot underflow.
        greatest, total, derivative = -math.inf, 0.0, 0.0
        for evaluate_log, loc, rate, log_height in self._float_terms:
            log, slope = evaluate_log((x - loc) * rate)
            log += log_height
            if log > greatest:
                ratio, greatest = math.exp(greatest - log), log
                total, derivative = total * ratio + 1, derivative * ratio + slope * rate
            else:
                ratio = math.exp(log - greatest)
                total, derivative = total + ratio, derivative + ratio * slope * rate
        return greatest + math.log(total), derivative / total

    def evaluate_primitive(self, x: arb, side: int = LEFT) -> arb:
        """At `x`, the primitive that is small in the tail on `side`."""
        total = ZERO
        for shape, loc, rate, mass, _ in self._terms:
            total += mass * shape.evaluate_tail_primitive(side, (x - loc) * rate)
        return total

    def bound_values(self, box: ComplexBox) -> tuple[arb, arb]:
        """Exact bounds on the real part of `box`: the sums of the terms' minima and maxima."""
        minimum = maximum = ZERO
        for shape, loc, rate, _, log_height in self._terms:
            low, high = ((box.low - loc) * rate).lower(), ((box.high - loc) * rate).upper()
            min_log = shape.evaluate_log(shape.find_minimiser(low, high))
            minimum += (log_height + min_log).lower().exp()
            maximum += (log_height + shape.evaluate_log(shape.find_mode(low, high))).upper().exp()
        return select_lower_bound(ZERO, minimum), maximum.upper()

    def bound_modulus(self, box: ComplexBox) -> arb:
        """An upper bound on the modulus over `box`; not finite if it contains a pole."""
        total = ZERO
        for shape, loc, rate, _, log_height in self._terms:
            low, high = ((box.low - loc) * rate).lower(), ((box.high - loc) * rate).upper()
            log = shape.bound_log_modulus(shape.find_mode(low, high), box.height * rate)
            total += (log_height + log).upper().exp()
        return total

    def bound_primitive(self, box: ComplexBox, side: int = LEFT) -> arb:
        """Like `bound_modulus`, for the primitive that is small on `side`."""
        total = box.height * self.bound_modulus(box)
        for shape, loc, rate, mass, _ in self._terms:
            low, high = ((box.low - loc) * rate).lower(), ((box.high - loc) * rate).upper()
            total += mass * shape.bound_tail_primitive(side, low, high)
        return total

    def compute_jet(self, centre: arb, spread: arb) -> LogJet:
        """The jet of the logarithm over centre + spread, where `spread` is a ball around 0."""
        jets = []
        for shape, loc, rate, _, log_height in self._terms:
            t = (centre - loc) * rate
            slope, curvature = shape.evaluate_log_derivatives(t)
            first, second, third = shape.enclose_log_derivatives(t + spread * rate)
            square = rate * rate
            at_centre = log_height + shape.evaluate_log(t), slope * rate, curvature * square
            jets.append(LogJet(*at_centre, first * rate, second * square, third * square * rate))
        if len(jets) == 1:
            return jets[0]
        # Any order is valid, and the largest term first is tightest.
        jets.sort(key=lambda jet: jet.value.mid(), reverse=True)
        total = reduce(partial(add_log_jets, spread=spread), jets)
        # The slope is a weighted mean of those of the terms, which is tighter on a wide ball.
        hull = reduce(arb.union, [jet.first for jet in jets])
        return total._replace(first=select_enclosure(total.first, hull))


def add_log_jets(main: LogJet, other: LogJet, spread: arb) -> LogJet:
    """The jet of log(e^a + e^b) = a + log(1 + e^(b - a)), from those of a and b over `spread`."""
    if other.value > main.value:
        main, other = other, main
    difference, slope, curvature, first, second, third = map(arb.__sub__, other, main)
    first = select_enclosure(slope + second * spread, first)
    p, q = enclose_sigmoid(difference + (slope + second * spread * HALF) * spread)
    p_derivative = p * q * first
    ratio = difference.exp()
    weight = ratio / (ONE + ratio)
    return LogJet(
        main.value + ratio.log1p(),
        main.slope + weight * slope,
        main.curvature + weight * (curvature + (ONE - weight) * slope * slope),
        main.first + p * first,
        main.second + p * second + p_derivative * first,
        main.third + p * third + p_derivative * (3 * second + (q - p) * first * first),
    )
