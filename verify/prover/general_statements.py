"""The route for any statement: the searches for a proof and for a witness, in turn."""

from typing import Literal

from verify.formula import Statement
from verify.formula.tree import FALSE
from verify.kernel import create_goal

from .consistency import check_consistency
from .engine import Derivation, Proof
from .methods import create_search
from .methods.algebra import prove_algebraic_statement
from .methods.logic import prove_by_evaluation
from .methods.propositional import prove_by_propositional_logic
from .obstacles import describe_open_goal
from .results import Counterexample
from .terms import has_closed_forall
from .witnesses import WitnessSearch


class GeneralAttempt:
    """The search on one statement by all methods."""

    def __init__(self, statement: Statement) -> None:
        self._statement, self._goal = statement, create_goal(statement)
        self._search = create_search()
        self._witnesses = WitnessSearch(statement, self._search)

    def run(self, level: int) -> Proof | Counterexample | None:
        """Return a proof or a counterexample with the effort `level`."""
        search, goal = self._search, self._goal
        methods = [prove_by_evaluation] * has_closed_forall(goal.conclusion)
        if proof := search.run_methods([*methods, prove_by_propositional_logic], goal, level):
            return proof
        if level == 0 and (proof := search.solve(goal, level)) is not None:
            return proof
        if (counterexample := self._witnesses.find_counterexample(level)) is not None:
            return counterexample
        if (proof := search.solve(goal, level)) is not None:
            return proof
        if self._witnesses.has_feasible_point or not goal.context.facts:
            return None
        # Contradictory hypotheses prove anything, and `check_consistency` then reports them.
        derivation = Derivation(search, goal, level)
        return derivation.finish(0) if derivation.have(FALSE) else None

    def run_algebra(self, level: int) -> Proof | None:
        """Try sums of squares alone, which start earlier than the other methods."""
        return prove_algebraic_statement(self._search, self._goal, level)

    def check_consistency(self) -> tuple[Literal["proved", "vacuous", "undecided"], str]:
        return check_consistency(self._statement, self._search)

    def describe_obstacle(self) -> str:
        return describe_open_goal(self._search, self._goal)
