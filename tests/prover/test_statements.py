"""`prove` on the whole language. Each proof's certificate is replayed from its JSON text."""

import json

import pytest

from verify.errors import InputError
from verify.formula import Statement
from verify.prover import prove, replay

REALS, POSITIVE, INTEGERS, NATURALS = "(-oo, oo)", "(0, oo)", "-oo..oo", "1..oo"
RANGES = {
    **dict.fromkeys("xy", REALS),
    **dict.fromkeys("cr", POSITIVE),
    **dict.fromkeys("uv", INTEGERS),
    **dict.fromkeys(("n", "m"), NATURALS),
    "p": "(0, 1)",
    "a": "1..oo -> [0, oo)",
}
TIMEOUT = 25
FIBONACCI = ["F(0) = 0", "F(1) = 1", "F(k + 2) = F(k + 1) + F(k)"]


def decide(claim, assume=(), define=(), limit=None):
    """Declare those variables of `RANGES` that the statement uses."""
    statement = Statement(claim, RANGES, assume=assume, define=define, limit=limit)
    parts = [statement.claim, *statement.assumptions]
    used = {name.removesuffix("()") for part in parts for name in part.variables}
    ranges = {name: span for name, span in RANGES.items() if name in used}
    return prove(claim, ranges, assume=assume, define=define, limit=limit, timeout=TIMEOUT)


def assert_proved(outcome):
    assert outcome.verdict == "proved", outcome.detail
    assert replay(json.loads(json.dumps(outcome.certificate))).verdict == "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "x == 0 or x/x == 1",
        "x > 0 implies log(x) < x",
        "x^2 == 1 iff x == 1 or x == -1",
        "abs(x + y) <= abs(x) + abs(y)",
        "exists t in (0, oo): t > x",
        "forall k in 1..n: k^2 <= n^2",
        "piecewise(x^2, x < 0, log(1 + x)) >= 0",
        "floor(x) + floor(y) <= floor(x + y)",
        "floor((u - 1)/n) + 1 == ceil(u/n)",
        "floor(n/2)*ceil(n/2) == floor(n^2/4)",
        "2*u != 2*v + 1",
        "e^x >= 1 + x",
        "limit(t*log(t), t, 0) == 0",
        "sum(1/k, k, 1, 10^9) < 22",
        "sum(k, k, 1, n) == n*(n + 1)/2",
        "sum(k, k, 5, 4) == 0",
        "sum(x^k, k, 0, n)*(1 - x) == 1 - x^(n + 1)",
        "sum(sum(1, j, 1, i), i, 1, n) == n*(n + 1)/2",
        "sum(k*factorial(k), k, 1, n) == factorial(n + 1) - 1",
        "sum(binomial(n, k), k, 0, n) == 2^n",
        "product(1 + 1/k, k, 1, n) == n + 1",
        "log(n + 1) <= sum(1/k, k, 1, n) <= 1 + log(n)",
        "sum(n/(n - k), k, 0, n - 1) <= n*(1 + log(n))",
        "sum(p^k, k, 0, oo) == 1/(1 - p)",
        "sum(k*exp(-c)*c^k/factorial(k), k, 0, oo) == c",
        "sum((-1)^(k + 1)/k, k, 1, oo) == log(2)",
        "1.2020 < sum(1/k^3, k, 1, oo) < 1.2021",
        "sum(1/(k^2 + 1), k, 0, oo) < 2.08",
        "sum(exp(-c*k^2), k, 1, oo) <= sqrt(pi/c)/2",
        "product((k^3 - 1)/(k^3 + 1), k, 2, oo) == 2/3",
        "limit(sum(1/k, k, n + 1, 2*n), n, oo) == log(2)",
        "sum(1/k, k, 1, n) == log(n) + O(1) as n -> oo",
        "sum(a(k + 1) - a(k), k, 1, n) == a(n + 1) - a(1)",
    ],
)
def test_true_claim_is_proved(claim):
    assert_proved(decide(claim))


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("x + y <= 3", ["x <= 1", "y <= 2"]),
        ("x^2 == 4", ["abs(x) == 2"]),
        ("x + y^2 <= 40", ["exp(x) + cosh(y) <= 5"]),
        ("(m - 1)/(n - m) < 1", ["n >= 2*m"]),
        ("(1 - p)^n <= exp(-c)", ["n >= c/p"]),
        ("sqrt(c*r) < (r - c)/(log(r) - log(c))", ["c < r"]),
        ("binomial(n, m) <= n^m/factorial(m)", ["m <= n"]),
        ("n*a(n) <= sum(a(k), k, 1, n)", ["forall k in 1..oo: a(k + 1) <= a(k)"]),
        ("sum(a(k)/k, k, 1, oo) <= sum(a(k), k, 1, oo)", ["converges(sum(a(k), k, 1, oo))"]),
    ],
)
def test_claim_is_proved_from_its_hypotheses(claim, assume):
    assert_proved(decide(claim, assume))


@pytest.mark.parametrize("claim", ["F(30) == 832040", "F(n) <= 2^n"])
def test_recursive_definition_is_unfolded(claim):
    assert_proved(decide(claim, define=FIBONACCI))


def test_recursion_that_never_ends_is_not_proved_defined():
    outcome = prove("f(n) == f(n)", {"n": NATURALS}, define=["f(k) = f(k + 1) + 1"], timeout=2)
    assert outcome.verdict == "undecided"


@pytest.mark.parametrize(
    ("claim", "assume", "witness"),
    [
        ("x + y < 3", ["x <= 1", "y <= 2"], {"x": "1", "y": "2"}),
        ("forall k in 1..n: k^2 <= 5*n", [], {"n": "6"}),
        ("sum(1/k, k, 1, n) <= log(n) + 1/2", [], {"n": "1"}),
        ("x < 1", ["x^2 == 2"], {"x": "sqrt(2)"}),
        ("sum(1/k^2, k, 1, oo) == 1.645", [], {}),
    ],
)
def test_false_claim_is_refuted_at_a_witness(claim, assume, witness):
    outcome = decide(claim, assume)
    assert (outcome.verdict, outcome.witness) == ("refuted", witness)
    assert not outcome


def test_witness_gives_a_function_variable():
    outcome = decide("sum(a(k), k, 1, n) >= 1")
    assert outcome.verdict == "refuted"
    assert outcome.witness["a"].startswith("lambda(")


@pytest.mark.parametrize(
    "claim",
    [
        "x/x == 1",
        "1 < 2 or 1/0 > 0",
        "sum(1/k, k, 1, oo) > 0",
        "sum(1/k, k, 0, n) > 0",
        "sum(k, k, 1, n/2) >= 0",
        "integral(1/t^2, t, -1, 1) == -2",
        "limit(abs(t)/t, t, 0) <= 1",
    ],
)
def test_claim_with_a_term_that_has_no_value_is_undefined(claim):
    assert decide(claim).verdict == "undefined"


@pytest.mark.parametrize(
    "assume",
    [["x > 1", "x < 0"], ["exp(x) < x"], ["1/0 > 0"], ["2*u == 1"], ["sum(1/k, k, 1, oo) < 5"]],
)
@pytest.mark.parametrize("claim", ["x > 5", "x^2 >= 0"])
def test_contradictory_hypotheses_are_reported(claim, assume):
    outcome = decide(claim, assume)
    assert (outcome.verdict, outcome.certificate) == ("vacuous", None)


@pytest.mark.parametrize(
    ("claim", "options", "cause"),
    [
        ("x < 1", {"ranges": {"x": "0.0..1.0"}}, r"write \[0.0, 1.0\]"),
        ("sum(k, k, 1, j) > 0", {}, "no range is given for j"),
        ("x == O(1)", {}, "needs an equation and a limit point"),
        ("x < 1", {"limit": "x -> oo"}, "needs a claim such as"),
        ("x == O(x)^2", {"limit": "x -> oo"}, "must occur once"),
        ("x == O(x)", {"limit": "x -> oo", "assume": ["x < 5"]}, "tends to"),
        ("f(x, x) > 0", {"define": ["f(t) = t"]}, "f takes 1 argument"),
        ("f(1/0) > 0", {"define": ["f(t) = 1"]}, "does not use its parameter"),
        ("f(x) > 0", {"define": ["f(t) = g(t)", "g(t) = t"]}, "not a function|before it is"),
        ("sin(x) > 0", {"define": ["sin(t) = t"]}, "built-in"),
        ("x + (x < 1) > 0", {}, "expected a term"),
    ],
)
def test_malformed_statement_is_refused(claim, options, cause):
    with pytest.raises(InputError, match=cause):
        Statement(claim, **{"ranges": {"x": REALS}} | options)


def test_definitions_that_double_in_size_are_refused():
    define = ["f0(t) = t + t", *(f"f{i + 1}(t) = f{i}(f{i}(t))" for i in range(12))]
    with pytest.raises(InputError, match="may expand to at most"):
        Statement("f12(x) > 0", {"x": REALS}, define=define)


def test_definition_does_not_capture_a_variable():
    definitions = ["f(j) = sum(j, k, 1, 3)"]
    assert prove("f(k) == 15", {"k": "5..5"}, define=definitions, timeout=60)


def test_statement_is_shown_as_it_was_read():
    statement = Statement(
        "f(n)>=q", {"n": "1..oo", "q": "[0,1]"}, assume=["q<n"], define=["f(k)=k", "g(k)=2*k"]
    )
    expected = "f(n) >= q for n in 1..oo (integer), q in [0, 1]; assuming q < n; where f(k) = k"
    assert statement.format_text() == expected
