"""Statements about integrals, and about sums with branches, from the text to a replayed proof."""

import json

import pytest

from verify import prove
from verify.formula import ZERO, derivative, variable
from verify.formula.logic import conjoin, relate
from verify.kernel import Context
from verify.kernel.arguments import read_term
from verify.prover import replay
from verify.prover.antiderivatives import find_antiderivative
from verify.prover.terms import simplify_term

REAL, POSITIVE, DENSITY = "(-oo, oo)", "(0, oo)", "(0, oo) -> [0, oo)"
POSITIVE_CONTEXT = Context().extend(conjoin(*(relate(variable(x), ">", 0) for x in "xab")))


@pytest.mark.parametrize(
    "integrand",
    [
        "x^a", "log(x)^2/x^a", "1/(x*log(x)^2)", "x*a^x", "x^2*exp(b*x - a*x^2)", "1/(x^4 + 1)",
        "1/(x^3 + 1)", "1/(x^2 + a^2)^2", "1/((x + a)*(x + b))", "sqrt(1 - x^2)/(1 + x^2)",
        "exp(-x)/sqrt(x)", "x*sin(x)^2", "exp(-a*x)*cos(b*x)", "1/(2 + cos(x))", "1/cosh(x)",
        "x*atan(x)", "x*erfc(x)", "sqrt(x^2 + a)", "(1 + x)^a*(2 + x)^2", "sin(x)*exp(cos(x))",
    ],
)  # fmt: skip
def test_antiderivative_differentiates_to_the_integrand(integrand):
    term = read_term(integrand)
    primitive = find_antiderivative(term, "x", POSITIVE_CONTEXT)
    assert simplify_term(derivative(primitive, "x") - term, POSITIVE_CONTEXT) is ZERO


@pytest.mark.parametrize("integrand", ["exp(-x)/x", "sin(x)/x", "sqrt(x^4 + a)", "f(x)"])
def test_no_antiderivative_is_proposed_where_none_is_elementary(integrand):
    assert find_antiderivative(read_term(integrand), "x", POSITIVE_CONTEXT) is None


def check_proved(claim, ranges, assume=()):
    outcome = prove(claim, ranges, assume=assume, timeout=60)
    assert outcome.verdict == "proved"
    assert replay(json.loads(json.dumps(outcome.certificate)))


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("integral(x^r, x, 0, y) == y^(r + 1)/(r + 1)", {"r": POSITIVE, "y": "[0, oo)"}),
        ("integral(cos(x), x, 0, y) == sin(y)", {"y": REAL}),
        ("integral(x^2*exp(-x^2/2), x, -oo, oo) == sqrt(2*pi)", {}),
        ("integral(1/(2 + cos(x)), x, 0, 2*pi) == 2*pi/sqrt(3)", {}),
        ("integral(abs(x - a), x, 0, 1) >= 1/4", {"a": REAL}),
        ("integral(floor(x), x, 0, 4) == 6", {}),
        ("integral(x^(a - 1)*exp(-b*x), x, 0, oo) == gamma(a)/b^a", {"a": POSITIVE, "b": POSITIVE}),
        ("integral(sqrt(tan(x)), x, 0, pi/2) == pi/sqrt(2)", {}),
        ("integral(x*sin(x)/(1 + cos(x)^2), x, 0, pi) == pi^2/4", {}),
        ("integral(log(sin(x)), x, 0, pi/2) == -pi/2*log(2)", {}),
        ("integral(log(1 + x)/(1 + x^2), x, 0, 1) == pi*log(2)/8", {}),
        ("integral(log(1 + x)/x, x, 0, 1) == pi^2/12", {}),
        ("integral((x^a - 1)/log(x), x, 0, 1) == log(a + 1)", {"a": POSITIVE}),
        ("sum(integral(x^k, x, 0, 1), k, 0, n) == sum(1/(k + 1), k, 0, n)", {"n": "0..oo"}),
        ("sum(abs(k), k, -n, n) == n*(n + 1)", {"n": "0..oo"}),
    ],
)
def test_closed_form_is_proved(claim, ranges):
    check_proved(claim, ranges)


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        ("abs(integral(exp(-x)/sqrt(x)/(1 + x), x, 0, oo) - 1.3432934216) < 10^(-8)", {}),
        ("abs(integral(1/(1 + x^2), x, 0, 1) - pi/4) < 10^(-30)", {}),
        ("0.78343 < integral(x^x, x, 0, 1) < 0.78344", {}),
        ("exp(x)*integral(exp(-t)/t, t, x, oo) > 1/(x + 1)", {"x": POSITIVE}),
        ("integral(1/log(t), t, 2, x) <= 2*x/log(x)", {"x": "[2, oo)"}),
        ("integral(exp(-x*t)/(1 + t^2), t, 0, oo) < 1/x", {"x": POSITIVE}),
    ],
)
def test_bound_is_proved(claim, ranges):
    check_proved(claim, ranges)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("integral(h(y*x), x, 0, oo) == 1/y", ["integral(h(x), x, 0, oo) == 1"]),
        (
            "y*integral(h(x), x, y, oo) <= integral(x*h(x), x, 0, oo)",
            ["converges(integral(x*h(x), x, 0, oo))"],
        ),
        (
            "integral(integral(h(x), x, t, oo), t, 0, oo) == integral(x*h(x), x, 0, oo)",
            ["converges(integral(x*h(x), x, 0, oo))"],
        ),
        (
            "integral((x - 1)*h(x), x, 0, oo) == y - 1",
            ["integral(h(x), x, 0, oo) == 1", "integral(x*h(x), x, 0, oo) == y"],
        ),
    ],
)
def test_statement_about_any_density_is_proved(claim, assume):
    check_proved(claim, {"y": POSITIVE, "h": DENSITY}, assume)


@pytest.mark.parametrize(
    "assume",
    [
        ["forall x in (y, y + 1): 0 < x*h(x)"],
        ["integral(h(x), x, 0, oo) == 1"],
    ],
)
def test_integral_is_positive_if_its_body_is_on_a_part(assume):
    assume = ["converges(integral(x*h(x), x, 0, oo))", *assume]
    check_proved("0 < integral(x*h(x), x, 0, oo)", {"y": POSITIVE, "h": DENSITY}, assume)


def test_fact_that_is_conditional_on_convergence_is_used():
    mass, mean = "integral(h(x), x, 0, oo)", "integral(log(x)*h(x), x, 0, oo)"
    assume = [f"converges({mass}) implies {mean} == 2*{mass}", f"{mass} == y"]
    check_proved(f"{mean} == 2*y", {"y": POSITIVE, "h": DENSITY}, assume)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("integral(1/x^2, x, -1, 1) == -2", "undefined"),
        ("integral(1/(x^2 - 2), x, 0, 2) < 0", "undefined"),
        ("integral(1/x, x, 0, 1) > 0", "undefined"),
        ("integral(1/(2 + cos(x)), x, 0, 2*pi) == 0", "refuted"),
        ("integral(x, x, 1, 0) == 1/2", "refuted"),
        ("abs(integral(exp(-t)/sqrt(t), t, 1, oo) - 0.2788) <= 10^(-6)", "refuted"),
    ],
)
def test_wrong_statement_gets_its_verdict(claim, verdict):
    assert prove(claim, {}, timeout=60).verdict == verdict
