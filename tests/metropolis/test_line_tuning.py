import math
import random

import mpmath as mp
import pytest
from flint import arb, fmpq

from verify.errors import UndecidedError
from verify.exact import ball, contains, interval, lower_bound, precision, rational, upper_bound
from verify.metropolis import LineChain, NoAnswerError, NormalChain, parse_line_law, tune
from verify.metropolis.line.tuning import best_scale
from verify.metropolis.line.tuning.analytic_search import (
    AnalyticStrip,
    enclose_analytic_maximiser,
    find_analytic_strip,
)
from verify.metropolis.line.tuning.concave_search import enclose_maximiser
from verify.metropolis.line.tuning.curvature import CurvatureBounds
from verify.metropolis.line.tuning.piecewise import PiecewiseDensity
from verify.metropolis.line.tuning.scale_range import JumpEnvelope
from verify.metropolis.line.tuning.squared_jumps import compute_squared_jumps
from verify.runtime.executor import workers


def test_tuning_encloses_known_optima():
    # For these the mean squared jump is s^2 / 3 - s^3 / 4, and 2 s^2 / (1 + s / 2)^3.
    assert contains(tune(LineChain("uniform(0, 1)", "uniform(-1, 1)"), digits=10).scale, "8/9")
    scale = tune(LineChain("laplace(0, 1)", "laplace(0, 1)")).scale
    assert contains(scale, 4)
    assert scale.rel_accuracy_bits() > 66
    line = tune(LineChain("normal(0, 1)", "normal(0, 2)")).scale
    assert line.overlaps(tune(NormalChain(1, 2)).scale)


def test_rounded_scale_has_six_digits_at_low_precision():
    assert tune(LineChain("uniform(0, 1)", "uniform(-1, 1)"), digits=1).rounded == rational(
        "0.888889"
    )


def test_tune_finds_global_maximum():
    # Short steps within a mode give a local optimum, and jumps between the modes the global one.
    chain = LineChain("uniform(0, 1) + uniform(20, 21)", "uniform(-1, 1)")
    assert 20 < tune(chain, digits=4).scale < 21


@pytest.mark.parametrize(
    "steps",
    [
        "logistic(0, 1/5)",
        "student_t(1)",
        "normal(-1, 1/3) + normal(1, 1/3)",
        "laplace(0, 1) + uniform(-2, 2)",
        "uniform(-2, -1) + uniform(1, 2)",
        "laplace(-2, 1) + laplace(2, 1)",
        "normal(1, 1)",
        "uniform(-1, 2) + exponential(1)",
    ],
)
def test_tuned_scale_is_better_than_neighbours(steps):
    chain = LineChain("exponential(1)", steps)
    scale = lower_bound(tune(chain, digits=11).scale)
    with precision(110):
        below, best, above = (
            LineChain(
                chain.target, chain.steps.scaled(scale * (1 + fmpq(k, 10**10)))
            ).autocorrelation()
            for k in (-1, 0, 1)
        )
        assert below > best < above


def test_tune_with_asymmetric_steps_matches_mpmath():
    def slope(s):
        """Of the mean squared jump. The products cross once, at x = -z / 2 - 1 / s."""

        def term(u):
            x = -s * u / 2 - 1 / s
            forward, backward = mp.npdf(u, 0.5), mp.npdf(-u, 0.5)
            flow = forward * mp.ncdf(x) + backward * mp.ncdf(-x - s * u)
            return u * u * (2 * flow - s * u * backward * mp.npdf(x + s * u))

        return mp.quad(term, [0, 2, 5, 12], method="gauss-legendre", maxdegree=4)

    scale = tune(LineChain("normal(0, 1)", "normal(1/2, 1)"), digits=12).scale
    assert scale.rel_accuracy_bits() > 40
    assert slope(float(scale) * (1 - 1e-12)) > 0 > slope(float(scale) * (1 + 1e-12))


def test_the_best_scale_may_be_a_kink():
    # At the factor 14/5 the two products are equal everywhere.
    scale = tune(LineChain("exponential(1)", "normal(-7/5, 1)"), digits=15).scale
    assert contains(scale, "14/5")
    assert scale.rel_accuracy_bits() > 50


def test_irreversible_steps_do_not_change_best_scale():
    asymmetric = tune(LineChain("uniform(0, 1)", "uniform(-1, 5)"), digits=10)
    assert contains(asymmetric.scale, "8/9")


def test_workers_do_not_change_tuned_scale(monkeypatch):
    monkeypatch.setattr(best_scale, "MIN_PARALLEL_SECONDS", 0)
    scales = []
    for jobs in (1, 2):
        with workers(jobs):
            scale = tune(LineChain("exponential(1)", "normal(1/2, 1)"), digits=6).scale
        scales.append((lower_bound(scale), upper_bound(scale)))
    assert scales[0] == scales[1]


def test_cached_density_bounds_hold_on_any_interval():
    rng = random.Random(1)
    with precision(64):
        density = PiecewiseDensity(parse_line_law("normal(0, 1) + laplace(1/3, 1/2)"))
        for _ in range(200):
            low = fmpq(rng.randint(-300, 300), 97)
            high = low + fmpq(rng.choice([0, 1, 20, 150]), 101)
            minimum, maximum = density.bound_values(low, high)
            for x in (float(low), float(high)):
                value = (float(mp.npdf(x)) + math.exp(-2 * abs(x - 1 / 3))) / 2
                assert minimum < value * (1 + 1e-12)
                assert value * (1 - 1e-12) < maximum


def test_tune_rejects_chain_that_never_moves():
    with pytest.raises(NoAnswerError, match="never moves"):
        tune(LineChain("normal(0, 1)", "exponential(1)"))


@pytest.mark.parametrize(
    "steps",
    [
        "normal(0, 1)",
        "student_t(1/2)",
        "laplace(-1, 1) + laplace(1, 1) + uniform(-2, 2)",
        "uniform(-3, 1)",
    ],
)
def test_one_pass_for_several_scales_agrees_with_separate_integrals(steps):
    target, law = parse_line_law("normal(0, 1) + exponential(1)"), parse_line_law(steps)
    scales = [fmpq(1, 50), fmpq(1), fmpq(40)]
    with precision(60):
        for scale, value in zip(
            scales, compute_squared_jumps(target, law, scales, arb("1e-7")), strict=True
        ):
            assert value.rad() < arb("1e-6")
            assert value.overlaps(LineChain(target, law.scaled(scale)).increment_moment(2))


@pytest.mark.parametrize(
    ("target", "steps", "scale"),
    [
        ("normal(0, 1)", "normal(2, 1)", "1"),
        ("normal(0, 1)", "uniform(-1, 1)", "1"),
        ("uniform(0, 1) + uniform(0, 3)", "uniform(-1, 2) + uniform(-3, 1)", "1/3"),
        ("exponential(1) + normal(3, 1)", "laplace(1, 1)", "1/2"),
        ("logistic(0, 1)", "uniform(-1, 2) + normal(1, 1)", "1"),
        ("laplace(0, 1)", "student_t(2) + exponential(1)", "1/2"),
    ],
)
def test_curvature_bound_is_valid_and_tight(target, steps, scale, monkeypatch):
    # Request a tighter bound than tuning needs.
    monkeypatch.setattr("verify.metropolis.line.tuning.curvature.TOLERANCE_FACTOR", 6)
    target, steps, low = parse_line_law(target), parse_line_law(steps), rational(scale)
    step = low / 128
    with precision(80):
        values = compute_squared_jumps(
            target, steps, [low, low + step, low + 2 * step], arb("1e-10")
        )
        bounds = CurvatureBounds(target, steps, ball(target.variance())).compute_bounds
        ceiling, curvature = bounds(low, low + 2 * step, values[0].lower())
        assert max(values) < ceiling < 1.2 * values[0]
        difference = (values[0] - 2 * values[1] + values[2]) / step**2
        assert 0 < (curvature - difference) * low**2 / values[0] < 0.3


class TwoPeakObjective:
    """The greater of 2 - (s - 1)^2 and height - (s - 3)^2 / 4, with its convex corner rounded."""

    def __init__(self, height):
        self._height = rational(height)

    def _at(self, s):
        one, two = 2 - (s - 1) * (s - 1), self._height - (s - 3) * (s - 3) / 4
        return one.max(two) + (1 - 2 * abs(one - two)).max(0).abs_upper() ** 2 / 8

    def compute_values(self, points, error):
        return [self._at(arb(point)) + arb(0, error) for point in points]

    def compute_bounds(self, low, high, best):
        return self._at(interval(low, high)).upper(), arb(30)


@pytest.mark.parametrize(("height", "maximiser"), [("1.999999", 1), ("2.000001", 3)])
def test_search_separates_nearly_equal_maxima(height, maximiser):
    assert contains(
        enclose_maximiser(TwoPeakObjective(height), fmpq(1, 2), fmpq(4), arb(1), 12), maximiser
    )


class KinkObjective:
    """A parabola with `curvature`, plus a concave kink at 7/3 that is the maximum."""

    def __init__(self, curvature):
        self._curvature, self.point_count = rational(curvature), 0

    def compute_values(self, points, error):
        self.point_count += len(points)
        offsets = [(s, s - fmpq(7, 3)) for s in points]
        values = (20 + self._curvature * s * s / 2 - max(-d, 9 * d) for s, d in offsets)
        return [arb(value) + arb(0, error) for value in values]

    def compute_bounds(self, low, high, best):
        return arb(30), arb(self._curvature)


@pytest.mark.parametrize("curvature", ["-1/4", "0", "1/2"])
def test_search_converges_superlinearly_at_kink(curvature):
    objective = KinkObjective(curvature)
    assert contains(enclose_maximiser(objective, fmpq(1), fmpq(4), arb(1), 200), "7/3")
    assert objective.point_count < 50


class PiecewiseCubicObjective(KinkObjective):
    """A parabola with its maximum at 7/3, and a steep cubic term that starts just after it."""

    def compute_values(self, points, error):
        self.point_count += len(points)
        offsets = [s - fmpq(7, 3) for s in points]
        values = (20 - d * d / 2 - (100 * max(0, d - fmpq(1, 10**5))) ** 3 for d in offsets)
        return [arb(value) + arb(0, error / 32) for value in values]


def test_search_recovers_from_wrong_prediction():
    objective = PiecewiseCubicObjective("-1/8")
    assert contains(enclose_maximiser(objective, fmpq(1), fmpq(4), arb(1), 70), "7/3")
    assert objective.point_count < 100


def test_equal_peaks_are_undecided():
    with pytest.raises(UndecidedError, match="between 1 and 3"):
        enclose_maximiser(TwoPeakObjective(2), fmpq(1, 2), fmpq(4), arb(1), 12)


def test_tune_with_nearly_infinite_variance_matches_mpmath():
    def compute_slope(s):
        """dJ/ds for Cauchy steps, where J is the integral of z^2 P(|T| > z / 2) 2 phi_s(z)."""

        def integrand(t):
            z = s * mp.exp(t)
            tail = mp.betainc(df / 2, 0.5, 0, df / (df + z * z / 4), regularized=True)
            return z**3 * tail * (z * z - s * s) / (z * z + s * s) ** 2

        return mp.quad(integrand, [-20, -6, -2, 2, 8, 40], method="gauss-legendre", maxdegree=4)

    df = mp.mpf(201) / 100
    scale = tune(LineChain("student_t(2.01)", "student_t(1)"), digits=10).scale
    assert scale.rel_accuracy_bits() > 33
    assert compute_slope(float(scale) * (1 - 1e-7)) > 0 > compute_slope(float(scale) * (1 + 1e-7))


@pytest.mark.parametrize(
    ("target", "steps", "cause"),
    [
        ("student_t(2.01)", "normal(1, 1)", "too flat to isolate"),
        ("student_t(2.000000000001)", "normal(0, 1)", "too heavy"),
    ],
)
def test_tune_stops_early_on_flat_objective(target, steps, cause):
    with pytest.raises(UndecidedError, match=cause):
        tune(LineChain(target, steps))


@pytest.mark.parametrize(
    "steps", ["laplace(0, 1) + student_t(2)", "logistic(-1, 1) + logistic(1, 1)"]
)
def test_analytic_search_agrees_with_curvature_search(steps, monkeypatch):
    chain = LineChain("exponential(1)", steps)
    with monkeypatch.context() as patch:
        patch.delattr(best_scale, "enclose_maximiser")
        analytic = tune(chain, digits=12).scale
    monkeypatch.setattr(best_scale, "find_analytic_strip", lambda *_: None)
    assert analytic.overlaps(tune(chain, digits=12).scale)


@pytest.mark.parametrize(
    ("steps", "density"),
    [
        ("normal(2, 1)", lambda x: mp.exp(-((x - 2) ** 2) / 2) / mp.sqrt(2 * mp.pi)),
        ("logistic(1, 2)", lambda x: mp.sech((x - 1) / 4) ** 2 / 8),
        ("student_t(1, 2, 1)", lambda x: 1 / (mp.pi * (1 + (x - 2) ** 2))),
        ("exponential(3)", lambda x: 3 * mp.exp(-3 * x)),
    ],
)
def test_sector_mass_bounds_integral_along_ray(steps, density):
    (shape,) = parse_line_law(steps).piece_weights[-1]
    mass = mp.quad(lambda x: abs(density(x * mp.mpc(1, 0.375))), [0, 2, 5, 50, mp.inf])
    assert mass / 1.000001 < float(shape.bound_sector_mass(arb(0.375))) < 4 * mass


@pytest.mark.parametrize(
    "steps", ["normal(1, 1)", "uniform(-1, 1)", "laplace(-1, 1) + laplace(1, 1)"]
)
def test_analytic_strip_rejects_asymmetric_or_piecewise_steps(steps):
    assert find_analytic_strip(parse_line_law(steps), arb(1), fmpq(1), fmpq(2), arb(1)) is None


def enclose_periodic_maximiser(tilt):
    """Of 2 + cos(2 pi t) + tilt * sin(t) at t = log s, whose modulus on the strip is below 15."""

    def evaluate(factors, error):
        logs = [arb(factor).log() for factor in factors]
        return [2 + (2 * t).cos_pi() + rational(tilt) * t.sin() + arb(0, error) for t in logs]

    strip = AnalyticStrip(arb(0.5), arb(15))
    return enclose_analytic_maximiser(evaluate, strip, fmpq(1, 2), fmpq(4), arb(2), 30)


@pytest.mark.parametrize(("tilt", "log_maximiser"), [("1e-12", 1), ("-1e-12", 0)])
def test_analytic_search_separates_nearly_equal_maxima(tilt, log_maximiser):
    assert abs(enclose_periodic_maximiser(tilt).log() - log_maximiser) < 1e-9


def test_analytic_search_is_undecided_for_equal_maxima():
    with pytest.raises(UndecidedError, match=r"between 1 and 2\.71828"):
        enclose_periodic_maximiser(0)


@pytest.mark.parametrize(
    ("target", "steps"),
    [("student_t(5/2)", "normal(0, 1)"), ("exponential(1)", "uniform(-1, 3) + normal(1, 1)")],
)
def test_squared_jump_is_below_best_outside_scale_range(target, steps):
    target, steps = parse_line_law(target), parse_line_law(steps)
    with precision(64):
        (best,) = compute_squared_jumps(target, steps, [fmpq(4)], arb("1e-4"))
        envelope = JumpEnvelope(target, steps, ball(target.variance()), best.lower())
        low, high = envelope.find_range(fmpq(4))
        factors = [low / 2, low, high, 2 * high]
        assert all(
            value < best for value in compute_squared_jumps(target, steps, factors, arb("1e-4"))
        )
    assert high <= 4096 * low
