"""Coq proofs as a graph of facts. Only the facts that a theorem depends on are written out."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from verify.formula import Expr, node, variable
from verify.formula.logic import list_conjuncts, negate
from verify.formula.tree import FALSE, TRUE
from verify.kernel import Context

from .printer import format_expr, format_implication

T = TypeVar("T")
# Proves a canonical proposition, or raises `NotExportableError`.
Prover = Callable[["Environment", Expr], "Fact"]


@dataclass(eq=False)
class Fact:
    """A proposition with its Coq proof.

    Attributes:
        proposition: A tree, or Coq text.
        tactic: The proof, with `{0}`, `{1}`, ... for the names of the premises. Empty for a
            hypothesis.
        premises: The facts that the tactic uses.
        arities: The variables that are introduced before the premises are proved.
        hypotheses: The hypotheses that are introduced after those variables.
        is_closed: Whether it has no free variable or hypothesis, so that it becomes a `Lemma`.
        is_scoped: Whether the facts that only it uses are written inside braces.
        lemmas: For a fact from `compile_fact`, the text of each lemma that it needs, by name.
    """

    proposition: Expr | str
    tactic: str = ""
    premises: Sequence[Fact] = ()
    arities: Mapping[str, int] = field(default_factory=dict)
    hypotheses: Sequence[Fact] = ()
    is_closed: bool = False
    is_scoped: bool = False
    lemmas: Mapping[str, str] = field(default_factory=dict)

    @property
    def expr(self) -> Expr:
        assert isinstance(self.proposition, Expr)
        return self.proposition

    @property
    def right(self) -> Expr:
        """The right side of a comparison."""
        return self.expr.args[1]

    def format_proposition(self, max_level: int = 200) -> str:
        if isinstance(self.proposition, Expr):
            return format_expr(self.proposition, max_level)
        return self.proposition if max_level == 200 else f"({self.proposition})"


def call_library(name: str, *args: Expr) -> Expr:
    """Return the application of the Coq constant `name`. The kernel must never receive it."""
    return node("library", *args, name=name)


def list_placeholders(count: int, start: int = 0) -> list[str]:
    return [f"{{{index}}}" for index in range(start, start + count)]


def apply_term(proposition: Expr | str, head: str, *arguments: Expr | Fact) -> Fact:
    """Return `proposition`, proved by applying the Coq term `head`. `{0}` may be its first fact."""
    premises = [argument for argument in arguments if isinstance(argument, Fact)]
    names = iter(list_placeholders(len(premises)))
    words = [next(names) if isinstance(x, Fact) else format_expr(x, 0) for x in arguments]
    return Fact(proposition, f"exact ({' '.join(filter(None, [head, *words]))})", premises)


def apply_tactic(proposition: Expr, tactic: str, premises: Iterable[Fact] = ()) -> Fact:
    """Return `proposition`, proved by `tactic` with only `premises` among the hypotheses."""
    premises = list(dict.fromkeys(premises))
    kept = " ".join(list_placeholders(len(premises)))
    return Fact(proposition, f"clear - {kept}; {tactic}" if kept else f"clear; {tactic}", premises)


def enclose_in_scope(fact: Fact) -> Fact:
    """Return `fact` with its own scope. `Qed` takes more than quadratic time in a long context."""
    return Fact(fact.proposition, "exact {0}", [fact], is_scoped=True) if fact.premises else fact


def conjoin_facts(facts: Sequence[Fact]) -> Fact:
    if len(facts) <= 1:
        return facts[0] if facts else Fact(TRUE, "exact Logic.I")
    *names, last = list_placeholders(len(facts))
    term = "".join(f"(conj {name} " for name in names) + last + ")" * len(names)
    return Fact(node("and", *(fact.expr for fact in facts)), f"exact {term}", facts)


def split_fact(fact: Fact) -> list[Fact]:
    """Return a fact for each conjunct of `fact`."""
    parts = list_conjuncts(fact.expr)
    if fact.expr.op != "and":
        return [fact]
    facts, term = [], "{0}"
    for part in parts[:-1]:
        facts.append(Fact(part, f"exact (proj1 {term})", [fact]))
        term = f"(proj2 {term})"
    return [*facts, *(Fact(part, f"exact {term}", [fact]) for part in parts[-1:])]


def derive_false(fact: Fact, negation: Fact) -> Fact:
    """Return `False`, given `fact` and its canonical `negation`."""
    return Fact(FALSE, "exact (proj1 {0} {1} {2})", [_prove_negation(fact.expr), negation, fact])


def derive_from_false(proposition: Expr, contradiction: Fact) -> Fact:
    if proposition is FALSE:
        return contradiction
    return Fact(proposition, "destruct {0}", [contradiction])


def _prove_negation(proposition: Expr) -> Fact:
    return apply_tactic(
        call_library("is_negation", proposition, negate(proposition)), "prove_negation"
    )


class Environment:
    """The hypotheses and derived facts at one point of a Coq proof. Its facts never change.

    Attributes:
        solve: Proves a canonical proposition by any means, or raises `NotExportableError`.
        facts: The fact for each canonical proposition, with conjunctions split.
        context: The same propositions, for the kernel's interval bounds and for the search.
        variables: The arity of each variable that Coq has in scope.
        block: The environment in which the innermost hypotheses were introduced.
        results: What has been attempted from these facts, with None for a failure.
    """

    def __init__(
        self,
        solve: Prover,
        parent: Environment | None = None,
        facts: Iterable[Fact] = (),
        variables: Mapping[str, int] | None = None,
    ) -> None:
        self.solve, self.parent = solve, parent
        self.block: Environment = self
        self.facts: dict[Expr, Fact] = dict(parent.facts) if parent else {}
        self.context: Context = parent.context if parent else Context()
        self.variables: dict[str, int] = {
            **(parent.variables if parent else {}),
            **(variables or {}),
        }
        self.results: dict[Expr, Fact | None] = {}
        self._cache: dict[Hashable, Any] = {}
        for fact in facts:
            self.context = self.context.extend(fact.expr)
            for part in split_fact(fact):
                self.facts.setdefault(part.expr, part)

    def extend(self, *facts: Fact) -> Environment:
        """Return the environment that also has `facts`, whose propositions are canonical."""
        extended = Environment(self.solve, self, facts)
        extended.block = self.block
        return extended

    def find_fact(self, proposition: Expr) -> Fact | None:
        """Return a fact that is in scope, or that was derived here or in an enclosing scope."""
        fact, scope = self.facts.get(proposition), self
        while fact is None and (fact := scope.results.get(proposition)) is None and scope.parent:
            scope = scope.parent
        return fact

    def cache(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, which runs once for each `key` in this environment."""
        if key not in self._cache:
            self._cache[key] = compute()
        result: T = self._cache[key]
        return result

    def introduce(
        self,
        arities: Mapping[str, int],
        hypotheses: Iterable[Expr],
        prove: Callable[[Environment], Fact],
    ) -> Fact:
        """Return that `hypotheses` imply the result of `prove`, for all values of new variables."""
        if self.variables.keys() & arities.keys():
            return self._introduce_again(arities, hypotheses, prove)
        assumed = [Fact(hypothesis) for hypothesis in hypotheses]
        conclusion = prove(Environment(self.solve, self, assumed, arities))
        premises = [fact.format_proposition(85) for fact in assumed]
        text = format_implication(dict(arities), premises, conclusion.format_proposition())
        is_closed = not (self.variables or self.facts)
        return Fact(text, "exact {0}", [conclusion], arities, assumed, is_closed)

    def _introduce_again(
        self,
        arities: Mapping[str, int],
        hypotheses: Iterable[Expr],
        prove: Callable[[Environment], Fact],
    ) -> Fact:
        """The kernel reuses a name once no fact has it. A lemma leaves out the old variable."""
        others = {name: arity for name, arity in self.variables.items() if name not in arities}
        kept = {x: fact for x, fact in self.facts.items() if x.variables.isdisjoint(arities)}
        lemma = Environment(self.solve).introduce(
            others, kept, lambda inner: inner.introduce(arities, hypotheses, prove)
        )
        return apply_term(
            lemma.premises[0].proposition, "", lemma, *map(variable, others), *kept.values()
        )

    def split_cases(
        self,
        condition: Expr,
        if_true: Callable[[Environment], Fact],
        if_false: Callable[[Environment], Fact],
    ) -> Fact:
        """Return the conclusion that both functions prove, each in its case of `condition`."""
        first = self.introduce({}, [condition], if_true)
        second = self.introduce({}, [negate(condition)], if_false)
        conclusion = first.premises[0].proposition
        return apply_term(
            conclusion, "negation_cases _ _ _", _prove_negation(condition), first, second
        )
