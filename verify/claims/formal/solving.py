"""The search for one step's proof or counterexample, within that step's time limit."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from verify.errors import InputError
from verify.exact import precision
from verify.formula import Expr, OutOfTimeError, Statement, subterms, time_limit
from verify.formula.logic import list_conjuncts
from verify.formula.tree import FALSE, TRUE
from verify.kernel import Sequent, Step
from verify.prover.engine import Proof, Search, try_step
from verify.prover.methods import create_search
from verify.prover.methods.logic import create_forall_step, prove_by_evaluation
from verify.prover.methods.pointwise import prove_by_instances
from verify.prover.methods.propositional import prove_by_propositional_logic
from verify.prover.obstacles import find_open_goal, format_formula
from verify.prover.results import Counterexample
from verify.prover.witnesses import WitnessSearch

from .environment import Environment

# The ratio of the wall-clock limit to the CPU limit, so that load does not change a verdict.
WALL_CLOCK_FACTOR = 6
_LEVEL_COUNT = 16
_DIAGNOSIS_SECONDS = 2


class Obstacle(NamedTuple):
    """Why a goal stays open. With a `counterexample`, it is false or undefined."""

    detail: str
    counterexample: Counterexample | None = None


@contextmanager
def limit_search(timeout: float) -> Iterator[None]:
    """Run the block at the search's precision, and leave it when its wall-clock time is over."""
    with suppress(OutOfTimeError), time_limit(WALL_CLOCK_FACTOR * timeout), precision(64):
        yield


def iterate_levels(timeout: float, level_count: int = _LEVEL_COUNT) -> Iterator[int]:
    """Yield levels of effort: 0 and 1, and then more while the next one fits in `timeout`."""
    start = time.process_time()
    for level in range(level_count):
        if level > 1 and 2 * (time.process_time() - start) > timeout:
            return
        yield level


def find_counterexample(
    statement: Statement | None, timeout: float, level_count: int = _LEVEL_COUNT
) -> Counterexample | None:
    """Return a point at which the kernel confirms that `statement` fails, or None."""
    if statement is not None:
        with limit_search(max(timeout, 2)):
            witnesses = WitnessSearch(statement, create_search())
            for level in iterate_levels(timeout, level_count):
                if counterexample := witnesses.find_counterexample(level):
                    return counterexample
    return None


def isolate_statement(environment: Environment, proposition: Expr) -> Statement | None:
    """Return `proposition` as a statement of its own, with its leading variables made free."""
    if environment.values:
        return None
    with suppress(InputError):
        while entered := environment.enter(proposition):
            environment, proposition = entered
    try:
        return environment.create_statement(repr(proposition))
    except InputError:
        return None


class Solver:
    """Proves goals. One that it cannot prove becomes a kernel hole, and an entry of `obstacles`."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.obstacles: list[Obstacle] = []

    def solve(self, goal: Sequent, source: tuple[Environment, Expr] | None = None) -> Proof:
        """Return steps that close `goal`. Its `source` formula is searched for a counterexample."""
        if goal.conclusion is TRUE:
            return []
        search, witnesses, counterexample = create_search(), None, None
        with limit_search(self.timeout):
            for level in iterate_levels(self.timeout):
                if (steps := _solve_at_level(search, goal, level)) is not None:
                    return steps
                if level == 1 and source and (statement := isolate_statement(*source)):
                    witnesses = WitnessSearch(statement, search)
                if witnesses and (counterexample := witnesses.find_counterexample(level - 1)):
                    break
        detail = counterexample.detail if counterexample else _describe_open_goal(search, goal)
        self.obstacles.append(Obstacle(detail, counterexample))
        return [["hole"]]

    def is_routine(self, goal: Sequent) -> bool:
        """Return whether the lowest levels of effort prove `goal`."""
        with limit_search(self.timeout):
            search = create_search()
            return any(_solve_at_level(search, goal, level) is not None for level in (0, 1))
        return False


def _solve_at_level(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Most of an author's steps only combine earlier facts, so that is tried first."""
    if try_step(goal, ["evident"]) is not None:
        return [["evident"]]
    if _is_structural(goal):
        proof = _solve_by_structure(search, goal, level)
        return proof or prove_by_propositional_logic(search, goal, level)
    proof = prove_by_propositional_logic(search, goal, level)
    return proof or _solve_by_structure(search, goal, level)


def _is_structural(goal: Sequent) -> bool:
    """Return whether a conjunct is a `forall` or `converges` that no fact has as a case."""
    parts = [x for x in list_conjuncts(goal.conclusion) if x.op in ("forall", "converges")]
    if not parts:
        return False
    cases = set(subterms(*(fact for fact in goal.context.facts if fact.op == "or")))
    return any(x not in cases and x not in goal.context.facts for x in parts)


def _solve_by_structure(search: Search, goal: Sequent, level: int) -> Proof | None:
    conclusion, proof = goal.conclusion, None
    if conclusion.op == "and":
        return _solve_parts(search, goal, ["and"], level)
    if conclusion.op == "forall":
        proof = (
            prove_by_evaluation(search, goal, level)
            or prove_by_instances(search, goal, 0)
            or _solve_parts(search, goal, create_forall_step(goal), 0)
        )
    elif conclusion.op == "or" and any(x.op in ("and", "forall") for x in conclusion.args[-1:]):
        proof = _solve_parts(search, goal, ["or"], 0)
    return proof or search.solve(goal, level)


def _solve_parts(search: Search, goal: Sequent, step: Step, level: int) -> Proof | None:
    if (parts := try_step(goal, step)) is None:
        return None
    proof = [step]
    for part in parts:
        if (steps := _solve_at_level(search, part, level)) is None:
            return None
        proof += steps
    return proof


def _describe_open_goal(search: Search, goal: Sequent) -> str:
    is_domain = False
    with limit_search(_DIAGNOSIS_SECONDS):
        goal, is_domain = find_open_goal(search, goal)
    if goal.conclusion is FALSE:
        return "could not derive a contradiction"
    reason = ", which a term needs in order to be defined" if is_domain else ""
    return f"could not show {format_formula(goal.conclusion, 400)}{reason}"
