"""J(s) = E |X_1 - X_0|^2 with the steps multiplied by each of several factors s."""

from dataclasses import replace
from functools import partial, reduce
from itertools import groupby, pairwise

from flint import arb, fmpq

from verify.exact import ball, interval
from verify.runtime.executor import parallel_map
from verify.runtime.progress import create_progress_callback

from ..families import MixtureComponent
from ..flow import add_flow, create_flow_integral
from ..law import LineLaw
from ..quadrature import MomentAccumulator
from ..shape_sums import ShapeSum
from ..shapes import ZERO, ComplexBox
from ..uniforms import integrate_uniform_flow

SQUARE = fmpq(2)
# Factors within this ratio share one bound on their step densities.
GROUP_RATIO = fmpq(3, 2)


def compute_squared_jumps(
    target: LineLaw, steps: LineLaw, factors: list[fmpq], error: arb
) -> list[arb]:
    """Enclosures of J, with a radius of about `error`, at `factors` in increasing order."""
    if target.is_step_function and steps.is_step_function:
        halves = [ball(integrate_uniform_flow(target, steps.scaled(s), SQUARE)) for s in factors]
    elif steps.is_balanced:
        # The crossings do not depend on the factor then, and the longest steps bound all tails.
        integral = replace(
            create_flow_integral(target, steps.scaled(factors[-1])),
            add_interval=partial(_add_scaled_flows, target, steps, factors),
            min_scale=min(target.min_scale, steps.min_scale * factors[0]),
        )
        halves = integral.compute_with_error(SQUARE, error, len(factors))
    else:
        halves = parallel_map(
            partial(_integrate_separately, target, steps, error),
            factors,
            progress=create_progress_callback("evaluating factors"),
        )
    return [2 * half for half in halves]


def _integrate_separately(target: LineLaw, steps: LineLaw, error: arb, factor: fmpq) -> arb:
    # The factors already run in parallel.
    integral = replace(create_flow_integral(target, steps.scaled(factor)), split_points=())
    return integral.compute_with_error(SQUARE, error)[0]


class _ScaledStepAccumulator(MomentAccumulator):
    """One total for each factor s, with the weight multiplier * z^2 * density(z / s) / s.

    `densities` pairs each factor with the unscaled step density, or with None where that is 0.
    """

    def __init__(
        self,
        parent: MomentAccumulator,
        densities: list[tuple[fmpq, ShapeSum | None]],
        multiplier: fmpq,
    ) -> None:
        super().__init__(parent.orders, parent.tolerances)
        self._multiplier = arb(multiplier)
        self._densities = [(arb(1 / factor), density) for factor, density in densities]
        self._groups: list[tuple[arb, ShapeSum]] = []
        for density, pairs in groupby(densities, lambda pair: pair[1]):
            factors = [factor for factor, _ in pairs]
            while density is not None and factors:
                group = [factor for factor in factors if factor <= GROUP_RATIO * factors[0]]
                self._groups.append((interval(1 / group[-1], 1 / group[0]), density))
                factors = factors[len(group) :]
        self._cached_bounds: dict[tuple[object, ...], arb] = {}

    def sum_weighted(self, nodes: list[arb], values: list[arb]) -> list[arb]:
        terms = [(z, value * z * z) for z, value in zip(nodes, values, strict=True)]
        return [
            sum([density.evaluate(z * rate) * term for z, term in terms], ZERO)
            * (rate * self._multiplier)
            if density
            else ZERO
            for rate, density in self._densities
        ]

    def bound_weights(self, z: ComplexBox) -> list[arb]:
        return [self._bound_all_weights(z)] * len(self.totals)

    def compute_error_budget(self, z: ComplexBox) -> arb:
        bound = self._bound_all_weights(z)
        return (self.tolerances[0] / bound).mid() if bound.is_finite() else ZERO

    def _bound_all_weights(self, z: ComplexBox) -> arb:
        if not all(map(arb.is_finite, z)):
            return arb.nan()
        key = tuple((end.mid().man_exp(), end.rad().man_exp()) for end in z)
        if key not in self._cached_bounds:
            moduli = []
            for rates, density in self._groups:
                low, high = (z.low * rates).lower(), (z.high * rates).upper()
                box = ComplexBox(low, high, (z.height * rates).upper())
                moduli.append(density.bound_modulus(box) * rates.upper())
            modulus = reduce(arb.max, moduli) * z.max_modulus**2 * self._multiplier
            self._cached_bounds[key] = modulus.upper()
        return self._cached_bounds[key]


def _add_scaled_flows(
    target: LineLaw,
    steps: LineLaw,
    factors: list[fmpq],
    moments: MomentAccumulator,
    start: fmpq,
    end: fmpq,
) -> None:
    """Integrate the flow of uniform steps, weighted by each scaled density divided by theirs."""
    pieces = [ShapeSum(weights) if weights else None for weights in steps.piece_weights]

    def find_density(u: fmpq) -> ShapeSum | None:
        return pieces[steps.find_piece_index(-u)] and pieces[steps.find_piece_index(u)]

    breakpoints = (abs(point) * factor for factor in factors for point in steps.breakpoints)
    for low, high in pairwise(sorted({start, end, *(z for z in breakpoints if start < z < end)})):
        densities = [(factor, find_density((low + high) / (2 * factor))) for factor in factors]
        if any(density for _, density in densities):
            weighted = _ScaledStepAccumulator(moments, densities, 2 * high)
            uniform = LineLaw([(fmpq(1), MixtureComponent("uniform", fmpq(0), high))])
            add_flow(target, uniform, weighted, low, high)
            moments.add_totals(weighted.totals)
