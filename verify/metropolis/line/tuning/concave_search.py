"""Encloses the maximiser of a function from its values and upper bounds on its curvature.

If f'' <= c between a and b, then the slope of f at b is at most that of the chord plus
c |b - a| / 2. Past b, f lies below the parabola with that slope and the curvature bound there. The
search excludes each point where such a parabola is below the best value, and samples the rest.
"""

from bisect import bisect_left, bisect_right
from functools import reduce
from itertools import combinations, pairwise
from statistics import median_low
from typing import NamedTuple, Protocol, TypeVar

from flint import arb, fmpq

from verify.errors import UndecidedError
from verify.exact import interval, lower_bound, precision, upper_bound
from verify.runtime.progress import report_progress

from ..chebyshev import estimate_log2
from ..extrema import POSITIVE_INFINITY, select_upper_bound
from .piecewise import find_dyadic_between
from .prediction import plan_pair

MAX_CANDIDATES = 600
# One bound rarely excludes a range of fewer octaves than this.
MIN_OCTAVES_TO_BOUND = 8
# A cell with more candidates is bisected, for tighter bounds.
MAX_CELL_CANDIDATES = 8
# Below this relative width a new curvature bound gains little: the maximum may be a kink.
MIN_BOUNDED_WIDTH = fmpq(1, 512)
STALL_RATIO = fmpq(9, 10)
# A cell is bisected if its halves' bounds should be below this fraction of the best value.
EXCLUSION_RATIO = fmpq(9, 10)
# Values have this many bits more than twice those of their spacing.
GUARD_BITS = 14
INITIAL_BITS = 8
# Parabolas come from pairs of this many points on each side of a candidate.
NEIGHBOUR_COUNT = 3
# A cell is bisected if curvature * spacing^2 exceeds this multiple of the best value.
MAX_CURVATURE_TERM = 8
# Each consecutive failed prediction multiplies by this the rounds until the next one.
DELAY_RATIO = 3


class TuningObjective(Protocol):
    """A positive function of a positive variable."""

    def compute_values(self, points: list[fmpq], error: arb) -> list[arb]:
        """Enclosures at `points`, with a radius of about `error`."""

    def compute_bounds(self, low: fmpq, high: fmpq, best: arb) -> tuple[arb, arb]:
        """Upper bounds on f and f'' on [low, high]. The first need not be tighter than `best`."""


class _Candidate(NamedTuple):
    """A closed interval that may contain a maximiser."""

    low: fmpq
    high: fmpq

    @property
    def length(self) -> fmpq:
        return self.high - self.low


class _Cell(NamedTuple):
    """Upper bounds on f and on f'' in [low, high]."""

    low: fmpq
    high: fmpq
    max_value: arb = POSITIVE_INFINITY
    curvature: arb = POSITIVE_INFINITY
    bounded_length: fmpq = fmpq(0)
    """The length for which the bounds were computed, or 0 if new ones would not be better."""


_Interval = TypeVar("_Interval", _Candidate, _Cell)


class _Parabola(NamedTuple):
    """f(origin + direction * d) <= value + slope * d + curvature * d^2 / 2, in exact numbers."""

    origin: fmpq
    direction: int
    value: arb
    slope: arb
    curvature: arb

    def evaluate(self, s: fmpq) -> arb:
        distance = abs(s - self.origin)
        return self.value + (self.slope + self.curvature * distance / 2) * distance

    def restrict(self, candidate: _Candidate, best: arb) -> list[_Candidate]:
        """Intervals that contain each point of `candidate` at which the parabola reaches `best`."""
        origin, direction, value, slope, curvature = self
        discriminant = slope * slope - 2 * curvature * (value - best)
        if curvature < 0 and discriminant < 0:
            return []
        vertex = origin - direction * slope / curvature
        radius = discriminant.nonnegative_part().sqrt() / abs(curvature)
        left, right = vertex - radius, vertex + radius
        if not (left.is_finite() and right.is_finite() and (curvature < 0 or left < right)):
            return [candidate]
        low, high = candidate
        if curvature < 0:
            parts = [(max(low, lower_bound(left)), min(high, upper_bound(right)))]
        else:
            parts = [(low, min(high, upper_bound(left))), (max(low, lower_bound(right)), high)]
        return [_Candidate(start, end) for start, end in parts if start <= end]


def enclose_maximiser(
    objective: TuningObjective, low: fmpq, high: fmpq, best: arb, bits: int
) -> arb:
    """A ball of relative accuracy `bits` that contains every maximiser of `objective`.

    All maximisers must lie between the powers of 2 `low` and `high`, and 0 < `best` <= the maximum.
    Raises UndecidedError if several points cannot be separated.
    """
    with precision(4 * bits + 128):
        search = _MaximiserSearch(objective, low, high, best, bits)
        for _ in range(4 * bits + 100):
            low, high = search.hull
            report_progress(f"the best factor is between {float(low):.9g} and {float(high):.9g}")
            if (high - low) * 2**bits < low:
                return interval(low, high)
            if not search.try_narrow():
                break
    raise create_tie_error(low, high)


def create_tie_error(low: fmpq, high: fmpq) -> UndecidedError:
    """The error for maximisers in [low, high] that cannot be separated."""
    return UndecidedError(
        f"the best scale is between {float(low):.6g} and {float(high):.6g}, "
        "where several factors have values too close to separate"
    )


class _MaximiserSearch:
    """Every maximiser lies in one of `_candidates`. `_cells` partition the initial range."""

    def __init__(
        self, objective: TuningObjective, low: fmpq, high: fmpq, best: arb, bits: int
    ) -> None:
        self._objective, self._best, self._bits = objective, best, bits
        self._values: dict[fmpq, arb] = {}
        self._points: list[fmpq] = []
        self._best_point = low
        self._failure_count = self._prediction_delay = 0
        self._cells, self._candidates = [_Cell(low, high)], [_Candidate(low, high)]
        self._bound_octaves(low, high)
        ends = sorted({end for candidate in self._candidates for end in candidate})
        self._evaluate(ends[1:-1] if len(ends) > 3 else ends, INITIAL_BITS)

    @property
    def hull(self) -> _Candidate:
        return _Candidate(self._candidates[0].low, self._candidates[-1].high)

    def try_narrow(self) -> bool:
        """Tighten the bounds or evaluate more points. Return False if neither can help."""
        if cell_ends := self._choose_cells():
            for low, high in cell_ends:
                self._bound_cell(low, high)
            self._exclude_by_parabolas()
            return True
        return self._try_prediction() or self._try_peaks()

    def _try_prediction(self) -> bool:
        """Where f is concave, evaluate it around the maximiser of an interpolant."""
        hull, self._prediction_delay = self.hull, self._prediction_delay - 1
        if self._prediction_delay >= 0 or not (curvature := self._get_curvature(*hull)) < 0:
            return False
        if (plan := plan_pair(self._values, *hull, curvature, self._bits)) is None:
            return False
        self._evaluate(*plan)
        first, second = plan[0]
        if self.hull.length > max(hull.length / 8, min(8 * (second - first), hull.length * 3 / 4)):
            # One failure may be a poor interpolant, but several suggest a kink.
            self._prediction_delay = DELAY_RATIO**self._failure_count - 1
            self._failure_count += 1
        else:
            self._failure_count = 0
        return True

    def _try_peaks(self) -> bool:
        """Evaluate f once in each candidate, unless all are negligible or there are too many."""
        min_length = self.hull.low / 2 ** (self._bits + 16)
        candidates = [candidate for candidate in self._candidates if candidate.length > min_length]
        if not 0 < len(candidates) <= MAX_CANDIDATES:
            return False
        if len(candidates) % 2 and len(candidates) > 3:
            # An even count suits two workers, and new neighbours may exclude the remaining one.
            candidates.remove(min(candidates, key=lambda c: c.length / self._find_gap(c).length))
        points = [*map(self._choose_point, candidates)]
        # Around the best point the candidates set the accuracy, and at a rival maximum the gaps.
        run = self._find_best_run()
        spacing = max(min_length, run.length / max(1, len(self._find_candidates(*run))))
        gap_bits = (estimate_log2(gap.high / gap.length) for gap in map(self._find_gap, candidates))
        spacing_bits = int(max(estimate_log2(run.high / spacing), median_low(gap_bits)))
        if not self._values[self._best_point].rad() * 4**spacing_bits < self._best:
            points.append(self._best_point)
        self._evaluate(points, 2 * spacing_bits + GUARD_BITS)
        return True

    def _bound_octaves(self, low: fmpq, high: fmpq) -> None:
        """Bound each octave of [low, high], unless one bound excludes many of them."""
        octaves = round(estimate_log2(high / low))
        if octaves == 1 or octaves > MIN_OCTAVES_TO_BOUND:
            self._bound_cell(low, high)
        if octaves > 1 and self._find_candidates(low, high):
            middle = low * 2 ** (octaves // 2)
            self._bound_octaves(low, middle)
            self._bound_octaves(middle, high)

    def _bound_cell(self, low: fmpq, high: fmpq) -> None:
        """Compute the bounds on [low, high], and exclude it if they allow."""
        report_progress(f"bounding the factors near {float(low):.6g}")
        max_value, curvature = self._objective.compute_bounds(low, high, self._best)
        previous = self._get_curvature(low, high)
        # At a kink the bound stops improving.
        is_stalled = 16 * (high - low) < low and curvature > previous * STALL_RATIO
        is_final = (is_stalled and curvature.is_finite()) or high - low < MIN_BOUNDED_WIDTH * low
        self._cells = [
            _Cell(
                cell.low,
                cell.high,
                select_upper_bound(cell.max_value, max_value),
                select_upper_bound(cell.curvature, curvature),
                fmpq(0) if is_final else high - low,
            )
            if low <= cell.low and cell.high <= high
            else cell
            for cell in _split_intervals(self._cells, [low, high])
        ]
        self._candidates = [
            candidate
            for candidate in _split_intervals(self._candidates, [low, high])
            if not (max_value < self._best and low <= candidate.low and candidate.high <= high)
        ]

    def _find_candidates(self, low: fmpq, high: fmpq) -> list[_Candidate]:
        return [part for part in self._candidates if part.low < high and low < part.high]

    def _find_cells(self, low: fmpq, high: fmpq) -> list[_Cell]:
        first = bisect_right(self._cells, low, key=lambda cell: cell.high)
        return self._cells[first : bisect_left(self._cells, high, key=lambda cell: cell.low)]

    def _get_curvature(self, low: fmpq, high: fmpq) -> arb:
        """An exact upper bound on f'' in [low, high], or +inf."""
        bounds = [cell.curvature for cell in self._find_cells(low, high)]
        if not bounds or low < self._cells[0].low or high > self._cells[-1].high:
            return POSITIVE_INFINITY
        return select_upper_bound(reduce(arb.max, bounds))

    def _find_neighbours(self, candidate: _Candidate, direction: int) -> list[fmpq]:
        """The evaluated points that precede `candidate` in `direction`, the nearest first."""
        if direction > 0:
            end = bisect_right(self._points, candidate.low)
            return self._points[max(0, end - NEIGHBOUR_COUNT) : end][::-1]
        start = bisect_left(self._points, candidate.high)
        return self._points[start : start + NEIGHBOUR_COUNT]

    def _find_gap(self, candidate: _Candidate) -> _Candidate:
        """The nearest evaluated points on the two sides of `candidate`, where they exist."""
        before, after = (self._find_neighbours(candidate, direction)[:1] for direction in (1, -1))
        return _Candidate(min(*before, *candidate), max(*candidate, *after))

    def _choose_cells(self) -> list[tuple[fmpq, fmpq]]:
        """The intervals on which new bounds should save more time than they take."""
        halves = []
        for cell in self._cells:
            if self._should_bisect(cell):
                middle = find_dyadic_between(
                    (3 * cell.low + cell.high) / 4, (cell.low + 3 * cell.high) / 4
                )
                halves += [(cell.low, middle), (middle, cell.high)]
        if halves:
            return halves
        # Once f is concave on all candidates, few more points are needed.
        low, high = self._find_best_run()
        bounded_length = max(
            (cell.bounded_length for cell in self._find_cells(low, high)), default=fmpq(0)
        )
        is_narrower = 6 * (high - low) < low and 2 * (high - low) < bounded_length
        return [(low, high)] if is_narrower and not self._get_curvature(low, high) < 0 else []

    def _should_bisect(self, cell: _Cell) -> bool:
        low, high, max_value, curvature, bounded_length = cell
        candidates = self._find_candidates(low, high)
        if curvature < 0 or bounded_length == 0 or not candidates:
            return False
        if len(candidates) > MAX_CELL_CANDIDATES:
            return True
        if 16 * (high - low) <= low:
            return False
        spacing = min(high - low, max(self._find_gap(part).length for part in candidates))
        if not curvature * spacing**2 < MAX_CURVATURE_TERM * self._best:
            return True
        # The excess of the bound over f is about proportional to the length.
        first, last = self._find_gap(_Candidate(low, high))
        points = self._points[bisect_left(self._points, first) : bisect_right(self._points, last)]
        estimate = reduce(arb.max, (self._values[point] for point in points))
        return (estimate + max_value) / 2 < self._best * EXCLUSION_RATIO

    def _find_best_run(self) -> _Candidate:
        """The hull of the candidates that are linked to the best point by short gaps."""
        low = high = self._best_point
        for part in self._candidates:
            if part.high > high and self._find_gap(part).low <= high + (high - low):
                high = part.high
        for part in self._candidates[::-1]:
            if part.low < low and self._find_gap(part).high >= low - (high - low):
                low = part.low
        return _Candidate(low, high)

    def _evaluate(self, points: list[fmpq], bits: int) -> None:
        points = sorted(set(points))
        values = self._objective.compute_values(points, (self._best / 2**bits).mid())
        self._values.update(zip(points, values, strict=True))
        for point, value in zip(points, values, strict=True):
            if value.lower() > self._best:
                self._best = value.lower()
            if not self._values.get(self._best_point, arb(0)).mid() > value.mid():
                self._best_point = point
        self._points = sorted(self._values)
        self._candidates = _split_intervals(self._candidates, points)
        self._exclude_by_parabolas()

    def _create_parabolas(self, candidate: _Candidate, direction: int) -> list[_Parabola]:
        """Bounds on `candidate` from the nearest points before it in `direction`."""
        parabolas = []
        for origin, base in combinations(self._find_neighbours(candidate, direction), 2):
            length, value = abs(origin - base), self._values[origin]
            chord_slope = (value - self._values[base]) / length
            slope = chord_slope + self._get_curvature(*sorted((origin, base))) * length / 2
            curvature = self._get_curvature(min(origin, candidate.low), max(origin, candidate.high))
            if curvature == 0:
                # `restrict` divides by it.
                curvature = (self._best / 2**self._bits / origin**2).upper()
            if slope.is_finite() and curvature.is_finite():
                parabolas.append(
                    _Parabola(origin, direction, value.upper(), slope.upper(), curvature)
                )
        return parabolas

    def _exclude_by_parabolas(self) -> None:
        remaining = []
        for candidate in self._candidates:
            parts = [candidate]
            for direction in (1, -1):
                for parabola in self._create_parabolas(candidate, direction):
                    parts = [rest for part in parts for rest in parabola.restrict(part, self._best)]
            cells = self._find_cells(*candidate)
            if parts and not (cells and all(cell.max_value < self._best for cell in cells)):
                remaining.append(_Candidate(parts[0].low, parts[-1].high))
        self._candidates = remaining

    def _choose_point(self, candidate: _Candidate) -> fmpq:
        """A point near the peak of the parabolas: at a kink, that converges quadratically."""
        low, high = candidate
        sides = [self._create_parabolas(candidate, direction) for direction in (1, -1)]
        fraction = fmpq(1, 2)
        if all(sides):
            start, end = (
                reduce(arb.min, (parabola.evaluate(s) for parabola in sides[0]))
                - reduce(arb.min, (parabola.evaluate(s) for parabola in sides[1]))
                for s in candidate
            )
            if start < 0 < end:
                fraction = lower_bound((start / (start - end)).mid())
        margin = min(fmpq(1, 32), candidate.length / high)
        fraction = min(max(2 * margin, fraction), 1 - 2 * margin)
        return find_dyadic_between(
            *(low + (fraction + offset) * candidate.length for offset in (-margin, margin))
        )


def _split_intervals(intervals: list[_Interval], points: list[fmpq]) -> list[_Interval]:
    """`intervals`, split at each of the increasing `points` that is inside one."""
    parts: list[_Interval] = []
    for original in intervals:
        start: fmpq = original[0]
        end: fmpq = original[1]
        ends = [start, *points[bisect_right(points, start) : bisect_left(points, end)], end]
        parts += [original._replace(low=low, high=high) for low, high in pairwise(ends)]
    return parts
