"""The outcome of a formal statement. It comes from the kernel's replay, never from the steps."""

from collections.abc import Mapping
from dataclasses import replace

from verify.formula import Expr, Statement
from verify.formula.logic import conjoin, list_conjuncts
from verify.kernel import RejectedError, Sequent, check_proof, create_goal, create_witness_goal
from verify.prover import prove
from verify.prover.consistency import check_consistency
from verify.prover.methods import create_search

from ..steps import Derivation, Kind, Status, Step, describe_statement
from .deduction import Deduction, describe_point, format_point, report_obstacle
from .solving import WALL_CLOCK_FACTOR, Obstacle, Solver, find_counterexample, limit_search

_UNPROVED_STEPS = "it follows only from steps that are not proved"
_REFUTATION_SECONDS = 0.5
_REFUTATION_LEVEL_COUNT = 5

# The closed propositions that the kernel has derived for examples. Related claims share most.
_confirmed_hypotheses: set[Expr] = set()


def decide_statement(statement: Statement, kind: Kind, why: str, timeout: float) -> Step:
    """Return the step for `statement`, which the search decides with no help."""
    outcome = prove(statement, timeout=WALL_CLOCK_FACTOR * timeout)
    status = Status.from_answer({"proved": True, "refuted": False}.get(outcome.verdict))
    witness = outcome.witness and _format_witness(outcome.witness)
    if status is Status.FAILS and not witness:
        # A claim with no variable is refuted by the values of its sides.
        witness = {"evaluation": outcome.detail}
    step = Step(kind, why, status, detail=outcome.detail, witness=witness or None)
    derivation = outcome.certificate and Derivation(statement, outcome.certificate["steps"])
    return replace(describe_statement(step, statement), derivation=derivation or None)


def _format_witness(witness: Mapping[str, str]) -> dict[str, str]:
    from verify.kernel.arguments import read_expression

    texts: dict[str, str] = {}
    for name, text in witness.items():
        is_function = text.startswith("lambda(")
        texts |= format_point({name: read_expression(text)}) if is_function else {name: text}
    return texts


def conclude_deduction(deduction: Deduction, kind: Kind, why: str) -> Step:
    """Close the goal of `deduction`, and return the step for its statement.

    The step holds only if the kernel derives exactly that statement with no hole, and fails only
    if it confirms a witness. It is `STATED` if the holes are the author's written steps.
    """
    statement, timeout = deduction.statement, deduction.solver.timeout
    if not deduction.has_steps and deduction.example is None:
        return decide_statement(statement, kind, why, timeout)
    steps = deduction.close_frame()
    step = describe_statement(deduction.create_step(kind, why, None), statement)
    if deduction.witness is None:
        goal = create_goal(statement)
    else:
        goal = create_witness_goal(statement, deduction.witness, "refuted")
    try:
        theorem = check_proof(goal, steps)
    except RejectedError as error:
        detail = f"the kernel rejected the proof that was found ({error})"
        return replace(step, status=Status.UNDECIDED, detail=detail, witness=None)
    lemmas = {deduction.lemma_ids[lemma]: lemma for lemma in theorem.lemmas}
    derivation = Derivation(statement, steps, deduction.facts, lemmas, deduction.witness)
    step = replace(step, derivation=derivation)
    is_broken = bool(deduction.solver.obstacles)
    if deduction.witness is not None and not theorem.holes:
        values = describe_point(deduction.witness)
        detail = f"at {values}, " * bool(values) + "the hypotheses hold and the claim is false"
        witness = format_point(deduction.witness) or {"evaluation": detail}
        return replace(step, status=Status.FAILS, detail=detail, witness=witness)
    if deduction.witness is not None:
        return replace(step, status=Status.UNDECIDED, detail=step.detail or _UNPROVED_STEPS)
    if theorem.holes:
        seconds = timeout if is_broken else _REFUTATION_SECONDS
        counterexample = find_counterexample(statement, seconds, _REFUTATION_LEVEL_COUNT)
        if counterexample is not None and counterexample.verdict == "refuted":
            step = replace(step, detail="", available=(), derivation=None)
            return report_obstacle(step, Obstacle(counterexample.detail, counterexample))
        if is_broken or counterexample is not None:
            detail = counterexample.detail if counterexample else step.detail
            detail = detail or _UNPROVED_STEPS
            return replace(step, status=Status.UNDECIDED, detail=detail)
    is_consistent, remark = _check_hypotheses(statement, deduction.example, timeout)
    if not is_consistent:
        return replace(step, status=Status.UNDECIDED, detail=remark)
    if theorem.holes:
        return replace(step, status=Status.STATED, detail="it follows from the written steps")
    return replace(step, status=Status.HOLDS, detail=remark)


def _confirm_example(solver: Solver, goal: Sequent) -> bool:
    """Return whether the kernel derives the closed conjunction `goal`, whose context is empty."""
    parts = list_conjuncts(goal.conclusion)
    known = conjoin(*(x for x in parts if x in _confirmed_hypotheses))
    goal = goal.with_fact(known).with_conclusion(
        conjoin(*(x for x in parts if x not in _confirmed_hypotheses))
    )
    if check_proof(goal, solver.solve(goal)).holes:
        return False
    _confirmed_hypotheses.update(parts)
    return True


def _check_hypotheses(
    statement: Statement, example: Mapping[str, Expr] | None, timeout: float
) -> tuple[bool, str]:
    """Return whether the hypotheses may count as consistent, and a remark on them."""
    if example is not None:
        values, solver = describe_point(example), Solver(timeout)
        goal = create_witness_goal(statement, example, "satisfiable")
        if not _confirm_example(solver, goal):
            detail = solver.obstacles[0].detail
            return False, f"the hypotheses are not confirmed at {values}: {detail}"
        return True, f"the hypotheses hold at {values}"
    with limit_search(timeout):
        verdict, remark = check_consistency(statement, create_search())
        hint = ": name some with give_example" if remark and verdict != "vacuous" else ""
        return verdict == "proved", remark + hint
    return False, "time ran out on the consistency of the hypotheses: use give_example"
