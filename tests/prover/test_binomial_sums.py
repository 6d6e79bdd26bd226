"""Sums that the binomial theorem evaluates, and near misses."""

import pytest

from verify.prover import prove

RANGES = {"n": "0..oo", "x": "(-oo, oo)", "y": "(0, oo)"}


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("binomial(n, k)*x^k*y^(n - k)", "(x + y)^n"),
        ("y*binomial(n, k)*x^k", "y*(x + 1)^n"),
        ("y^(n - k)*binomial(n, k)/3", "(1 + y)^n/3"),
    ],
)
def test_binomial_sum_is_proved_by_its_axiom(body, value):
    outcome = prove(f"sum({body}, k, 0, n) == {value}", RANGES, timeout=60)
    assert outcome.verdict == "proved"
    assert any(step[:2] == ["series", "binomial"] for step in outcome.certificate["steps"])


@pytest.mark.parametrize("body", ["k*binomial(n, k)*y^k", "binomial(n, k)*y^(2*k)"])
def test_sum_with_other_factor_is_refuted(body):
    assert prove(f"sum({body}, k, 0, n) == (1 + y)^n", RANGES, timeout=60).verdict == "refuted"
