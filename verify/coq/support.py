"""Whether the export has a translation for each function and rule of a claim's proof.

This reads only the statements and the names of the kernel steps, so it is quick and gives the
same answer on every machine. The export itself may still fail on a side condition, or time out.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

from verify import kernel
from verify.claims import Run
from verify.claims.runner import Result
from verify.claims.steps import STANDALONE, Derivation, Kind, Status, Step
from verify.claims.verdicts import PROVED, REFUTED
from verify.formula import Statement
from verify.kernel.boxes.rules import RULES as BOX_RULES

from .printer import NotExportableError, describe_missing_rule, format_expr

UNPROVED_LEMMA = "a lemma is not proved"

_LEMMA_PREFIX = "in a lemma, "
# The export proves the goals of these box rules by other steps, or does not need them.
_REPLACED_BOX_RULES = ("taylor", "expand", "approach", "domain")


def list_formula_steps(result: Result) -> list[Step]:
    """Return the distinct formula steps that hold, which export if the whole claim does not."""
    steps = (x for x in result.steps if x.kind in STANDALONE and x.status is Status.HOLDS)
    return list({step.statement: step for step in steps}.values())


def get_statement(result: Result, step: Step) -> Statement:
    """Return the statement of a formal `step` of `result`, or raise `NotExportableError`."""
    if step.derivation:
        return step.derivation.statement
    # The search refuted the statement by itself, and the step has only its text.
    if step.kind is Kind.THEOREM and result.claim.declaration:
        return result.claim.declaration.parsed
    if step.condition_text or step.kind is Kind.DERIVATIVE:
        raise NotExportableError(f"the refutation of this {step.kind} has no translation")
    return Statement(step.formula.replace(" = ", " == "), step.ranges)


def find_verdict_obstacle(result: Result) -> str | None:
    """Return why `result` has no formal statement that is decided, or None if it has one."""
    if not result.formal_steps:
        return "its statement is prose"
    return None if result.verdict in (PROVED, REFUTED) else f"it is only {result.verdict}"


def describe_lemma_failure(reason: str) -> str:
    """Return the reason of a theorem whose lemma does not export because of `reason`."""
    return _LEMMA_PREFIX + reason.removeprefix(_LEMMA_PREFIX)


class ExportSupport:
    """Finds what the export lacks for the claims of `run`. An obstacle is a reason, or None."""

    def __init__(self, run: Run) -> None:
        self._results = run.results
        self._obstacles: dict[str, str | None] = {}

    def summarize_claim(self, claim_id: str) -> dict[str, Any]:
        """Return the `coq` key of a claim in the JSON of `audit` and of the report."""
        result, reason = self._results[claim_id], self.find_claim_obstacle(claim_id)
        summary: dict[str, Any] = {"supported": reason is None, "reason": reason}
        if reason and (steps := list_formula_steps(result)):
            count = sum(self.find_step_obstacle(result, step) is None for step in steps)
            summary |= {"step_count": len(steps), "supported_step_count": count}
        return summary

    def find_claim_obstacle(self, claim_id: str) -> str | None:
        """Return why the whole claim `claim_id` is not supported."""
        if claim_id not in self._obstacles:
            result = self._results[claim_id]
            self._obstacles[claim_id] = find_verdict_obstacle(result) or _get_first(
                self.find_step_obstacle(result, step) for step in result.formal_steps
            )
        return self._obstacles[claim_id]

    def find_step_obstacle(self, result: Result, step: Step) -> str | None:
        """Return why a formal `step` of `result` is not supported."""
        try:
            statement = get_statement(result, step)
            # The conditions of definedness are slow to derive, and print if these formulas do.
            for formula in (statement.conclusion, *statement.hypotheses):
                format_expr(formula)
            if step.derivation and _is_one_evaluation(step.derivation):
                from .evaluation import check_evaluation_size

                check_evaluation_size(statement.conclusion)
        except NotExportableError as error:
            return str(error)
        if (derivation := step.derivation) is None:
            return None
        reason = _get_first(_list_missing_rules().get(x[0]) for x in derivation.steps)
        return reason or _get_first(map(self._find_lemma_obstacle, derivation.lemmas))

    def _find_lemma_obstacle(self, claim_id: str) -> str | None:
        if self._results[claim_id].verdict is not PROVED:
            return UNPROVED_LEMMA
        reason = self.find_claim_obstacle(claim_id)
        return reason and describe_lemma_failure(reason)


def _is_one_evaluation(derivation: Derivation) -> bool:
    is_closed = derivation.witness is None and not derivation.statement.conclusion.variables
    return is_closed and [step[0] for step in derivation.steps] == ["evaluate"]


def _get_first(reasons: Iterable[str | None]) -> str | None:
    return next(filter(None, reasons), None)


@cache
def _list_missing_rules() -> dict[str, str]:
    """Return the reason for each kernel rule that has no translation, by the rule's name."""
    from .axioms import AXIOM_TRANSLATIONS
    from .box_rules import BoxStep
    from .sequent_rules import SequentStep

    names = [
        *(x for x in kernel.RULES if not hasattr(SequentStep, f"apply_{x}")),
        *(x for x in kernel.AXIOMS if x not in AXIOM_TRANSLATIONS),
        *(
            x
            for x in BOX_RULES
            if not (x in _REPLACED_BOX_RULES or hasattr(BoxStep, f"apply_{x.replace('-', '_')}"))
        ),
    ]
    return {name: describe_missing_rule(name) for name in names}
