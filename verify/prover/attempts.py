"""One attempt at a statement, level by level, and the kernel's check of what it finds."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify.formula import Expr, Statement, subterms
from verify.formula.tree import PROPOSITIONS, TRUE
from verify.kernel import RejectedError, Step, check_proof, create_certificate, create_goal

from .box_statements import BoxAttempt, is_box_statement
from .results import Counterexample, Verdict
from .wording import describe_proof

if TYPE_CHECKING:
    from .general_statements import GeneralAttempt

_MAX_LEVEL = 40
_MAX_CONSTANT_LEVEL = 8  # More effort does not help to compare two elementary constants.
_LINEAR_OPERATIONS = ("variable", "+", "-", "neg", "abs", "min", "max")
_EXCLUSIVE_BOX_LEVELS = 4  # Before the general methods join in on an inequality on a box.


class Attempt:
    """Holds what the searches found. `confirm` turns that into a verdict."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.certificate: dict[str, Any] | None = None
        self.counterexample: Counterexample | None = None
        self._goal = create_goal(statement)
        self._box = BoxAttempt(statement) if is_box_statement(statement) else None

    @cached_property
    def _general(self) -> "GeneralAttempt":
        # A simple inequality is proved before the general methods would have loaded.
        from .general_statements import GeneralAttempt

        return GeneralAttempt(self.statement)

    def search(self) -> None:
        """Search until there is a certificate or a counterexample, or the levels run out."""
        is_constant = self._box is not None and not self._goal.conclusion.variables
        for level in range(_MAX_CONSTANT_LEVEL if is_constant else _MAX_LEVEL):
            result = self._run_level(level)
            if isinstance(result, Counterexample):
                self.counterexample = result
            elif result is not None:
                self.certificate = create_certificate(self.statement, result)
            if result is not None:
                return

    def _run_level(self, level: int) -> list[Step] | Counterexample | None:
        conclusion = self._goal.conclusion
        if conclusion is TRUE:
            return []
        if self._box is None:
            return self._general.run(level) or self._general.run_algebra(level)
        if result := self._box.run(level):
            return result
        if _suits_linear_arithmetic(conclusion):
            return self._general.run(level + 1) or self._general.run_algebra(level)
        if len(conclusion.variables) > 1 and (proof := self._general.run_algebra(level)):
            return proof
        general_level = level + 1 - _EXCLUSIVE_BOX_LEVELS
        return self._general.run(general_level) if general_level > 0 else None

    def confirm(self) -> tuple[Verdict, str]:
        """Return the verdict and its detail. A proof counts only if the kernel accepts it."""
        if self.counterexample is not None:
            return self.counterexample.verdict, self.counterexample.detail
        if self.certificate is None:
            return "undecided", self.describe_obstacle(timed_out=False)
        steps = self.certificate["steps"]
        try:
            theorem = check_proof(create_goal(self.statement), steps)
        except RejectedError as error:
            return "undecided", f"the kernel rejected the proof that was found ({error})"
        if theorem.holes or theorem.lemmas:
            return "undecided", "the proof that was found is incomplete"
        if self._box is not None:
            remark = self._box.describe_margin()
        else:
            verdict, remark = self._general.check_consistency()
            if verdict != "proved":
                return verdict, remark
        return "proved", "; ".join(filter(None, (describe_proof(steps), remark)))

    def describe_obstacle(self, *, timed_out: bool) -> str:
        if self.certificate is not None:
            return "a proof was found, but time ran out while checking it: raise the timeout"
        if self._box is not None:
            return self._box.describe_obstacle(timed_out=timed_out)
        return self._general.describe_obstacle()


def _suits_linear_arithmetic(conclusion: Expr) -> bool:
    """Linear and integer arithmetic decide these, while subdivision stalls where they are tight."""
    return any(term.op in ("floor", "ceil") for term in subterms(conclusion)) or all(
        term.op in _LINEAR_OPERATIONS
        or term.op in PROPOSITIONS
        or not term.variables
        or (term.op == "*" and not term.args[0].variables)
        or (term.op in ("*", "/") and not term.args[1].variables)
        for term in subterms(conclusion)
    )
