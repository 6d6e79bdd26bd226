"""Theorems. Only `check_proof` makes one, by replaying steps."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from verify.formula import Expr, substitute
from verify.formula.logic import canonicalize, conjoin, negate
from verify.formula.statements import Statement
from verify.formula.tree import BINDERS, TRUE, list_nested_subterms

from .atoms import OPAQUE
from .boxes.goals import Goal, RejectedError, require_condition
from .contexts import Context, Sequent
from .domains import express_defined
from .steps import Step, apply_step

_KEY = object()


@dataclass(frozen=True)
class Theorem:
    """`hypotheses` imply `conclusion`, provided that every lemma and every hole is true."""

    hypotheses: tuple[Expr, ...]
    conclusion: Expr
    lemmas: tuple[Statement, ...]
    holes: tuple[Expr, ...]
    _key: object = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        if self._key is not _KEY:
            raise TypeError("only check_proof can make a Theorem")


@lru_cache(maxsize=1)
def create_goal(statement: Statement) -> Sequent:
    """Return the sequent that a proof of `statement` starts from."""
    context = Context().extend(conjoin(*statement.hypotheses))
    return Sequent(context, conjoin(_express_constants(statement.conclusion), statement.conclusion))


def create_witness_goal(
    statement: Statement,
    values: Mapping[str, Expr],
    verdict: Literal["refuted", "undefined", "satisfiable"],
) -> Sequent:
    """Return the sequent that the hypotheses hold at `values`, and that the claim fails there.

    With "refuted" the claim is false, with "undefined" one of its terms has no value, and with
    "satisfiable" nothing is said about it.
    """
    parts = [express_defined(x) for name, x in values.items() if not name.endswith("()")]
    parts += [substitute(hypothesis, values) for hypothesis in statement.hypotheses]
    conclusion = canonicalize(substitute(statement.conclusion, values))
    if verdict == "refuted":
        parts.append(negate(conclusion))
    elif verdict == "undefined":
        # A partial function would make terms undefined that are defined for every total one.
        is_total = all(
            express_defined(x.args[0]) is TRUE for x in values.values() if x.op == "lambda"
        )
        require_condition(is_total, "a witness of undefinedness needs total functions")
        # One witness proves `exists`, although its body may be undefined at other points.
        quantifiers = (x for x in list_nested_subterms(conclusion) if x.op == "exists")
        is_exact = all(express_defined(x) is TRUE for x in quantifiers)
        require_condition(
            is_exact, "a witness of undefinedness needs each exists to have a total body"
        )
        constants = _express_constants(statement.conclusion)
        parts.append(negate(conjoin(constants, express_defined(conclusion))))
    return Sequent(Context(), canonicalize(conjoin(*parts)))


def _express_constants(conclusion: Expr) -> Expr:
    """A constant must be defined even in a branch or a disjunct that is never reached."""
    terms = list_nested_subterms(conclusion)
    tested = {term.args[0] for term in terms if term.op == "converges"}
    lazy = [term for term in terms if term.op in ("or", "piecewise") or term.op in BINDERS]
    parts = [part for term in lazy for part in term.args]
    constants = [
        term
        for term in list_nested_subterms(*parts)
        if not term.variables and term not in tested and (term.is_elementary or term.op in OPAQUE)
    ]
    return conjoin(*map(express_defined, constants))


def check_proof(goal: Sequent, steps: Iterable[Step]) -> Theorem:
    """Return the theorem that `steps` prove.

    Raises:
        RejectedError: A step does not apply, or a goal is left at the end.
    """
    applied = replay_steps([] if goal.conclusion is TRUE else [goal], steps)
    lemmas = tuple(step[1] for _, step in applied if step[0] == "lemma")
    holes = tuple(current.conclusion for current, step in applied if step[0] == "hole")
    return Theorem(tuple(goal.context.facts), goal.conclusion, lemmas, holes, _KEY)


def replay_steps(
    goals: Sequence[Sequent | Goal], steps: Iterable[Step]
) -> list[tuple[Sequent, Step]]:
    """Apply each step to the top of a stack of `goals`. Return the sequents with their steps."""
    stack, applied = list(reversed(goals)), []
    for index, step in enumerate(steps, 1):
        try:
            require_condition(stack, "nothing is left to prove")
            current = stack.pop()
            stack += reversed(apply_step(current, step))
        except RejectedError as error:
            raise RejectedError(f"step {index}, {reprlib.repr(step)[:60]}: {error}") from None
        if isinstance(current, Sequent):
            applied.append((current, step))
    require_condition(not stack, "the steps end before the proof does")
    return applied
