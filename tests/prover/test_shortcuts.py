"""Routine steps of written proofs, which the lowest level of effort must find."""

import pytest

from verify import prove
from verify.formula import Statement
from verify.kernel import check_proof, create_goal
from verify.kernel.rules import arithmetic
from verify.prover.methods import create_search
from verify.prover.methods.propositional import prove_by_propositional_logic

REALS, SEQUENCE = "(-oo, oo)", "-oo..oo -> [0, oo)"
RANGES = {"p": SEQUENCE, "n": "-oo..oo", "x": REALS, "y": REALS, "c": "(0, oo)"}
TOTAL = "sum(p(k), k, -oo, oo)"


def is_derived(claim, assume, solve):
    goal = create_goal(Statement(claim, RANGES, assume=assume))
    proof = solve(create_search(), goal, 0)
    return proof is not None and not check_proof(goal, proof).holes


@pytest.mark.parametrize(
    ("claim", "assume", "is_true"),
    [
        ("p(n) == p(1)", ["n == 1"], True),
        ("p(n) == p(2)", ["n == 1"], False),
        ("0 <= (x - y)*(p(n) + c)", ["y + c <= x"], True),
        ("0 <= (y - x)*(p(n) + c)", ["y + c <= x"], False),
        ("0 <= min(c*p(n), p(n - 1)) + piecewise(p(0), x > 0, 0)", [], True),
        ("0 < c*p(n)", [], False),
    ],
)
def test_level_zero_substitutes_values_and_combines_signs(claim, assume, is_true):
    assert is_derived(claim, assume, lambda search, *rest: search.solve(*rest)) == is_true


@pytest.mark.parametrize(
    ("claim", "assume", "is_true"),
    [
        ("2*n != 1", [], True),
        ("2*x != 1", [], False),
        ("piecewise(1, x < 0, c, x < 1, 3) == c", ["0 < x < 1"], True),
        ("piecewise(1, x < 0, c, x < 1, 3) == c", ["0 < x"], False),
        ("c*(x*y) <= c*(x*x)", ["x*y <= x*x"], True),
    ],
)
def test_propositional_search_rounds_integers_and_opens_nested_cases(claim, assume, is_true):
    assert is_derived(claim, assume, prove_by_propositional_logic) == is_true


@pytest.mark.parametrize(("span", "is_true"), [("[0, oo)", True), (REALS, False)])
def test_partial_sums_bound_only_a_nonnegative_series(span, is_true):
    ranges = {"p": f"1..oo -> {span}", "c": "(0, oo)"}
    assume = ["forall n in 1..oo: sum(p(k), k, 1, n) <= c"]
    goal = create_goal(Statement("converges(sum(p(k), k, 1, oo))", ranges, assume=assume))
    assert (create_search().solve(goal, 0) is not None) == is_true


def test_a_sum_inside_a_body_is_a_coefficient():
    claim = f"sum({TOTAL}*q(j), j, -oo, oo) == {TOTAL}*sum(q(j), j, -oo, oo)"
    assume = [f"converges({TOTAL})", "converges(sum(q(j), j, -oo, oo))"]
    assert prove(claim, {"p": SEQUENCE, "q": SEQUENCE}, assume=assume, timeout=60)


@pytest.mark.parametrize(
    ("claim", "is_true"),
    [
        (f"sum(p(k - n), k, -oo, oo) == {TOTAL}", True),
        (f"sum(p(k - n), k, 0, oo) == {TOTAL}", False),
        (f"{TOTAL} == sum(p(k), k, -oo, n) + sum(p(k), k, n + 1, oo)", True),
        (f"{TOTAL} == sum(p(k), k, -oo, n) + sum(p(k), k, n, oo)", False),
    ],
)
def test_level_zero_shifts_an_index_and_cuts_a_range(claim, is_true):
    assume = [f"converges({TOTAL})"]
    assert is_derived(claim, assume, lambda search, *rest: search.solve(*rest)) == is_true


@pytest.mark.parametrize(("bound", "is_true"), [("1", True), ("1/2", False)])
def test_level_zero_reads_the_range_of_a_function_of_two_arguments(bound, is_true):
    ranges = {"f": "0..oo -> 1..oo -> [0, 1]", "n": "1..oo"}
    goal = create_goal(Statement(f"f(n - 1, n) <= {bound}", ranges))
    proof = create_search().solve(goal, 0)
    assert (proof is not None and not check_proof(goal, proof).holes) == is_true


def test_closed_forall_with_a_long_numeral_is_evaluated_once(monkeypatch):
    precisions, decide_closed = set(), arithmetic._decide_closed

    def record_precision(proposition, bits):
        precisions.add(bits)
        return decide_closed(proposition, bits)

    monkeypatch.setattr(arithmetic, "_decide_closed", record_precision)
    goal = create_goal(Statement(f"forall n in 1..9: sum(sqrt(k), k, 1, n) < {10**50}", {}))
    assert create_search().solve(goal, 0) is not None
    assert len(precisions) == 1
