"""The axioms for integrals: each accepts a true instance and refuses each broken side condition."""

import itertools

import mpmath
import pytest
from flint import fmpq

from verify.exact import ball, precision
from verify.formula import evaluate, number
from verify.formula.logic import canonicalize
from verify.kernel import RejectedError, apply_step
from verify.kernel.arguments import read_term
from verify.kernel.axioms.known_integrals import KNOWN_INTEGRALS, instantiate_known
from verify.kernel.axioms.quadrature import compute_bounds
from verify.kernel.evaluation import Evaluator
from verify.prover.methods import create_search

RANGES = {"h": "(-oo, oo) -> [0, oo)"}
UNIT = "integral(t, t, 0, 1)"
SQUARE = "integral(integral(s*t, s, 0, 1), t, 0, 1)"
# The iterated integrals of this body are pi/4 and -pi/4.
UNEQUAL = "integral(integral((t^2 - s^2)/(t^2 + s^2)^2, s, 0, 1), t, 0, 1)"

VALID_STEPS = [
    ["reverse", "integral(t, t, 1, 0)"],
    ["antiderivative", UNIT, "==", "lambda(t^2/2, t)", "[]"],
    ["antiderivative", UNIT, "<", "lambda(t, t)", "[]"],
    ["antiderivative", "integral(log(t), t, 0, 1)", "==", "lambda(t*log(t) - t, t)", "(]"],
    ["majorant", "integral(sin(t)/t^2, t, 1, oo)", "lambda(-1/t, t)", "[)"],
    ["change-variable", UNIT, "integral(2*t^3, t, 0, 1)", "lambda(t^2, t)", 1, "[]"],
    [
        "change-variable",
        "integral(1/t^2, t, 1, oo)",
        "integral(1, t, 0, 1)",
        "lambda(1/t, t)",
        -1,
        "(]",
    ],
    ["integrable", "integral(exp(-t)/sqrt(t), t, 0, oo)", "()", "2"],
    ["not-integrable", "integral(1/t, t, 0, 1)", 0, "1"],
    ["modulus", "integral(sin(t), t, 0, 4)"],
    ["support", "integral(t^2, t, -1, 2)", "integral(1, t, -1, 2)", "0"],
    ["exchange", SQUARE, SQUARE],
    ["known-integral", "gamma", 0, 0, "1/2", "1", "1", "1"],
    ["reflect-gamma", "1/3"],
    ["quadrature", UNIT, 20, 64],
]

FORGED_STEPS = {
    "divergent reversal": ["reverse", "integral(1/t, t, 1, 0)"],
    "wrong derivative": ["antiderivative", UNIT, "==", "lambda(t^2, t)", "[]"],
    "wrong direction": ["antiderivative", UNIT, ">=", "lambda(t, t)", "[]"],
    "reversed bounds": ["antiderivative", "integral(0, t, 1, 0)", "<=", "lambda(t, t)", "[]"],
    "strict on a point": ["antiderivative", "integral(0, t, 1, 1)", "<", "lambda(t, t)", "[]"],
    "pole": ["antiderivative", "integral(1/t^2, t, -1, 1)", "==", "lambda(-1/t, t)", "[]"],
    "branch jump": [
        "antiderivative",
        "integral(1, t, 0, 3)",
        "==",
        "lambda(atan(tan(t)), t)",
        "[]",
    ],
    "step function": ["antiderivative", "integral(0, t, 0, 2)", "==", "lambda(floor(t), t)", "()"],
    "jump at a bound": ["antiderivative", "integral(0, t, 0, 1)", "==", "lambda(0^t, t)", "[]"],
    "limits on a point": [
        "antiderivative",
        "integral(0, t, 0, 0)",
        "==",
        "lambda(abs(t)/t, t)",
        "()",
    ],
    "function variable": ["antiderivative", "integral(0, t, 0, 1)", "==", "lambda(h(t), t)", "[]"],
    "piecewise": [
        "antiderivative",
        "integral(0, t, 0, 2)",
        "==",
        "lambda(piecewise(0, t < 1, 1), t)",
        "[]",
    ],
    "value at infinity": ["antiderivative", "integral(0, t, 0, oo)", "==", "lambda(1, t)", "[]"],
    "conditional convergence": [
        "antiderivative",
        "integral(cos(t)/t - sin(t)/t^2, t, 1, oo)",
        "==",
        "lambda(sin(t)/t, t)",
        "[)",
    ],
    "one-sided majorant": ["majorant", "integral(-1/t, t, 1, oo)", "lambda(-1/t, t)", "[)"],
    "unbounded majorant": ["majorant", "integral(1/t, t, 1, oo)", "lambda(log(t), t)", "[)"],
    "wrong image": ["change-variable", UNIT, "integral(4*t, t, 0, 1)", "lambda(2*t, t)", 1, "[]"],
    "wrong body": ["change-variable", UNIT, "integral(t^2, t, 0, 1)", "lambda(t^2, t)", 1, "[]"],
    "wrong sign": [
        "change-variable",
        "integral(1, t, 1, 0)",
        "integral(-1, t, 0, 1)",
        "lambda(t, t)",
        -1,
        "[]",
    ],
    "finite image": [
        "change-variable",
        "integral(exp(-t), t, 0, oo)",
        "integral(exp(-t), t, 0, 1)",
        "lambda(t, t)",
        1,
        "[)",
    ],
    "both divergent": [
        "change-variable",
        "integral(1/t, t, 0, 1)",
        "integral(2/t, t, 0, 1)",
        "lambda(t^2, t)",
        1,
        "[]",
    ],
    "singular closed end": ["integrable", "integral(1/t, t, 0, 1)", "[]", "2"],
    "slow decay": ["integrable", "integral(1/t, t, 1, oo)", "[)", "2"],
    "small power": ["integrable", "integral(1/(t*log(t)), t, 2, oo)", "[)", "1"],
    "discontinuous body": ["integrable", "integral(piecewise(1/t, t > 0, 0), t, 0, 1)", "[]", "2"],
    "unbounded step function": ["integrable", "integral(1/(t - floor(t)), t, 1/2, 3/2)", "[]", "2"],
    "reversed singular end": ["integrable", "integral(1/t, t, 1, 0)", "[]", "2"],
    "integrable singularity": ["not-integrable", "integral(1/sqrt(t), t, 0, 1)", 0, "1"],
    "large power": ["not-integrable", "integral(1/(t*log(t)^2), t, 2, oo)", 1, "2"],
    "empty range": ["not-integrable", "integral(1/t, t, 0, 0)", 0, "1"],
    "divergent modulus": ["modulus", "integral(1/t, t, 0, 1)"],
    "smaller support": ["support", "integral(0, t, 0, 1)", UNIT, "0"],
    "exception named as the index": ["support", "integral(0, t, 0, 1)", UNIT, "t"],
    "empty support": ["support", *["integral(0, t, 0, 1)"] * 2, "0"],
    "negative outside the support": [
        "support",
        "integral(t, t, -2, 1)",
        "integral(max(t, 0), t, -2, 1)",
        "0",
    ],
    "support with reversed bounds": ["support", *["integral(t, t, 1, 0)"] * 2, "0"],
    "support on another range": ["support", "integral(t, t, 0, 0)", UNIT, "0"],
    "divergent on the support": ["support", "integral(1/t, t, 0, 1)", UNIT, "0"],
    "signed majorant": ["exchange", UNEQUAL, UNEQUAL],
    "small majorant": ["exchange", UNEQUAL, SQUARE],
    "curved range": ["exchange", *["integral(integral(1, s, 0, t^2), t, 0, 1)"] * 2],
    "pole of gamma's integral": ["known-integral", "gamma", 0, 0, "-1/2", "1", "1", "1"],
    "order out of range": ["known-integral", "cauchy-cosine", 0, 1, "1", "1", "1", "1"],
    "reflection at a pole": ["reflect-gamma", "2"],
    "unknown entry": ["known-integral", "dirichlet", 0, 0, "1", "1", "1", "1"],
    "quadrature across a pole": ["quadrature", "integral(1/t, t, -1, 2)", 8, 16],
    "undefined bounded body": ["quadrature", "integral(atan(1/t), t, -1, 2)", 8, 16],
    "complex intermediate value": ["quadrature", "integral(sqrt(t)*sqrt(t), t, -2, -1)", 8, 16],
    "quadrature with a parameter": ["quadrature", "integral(x*t, t, 0, 1)", 8, 64],
    "quadrature to infinity": ["quadrature", "integral(exp(-t), t, 0, oo)", 8, 64],
}


def is_justified(goal, step):
    """Return whether the kernel takes `step`, and the search proves each of its side goals."""
    try:
        *side_goals, _ = apply_step(goal, step)
    except RejectedError:
        return False
    return create_search().solve_all(side_goals, 1) is not None


@pytest.mark.parametrize("step", VALID_STEPS, ids=lambda step: f"{step[0]} {step[1]}")
def test_valid_instance_is_justified(create_sequent, step):
    assert is_justified(create_sequent("x < h(x)", **RANGES), step)


@pytest.mark.parametrize("name", FORGED_STEPS)
def test_forged_instance_is_not_justified(create_sequent, name):
    assert not is_justified(create_sequent("x < h(x)", **RANGES), FORGED_STEPS[name])


def estimate_integral(integral):
    """Integrate with mpmath's tanh-sinh rule, on values of the body from ball arithmetic."""
    body, index, _, high = integral.args

    def evaluate_body(point):
        mantissa, exponent = point.man_exp
        with precision(200):
            value = ball(evaluate(body, {index.name: int(mantissa) * fmpq(2) ** int(exponent)}))
        return float(value.mid()) if value.is_finite() else 0

    knots = [0, 1, 4, mpmath.inf] if high.op == "oo" else [0, float(ball(evaluate(high)))]
    return mpmath.quad(evaluate_body, knots, maxdegree=5)


@pytest.mark.parametrize("name", sorted(KNOWN_INTEGRALS.keys() - {"cauchy-cosine", "fejer"}))
def test_known_integral_agrees_with_quadrature(name):
    values = dict(zip("abck", map(number, ("3/2", "7/4", "5/2", "2/3")), strict=True))
    exponents = KNOWN_INTEGRALS[name].exponents
    for orders in itertools.product(*(range(1 + (x in exponents)) for x in "ab")):
        integral, value, condition = map(canonicalize, instantiate_known(name, orders, values))
        assert Evaluator().decide(condition, {})
        expected = estimate_integral(integral)
        assert float(ball(evaluate(value))) == pytest.approx(float(expected), rel=1e-6)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("cauchy-cosine", lambda x: mpmath.cos(2 * x) / (1 + 3 * x**2)),
        # The mean 1/(2 + 2 x^2), whose integral is pi/4, is taken out for the oscillatory rule.
        ("fejer", lambda x: mpmath.sin(2 * x) ** 2 / x**2 - 1 / (2 + 2 * x**2)),
    ],
)
def test_oscillating_known_integral_agrees_with_quadrature(name, body):
    value = instantiate_known(name, (0, 0), {"b": number(-2), "k": number(3)})[1]
    expected = mpmath.quadosc(body, [0, mpmath.inf], omega=2) + (name == "fejer") * mpmath.pi / 4
    assert float(ball(evaluate(value))) == pytest.approx(float(expected), rel=1e-6)


@pytest.mark.parametrize(
    ("integral", "expected"),
    [
        ("integral(sqrt(t), t, 1, 4)", "14/3"),
        ("integral(sqrt(1 - t^2), t, -1, 1)", "pi/2"),
        ("integral(abs(t - 1/3), t, 0, 1)", "5/18"),
        ("integral(max(t, 1 - t), t, 1, 0)", "-3/4"),
        ("integral(floor(t^2), t, 0, 2)", "5 - sqrt(2) - sqrt(3)"),
        ("integral(atan(5*t), t, -1, 2)", "2*atan(10) - atan(5) - log(101/26)/10"),
        ("integral(asin(t), t, 0, 1)", "pi/2 - 1"),
        ("integral(asinh(t), t, -1, 0)", "sqrt(2) - 1 - asinh(1)"),
        ("integral(t^(1/3), t, 0, 8)", "12"),
        ("integral(sin(t), t, 0, pi)", "2"),
    ],
)
def test_quadrature_encloses_the_value_tightly(integral, expected):
    low, high = compute_bounds(read_term(integral), 30, 100)
    with precision(200):
        value = ball(evaluate(read_term(expected)))
        assert not value < low
        assert not value > high
    assert high - low < fmpq(1, 2**22)
