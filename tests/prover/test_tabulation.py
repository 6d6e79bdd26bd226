"""Short sums of piecewise terms, and substitution of absolute values."""

import pytest

from verify.prover import prove

LAW = ["p(x) = piecewise(1/3, abs(x) <= 1, 0)"]
DOUBLE_SUM = "sum(abs(z)^r*sum(min(p(x), p(x - z)), x, -1, 1), z, -2, 2)"


def test_prove_evaluates_nested_sums_of_a_finite_law():
    assert prove(f"{DOUBLE_SUM} == (4 + 2*2^r)/3", {"r": "(0, oo)"}, define=LAW)


def test_prove_refutes_a_wrong_value_of_the_sum():
    outcome = prove(f"{DOUBLE_SUM} == (4 + 2^r)/3", {"r": "(0, oo)"}, define=LAW)
    assert outcome.verdict == "refuted"


def test_prove_substitutes_a_known_absolute_value():
    ranges = {"r": "(0, oo)", "x": "(-oo, oo)", "c": "(-oo, oo)"}
    assert prove("abs(x) == 1 implies abs(x)^r*c == c", ranges)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("sum(p(x), x, -oo, oo) == 1", "proved"),
        ("sum(x^2*p(x - 3), x, 3, oo) == 25/3", "proved"),
        ("sum(p(x + 5), x, -oo, -5) == 2/3", "proved"),
        ("sum(min(p(x), p(x - 1)), x, -oo, oo) == 2/3", "proved"),
        ("sum(p(x), x, -oo, oo) == 2/3", "refuted"),
        ("sum(piecewise(1, x <= 1, 1/2^x), x, 0, oo) == 5/2", "proved"),
    ],
)
def test_prove_cuts_a_series_to_its_support(claim, verdict):
    assert prove(claim, {}, define=LAW, timeout=20).verdict == verdict
