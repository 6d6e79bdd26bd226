"""Limits and O-terms as statements: verdicts, and forged uses of their axioms."""

import json

import pytest

from verify.formula import Statement, parse_declarations
from verify.kernel import RejectedError, apply_step, create_goal
from verify.prover import prove, replay

U_LIMIT = "limit(u(x), x, oo) == c"
CASES = """
proved; limit((3^x + 5^x)^(1/x), x, oo) == 5
refuted; limit((3^x + 5^x)^(1/x), x, oo) == 5 + 1e-30
proved; limit(x^(r + 1)*log(x), x, 0+) == 0; r in (-1, oo)
refuted; limit(x^r, x, 0+) == 0; r in [0, oo)
proved; limit(exp(-c*x)/x, x, oo) == 0; c in [0, oo)
proved; limit(n*q^n, integer n, oo) == 0; q in (-1, 1)
proved; limit(x^-a + x^-b, x, oo) == 0; a, b in (0, oo)
proved; limit((sin(x) - sin(a))/(x - a), x, a) == cos(a); a in (-oo, oo)
refuted; limit((1 + c/n)^n, n, oo) == 1 + c; c in (-oo, oo)
proved; limit(piecewise(x, x < 1, 2 - x), x, 1) == 1
undefined; limit(piecewise(x, x < 1, 3 - x), x, 1) == 1
undefined; limit(sin(x), x, oo) == 0
undefined; limit(1/x, x, 0) == 0
proved; limit(x*log(x), x, 0) == 0
proved; not converges(limit(sin(1/x), x, 0))
proved; (1 + c/n)^n == exp(c)*(1 - c^2/(2*n)) + O(1/n^2) as n -> oo; c in (-oo, oo)
refuted; (1 + c/n)^n == exp(c) + O(1/n^2) as n -> oo; c in (-oo, oo)
proved; factorial(n) == sqrt(2*pi*n)*(n/e)^n*(1 + O(1/n)) as n -> oo
refuted; factorial(n) == sqrt(2*pi*n)*(n/e)^n*(1 + O(1/n^2)) as n -> oo
proved; abs(x) == x + O(x^2) as x -> 0+
refuted; abs(x) == x + O(x^2) as x -> 0
refuted; x*sin(x) == O(sqrt(x)) as x -> oo
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_prove_gives_expected_verdict(case):
    expected, claim, *declarations = case.split("; ")
    outcome = prove(claim, parse_declarations(declarations), timeout=60)
    assert outcome.verdict == expected
    if expected == "proved":
        assert replay(json.loads(json.dumps(outcome.certificate))).verdict == "proved"


def list_conclusions(step):
    """The goals that `step` leaves before the main one, as text."""
    goal = create_goal(Statement("c < 0", {"c": "(-oo, oo)"}))
    return [repr(sequent.conclusion) for sequent in apply_step(goal, step)[:-1]]


@pytest.mark.parametrize(
    ("step", "premise"),
    [
        (["limit", "limit(exp(-c*x), x, oo)", "c > 0"], "0 < c"),
        (["limit", "limit(log(c)/x, x, oo)"], "log(c) == log(c)"),
        (["limit", "limit(x, x, 1/c)"], "1/c == 1/c"),
        (["big-o", "1/(c + 1/x) == O(1) as x -> oo", "c != 0"], "c != 0"),
        (["big-o-bound", "x == O(1) as x -> 0+", "1", "c"], "0 < c"),
        (
            ["big-o-bound", "sin(x) == O(c) as x -> oo", "2", "5"],
            "forall _i in (5, oo): sin(_i) <= 2*abs(c) and -sin(_i) <= 2*abs(c)",
        ),
        (
            ["squeeze", "limit(sin(x), x, oo)", "limit(-1, x, oo)", "limit(1, x, oo)", "0"],
            "limit(-1, _i, oo) == limit(1, _i, oo)",
        ),
        (
            ["squeeze", "limit(abs(x)/x, x, 0)", "limit(1, x, 0)", "limit(1, x, 0)", "1"],
            "forall _i in (-1, 0): 1 <= abs(_i)/_i <= 1",
        ),
        (["continuity", "limit(exp(u(x)), x, oo)", U_LIMIT], "limit(u(_i), _i, oo) == c"),
        (
            ["continuity", "limit(floor(u(x)), x, oo)", U_LIMIT],
            "floor(c + 0) == floor(c + 0) and false",
        ),
    ],
)
def test_axiom_leaves_side_condition_as_goal(step, premise):
    assert premise in list_conclusions(step)


@pytest.mark.parametrize(
    "step",
    [
        ["limit", "limit(exp(-c*x), x, oo)"],
        ["limit", "limit(exp(-c*x), x, oo)", "c >= 0"],
        ["limit", "limit(c^n, integer n, oo)", "c + 1 > 0"],
        ["limit", "limit(sum(1/k, k, 1, n), integer n, oo)"],
        ["limit", "sum(1/k^2, k, 1, oo)"],
        ["big-o", "1 == O(c) as x -> oo"],
        ["big-o", "c < 1"],
        ["squeeze", "limit(x, x, 0)", "limit(x, x, 0+)", "limit(x, x, 0+)", "1"],
        ["continuity", "limit(x*u(x), x, oo)", U_LIMIT],
        ["continuity", "limit(u(x), integer x, oo)", U_LIMIT],
        ["continuity", "limit(v(u(x)), x, oo)", U_LIMIT],
        ["continuity", "limit(piecewise(1, u(x) < 0, 0), x, oo)", U_LIMIT],
        ["continuity", "limit(sum(u(x)^k, k, 0, oo), x, oo)", U_LIMIT],
        ["continuity", "limit(u(x), x, oo)", "limit(u(x), x, oo) <= c"],
    ],
    ids=str,
)
def test_axiom_rejects_step_without_needed_fact(step):
    with pytest.raises(RejectedError):
        list_conclusions(step)


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("limit(u(x)*exp(u(x)), x, oo) == c*exp(c)", True),
        ("limit(u(x)*exp(u(x)), x, oo) == c", False),
        ("limit(floor(u(x)), x, oo) == floor(c)", False),
        ("limit(0^u(x), x, oo) == 0^c", False),
    ],
)
def test_limit_passes_through_continuous_function_only(claim, expected):
    ranges = {"c": "[0, oo)", "u": "(0, oo) -> [0, oo)"}
    outcome = prove(claim, ranges, assume=U_LIMIT, timeout=20 if expected else 0.3)
    assert (outcome.verdict == "proved") is expected


@pytest.mark.parametrize(("domain", "is_integer"), [("(0, oo)", False), ("1..oo", True)])
def test_limit_is_through_integers_only_if_sum_bound_needs_it(domain, is_integer):
    statement = Statement("limit(sum(k, k, 1, n(x)), x, oo) == 1", {"n": f"{domain} -> 1..oo"})
    assert ("integer" in repr(statement.claim)) is is_integer
