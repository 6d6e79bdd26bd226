"""The enclosures that the integrals on the line rest on, each against mpmath or direct values."""

import random

import mpmath as mp
import pytest
from flint import arb, ctx, fmpq

from verify.exact import precision
from verify.metropolis import parse_line_law
from verify.metropolis.line.chebyshev import (
    ChebyshevPolynomial,
    get_chebyshev_points,
    get_gauss_rule,
    interpolate,
    plan_interpolation,
    plan_quadrature,
)
from verify.metropolis.line.hastings_ratio import HastingsRatio
from verify.metropolis.line.plane.crossings import _is_near_crossing
from verify.metropolis.line.plane.edges import WindowEdge
from verify.metropolis.line.plane.interpolants import LOST_BITS, create_cached_sum
from verify.metropolis.line.plane.intervals import FixedPointGrid, IntervalNode
from verify.metropolis.line.plane.windows import create_windows
from verify.metropolis.line.products import FlowProducts, PlanePath
from verify.metropolis.line.shape_sums import ShapeSum
from verify.metropolis.line.shapes import LEFT, RIGHT, ComplexBox

DENSITIES = {
    "normal(1, 1/2)": (lambda x: 2 * mp.exp(-2 * (x - 1) ** 2) / mp.sqrt(2 * mp.pi)),
    "logistic(-1, 2)": (lambda x: mp.sech((x + 1) / 4) ** 2 / 8),
    "student_t(3)": (lambda x: 6 * mp.sqrt(3) / (mp.pi * (3 + x * x) ** 2)),
    "student_t(1/2)": (lambda x: (1 + 2 * x * x) ** -0.75 * mp.sqrt(2) / mp.beta(0.25, 0.5)),
    "exponential(2)": (lambda x: 2 * mp.exp(-2 * x)),
}


def get_last_piece(law):
    return ShapeSum(parse_line_law(law).piece_weights[-1])


@pytest.mark.parametrize("law", DENSITIES)
def test_modulus_bounds_hold_at_complex_points(law):
    rng, piece, density, finite = random.Random(law), get_last_piece(law), DENSITIES[law], 0
    for _ in range(25):
        low, height = rng.uniform(-9, 9), rng.choice([0.01, 0.5, 1.5, 7])
        high, side = low + rng.choice([0.01, 1, 4]), rng.choice([LEFT, RIGHT])
        box = ComplexBox(arb(low), arb(high), arb(height))
        value, primitive = piece.bound_modulus(box), piece.bound_primitive(box, side)
        if value.is_finite():
            finite += 1
            for x in (low, high, rng.uniform(low, high)):
                assert abs(density(mp.mpc(x, height))) < float(value) * 1.0001
            rise = mp.quad(density, [x, mp.mpc(x, height)])
            assert (
                abs(float(piece.evaluate_primitive(arb(x), side)) + rise)
                < float(primitive) * 1.0001
            )
    assert finite > 15


@pytest.mark.parametrize(("law", "pole"), [("logistic(0, 1)", 3.15), ("student_t(4)", 2.01)])
def test_modulus_bound_is_not_finite_at_pole(law, pole):
    assert not get_last_piece(law).bound_modulus(ComplexBox(arb(-1), arb(1), arb(pole))).is_finite()
    assert (
        get_last_piece(law).bound_modulus(ComplexBox(arb(-1), arb(1), arb(0.9 * pole))).is_finite()
    )


@pytest.mark.parametrize("law", DENSITIES)
def test_lower_bound_holds_on_wide_interval(law):
    assert (
        get_last_piece(law).bound_values(ComplexBox.from_interval(arb(0), arb(2) ** 500))[0]
        < arb(2) ** -500
    )


def test_polynomial_bounds_hold_on_ellipse():
    rng = random.Random(1)
    coefficients = [rng.uniform(-1, 1) / 3**k for k in range(7)]
    curve = ChebyshevPolynomial([*map(arb, coefficients)])

    def polynomial(tau):
        return sum(c * mp.chebyt(k, tau) for k, c in enumerate(coefficients))

    assert float(curve.evaluate(arb(0.3))) == pytest.approx(float(polynomial(0.3)))
    box, bound_derivative = curve.enclose_ellipse(arb(3)), curve.bound_derivative(arb(3))
    for k in range(24):
        w = 3 * mp.expjpi(k / 12)
        value = polynomial(tau := (w + 1 / w) / 2)
        assert box.low < float(value.real) < box.high
        assert float(abs(value.imag)) < box.height
        assert float(abs(mp.diff(polynomial, tau))) < bound_derivative


def test_restrict_keeps_accuracy_at_high_degree():
    with precision(200):
        curve = ChebyshevPolynomial([arb(-2) ** -k for k in range(65)])
        part = curve.restrict(fmpq(0), fmpq(1))
        for result, expected in (
            (part.evaluate(arb(0.875)), curve.evaluate(arb(0.9375))),
            (2 * part.differentiate()(arb(0.875)), curve.differentiate()(arb(0.9375))),
        ):
            assert result.overlaps(expected)
            assert result.rad() < arb(2) ** -160


@pytest.mark.parametrize("budget", [1e-3, 1e-8, 1e-14])
def test_plan_errors_are_valid_and_tight(budget):
    def bound(rho):
        """Of 1 / (2 - tau)."""
        gap = 2 - (rho + 1 / rho) / 2
        return 1 / gap if gap > 0 else arb.pos_inf(), arb(budget)

    with precision(150):
        plan = plan_quadrature(bound, arb(100))
        total = sum(weight / (2 - tau) for tau, weight in get_gauss_rule(plan.degree + 1))
        assert budget / 1e5 < abs(total - arb(3).log()) < plan.error < budget
        plan = plan_interpolation(bound, arb(1))
        curve = ChebyshevPolynomial(
            interpolate([1 / (2 - tau) for tau in get_chebyshev_points(plan.degree)])
        )
        points = (arb(k) / 50 for k in range(-50, 51))
        worst = max(abs(curve.evaluate(tau) - 1 / (2 - tau)).mid() for tau in points)
        assert budget / 1e5 < worst < plan.error < budget


def test_interpolants_enclose_what_they_replace():
    shape_weights = parse_line_law(
        "normal(0, 1) + student_t(5/2) + logistic(2, 1/2)"
    ).piece_weights[0]
    points = [fmpq(k, 97) for k in range(-100, 200)]
    with precision(200):
        plain = ShapeSum(shape_weights)
        expected = [
            (plain.evaluate(arb(x)), plain.evaluate_primitive(arb(x), RIGHT)) for x in points
        ]
    with precision(90):
        piece = create_cached_sum(shape_weights)
        for x, (value, primitive) in zip(points, expected, strict=True):
            assert piece.evaluate(arb(x)).contains(value)
            assert piece.evaluate_with_slope(arb(x))[0].rel_accuracy_bits() > 85 - LOST_BITS
            assert piece.evaluate_primitive(arb(x), RIGHT).contains(primitive)
    assert sum(table is not None for table in piece._interpolants.values()) > 20


def make_window(target, steps, *ends):
    """For laws with one formula each, and these ends of x, y and z."""
    shape_weights, grid = (
        parse_line_law(steps).piece_weights[0],
        FixedPointGrid([fmpq(1)], ctx.prec),
    )
    piece, ratio = get_last_piece(target), HastingsRatio(shape_weights, shape_weights)
    spans = (
        IntervalNode(density, grid, grid.to_index(low), grid.to_index(high))
        for density, (low, high) in zip((piece, piece, ratio), ends, strict=True)
    )
    return create_windows(FlowProducts(piece, piece, ratio.forward, ratio.backward, arb(1)), *spans)


@pytest.mark.parametrize("steps", ["student_t(3, 1, 1)", "logistic(0, 1) + normal(1, 2)"])
def test_windows_enclose_the_log_ratio_and_its_slopes(steps):
    rng = random.Random(steps)
    for _ in range(150):
        x, z = fmpq(rng.randint(-40, 40), 8), fmpq(rng.choice([0, 0, 1, 8, 30]), 8)
        width = fmpq(1, rng.choice([1, 4, 64]))
        ends = [(start, start + width) for start in (x, x + z, z)]
        (window,) = make_window("normal(-1, 1) + student_t(4, 2, 1/2)", steps, *ends)
        low, high = window.bound_log_ratio()
        for corner in window.get_outline():
            h, in_x, in_z = window.products.evaluate_with_gradient(
                *map(window.grid.to_ball, corner)
            )
            assert not (h < low)
            assert not (h > high)
            for slope, slopes in (
                (in_x, window.bound_at_fixed_z()),
                (in_z, window.bound_at_fixed_x()),
            ):
                assert not (abs(slope) > slopes.max_slope)
                assert not (abs(slope) < slopes.min_slope)
                assert not slope * slopes.sign < 0


def test_edge_parallel_to_crossing_has_one_sign_change():
    # By symmetry h changes sign at x = -5/2, and it is below 1e-9 all along.
    with precision(160):
        ends = (fmpq(-3), fmpq(-9, 4)), (fmpq(2), fmpq(3)), (fmpq(9, 2), fmpq(5))
        (window,) = make_window(
            "normal(-5, 1) + normal(0, 1) + normal(5, 1)", "normal(0, 1)", *ends
        )
        start, end = ((window.grid.to_index(x), window.grid.to_index(fmpq(5))) for x in ends[0])
        (_, first), (cut, second) = WindowEdge(window, start, end, arb("1e-18")).find_signs()
        assert (first, second) == (False, True)
        assert abs(window.grid.to_ball(cut) - fmpq(1, 2)) < 1e-7


@pytest.mark.parametrize(("perturbation", "is_close"), [(0, True), (1e-6, False)])
def test_a_path_off_the_crossing_is_rejected(perturbation, is_close):
    normal = get_last_piece("normal(0, 1)")
    with precision(100):
        # The crossing is x = -z / 2.
        x, z = (
            ChebyshevPolynomial([arb(-1), arb(-0.25), arb(0), arb(perturbation)]),
            ChebyshevPolynomial([arb(2), arb(0.5)]),
        )
        path = PlanePath(FlowProducts(normal, normal, normal, normal, arb(1)), x, z)
        assert _is_near_crossing(path, path.bound_products(), arb(1e-6)) == is_close
