"""The factor s for the steps that maximises J(s) = E |X_1 - X_0|^2."""

import time
from contextlib import nullcontext

from flint import arb, fmpq

from verify.errors import UndecidedError
from verify.exact import ball, precision
from verify.runtime.executor import workers

from ...answers import NoAnswerError
from ..chain import LineChain
from ..chebyshev import estimate_log2
from ..extrema import find_max_index
from ..flow import is_expensive
from .analytic_search import enclose_analytic_maximiser, find_analytic_strip
from .concave_search import enclose_maximiser
from .curvature import CurvatureBounds
from .scale_range import MAX_OCTAVES, JumpEnvelope
from .squared_jumps import compute_squared_jumps

COARSE_BITS = 64
# Starting workers takes about as long as two values that take this long.
MIN_PARALLEL_SECONDS = 0.015
# The search by curvature bounds takes minutes if J stays this close to its maximum this long.
PLATEAU_OCTAVES = 16
PLATEAU_TOLERANCE = fmpq(1, 4)


def enclose_best_line_scale(chain: LineChain, bits: int) -> arb:
    """A ball of relative accuracy `bits` around every factor with the least autocorrelation.

    Raises NoAnswerError if `chain` never moves, and UndecidedError if the optimum cannot be
    isolated.
    """
    if not chain.steps.is_reversible:
        raise NoAnswerError(
            f"no step of {chain.steps} can be reversed, so the chain never moves at any scale"
        )
    with precision(COARSE_BITS):
        jump = _SquaredJump(chain)
    with precision(jump.bits):
        envelope = JumpEnvelope(chain.target, chain.steps, jump.variance, jump.initial_value)
        low, high = envelope.find_range(jump.initial_factor)
        strip = find_analytic_strip(chain.steps, envelope.maximum, low, high, jump.initial_value)
    if strip is None:
        jump.check_no_plateau(high)
        return enclose_maximiser(jump, low, high, jump.initial_value, bits)
    return enclose_analytic_maximiser(
        jump.compute_values, strip, low, high, jump.initial_value, bits
    )


class _SquaredJump:
    """J as a `TuningObjective`, with an initial factor 2^k and a lower bound on J there."""

    def __init__(self, chain: LineChain) -> None:
        self._target, self._steps = chain.target, chain.steps
        self._cached_values: dict[fmpq, arb] = {}
        self._uses_workers = is_expensive(chain.target)
        self.variance = ball(chain.autocovariance(0))
        self.initial_factor, self.initial_value = self._find_initial_factor()
        # Small flows are differences of large primitives.
        self.bits = COARSE_BITS + int(estimate_log2(self.variance / self.initial_value))
        self._bounds: CurvatureBounds | None = None

    def compute_values(self, points: list[fmpq], error: arb) -> list[arb]:
        known = self._cached_values
        if missing := [s for s in points if not (s in known and known[s].rad() < error)]:
            start = time.perf_counter()
            # The time selects only where the values are computed, which does not change them.
            with nullcontext() if self._uses_workers else workers(1):
                values = compute_squared_jumps(self._target, self._steps, missing, error)
            self._uses_workers |= time.perf_counter() - start > MIN_PARALLEL_SECONDS * len(missing)
            known.update(zip(missing, values, strict=True))
        return [known[s] for s in points]

    def compute_bounds(self, low: fmpq, high: fmpq, best: arb) -> tuple[arb, arb]:
        with precision(self.bits):
            if self._bounds is None:
                self._bounds = CurvatureBounds(self._target, self._steps, self.variance)
            return self._bounds.compute_bounds(low, high, best)

    def check_no_plateau(self, high: fmpq) -> None:
        """Raise UndecidedError if J is nearly constant over PLATEAU_OCTAVES below `high`."""
        points = [self.initial_factor * 2**k for k in (PLATEAU_OCTAVES // 2, PLATEAU_OCTAVES)]
        if points[-1] > high:
            return
        values = self.compute_values(points, (self.initial_value / 64).mid())
        if all(abs(value / self.initial_value - 1) < PLATEAU_TOLERANCE for value in values):
            raise UndecidedError(
                f"the mean squared jump is within {100 * PLATEAU_TOLERANCE}% of one value "
                f"at the factors {self.initial_factor}, {points[0]} and {points[1]}: "
                "the optimum is too flat to isolate for these steps"
            )

    def _find_initial_factor(self) -> tuple[fmpq, arb]:
        spread, error = 2 * self.variance.sqrt(), (self.variance / 1024).mid()
        short, long = (
            fmpq(2) ** int(estimate_log2(spread / length))
            for length in (self._steps.extent, self._steps.min_scale)
        )
        # For balanced steps one integration serves all factors, so the neighbours cost little.
        ratios = [fmpq(2) ** k for k in (range(-1, 3) if self._steps.is_balanced else [1, 0])]
        for _ in range(MAX_OCTAVES):
            points = sorted({factor * ratio for factor in (short, long) for ratio in ratios})
            values = [value.lower() for value in self.compute_values(points, error)]
            index = find_max_index(values)
            if (best := values[index]) > 16 * error:
                break
            # For short steps J is about a multiple of s^2, so it eventually exceeds this error.
            short, error = short / 2, error / 256
        else:
            raise UndecidedError(
                f"the chain moves too rarely to be tuned, at all of {MAX_OCTAVES:,} trial factors"
            )
        factor = points[index]
        for ratio in (fmpq(2), fmpq(1, 2)):
            while (neighbour := factor * ratio) not in points:
                points.append(neighbour)
                if not (value := self.compute_values([neighbour], best / 64)[0].lower()) > best:
                    break
                best, factor = value, neighbour
        return factor, best
