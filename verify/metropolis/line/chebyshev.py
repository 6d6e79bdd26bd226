"""Polynomials on [-1, 1], and error bounds for interpolation and Gauss quadrature.

The theorems are from Trefethen, "Approximation Theory and Approximation Practice". They take a
bound on the Bernstein ellipse rho, whose foci are -1 and 1 and whose semi-axes add up to rho.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import zip_longest
from operator import mul
from typing import Any, NamedTuple

from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpz_poly

from verify.exact import precision

from .shapes import HALF, ONE, ZERO, ComplexBox

ELLIPSES = [arb(rho) for rho in (2, 3, 4, 6, 10, 24, 2**7, 2**11, 2**18, 2**30, 2**50)]
# Bounding one more ellipse costs more than it can save below this degree.
ACCEPTED_DEGREE = 20


def estimate_log2(value: arb | fmpq) -> float:
    """Approximately log2 |value|, at any magnitude. It selects work and is never a bound."""
    return float(arb(value).abs_upper().log()) / math.log(2)


class ChebyshevPolynomial:
    """The polynomial with these `coefficients` in the Chebyshev basis."""

    def __init__(self, coefficients: Sequence[arb]) -> None:
        self.coefficients = coefficients
        self._absolute_polynomial: Any = arb_poly([ZERO, *map(abs, coefficients[1:])])

    @cached_property
    def _midpoint_polynomial(self) -> Any:
        midpoints = [coefficient.mid() for coefficient in self.coefficients]
        if len(midpoints) <= 2:
            return arb_poly(midpoints)
        return sum(
            map(mul, map(_get_basis_polynomial, range(len(midpoints))), midpoints), arb_poly()
        )

    @cached_property
    def evaluate(self) -> Any:
        """The polynomial as a callable, valid on [-1, 1]."""
        # Radii would grow in the monomial basis, so they are added to its constant: |T_k| <= 1.
        return self._midpoint_polynomial + arb(0, sum(map(arb.rad, self.coefficients), ZERO))

    @staticmethod
    def from_endpoints(start: arb, end: arb) -> "ChebyshevPolynomial":
        """The linear polynomial from `start` at -1 to `end` at 1."""
        return ChebyshevPolynomial([(start + end) * HALF, (end - start) * HALF])

    def __add__(self, other: "ChebyshevPolynomial") -> "ChebyshevPolynomial":
        pairs = zip_longest(self.coefficients, other.coefficients, fillvalue=ZERO)
        return ChebyshevPolynomial(
            [own_coefficient + other_coefficient for own_coefficient, other_coefficient in pairs]
        )

    def differentiate(self) -> Any:
        """The derivative as a callable, valid on [-1, 1], where |T_k'| <= k^2."""
        error = sum(c.rad() * k * k for k, c in enumerate(self.coefficients))
        return self._midpoint_polynomial.derivative() + arb(0, error)

    def restrict(self, low: fmpq, high: fmpq) -> "ChebyshevPolynomial":
        """The same polynomial on [low, high], reparametrised to [-1, 1]."""
        parameter = ChebyshevPolynomial.from_endpoints(arb(low), arb(high)).evaluate
        points = get_chebyshev_points(len(self.coefficients) - 1)
        return ChebyshevPolynomial(
            interpolate([self.evaluate(parameter(point)) for point in points])
        )

    def enclose_ellipse(self, rho: arb = ONE) -> ComplexBox:
        """A box of its values on the ellipse `rho`, where T_k = (w^k + w^-k) / 2, |w| = rho."""
        outer, inner = self._absolute_polynomial(rho), self._absolute_polynomial(1 / rho)
        centre, half_width = self.coefficients[0], (outer + inner) * HALF
        height = ((outer - inner) * HALF).abs_upper()
        return ComplexBox((centre - half_width).lower(), (centre + half_width).upper(), height)

    def bound_derivative(self, rho: arb) -> arb:
        """A bound on the derivative on the ellipse `rho`: T_k' = k (w^k - w^-k) / (w - 1 / w)."""
        bound: arb = 2 * rho * self._absolute_polynomial.derivative()(rho) / (rho - 1 / rho)
        return bound


@cache
def _get_basis_polynomial(degree: int) -> arb_poly:
    return arb_poly([arb(entry) for entry in fmpz_poly.chebyshev_t(degree).coeffs()])


def _get_cache_precision() -> int:
    """The working precision rounded up, so that tables are cached for few precisions."""
    return ctx.prec // 64 * 64 + 64


def get_gauss_rule(node_count: int) -> list[tuple[arb, arb]]:
    """The nodes and weights of the Gauss-Legendre rule with `node_count` nodes."""
    return _compute_gauss_rule(node_count, _get_cache_precision())


@lru_cache(maxsize=1024)
def _compute_gauss_rule(node_count: int, bits: int) -> list[tuple[arb, arb]]:
    with precision(bits):
        half = [
            arb.legendre_p_root(node_count, k, weight=True) for k in range((node_count + 1) // 2)
        ]
        return half + [(-node, weight) for node, weight in half[: node_count // 2]]


def get_chebyshev_points(degree: int) -> list[arb]:
    """cos(k pi / degree), from 1 down to -1."""
    return _compute_cosines(degree, _get_cache_precision())[: degree + 1]


@lru_cache(maxsize=1024)
def _compute_cosines(degree: int, bits: int) -> list[arb]:
    with precision(bits):
        return [arb.cos_pi_fmpq(fmpq(k, degree)) for k in range(2 * degree)]


def interpolate(values: list[arb]) -> list[arb]:
    """The coefficients of the polynomial with `values` at the Chebyshev points."""
    column = arb_mat(len(values), 1, [values[0] * HALF, *values[1:-1], values[-1] * HALF])
    transform = _compute_transform(len(values) - 1, _get_cache_precision())
    first, *others, last = (transform * column).entries()
    return [first * HALF, *others, last * HALF]


@lru_cache(maxsize=64)
def _compute_transform(degree: int, bits: int) -> arb_mat:
    with precision(bits):
        cosines = [cosine * 2 / degree for cosine in _compute_cosines(degree, bits)]
    indices = range(degree + 1)
    return arb_mat([[cosines[j * k % (2 * degree)] for j in indices] for k in indices])


class ApproximationPlan(NamedTuple):
    """A `degree`, and its `error` bound as derived from the ellipse `rho`."""

    degree: int
    rho: arb
    error: arb


EllipseBound = Callable[[arb], tuple[arb, arb]]
"""Maps rho to a bound on the modulus there (not finite unless analytic) and the error budget."""


def plan_interpolation(bound: EllipseBound, initial_rho: arb) -> ApproximationPlan | None:
    """Plan interpolation at the Chebyshev points (Theorem 8.2), searching from `initial_rho`.

    Returns None if no moderate degree meets the budget that `bound` gives.
    """
    return _choose_ellipse(bound, initial_rho, lambda rho: (4 / (rho - 1), rho))


def plan_quadrature(bound: EllipseBound, initial_rho: arb) -> ApproximationPlan | None:
    """Like `plan_interpolation`, for Gauss quadrature with degree + 1 nodes (Theorem 19.3)."""
    return _choose_ellipse(bound, initial_rho, lambda rho: (64 / (15 * (rho * rho - 1)), rho * rho))


def _choose_ellipse(
    bound: EllipseBound, initial_rho: arb, error_model: Callable[[arb], tuple[arb, arb]]
) -> ApproximationPlan | None:
    """`error_model` gives (factor, rate), with error <= modulus * factor / rate^degree."""

    def evaluate_ellipse(index: int) -> tuple[float, arb, arb, arb]:
        rho = ELLIPSES[index]
        (size, budget), (factor, rate) = bound(rho), error_model(rho)
        if not size.is_finite():
            return math.inf, rho, size, rate
        degree_estimate = (
            0.0 if size == 0 else estimate_log2(size * factor / budget) / estimate_log2(rate)
        )
        return degree_estimate, rho, size * factor, rate

    index = min(max(3, sum(rho < initial_rho for rho in ELLIPSES) + 1), len(ELLIPSES) - 1)
    best = evaluate_ellipse(index)
    for step in (1, -1) if best[0] < math.inf else (-1,):
        start = index
        while 0 <= index + step < len(ELLIPSES) and best[0] > ACCEPTED_DEGREE:
            candidate = evaluate_ellipse(index + step)
            if candidate[0] > best[0]:
                break
            best, index = candidate, index + step
        if index != start:
            break
    degree_estimate, rho, size, rate = best
    if not degree_estimate <= ctx.prec // 3:
        return None
    degree = math.ceil(max(degree_estimate, 1))
    return ApproximationPlan(degree, rho, (size / rate**degree).abs_upper())
