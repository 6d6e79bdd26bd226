"""Bounds on a density over intervals that may contain its breakpoints."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import reduce

from flint import arb, ctx, fmpq

from ..law import LineLaw
from ..shape_sums import LogJet, ShapeSum
from ..shapes import ZERO, ComplexBox

# An interval is widened to multiples of about 2^-ROUNDING_BITS of its length, to reuse its bounds.
ROUNDING_BITS = 3


class PiecewiseDensity:
    """The density of `law`, at the working precision. Almost all of its mass lies within `ends`."""

    def __init__(self, law: LineLaw) -> None:
        self.law = law
        self._cached_bounds: dict[tuple[int, ...], tuple[arb, arb]] = {}
        self._cached_jets: dict[tuple[int, ...], LogJet] = {}
        self._pieces = [ShapeSum(shape_weights) for shape_weights in law.piece_weights]
        tolerance = arb(2) ** (16 - ctx.prec)
        radius, self.outside_mass = next(
            (radius, mass) for radius, mass in law.iterate_tail_masses() if mass < tolerance
        )
        """A bound on the mass outside the ends, where the density is monotone."""
        self.ends = law.centre - radius, law.centre + radius
        end_values = (
            self.bound_values(end - law.min_scale, end + law.min_scale)[1] for end in self.ends
        )
        self.outside_variation = sum(end_values, ZERO)
        self.jumps: list[tuple[fmpq, arb, arb]] = []
        """Each breakpoint, with the density before and after it."""
        # Added to each piece, these make its primitive and its value continuous.
        self._primitive_offsets, self._value_offsets = [ZERO], [ZERO]
        for point, before, after in zip(
            law.breakpoints, self._pieces, self._pieces[1:], strict=False
        ):
            x = arb(point)
            self.jumps.append((point, before.evaluate(x), after.evaluate(x)))
            self._primitive_offsets.append(
                self._primitive_offsets[-1]
                + before.evaluate_primitive(x)
                - after.evaluate_primitive(x)
            )
            self._value_offsets.append(
                self._value_offsets[-1] + before.evaluate(x) - after.evaluate(x)
            )
        self._cached_primitives: dict[tuple[int, int], arb] = {}

    def compute_mass(self, low: fmpq, high: fmpq) -> arb:
        """The mass of [low, high], or 0 if that is empty."""
        return (
            self._evaluate_primitive(high) - self._evaluate_primitive(low) if low < high else ZERO
        )

    def _evaluate_primitive(self, x: fmpq) -> arb:
        if (key := (int(x.p), int(x.q))) not in self._cached_primitives:
            index = self.law.find_piece_index(x)
            self._cached_primitives[key] = self._primitive_offsets[index] + self._pieces[
                index
            ].evaluate_primitive(arb(x))
        return self._cached_primitives[key]

    def _split_interval(self, low: fmpq, high: fmpq) -> Iterator[tuple[int, fmpq, fmpq]]:
        breakpoints = self.law.breakpoints
        first, last = self.law.find_piece_index(low), bisect_left(breakpoints, high)
        ends_of_parts = [low, *breakpoints[first:last], high]
        return zip(range(first, last + 1), ends_of_parts, ends_of_parts[1:], strict=False)

    def _bound_piece(self, index: int, low: fmpq, high: fmpq) -> tuple[arb, arb]:
        key = index, *_round_outward(low, high)
        if (bounds := self._cached_bounds.get(key)) is None:
            box = ComplexBox(arb((key[1], key[3])), arb((key[2], key[3])), ZERO)
            bounds = self._cached_bounds[key] = self._pieces[index].bound_values(box)
        return bounds

    def bound_values(self, low: fmpq, high: fmpq) -> tuple[arb, arb]:
        """Exact lower and upper bounds on the density on [low, high]."""
        bounds = [self._bound_piece(*part) for part in self._split_interval(low, high)]
        if len(bounds) == 1:
            return bounds[0]
        minima, maxima = zip(*bounds, strict=True)
        return reduce(arb.min, minima).lower(), reduce(arb.max, maxima).upper()

    def bound_variation(self, low: fmpq, high: fmpq) -> arb:
        """A bound on the total variation on [low, high], without the jumps.

        Each shape is unimodal, and `ShapeSum.bound_values` adds up the maxima of the shapes.
        """
        return sum(
            (2 * self._bound_piece(*part)[1] for part in self._split_interval(low, high)), ZERO
        )

    def enclose_continuous_part(self, low: fmpq, high: fmpq) -> arb:
        """Enclose, on [low, high], the density minus the sum of its earlier jumps."""
        parts = self._split_interval(low, high)
        enclosures = (
            arb.union(*self._bound_piece(*part)) + self._value_offsets[part[0]] for part in parts
        )
        return reduce(arb.union, enclosures)

    def _compute_piece_jet(self, index: int, low: fmpq, high: fmpq) -> LogJet:
        key = _, start, end, exponent = index, *_round_outward(low, high)
        if (jet := self._cached_jets.get(key)) is None:
            centre, radius = (arb((size, exponent - 1)) for size in (start + end, end - start))
            jet = self._cached_jets[key] = self._pieces[index].compute_jet(centre, arb(0, radius))
        return jet

    def compute_jet(self, low: fmpq, high: fmpq) -> LogJet | None:
        """The jet of the logarithm on [low, high], or None unless that is one nonzero piece."""
        first, *others = self._split_interval(low, high)
        return (
            self._compute_piece_jet(*first)
            if self.law.piece_weights[first[0]] and not others
            else None
        )

    def enclose_log_slopes(self, low: fmpq, high: fmpq) -> arb:
        """Enclose 0 and the derivative of the logarithm on [low, high], wherever it exists."""
        parts = (
            part for part in self._split_interval(low, high) if self.law.piece_weights[part[0]]
        )
        return reduce(arb.union, (self._compute_piece_jet(*part).first for part in parts), ZERO)


def _round_outward(low: fmpq, high: fmpq) -> tuple[int, int, int]:
    """Integers start, end and exponent such that [start, end] * 2^exponent contains [low, high]."""
    length = high - low or fmpq(1, low.q << ctx.prec)
    exponent = length.p.bit_length() - length.q.bit_length() - ROUNDING_BITS
    unit = fmpq(2) ** exponent
    return int((low / unit).floor()), int((high / unit).ceil()), exponent


def find_dyadic_between(low: fmpq, high: fmpq) -> fmpq:
    """A number with a short binary expansion in [low, high], for low < high."""
    length = high - low
    unit = fmpq(2) ** (length.p.bit_length() - length.q.bit_length() + 1)
    while (point := (high / unit).floor() * unit) < low:
        unit /= 2
    return point
