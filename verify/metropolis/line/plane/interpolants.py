"""Cached polynomial interpolants of a sum of shapes, on short intervals that are used often."""

from collections import Counter
from typing import Any, NamedTuple

from flint import arb, arb_poly, ctx

from ..chebyshev import ChebyshevPolynomial, get_chebyshev_points, interpolate, plan_interpolation
from ..shape_sums import ShapeSum, ShapeWeights
from ..shapes import HALF, LEFT, RIGHT, Student

# An interpolant costs about as much as this many evaluations.
MIN_USE_COUNT = 16
# The bits of the working precision that an interpolant may lose.
LOST_BITS = 20
# Past this precision its degree is too high to save time.
MAX_BITS = 400
INITIAL_RHO = arb(20)


class _LocalInterpolant(NamedTuple):
    """Polynomials in x - centre, valid within `radius`."""

    centre: arb
    value: Any
    slope: Any
    primitives: dict[int, Any]
    radius: arb


def create_cached_sum(weights: ShapeWeights) -> ShapeSum:
    """A ShapeSum for `weights` that is faster over very many evaluations."""
    is_expensive = len(weights) > 2 or any(isinstance(shape, Student) for shape in weights)
    return _CachedShapeSum(weights) if is_expensive and ctx.prec <= MAX_BITS else ShapeSum(weights)


class _CachedShapeSum(ShapeSum):
    def __init__(self, weights: ShapeWeights) -> None:
        super().__init__(weights)
        self._direct = ShapeSum(weights)
        self._width = arb(min(shape.scale for shape in weights) / 4).mid()
        self._float_width = float(self._width)
        self._interpolants: dict[float, _LocalInterpolant | None] = {}
        self._use_counts: Counter[float] = Counter()

    def evaluate(self, x: arb) -> arb:
        if match := self._find_interpolant(x):
            value: arb = match[0].value(match[1])
            return value
        return super().evaluate(x)

    def evaluate_with_slope(self, x: arb) -> tuple[arb, arb]:
        if match := self._find_interpolant(x):
            interpolant, distance = match
            return interpolant.value(distance), interpolant.slope(distance)
        return super().evaluate_with_slope(x)

    def evaluate_primitive(self, x: arb, side: int = LEFT) -> arb:
        if match := self._find_interpolant(x):
            primitive: arb = match[0].primitives[side](match[1])
            return primitive
        return super().evaluate_primitive(x, side)

    def _find_interpolant(self, x: arb) -> tuple[_LocalInterpolant, arb] | None:
        # The float only selects an interpolant. The ball is then checked against its radius.
        key = float(x) // self._float_width
        if (interpolant := self._interpolants.get(key)) is None:
            self._use_counts[key] += 1
            if self._use_counts[key] == MIN_USE_COUNT:
                self._interpolants[key] = self._build_interpolant((arb(key) + HALF) * self._width)
            return None
        distance = x - interpolant.centre
        return (interpolant, distance) if abs(distance) < interpolant.radius else None

    def _build_interpolant(self, middle: arb) -> _LocalInterpolant | None:
        """None unless a moderate degree keeps nearly all the digits."""
        direct, centre, radius = self._direct, middle.mid(), self._width * HALF
        x = ChebyshevPolynomial([centre, radius])
        budget = direct.bound_values(x.enclose_ellipse())[0] / 2 ** (ctx.prec - LOST_BITS)
        plan = plan_interpolation(
            lambda rho: (direct.bound_modulus(x.enclose_ellipse(rho)), budget), INITIAL_RHO
        )
        if plan is None:
            return None
        coefficients = interpolate(
            [direct.evaluate(x.evaluate(tau)) for tau in get_chebyshev_points(plan.degree)]
        )
        error = sum((coefficient.rad() for coefficient in coefficients), plan.error)
        # Coefficients at the level of rounding errors would grow in the monomial basis.
        while len(coefficients) > 1 and abs(coefficients[-1].mid()) < budget / 16:
            error += abs(coefficients.pop())
        tau_polynomial = ChebyshevPolynomial(
            [coefficient.mid() for coefficient in coefficients]
        ).evaluate
        polynomial = arb_poly(
            [entry / radius**k for k, entry in enumerate(tau_polynomial.coeffs())]
        )
        primitive = polynomial.integral() + arb(0, error * radius)
        primitives = {
            side: primitive + direct.evaluate_primitive(centre, side) for side in (LEFT, RIGHT)
        }
        return _LocalInterpolant(
            centre, polynomial + arb(0, error), polynomial.derivative(), primitives, radius
        )
