"""The record of one step of a proof."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from verify.formula import Expr, Statement, parse_range, to_latex, variable

if TYPE_CHECKING:
    from verify.sampling.confirmation import Confirmation


class Kind(StrEnum):
    INEQUALITY = "inequality"
    IDENTITY = "identity"
    DERIVATIVE = "derivative"
    STATEMENT = "statement"
    THEOREM = "theorem"
    FACT = "fact"
    LEMMA = "lemma"
    CASE = "case"
    INDUCTION = "induction"
    WITNESS = "witness"
    DEFINITION = "definition"
    COMPARISON = "comparison"
    DECIMAL = "decimal"
    EXHAUSTION = "exhaustion"
    COMPUTATION = "computation"
    INSTANCES = "instances"
    COUNTEREXAMPLE = "counterexample"
    ARGUMENT = "argument"
    CITATION = "citation"
    ASSUMPTION = "assumption"
    GAP = "gap"
    NOTE = "note"
    SIMULATION = "simulation"


# Formula steps, each a statement of its own.
STANDALONE = frozenset({Kind.INEQUALITY, Kind.IDENTITY, Kind.DERIVATIVE, Kind.STATEMENT})
# The steps inside the proof of a statement. THEOREM, the claim's formal statement, is the last.
DEDUCTIVE = frozenset({Kind.FACT, Kind.LEMMA, Kind.CASE, Kind.INDUCTION, Kind.WITNESS})
# Everything that the kernel checks.
FORMAL = STANDALONE | DEDUCTIVE | {Kind.THEOREM}
# Steps that the claim's own Python decides, over all of the range that they name.
PYTHON = frozenset({Kind.COMPARISON, Kind.DECIMAL, Kind.EXHAUSTION, Kind.COMPUTATION})
WHOLE_RANGE = STANDALONE | PYTHON
WRITTEN = frozenset({Kind.ARGUMENT, Kind.CITATION})
# The steps whose failure rejects a mutant.
MACHINE = WHOLE_RANGE | {Kind.INSTANCES}


class Status(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"
    STATED = "stated"  # Prose only: nothing was computed.

    @classmethod
    def from_answer(cls, answer: bool | None) -> "Status":
        """Return the status of True, False or None. Raises `TypeError` for any other `answer`."""
        if answer is None:
            return cls.UNDECIDED
        # Every ball is truthy, so a truth value is not enough.
        numpy = sys.modules.get("numpy")
        if not isinstance(answer, (bool, numpy.bool_) if numpy else bool):
            raise TypeError(f"a check must give True, False or None, not {type(answer).__name__}")
        return cls.HOLDS if answer else cls.FAILS


@dataclass(frozen=True, eq=False)
class Derivation:
    """What `verify.kernel.check_proof` accepted for `statement`.

    Attributes:
        steps: The kernel steps. A written or a failed step is a `hole` among them.
        facts: The canonical formula of each of the author's steps that added one.
        lemmas: The statement that each `lemma` step applies, by the id of its claim.
        witness: If not None, `steps` prove `create_witness_goal(statement, witness, "refuted")`,
            and not `create_goal(statement)`.
    """

    statement: Statement
    steps: list[list[Any]]
    facts: Sequence[Expr] = ()
    lemmas: Mapping[str, Statement] = field(default_factory=dict)
    witness: Mapping[str, Expr] | None = None


@dataclass(frozen=True)
class Step:
    """`text` is the author's prose and may hold $mathematics$. All else comes from the check.

    Attributes:
        formula: What a formal step asserts on `ranges`, or what a written step concludes.
        condition: The ranges, hypotheses and definitions that `ranges` does not list, as prose
            that continues `latex`. `condition_text` is the same in the plain syntax.
        depth: The number of enclosing blocks and cases.
        available: For a step that is not proved, the hypotheses and facts that it could use.
    """

    kind: Kind
    text: str
    status: Status = Status.STATED
    formula: str = ""
    latex: str = ""
    ranges: dict[str, str] = field(default_factory=dict)
    detail: str = ""
    witness: dict[str, str] | None = None
    simulation: "Confirmation | None" = None
    condition: str = ""
    condition_text: str = ""
    case_count: int = 0
    depth: int = 0
    available: tuple[str, ...] = ()
    derivation: Derivation | None = field(default=None, compare=False, repr=False)

    @property
    def label(self) -> str:
        """The name of the step in a message."""
        noun = "sample" if self.kind is Kind.INSTANCES else self.kind
        return f"{noun} “{self.formula or self.text}”"

    @property
    def statement(self) -> str:
        """What a formal step asserts, as plain text."""
        ranges = ", ".join(
            f"{'integer ' * parse_range(span).integer}{name} in {span.strip()}"
            for name, span in self.ranges.items()
        )
        return self._join_statement(self.formula, ranges, self.condition_text)

    @property
    def typeset_statement(self) -> str:
        """What a formal step asserts, as prose with $mathematics$."""
        return self._join_statement(f"${self.latex}$", typeset_ranges(self.ranges), self.condition)

    def _join_statement(self, formula: str, ranges: str, condition: str) -> str:
        return " ".join(filter(None, (formula, ranges and f"for {ranges}", condition)))


def describe_statement(step: Step, statement: Statement) -> Step:
    """Return `step` with the text of `statement`: its claim, ranges, hypotheses and definitions."""
    text, latex = repr(statement.claim), to_latex(statement.claim)
    return replace(
        step,
        formula=text,
        latex=latex,
        condition=statement.format_latex().removeprefix(f"${latex}$").lstrip("; "),
        condition_text=statement.format_text().removeprefix(text).lstrip("; "),
    )


def typeset_ranges(ranges: Mapping[str, str]) -> str:
    """Return `ranges`, the range of each variable by its name, as prose with $mathematics$."""
    return ", ".join(
        rf"${to_latex(variable(name))} \in {to_latex(parse_range(span))}$"
        for name, span in ranges.items()
    )
