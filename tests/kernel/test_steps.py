"""Each rule and axiom for sequents takes a valid step, and stops a forged one."""

import json
from pathlib import Path

import pytest

from verify.formula import Statement
from verify.kernel import AXIOMS, RULES, RejectedError, apply_step, check_proof
from verify.prover import replay
from verify.prover.methods import create_search

DIRECTORY = Path(__file__).parent
LINES = (DIRECTORY / "steps.txt").read_text().splitlines()
CASES = [
    (kind.strip(), statement, json.loads(f"[{step}]"))
    for kind, statement, step in (x.split(" | ") for x in LINES if x and not x.startswith("#"))
]
RANGES = {"n": "0..oo", "a": "(-oo, oo) -> (-oo, oo)"}
DEFINITIONS = [
    "loop(k) = loop(k) + 1",
    "count(k) = piecewise(1, k == 0, count(k - 1) + 1)",
    "broken(k) = piecewise(1/k, k == 0, broken(k - 1))",
]
# The files that test the other steps.
OTHER_FILES = {
    "test_integrals.py": "exchange reverse antiderivative majorant change-variable integrable "
    "not-integrable modulus support known-integral reflect-gamma quadrature",
    "test_limits.py": "limit big-o squeeze big-o-bound",
    "../prover/test_completeness.py": "upper-bound least-bound intermediate-value",
    "test_steps.py": "hole lemma",
}


def solve_goals(goals):
    return create_search().solve_all(goals, 1)


@pytest.mark.parametrize(("kind", "statement", "step"), CASES, ids=str)
def test_step_has_expected_outcome(create_sequent, kind, statement, step):
    goal = create_sequent(*statement.split("; "), define=DEFINITIONS, **RANGES)
    if kind == "rejected":
        with pytest.raises(RejectedError):
            apply_step(goal, step)
        return
    goals = apply_step(goal, step)
    if kind == "valid":
        assert not check_proof(goal, [step, *solve_goals(goals)]).holes
    elif kind == "forged":
        assert solve_goals(goals[-1:]) is not None
        assert solve_goals(goals[:-1]) is None
    else:
        assert solve_goals(goals) is None


@pytest.mark.parametrize("name", [*RULES, *AXIOMS])
def test_step_has_valid_and_invalid_cases(name):
    kinds = {kind for kind, _, step in CASES if step[0] == name}
    paths = [DIRECTORY / path for path, names in OTHER_FILES.items() if name in names.split()]
    is_covered_elsewhere = any(f'"{name}"' in path.read_text() for path in paths)
    assert is_covered_elsewhere or kinds > {"valid"}


def test_hole_is_listed_and_certificate_rejects_it(create_sequent):
    goal = create_sequent("0 < x")
    assert check_proof(goal, [["hole"]]).holes == (goal.conclusion,)
    certificate = {"format": "verify-inequality", "version": 2, "claim": "1 < 0", "ranges": {}}
    assert replay(certificate | {"steps": [["hole"]]}).verdict == "rejected"


def test_lemma_is_listed_and_needs_its_hypotheses(create_sequent):
    lemma = Statement("0 < t^3", {"t": "(0, oo)"})
    step = ["lemma", lemma, {"t": "x"}]
    steps = [step, ["evident"], ["evident"]]
    assert check_proof(create_sequent("0 < x^3", "1 < x"), steps).lemmas == (lemma,)
    with pytest.raises(RejectedError, match="0 < x is not evident"):
        check_proof(create_sequent("0 < x^3"), steps)


def test_lemma_at_partial_function_needs_defined_instance(create_sequent):
    lemma = Statement("0 <= f(0)^2", {"f": "(-oo, oo) -> (-oo, oo)"})
    goals = apply_step(create_sequent("x != 0"), ["lemma", lemma, {"f()": "lambda(1/(t + x), t)"}])
    assert solve_goals(goals[:-1]) is None
