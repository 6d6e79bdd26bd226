"""The methods for propositional goals, and for sums and integrals of function variables."""

import random

import pytest

from verify import prove
from verify.formula import Statement
from verify.kernel import check_proof, create_goal
from verify.prover.methods import create_search
from verify.prover.methods.propositional import prove_by_propositional_logic

SEQUENCES = {"t": "-oo..oo -> [0, oo)", "m": "-oo..oo -> [0, oo)", "j": "-oo..oo"}
TOTAL = "sum(t(n), n, -oo, oo)"


@pytest.mark.parametrize(
    "claim",
    [
        f"{TOTAL} == sum(t(n), n, -oo, -2) + t(-1) + t(0) + sum(t(n), n, 1, oo)",
        f"sum(t(n - j), n, -oo, oo) == {TOTAL}",
        "sum(t(-n - 1), n, 1, oo) == sum(t(n), n, -oo, -2)",
        f"t(j) <= {TOTAL}",
        f"sum(m(n), n, -oo, oo) <= {TOTAL}",
    ],
)
def test_series_are_split_shifted_and_compared(claim):
    assume = [f"converges({TOTAL})", "forall n in -oo..oo: m(n) <= t(n)"]
    assert prove(claim, SEQUENCES, assume=assume, timeout=60).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("sum(abs(p(i) - q(i)), i, 1, n) == 2 - 2*sum(min(p(i), q(i)), i, 1, n)", "proved"),
        ("sum(sqrt(p(i)*q(i)), i, 1, n) <= 1", "proved"),
        ("sum(sqrt(p(i)*q(i)), i, 1, n) < 1", "refuted"),
    ],
)
def test_total_masses_replace_constants(claim, verdict):
    ranges = {"n": "1..oo", "p": "1..n -> [0, 1]", "q": "1..n -> [0, 1]"}
    assume = ["sum(p(i), i, 1, n) == 1", "sum(q(i), i, 1, n) == 1"]
    assert prove(claim, ranges, assume=assume, timeout=60).verdict == verdict


def test_integral_is_split_and_reflected():
    claim = "integral(f(x), x, -oo, oo) == integral(f(-x), x, -y, oo) + integral(f(x), x, y, oo)"
    ranges = {"f": "(-oo, oo) -> [0, oo)", "y": "(0, oo)"}
    assume = ["converges(integral(f(x), x, -oo, oo))"]
    assert prove(claim, ranges, assume=assume, timeout=60).verdict == "proved"


def prove_by_logic(claim, assume):
    goal = create_goal(Statement(claim, dict.fromkeys("xyz", "[0, oo)"), assume=assume))
    steps = prove_by_propositional_logic(create_search(), goal, 0)
    return steps is not None and not check_proof(goal, steps).holes


@pytest.mark.parametrize(
    ("claim", "assume", "expected"),
    [
        ("min(x, y) == max(x, y) iff x == y", [], True),
        ("(x - y)*(z + 1) == 0 iff x == y", [], True),
        ("exp(z)*x <= exp(z)*y", ["x < y or x == y"], True),
        ("(x - y)*z == 0 iff x == y", [], False),
    ],
)
def test_propositional_logic_uses_branches_and_cofactors(claim, assume, expected):
    assert prove_by_logic(claim, assume) is expected


def test_kernel_accepts_every_propositional_refutation():
    generator = random.Random(0)
    terms = ["x", "y", "z", "1", "x*y", "x + y", "min(x, z)", "(1 - x)*z", "abs(y - z)"]

    def create_clause():
        relations = generator.choices(["<", "<=", "==", "!="], k=2)
        atoms = (f" {op} ".join(generator.sample(terms, 2)) for op in relations)
        return generator.choice([" or ", " and ", " iff "]).join(atoms)

    results = [
        prove_by_logic(create_clause(), [create_clause() for _ in range(4)]) for _ in range(100)
    ]
    assert 10 < sum(results) < 90
