"""The variables, hypotheses and definitions with which an author's formulas are read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from verify.errors import InputError
from verify.exact import Rational, rational
from verify.formula import Expr, Statement, node, substitute, variable
from verify.formula.grammar import NAME, Reader
from verify.formula.logic import canonicalize
from verify.formula.scopes import Scope
from verify.formula.tree import create_function
from verify.prover import notation
from verify.prover.reading import map_names

from .declarations import Formulas, list_formulas

Value: TypeAlias = Rational | Expr
_FUNCTION_ARROW = re.compile(r"->|↦|→")


class Formula(NamedTuple):
    """`display` is as the author wrote it, and `canonical` is what the kernel sees."""

    display: Expr
    canonical: Expr


@dataclass(frozen=True)
class Environment:
    """What is declared at one point of a proof, in the plain syntax.

    Attributes:
        shared_definitions: The clauses of each of the paper's definitions, by name.
        values: The values that replace variables in every formula, in a proof about a witness.
    """

    shared_definitions: Mapping[str, list[object]] = field(default_factory=dict)
    ranges: Mapping[str, str] = field(default_factory=dict)
    assumptions: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    values: Mapping[str, Expr] = field(default_factory=dict)

    def extend(
        self,
        ranges: Mapping[str, object] | None = None,
        assume: Formulas = (),
        define: Formulas = (),
    ) -> Environment:
        """Return the environment with further variables, hypotheses and definitions."""
        spellings = map_names(ranges or {})
        if duplicates := spellings.keys() & self.ranges.keys():
            raise InputError(f"{min(duplicates)} is already a variable here: choose another name")
        sources = list_formulas(define)
        given = {name: (ranges or {})[key] for name, key in spellings.items()}
        # For the names, it matters only which of the new ranges are signatures.
        kinds = {name: "->" * notation.is_signature(source) for name, source in given.items()}
        variables, functions = replace(self, ranges={**self.ranges, **kinds})._names
        constants, defined_functions = notation.list_defined_names(sources)
        variables, functions = [*variables, *constants], [*functions, *defined_functions]
        spans = {n: notation.translate_range(x, variables, functions) for n, x in given.items()}
        result = replace(self, ranges={**self.ranges, **spans})
        definitions = (notation.translate_definition(x, variables, functions) for x in sources)
        result = replace(result, definitions=(*self.definitions, *definitions))
        assumptions = map(result.translate, list_formulas(assume))
        return replace(result, assumptions=(*self.assumptions, *assumptions))

    @cached_property
    def _defined_names(self) -> list[str]:
        return [text.partition("=")[0].partition("(")[0].strip() for text in self.definitions]

    @cached_property
    def _names(self) -> tuple[list[str], list[str]]:
        """The names of terms and the names of functions, both declared and defined."""
        functions = [name for name, span in self.ranges.items() if "->" in span]
        variables = [name for name in self.ranges if name not in functions]
        local = {*self.ranges, *self._defined_names}
        shared = [
            x for name, group in self.shared_definitions.items() if name not in local for x in group
        ]
        constants, defined_functions = _list_defined_names((*self.definitions, *shared))
        return [*variables, *constants], [*functions, *defined_functions]

    def translate(self, source: object, parameters: Iterable[str] = ()) -> str:
        """Return the formula `source` in the plain syntax."""
        variables, functions = self._names
        variables = [*variables, *parameters]
        if isinstance(source, str) and _is_plain(source, variables, functions):
            return source
        return notation.translate_formula(source, variables, functions)

    def _select_definitions(self, text: str) -> tuple[str, ...]:
        """Return the shared definitions that `text` and the declarations need, then the others."""
        texts = [text, *self.ranges.values(), *self.assumptions, *self.definitions]
        needed = set(NAME.findall(" ".join(texts))) - {*self.ranges, *self._defined_names}
        selected: list[str] = []
        for name, sources in reversed(list(self.shared_definitions.items())):
            if name in needed:
                variables, functions = self._names
                clauses = [notation.translate_definition(x, variables, functions) for x in sources]
                selected[:0] = clauses
                for head, _, body in (clause.partition("=") for clause in clauses):
                    needed |= set(NAME.findall(body)) - set(NAME.findall(head))
        return (*selected, *self.definitions)

    def get_scope(self, text: str = "") -> Scope:
        """Return the scope that can read the plain formula `text`."""
        return _create_scope(tuple(self.ranges.items()), self._select_definitions(text))

    def create_statement(self, claim: object, limit: str | None = None) -> Statement:
        """Return the statement that `claim` holds for all values that meet the hypotheses."""
        text = self.translate(claim)
        return Statement(
            text,
            self.ranges,
            assume=self.assumptions,
            define=self._select_definitions(text),
            limit=limit and notation.translate_limit(limit, self._names[0]),
        )

    def expand(self, display: Expr) -> Formula:
        """Return `display` with its canonical form."""
        canonical = self.get_scope(repr(display)).expand(display)
        return Formula(display, canonicalize(substitute(canonical, self.values)))

    def read_proposition(self, source: object) -> Expr:
        """Return the proposition `source` as it is displayed."""
        text = self.translate(source)
        return self.get_scope(text).read(text, Reader.read_proposition)

    def read_term(self, source: Value, parameters: Iterable[str] = ()) -> Expr:
        """Return the term or exact number `source` as it is displayed."""
        if isinstance(source, Expr):
            source = repr(source)
        text = self.translate(
            source if isinstance(source, str) else str(rational(source)), parameters
        )
        return self.get_scope(text).read(text, Reader.read_term)

    def read_function(self, source: Value, arity: int) -> Expr:
        """Return the function `source`: "n -> 2*p(n)", "x, y -> x*y", a name or a constant."""
        *head, body = _FUNCTION_ARROW.split(source, 1) if isinstance(source, str) else [source]
        if head:
            parts = str(head[0]).strip().strip("()").split(",")
            names = [notation.translate_name(part.strip()) for part in parts]
        else:
            names = ["x", *(f"x{index}" for index in range(2, arity + 1))]
            if isinstance(body, str) and body.strip() in self._names[1]:
                body = f"{body.strip()}({', '.join(names)})"
            elif self.read_term(body).variables:
                raise InputError(f'expected a function such as "x -> x^2", got {source!r:.60}')
        if len(set(names)) != arity or len(names) != arity:
            raise InputError(f"expected {arity} distinct parameter(s), got {source!r:.60}")
        return create_function(map(variable, names), self.read_term(body, names))

    def read_values(self, scope: Scope, values: Mapping[str, Value]) -> dict[str, Formula]:
        """Return a value for each variable of `scope`, by its name in a tree: "x" or "f()".

        A variable that is not in `values` takes the value of its own name in this environment.
        """
        given = {name: values[key] for name, key in map_names(values).items()}
        if unknown := given.keys() - scope.declarations.keys():
            expected = ", ".join(scope.declarations) or "none"
            raise InputError(f"there is no variable {min(unknown)}: the variables are {expected}")
        result = {}
        for name, spans in scope.declarations.items():
            if name not in given and not any(name in group for group in self._names):
                raise InputError(f'the variable {name} needs a value: pass {name}="..."')
            source = given.get(name, name)
            if len(spans) == 1:
                result[name] = self.expand(self.read_term(source))
            else:
                result[f"{name}()"] = self.expand(self.read_function(source, len(spans) - 1))
        return result

    def read_quantified(
        self, source: object, ranges: Mapping[str, object] | None, assume: Formulas
    ) -> Formula:
        """Return the proposition that `source` holds on `ranges` wherever `assume` holds."""
        inner = self.extend(ranges, assume)
        return self.expand(self.quantify(inner, inner.read_proposition(source)))

    def quantify(self, inner: Environment, proposition: Expr) -> Expr:
        """Return `proposition` under the variables and hypotheses that `inner` adds."""
        premises = [inner.read_proposition(x) for x in inner.assumptions[len(self.assumptions) :]]
        if premises:
            premise = premises[0] if len(premises) == 1 else node("and", *premises)
            proposition = node("implies", premise, proposition)
        for name in reversed(list(inner.ranges)[len(self.ranges) :]):
            span, *codomain = inner.get_scope().declarations[name]
            if codomain:
                raise InputError(f"the function variable {name} must be declared by the statement")
            proposition = node("forall", proposition, variable(name), span)
        return proposition

    def enter(self, proposition: Expr) -> tuple[Environment, Expr] | None:
        """Return the environment inside a leading `forall` or `implies`, and the formula there."""
        if proposition.op == "implies":
            assumptions = (*self.assumptions, repr(proposition.args[0]))
            return replace(self, assumptions=assumptions), proposition.args[1]
        if proposition.op == "forall":
            body, index, span = proposition.args
            return self.extend({index.name: repr(span)}), body
        return None


def _is_plain(text: str, variables: list[str], functions: list[str]) -> bool:
    """Return whether the plain parser reads `text` with declared names, as it does most steps."""
    try:
        reader = Reader(text, variables, functions)
        names = reader.read_expression().variables
    except InputError:
        return False
    return not reader.next and names <= {*variables, *(f"{name}()" for name in functions)}


_list_defined_names = lru_cache(maxsize=256)(notation.list_defined_names)


@lru_cache(maxsize=256)
def _create_scope(ranges: tuple[tuple[str, str], ...], definitions: tuple[str, ...]) -> Scope:
    return Scope(dict(ranges), definitions)
