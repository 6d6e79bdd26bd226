"""Integrals of z^r f dz along paths in z >= 0, for several r at once, with rigorous errors."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import mul
from typing import Protocol

from flint import arb, fmpq

from verify.errors import UndecidedError
from verify.runtime.progress import report_progress

from .chebyshev import ELLIPSES, ChebyshevPolynomial, get_gauss_rule, plan_quadrature
from .extrema import POSITIVE_INFINITY
from .shapes import ONE, ZERO, ComplexBox

MAX_SUBDIVISIONS = 400_000
# A path this much shorter than the scale of its integrand may need no quadrature rule.
SHORT_PATH_RHO = arb(2**10)


class PathIntegrand(Protocol):
    """A function f of a parameter tau in [-1, 1]."""

    @property
    def z(self) -> ChebyshevPolynomial:
        """The step as a function of tau."""

    @property
    def initial_rho(self) -> arb:
        """An estimate of the largest Bernstein ellipse on which f stays moderate."""

    def evaluate(self, tau: arb, z: arb) -> arb:
        """f at `tau`, where the step is `z`."""

    def bound_modulus(self, rho: arb) -> arb:
        """An upper bound on |f| on the ellipse `rho`; not finite unless f is analytic there."""


class MomentAccumulator:
    """Running totals, one for each of `orders`. Each contribution may err by its tolerance."""

    def __init__(self, orders: Sequence[fmpq], tolerances: Sequence[arb]) -> None:
        self.orders, self.tolerances = orders, tolerances
        self.totals = [ZERO] * len(orders)
        self._powers = [arb(order) for order in orders]
        self._has_branch_point = any(order.q != 1 for order in orders)
        self._subdivision_count = 0

    def count_subdivision(self) -> None:
        """Count one unit of work. Raises UndecidedError past MAX_SUBDIVISIONS."""
        self._subdivision_count += 1
        if self._subdivision_count % 1000 == 0:
            report_progress("subdividing an integral", self._subdivision_count)
        if self._subdivision_count > MAX_SUBDIVISIONS:
            raise UndecidedError(f"an integral needs more than {MAX_SUBDIVISIONS:,} subdivisions")

    def sum_weighted(self, nodes: list[arb], values: list[arb]) -> list[arb]:
        """For each total, the sum of `values` times that total's weight at `nodes`."""
        # A boundary may pass just below z = 0, where any continuous weight is valid.
        bases = [abs(z) for z in nodes] if self._has_branch_point else nodes
        return [sum(map(mul, values, [z**power for z in bases]), ZERO) for power in self._powers]

    def bound_weights(self, z: ComplexBox) -> list[arb]:
        """Upper bounds on the weights over `z`; off the real line, finite only where analytic."""
        if self._has_branch_point and z.height > 0 and not (z.low > 0 or z.high < 0):
            return [POSITIVE_INFINITY] * len(self.orders)
        modulus = z.max_modulus
        return [modulus**power for power in self._powers]

    def compute_error_budget(self, z: ComplexBox) -> arb:
        """The greatest integral of |f| over `z` that may be added as an error."""
        bounds = self.bound_weights(z)
        if not all(map(arb.is_finite, bounds)):
            return ZERO
        ratios = map(arb.__truediv__, bounds, self.tolerances)
        return (ONE / reduce(arb.max, ratios).abs_upper()).mid()

    def add_error(self, size: arb, z: ComplexBox) -> None:
        """Widen the totals by an integrand on `z` whose modulus has an integral at most `size`."""
        error = arb(0, size.abs_upper())
        self.add_totals([error * bound for bound in self.bound_weights(z)])

    def add_totals(self, terms: list[arb]) -> None:
        """Add one term to each total. The list is replaced, so a caller can restore the old one."""
        self.totals = [total + term for total, term in zip(self.totals, terms, strict=True)]

    def integrate(
        self, create_integrand: Callable[[fmpq, fmpq], PathIntegrand], low: fmpq, high: fmpq
    ) -> None:
        """Add the integral along a path whose parameter runs from `low` to `high`.

        `create_integrand` gives the integrand between two values of that parameter.
        """
        pending = [(low, high)]
        while pending:
            self.count_subdivision()
            low, high = pending.pop()
            f = create_integrand(low, high)
            if f.initial_rho > SHORT_PATH_RHO and self._try_direct_enclosure(f):
                continue
            # The derivative on the real line is at most that on any ellipse.
            size = 2 * f.bound_modulus(ONE) * f.z.bound_derivative(ELLIPSES[0])
            z = f.z.enclose_ellipse()._replace(height=ZERO)
            if size < self.compute_error_budget(z):
                self.add_error(size, z)
            elif not self._try_gauss_rule(f):
                pending += [(low, (low + high) / 2), ((low + high) / 2, high)]

    def _try_direct_enclosure(self, f: PathIntegrand) -> bool:
        """Add the integral and return True if one ball around the whole path is accurate enough."""
        tau = arb(0, 1)
        z = f.z.evaluate(tau)
        terms = self.sum_weighted([z], [2 * f.evaluate(tau, z) * f.z.differentiate()(tau)])
        pairs = zip(terms, self.tolerances, strict=True)
        if is_accurate := all(term.is_finite() and term.rad() < limit for term, limit in pairs):
            self.add_totals(terms)
        return is_accurate

    def _try_gauss_rule(self, f: PathIntegrand) -> bool:
        """Add the integral and return True if one rule of moderate order meets the budget."""

        def bound_integrand(rho: arb) -> tuple[arb, arb]:
            budget = self.compute_error_budget(f.z.enclose_ellipse(rho))
            if not budget > 0:
                return POSITIVE_INFINITY, budget
            return f.bound_modulus(rho) * f.z.bound_derivative(rho), budget

        if (plan := plan_quadrature(bound_integrand, f.initial_rho)) is None:
            return False
        derivative = f.z.differentiate()
        nodes, values = [], []
        for tau, weight in get_gauss_rule(plan.degree + 1):
            nodes.append(z := f.z.evaluate(tau))
            values.append(f.evaluate(tau, z) * derivative(tau) * weight)
        self.add_totals(self.sum_weighted(nodes, values))
        self.add_error(plan.error, f.z.enclose_ellipse(plan.rho))
        return True
