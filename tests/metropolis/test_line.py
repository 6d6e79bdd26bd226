import math
import random
from functools import partial

import mpmath as mp
import numpy as np
import pytest
from flint import arb, fmpq

from verify.errors import UndecidedError
from verify.exact import ball, contains, lower_bound, precision, rational, upper_bound
from verify.metropolis import INFINITE, LineChain, NoAnswerError, NormalChain, parse_line_law
from verify.metropolis.line import flow
from verify.metropolis.line.shape_sums import ShapeSum
from verify.metropolis.line.shapes import Student
from verify.runtime.executor import workers

TWO_PEAKS = "1/2*normal(-2, 1) + 1/2*normal(2, 1)"


def is_close(value, expected, error):
    """The enclosure is narrow, and within `error` of `expected`."""
    with precision(200):
        return abs(ball(value) - rational(str(expected))) < rational(error)


@pytest.mark.parametrize(
    ("target", "steps", "acceptance", "correlation"),
    [
        ("normal(0, 1)", "normal(0, 2)", "0.5", "0.63661977236758134308"),
        ("normal(0, 1)", "uniform(-3, 3)", "0.49284731551843739911", "0.57963637021758090108"),
        ("laplace(0, 1)", "uniform(-4, 4)", "0.43233235838169365405", "0.67667641618306345947"),
        ("uniform(0, 1)", "uniform(-1, 1)", "0.5", "0.5"),
        ("exponential(1)", "uniform(-3, 3)", "0.31673764387737868567", "0.80773002704228117177"),
        (TWO_PEAKS, "normal(0, 4)", "0.47402291620847089436", "0.67513408725410531836"),
    ],
)
def test_reference_chains(target, steps, acceptance, correlation):
    chain = LineChain(target, steps)
    with precision(98):
        chain.prepare([fmpq(0), fmpq(2)])
        assert is_close(chain.acceptance_rate(), acceptance, "6e-21")
        assert is_close(chain.autocorrelation(), correlation, "6e-21")


def compute_normal_flow(z, forward, backward):
    """The integral over x for a standard normal target: the products cross once."""
    x = mp.log(backward / forward) / z - z / 2
    return forward * mp.ncdf(x) + backward * mp.ncdf(-x - z)


@pytest.mark.parametrize("order", ["1/3", "2"])
def test_asymmetric_steps_against_mpmath(order):
    with mp.workdps(25):
        r = mp.mpf(mp.mpmathify(order))
        step = partial(mp.npdf, mu=0.5, sigma=1.5)
        cuts = [0, 1, 3, 8, 20]
        expected = 2 * mp.quad(lambda z: z**r * compute_normal_flow(z, step(z), step(-z)), cuts)
        with precision(98):
            result = LineChain("normal(0, 1)", "normal(1/2, 3/2)").increment_moment(order)
        assert is_close(result, expected, "1e-21")


def test_bimodal_target_with_asymmetric_steps_matches_grid_sum():
    x, z = np.linspace(-9, 9, 3001)[:, None], np.linspace(0, 12, 601)

    def target(x):
        return (np.exp(-((x + 2) ** 2) / 2) + 4 * np.exp(-2 * (x - 1) ** 2)) / (3 * math.tau**0.5)

    def step(z):
        return np.exp(-((z - 1) ** 2) / 8) / (2 * math.tau**0.5)

    flows = z**2 * np.minimum(target(x) * step(z), target(x + z) * step(-z))
    with precision(46):
        result = LineChain("normal(-2, 1) + 2*normal(1, 1/2)", "normal(1, 2)").increment_moment(2)
    assert is_close(result, 2 * flows.sum() * 0.006 * 0.02, "1e-6")


# These were enclosed by another method, which follows each crossing x(z) by Rouché's theorem.
@pytest.mark.parametrize(
    ("target", "steps", "acceptance"),
    [
        ("normal(-5, 1) + normal(0, 1) + normal(5, 1)", "normal(0, 5)", "0.4703316734982449447419"),
        (
            "normal(0, 1) + student_t(4, 3, 1)",
            "normal(-1, 1) + 2*normal(2, 1)",
            "0.4850239515918902968500",
        ),
    ],
)
def test_mixtures_with_folds_and_saddles(target, steps, acceptance):
    with precision(98):
        assert is_close(LineChain(target, steps).acceptance_rate(), acceptance, "1e-21")


def test_fractional_moment_with_crossing_at_breakpoint():
    chain = LineChain("normal(-1, 2) + laplace(-2, 1/5)", "normal(0, 2)")
    with precision(98):
        chain.prepare([fmpq(0), fmpq(1, 2), fmpq(1)])
        low, middle, high = chain.acceptance_rate(), *map(chain.increment_moment, ["1/2", 1])
        assert middle.rel_accuracy_bits() > 70
        assert low * high / 2 < middle * middle < low * high


def test_narrow_steps_between_many_modes():
    target = " + ".join(f"uniform({9 * k}, {9 * k + 2})" for k in range(7))
    chain = LineChain(target, "uniform(-5, 5)")
    assert contains(
        2 * flow.create_flow_integral(chain.target, chain.steps).compute_moments([fmpq(0)])[0],
        "1/5",
    )


def test_heavy_tails_against_mpmath():
    with mp.workdps(25):
        cauchy = lambda z: z**1.5 * 2 * mp.atan(2 / z) / (mp.pi**2 * (1 + z * z))  # noqa: E731
        expected = 2 * mp.quad(lambda t: 2 * cauchy(t**-2) / t**3, [0, 1, 5, mp.inf])
        with precision(80):
            result = LineChain("student_t(1)", "student_t(1)").increment_moment("3/2")
        assert is_close(result, expected, "1e-15")


FAMILIES = ["normal({}, 1)", "logistic({}, 1)", "laplace({}, 2)", "student_t(3, {}, 1)"]


@pytest.mark.parametrize("family", FAMILIES)
def test_subdivision_matches_theorem_4_2(family, monkeypatch):
    laws = f"{family.format(1)} + uniform(0, 2)", "laplace(0, 1) + uniform(-2, 2)"
    with precision(56):
        expected = LineChain(*laws).increment_moment("3/2")
        monkeypatch.setattr(flow, "_has_one_crossing", lambda *_: False)
        result = LineChain(*laws).increment_moment("3/2")
    assert result.overlaps(expected)
    assert result.rel_accuracy_bits() > 30


@pytest.mark.parametrize("seed", range(12))
def test_subdivision_matches_closed_form_for_uniforms(seed):
    rng = random.Random(seed)

    def mixture(lows):
        return " + ".join(
            f"{rng.randint(1, 4)}*uniform({a}, {a + rng.randint(1, 9)})" for a in lows
        )

    chain = LineChain(mixture(rng.sample(range(12), 3)), mixture([-5, -1, 0]))
    exact = chain.increment_moment(3)
    assert isinstance(exact, fmpq)
    assert contains(
        2 * flow.create_flow_integral(chain.target, chain.steps).compute_moments([fmpq(3)])[0],
        exact,
    )


@pytest.mark.parametrize(
    ("target", "mirror", "steps", "mirrored_steps"),
    [
        (
            "normal(0, 1) + laplace(2, 1)",
            "normal(5, 1) + laplace(3, 1)",
            "normal(1, 2)",
            "normal(-1, 2)",
        ),
        ("student_t(4)", "student_t(4)", "logistic(1, 1)", "logistic(-1, 1)"),
    ],
)
def test_coarse_enclosure_contains_fine_enclosure_of_reflection(
    target, mirror, steps, mirrored_steps
):
    with precision(32):
        coarse = LineChain(target, steps).increment_moment(1)
    with precision(50):
        fine = LineChain(mirror, mirrored_steps).increment_moment(1)
    assert coarse.contains(fine)


@pytest.mark.parametrize("family", FAMILIES)
def test_jets_enclose_the_derivatives(family):
    law = parse_line_law(f"{family.format(-1)} + 2*normal(1, 1/2) + exponential(3)")
    piece = ShapeSum(law.piece_weights[-1])
    densities = {
        "normal": lambda x: mp.npdf(x, -1),
        "logistic": lambda x: mp.sech((x + 1) / 2) ** 2 / 4,
        "laplace": lambda x: mp.exp(-(x + 1) / 2) / 4,
        "student_t": lambda x: 6 * mp.sqrt(3) / (mp.pi * (3 + (x + 1) ** 2) ** 2),
    }
    component_density = densities[family.partition("(")[0]]

    def log_density(x):
        return mp.log((component_density(x) + 2 * mp.npdf(x, 1, 0.5) + 3 * mp.exp(-3 * x)) / 4)

    for centre, radius in [(0.5, 2**-10), (1.75, 0.125), (2.5, 0.5)]:
        jet = piece.compute_jet(arb(centre), arb(0, radius))
        at_centre = [float(value) for value in mp.diffs(log_density, centre, 2)]
        assert [*map(float, jet[:3])] == pytest.approx(at_centre, rel=1e-9)
        for x in (centre - radius * 0.99, centre + radius * 0.99):
            _, *derivatives = mp.diffs(log_density, x, 3)
            assert all(map(arb.contains, jet[3:], map(float, derivatives)))


def test_heavy_tails_give_infinite_or_no_answer():
    chain = LineChain("student_t(2)", "student_t(1)")
    assert chain.increment_moment(3) == chain.target.variance() == INFINITE
    assert chain.increment_moment(2) > 0
    with pytest.raises(NoAnswerError, match="infinite variance"):
        chain.autocorrelation()


def test_nearly_infinite_moment_is_undecided():
    with pytest.raises(UndecidedError, match="too heavy"):
        LineChain("student_t(3)", "student_t(1)").increment_moment("3.999")


def test_irreversible_steps_are_never_accepted():
    chain = LineChain("normal(0, 1)", "exponential(1)")
    assert (chain.acceptance_rate(), chain.autocorrelation(7)) == (0, 1)
    assert chain.integrated_time() == INFINITE


def test_tiny_acceptance_rate_keeps_relative_accuracy():
    rate = LineChain("normal(0, 1)", "normal(20, 1)").acceptance_rate()
    assert rate < 1e-80
    assert rate.rel_accuracy_bits() > 30


def test_moments_of_laws():
    assert parse_line_law("logistic(3, 1)").moment(1, 3).overlaps(2 * arb(2).log())
    assert parse_line_law("exponential(1)").moment("1/2").overlaps(arb.pi().sqrt() / 2)
    assert parse_line_law("uniform(-1, 3)").moment(3) == fmpq(82, 16)
    assert parse_line_law("student_t(5)").variance() == fmpq(5, 3)


def test_modes_and_symmetry():
    assert (
        parse_line_law("uniform(0, 3) + uniform(1, 2) + normal(3/2, 1)").modes == (fmpq(3, 2),) * 2
    )
    assert (
        parse_line_law("uniform(0, 1) + uniform(2, 3)").modes
        is parse_line_law(TWO_PEAKS).modes
        is None
    )
    assert parse_line_law("uniform(-2, 1) + uniform(-1, 2) + laplace(0, 1)").is_symmetric
    assert not parse_line_law("normal(-1, 1) + 2*normal(1, 1)").is_symmetric


def test_the_normal_chain_agrees_with_the_line_and_with_mpmath():
    line = LineChain("normal(0, 1)", "normal(0, 3)")
    assert NormalChain(1, 3).increment_moment("5/2").overlaps(line.increment_moment("5/2"))
    chi = lambda t: t**2 * mp.exp(-t * t / 2) * mp.sqrt(2 / mp.pi)  # noqa: E731
    jump = mp.quad(lambda t: chi(t) * (2 * t) ** 2 * 2 * mp.ncdf(-t), [0, 4, 15])
    assert is_close(NormalChain(3, 2).autocorrelation(), 1 - jump / 6, "1e-13")


@pytest.mark.parametrize("df", range(1, 10))
def test_students_law_in_closed_form(df):
    student = Student(fmpq(0), fmpq(1), fmpq(df))
    for t in (-2, 0, 1, 12):
        area = mp.quad(lambda x: (1 + x * x / df) ** (-(df + 1) / 2), [0, t])
        assert is_close(
            student.evaluate_primitive(arb(t)),
            0.5 + area * float(student.compute_constant()),
            "1e-12",
        )


@pytest.mark.parametrize(("shift", "scale"), [("1e6", "1"), ("1e30", "1"), ("0", "1e-60")])
def test_acceptance_rate_is_invariant_where_floats_lose_accuracy(shift, scale):
    with precision(80):
        expected = LineChain("logistic(0, 1)", "normal(1, 1)").acceptance_rate()
        chain = LineChain(f"logistic({shift}, {scale})", f"normal({scale}, {scale})")
        assert chain.acceptance_rate().overlaps(expected)
        assert chain.acceptance_rate().rel_accuracy_bits() > 55


def test_workers_do_not_change_an_enclosure():
    result = []
    for jobs in (1, 2):
        with workers(jobs), precision(32):
            rate = LineChain(TWO_PEAKS, "normal(0, 2)").acceptance_rate()
        result.append((lower_bound(rate), upper_bound(rate)))
    assert result[0] == result[1]
