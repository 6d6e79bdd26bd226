"""The integral of z^r min(pi(x) phi(z), pi(x + z) phi(-z)) over all x and z > 0."""

from functools import partial
from itertools import combinations_with_replacement, pairwise

from flint import arb, ctx, fmpq

from .chebyshev import estimate_log2
from .extrema import select_upper_bound
from .families import TailBound
from .half_line import HalfLineIntegral
from .hastings_ratio import HastingsRatio
from .law import LineLaw
from .plane.interpolants import create_cached_sum
from .plane.intervals import FixedPointGrid, IntervalNode
from .plane.subdivision import integrate_region
from .products import FlowProducts, create_line_flux
from .quadrature import MomentAccumulator
from .shape_sums import ShapeSum
from .shapes import ComplexBox

# With this many modes, short steps are enough work for two parallel parts.
MANY_MODES = 7
# Past this multiple of the extent of its modes, a heavy tail is close to a power law.
CORE_RADIUS_FACTOR = 4
SMOOTH_FAMILIES = ("normal", "logistic", "student_t")


def create_flow_integral(target: LineLaw, steps: LineLaw) -> HalfLineIntegral:
    """The integral for `target` and `steps`. For order r it is half of E |X_1 - X_0|^r."""

    def bound_tail(z: fmpq) -> TailBound:
        # One end of a step z lies at least z / 2 from the centre of the target.
        step, end = steps.bound_tail(fmpq(0), z), target.bound_tail(target.centre, z / 2)
        return TailBound(step.mass * end.mass, step.power + end.power)

    symmetric = _has_one_crossing(target, steps)
    return HalfLineIntegral(
        partial(add_flow, target, steps),
        bound_tail,
        bound_tail if symmetric else partial(steps.bound_tail, fmpq(0)),
        min(target.min_scale, steps.min_scale),
        max(target.extent, steps.extent),
        [] if symmetric else _choose_split_points(target),
    )


def is_expensive(target: LineLaw) -> bool:
    """Whether subdividing the plane for `target` takes much longer than starting workers."""
    smooth_parts = [part for part in target.parts if part.family in SMOOTH_FAMILIES]
    return len(smooth_parts) > 1 or target.tail_index is not None


def _choose_split_points(target: LineLaw) -> list[fmpq]:
    """Step lengths that divide the work about evenly, where that gains more than it costs."""
    if not is_expensive(target):
        return []
    locations = {part.loc for part in target.parts}
    spread = max(locations) - min(locations) + 2 * max(part.scale for part in target.parts)
    octaves = [-2, -1] if target.tail_index is None else [0, 4, 12, 28, 64]
    return [spread * fmpq(2) ** k for k in [-3] * (len(locations) >= MANY_MODES) + octaves]


def add_flow(
    target: LineLaw, steps: LineLaw, moments: MomentAccumulator, start: fmpq, end: fmpq
) -> None:
    """Add to `moments` the part of the integral with z from `start` to `end`."""
    add = _add_symmetric_flow if _has_one_crossing(target, steps) else _add_general_flow
    add(target, steps, moments, start, end)


def _add_general_flow(
    target: LineLaw, steps: LineLaw, moments: MomentAccumulator, start: fmpq, end: fmpq
) -> None:
    centre, min_scale = target.centre, min(target.min_scale, steps.min_scale)
    radius = _truncate_target(target, steps, moments, start, end)
    # h is 0 at z = 0, so crossings are traced only down to a strip whose error is small.
    budget = moments.compute_error_budget(ComplexBox.from_interval(fmpq(0), min_scale))
    strip_width = min_scale / 2 ** max(4, 3 - int(estimate_log2(budget) / 4))
    # In heavy tails, long steps need fewer windows than short ones if they are kept separate.
    split_points = [strip_width] if steps.is_symmetric else [strip_width, 32 * steps.extent]
    distance_intervals = steps.split_reversible_distances(end, start, split_points)
    ends = [centre - radius - end, *target.breakpoints, centre + radius + end]
    step_ends = [z for interval in distance_intervals for z in (interval.low, interval.high)]
    grid = FixedPointGrid([*ends, *step_ends, min_scale], ctx.prec)
    target_core, step_core = _find_core(target, centre, grid), _find_core(steps, fmpq(0), grid)
    pieces = [
        (
            density := create_cached_sum(shape_weights),
            IntervalNode(density, grid, grid.to_index(low), grid.to_index(high), target_core),
        )
        for shape_weights, (low, high) in zip(target.piece_weights, pairwise(ends), strict=True)
        if shape_weights
    ]
    for low, high, right, left in distance_intervals:
        ratio = HastingsRatio(right, left)
        z = IntervalNode(ratio, grid, grid.to_index(low), grid.to_index(high), step_core)
        for (source, x), (destination, y) in combinations_with_replacement(pieces, 2):
            products = FlowProducts(
                source, destination, ratio.forward, ratio.backward, arb(min_scale)
            )
            integrate_region(products, x, y, z, moments)


def _find_core(law: LineLaw, centre: fmpq, grid: FixedPointGrid) -> tuple[int, int] | None:
    """The `core` of an IntervalNode for `law`, or None if its tails are light."""
    if law.tail_index is None:
        return None
    radius = CORE_RADIUS_FACTOR * max(abs(part.loc - centre) + part.scale for part in law.parts)
    return grid.to_index(centre), grid.to_index(radius)


def _truncate_target(
    target: LineLaw, steps: LineLaw, moments: MomentAccumulator, start: fmpq, end: fmpq
) -> fmpq:
    """Find a distance from the centre past which the flow is negligible, and add that error."""
    split_points = [end]
    while split_points[-1] > 4 * max(start, steps.extent):
        split_points.append(split_points[-1] / 4)
    parts = [
        (ComplexBox.from_interval(low, high), steps.bound_tail(fmpq(0), low).mass.min(1))
        for high, low in pairwise([*split_points, start])
    ]
    budgets = (
        (moments.compute_error_budget(z) / (mass * len(parts))).mid()
        for z, mass in parts
        if mass > 0
    )
    budget = select_upper_bound(*budgets)
    candidates = target.iterate_tail_masses()
    radius, outside_mass = next(candidates)
    while not outside_mass < budget:
        moments.count_subdivision()
        radius, outside_mass = next(candidates)
    for z, mass in parts:
        moments.add_error(outside_mass * mass, z)
    return radius


def _has_one_crossing(target: LineLaw, steps: LineLaw) -> bool:
    """Whether the steps are symmetric, and the target is unimodal and symmetric."""
    centred = (part.loc == target.centre and part.family != "exponential" for part in target.parts)
    return steps.is_symmetric and all(centred)


def _add_symmetric_flow(
    target: LineLaw, steps: LineLaw, moments: MomentAccumulator, start: fmpq, end: fmpq
) -> None:
    """Theorem 4.2: the integral over x is 2 phi(z) P(X < centre - z / 2)."""
    parts = [LineLaw([(fmpq(1), part)]) for part in target.parts]
    for law, weight in zip(parts, target.parts.values(), strict=True):
        # The primitive of each shape is 0 at -oo, and that of a uniform is made 0 at its left end.
        last = min(end, 2 * law.min_scale) if law.is_step_function else end
        offset = law.min_scale if law.is_step_function else law.centre
        shape_weights = law.piece_weights[law.find_piece_index(law.centre - law.min_scale / 2)]
        density = ShapeSum(
            {shape: shape_weight * weight for shape, shape_weight in shape_weights.items()}
        )
        for low, high, right, _ in steps.split_distances(fmpq(0), last, start):
            if right:
                step = ShapeSum(right)
                products = FlowProducts(
                    density, density, step, step, arb(min(law.min_scale, steps.min_scale))
                )
                moments.integrate(
                    partial(create_line_flux, products, offset, fmpq(-1, 2), 2, 0), low, high
                )
