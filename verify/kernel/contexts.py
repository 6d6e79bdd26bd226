"""The facts that are available at a point of a proof, and what they make evident."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from flint import fmpq

from verify.exact import precision
from verify.formula import (
    ZERO,
    Expr,
    Range,
    UndefinedError,
    decide_constant_sign,
    node,
    number,
    variable,
)
from verify.formula.logic import (
    COMPARISONS,
    canonicalize,
    conjoin,
    express_membership,
    get_difference,
    is_finite,
    list_conjuncts,
    negate,
)
from verify.formula.tree import apply_binder, create_name

from .atoms import OPAQUE, abstract_term, get_placeholder, list_strict_subterms
from .boxes.intervals import Interval, enclose
from .domains import express_defined, get_index_range
from .linear_forms import list_linear_forms, subtract_multiple

_REAL_LINE = Range(None, None, False, False)
_INTEGER_OPERATIONS = ("+", "-", "*", "neg", "abs", "min", "max", "gamma")


class Constraint(NamedTuple):
    """A comparison as `0 relation term`, where `relation` is <, <=, == or !=."""

    relation: str
    term: Expr


class Context:
    """A set of canonical propositions, each defined and true. It is never modified.

    Attributes:
        facts: The propositions in order, with conjunctions split.
        variables: Their free variables.
        defined: Terms that are defined because they occur in a fact.
        step_results: The cache of `apply_step`.
    """

    def __init__(self, parent: Context | None = None, proposition: Expr | None = None) -> None:
        self.facts: dict[Expr, None] = dict(parent.facts) if parent else {}
        self.variables: frozenset[str] = parent.variables if parent else frozenset()
        self.defined: set[Expr] = set(parent.defined) if parent else set()
        self._ranges: dict[str, Range] = dict(parent._ranges) if parent else {}
        self._relations: list[Constraint] = list(parent._relations) if parent else []
        self._root: Context = parent._root if parent else self
        self.step_results: dict[Hashable, list[Any]] = {}
        self._children: dict[Expr, Context] = {}
        self._signs: dict[tuple[Expr, bool], bool] = {}
        self._intervals: dict[Expr, Interval] = {}
        for fact in list_conjuncts(proposition) if proposition else ():
            if fact not in self.facts:
                self._add_fact(fact)

    def extend(self, proposition: Expr) -> Context:
        """Return the context in which the canonical `proposition` is true as well."""
        if all(fact in self.facts for fact in list_conjuncts(proposition)):
            return self
        if proposition not in self._children:
            self._children[proposition] = Context(self, proposition)
        return self._children[proposition]

    def replace_facts(self, facts: Iterable[Expr]) -> Context:
        """Return the context with only the canonical `facts`."""
        return self._root.extend(conjoin(*facts))

    def enter_binder(self, binder: Expr, span: Expr, name: str) -> tuple[Context, Expr]:
        """Return the context with the new variable `name` in `span`, and the body at `name`."""
        if name in self.variables or name in binder.variables:
            raise ValueError(f"the variable {name} is already in use")
        index = variable(name)
        body = canonicalize(apply_binder(binder, index))
        return self.extend(express_membership(index, span)), body

    def create_index(self, binder: Expr, stem: str = "k") -> str:
        return create_name(stem, self.variables | binder.variables)

    def _add_fact(self, fact: Expr) -> None:
        self.facts[fact] = None
        self.variables |= fact.variables
        if fact.op in COMPARISONS or fact.op in ("integer", "converges"):
            for term in fact.args:
                self.defined.update(list_strict_subterms(term))
        if fact.op in ("<", "<=", "==") and not self._add_bound(fact):
            relation, term = self.get_constraint(fact)
            self._relations.append(Constraint(relation, abstract_term(term)))

    def _add_bound(self, fact: Expr) -> bool:
        """Record a constant bound on an atom. Return whether interval arithmetic has all of it."""
        for side, (atom, bound) in zip((-1, 1), (fact.args, fact.args[::-1]), strict=True):
            is_atom = atom.op == "variable" or atom.op in OPAQUE
            if is_atom and bound.is_elementary and not bound.variables:
                name = (atom if atom.op == "variable" else get_placeholder(atom)).name
                is_closed = fact.op != "<"
                if not is_closed and self.is_integer(atom) and bound.value is not None:
                    nearest = bound.value.floor() + 1 if side > 0 else bound.value.ceil() - 1
                    bound, is_closed = number(nearest), True
                for direction in (-1, 1) if fact.op == "==" else (side,):
                    span = self._ranges.get(name, _REAL_LINE)
                    self._ranges[name] = _narrow_range(span, direction, bound, is_closed)
                return bound.value == 0 or (
                    is_closed and bound.value is not None and bound.value.q == 1
                )
        return False

    def get_constraint(self, fact: Expr) -> Constraint:
        """Return a comparison as a constraint. Between integers, a < b gives b - a - 1 >= 0."""
        difference = get_difference(fact)
        if fact.op == "<" and self.is_integer(difference):
            return Constraint("<=", node("-", difference, number(1)))
        return Constraint(fact.op, difference)

    def get_range(self, name: str) -> Range:
        """Return the constant bounds that the facts put directly on a variable."""
        return self._ranges.get(name, _REAL_LINE)

    def enclose(self, term: Expr) -> Interval:
        """Return bounds on the values of `term`, where it is defined, by interval arithmetic."""
        if term not in self._intervals:
            abstract = abstract_term(term)
            ranges = tuple([(name, self.get_range(name)) for name in abstract.variables])
            self._intervals[term] = _enclose_term(abstract, ranges)
        return self._intervals[term]

    def is_positive(self, term: Expr, strict: bool = True) -> bool:
        """Return True only if `term` > 0 (or >= 0) where it is defined.

        It looks at the bounds on `term` and on its difference from each fact, and at its factors.
        """
        if term.value is not None:
            return bool(term.value > 0 if strict else term.value >= 0)
        if (term, strict) not in self._signs:
            values = self.enclose(term)
            self._signs[term, strict] = (
                (values.positive if strict else values.nonnegative)
                or self._has_positive_factors(term, strict)
                or self._has_positive_remainder(abstract_term(term), strict)
            )
        return self._signs[term, strict]

    def _has_positive_factors(self, term: Expr, strict: bool) -> bool:
        if term.op in ("*", "/"):
            return all(self.is_positive(factor, strict) for factor in term.args)
        if term.op in ("sum", "product") and all(map(is_finite, term.args[2:])):
            inner, body = self.enter_binder(term, get_index_range(term), self.create_index(term))
            length = node("-", term.args[3], term.args[2])
            needs_term = strict and term.op == "sum"
            return inner.is_positive(body, strict) and (
                not needs_term or self.is_positive(length, False)
            )
        if term.op not in ("^", "sqrt", "abs"):
            return False
        exponent = term.args[1].value if term.op == "^" else fmpq(2)
        if strict and exponent is not None and (exponent / 2).q == 1:
            return self.is_nonzero(term.args[0])
        return self.is_positive(term.args[0], strict)

    def is_nonzero(self, term: Expr) -> bool:
        """Return True only if `term` is not 0 where it is defined."""
        if node("!=", term, ZERO) in self.facts:
            return True
        if term.op in ("*", "/", "neg", "^", "sqrt", "abs") and term.value is None:
            factors = term.args if term.op == "*" else term.args[:1]
            if all(map(self.is_nonzero, factors)):
                return True
        return self.is_positive(term) or self.is_positive(node("neg", term))

    def _has_positive_remainder(self, term: Expr, strict: bool) -> bool:
        return any(
            values.positive if needs_strict else values.nonnegative
            for values, needs_strict in self._enclose_remainders(term, strict)
        )

    def _enclose_remainders(self, term: Expr, strict: bool) -> Iterator[tuple[Interval, bool]]:
        for form in list_linear_forms(term) if term.args else [{term: fmpq(1)}]:
            # A remainder has no lower bound unless the fact cancels each of these parts.
            unbounded = {part for part in form if self._is_unbounded(part, form[part])}
            if term.args and not unbounded:
                yield self.enclose(subtract_multiple(form, {}, fmpq(0))), strict
            for relation, constraint in reversed(self._relations):
                if constraint.variables.isdisjoint(term.variables):
                    continue
                for other in list_linear_forms(constraint):
                    if not unbounded <= other.keys():
                        continue
                    extra = [(x, value) for x, value in other.items() if x not in form]
                    factors = (form[x] / other[x] for x in other if x in form and x.variables)
                    for factor in {(x.p, x.q): x for x in factors}.values():
                        if (factor > 0 or relation == "==") and not any(
                            self._is_unbounded(x, -factor * value) for x, value in extra
                        ):
                            remainder = subtract_multiple(form, other, factor)
                            yield self.enclose(remainder), strict and relation != "<"

    def _is_unbounded(self, part: Expr, coefficient: fmpq) -> bool:
        """Return whether interval arithmetic gives `coefficient * part` no lower bound."""
        values = self.enclose(part)
        return (values.low if coefficient > 0 else values.high) is None

    def is_integer(self, term: Expr) -> bool:
        """Return True only if `term` is an integer where it is defined, judging by its syntax."""
        stack = [term]
        while stack:
            term = stack.pop()
            if term.value is not None:
                if term.value.q != 1:
                    return False
            elif term.op in ("floor", "ceil") or node("integer", term) in self.facts:
                continue
            elif term.op in _INTEGER_OPERATIONS or (
                term.op == "^" and self.enclose(term.args[1]).nonnegative
            ):
                stack += term.args
            elif term.op == "piecewise":
                stack += term.args[::2]
            elif term.op in ("sum", "product"):
                span = get_index_range(term)
                inner, body = self.enter_binder(term, span, self.create_index(term))
                if not inner.is_integer(body):
                    return False
            else:
                return False
        return True

    @cached_property
    def is_contradictory(self) -> bool:
        """Whether the facts include `false`, or a proposition and its negation."""
        return any(
            all(part in self.facts for part in list_conjuncts(negate(fact))) for fact in self.facts
        )

    def is_evident(self, proposition: Expr) -> bool:
        """Return True only if `proposition` is defined and true, by lookup and interval bounds."""
        if all(part in self.facts for part in list_conjuncts(proposition)):
            return True
        return self._is_true(proposition) and self._is_true(self.express_defined(proposition))

    def express_defined(self, expr: Expr) -> Expr:
        return express_defined(expr, self.defined)

    def _is_true(self, proposition: Expr) -> bool:
        """Return True only if `proposition` is true wherever it is defined."""
        if proposition in self.facts:
            return True
        args = proposition.args
        match proposition.op:
            case "and":
                return all(map(self._is_true, args))
            case "or":
                return any(map(self._is_true, args))
            case "forall" | "exists":
                if proposition.op == "exists" and all(map(is_finite, args[2].args)):
                    return False  # The range may be empty.
                name = self.create_index(proposition)
                inner, body = self.enter_binder(proposition, args[2], name)
                return inner._is_true(body)
            case "integer":
                return self.is_integer(args[0])
            case "converges":
                return args[0] in self.defined
            case "<" | "<=":
                return self.is_positive(get_difference(proposition), proposition.op == "<")
            case "==":
                # A recursion states its definedness as t == t, which must not be assumed.
                if args[0].op == "recursive" and args[0] not in self.defined:
                    return False
                return args[0] is args[1] or node("==", *reversed(args)) in self.facts
            case "!=":
                return self.is_nonzero(args[0] if args[1] is ZERO else get_difference(proposition))
        return False


@lru_cache(maxsize=16384)
def _enclose_term(term: Expr, ranges: tuple[tuple[str, Range], ...]) -> Interval:
    with precision(64):
        return enclose(term, dict(ranges))


def _narrow_range(span: Range, side: int, bound: Expr, is_closed: bool) -> Range:
    """Apply a lower (`side` 1) or an upper (-1) bound, if it is tighter."""
    current = span.low if side > 0 else span.high
    if current is not None:
        try:
            order = decide_constant_sign(node("-", bound, current))
        except UndefinedError:
            order = None
        if order is None or order == -side or (order == 0 and is_closed):
            return span
    if side > 0:
        return span._replace(low=bound, low_closed=is_closed)
    return span._replace(high=bound, high_closed=is_closed)


class Sequent(NamedTuple):
    """The goal that `conclusion` is defined and true wherever the facts of `context` are."""

    context: Context
    conclusion: Expr

    def with_conclusion(self, conclusion: Expr) -> Sequent:
        return Sequent(self.context, canonicalize(conclusion))

    def with_fact(self, fact: Expr) -> Sequent:
        return Sequent(self.context.extend(canonicalize(fact)), self.conclusion)

    def require_defined(self, expr: Expr) -> Sequent:
        """Return the goal that the canonical term or proposition `expr` is defined."""
        return Sequent(self.context, self.context.express_defined(expr))
