"""Steps of a decision procedure as small general lemmas, which equal steps then share.

Coq's tactics and its `Qed` take time in proportion to the context and to the terms. A lemma in
which variables replace the atoms has neither, and most such lemmas recur throughout a paper.
"""

from collections.abc import Callable
from functools import lru_cache

from verify.formula import Expr, variable
from verify.formula.logic import COMPARISONS
from verify.formula.tree import PROPOSITIONS, rebuild

from .facts import Fact, list_placeholders
from .printer import format_expr, format_implication, get_literal_exponent

_CONNECTIVES = ("and", "or", "not", *COMPARISONS)
_ARITHMETIC = ("+", "-", "*", "/", "neg")


def is_arithmetic(term: Expr) -> bool:
    """Return whether `field` and `lra` look inside the outermost operation of `term`."""
    return term.op in _ARITHMETIC or get_literal_exponent(term) is not None


def _is_ring_syntax(term: Expr) -> bool:
    return term.op == "number" or is_arithmetic(term)


def _is_negation_syntax(term: Expr) -> bool:
    return term.op == "library" and term.name == "is_negation"


# For each tactic, whether it reads the outermost operation of a term.
_SYNTAX: dict[str, Callable[[Expr], bool]] = {
    **dict.fromkeys(("lra", "prove_field", "prove_constant"), _is_ring_syntax),
    "prove_negation": _is_negation_syntax,
}


class _QuantifierError(Exception):
    pass


def generalize_fact(fact: Fact) -> Fact:
    """Return a fact from `apply_tactic` as the instance of a lemma, and any other unchanged."""
    tactic = fact.tactic.partition("; ")[2]
    if not (fact.tactic.startswith("clear") and tactic in _SYNTAX):
        return fact
    is_syntax, atoms, patterns = _SYNTAX[tactic], dict[str, int](), dict[Expr, Expr]()

    def abstract(expr: Expr) -> Expr:
        if expr not in patterns:
            if expr.op in (*_CONNECTIVES, "integer") or is_syntax(expr):
                patterns[expr] = rebuild(expr, map(abstract, expr.args)) if expr.args else expr
            elif expr.op in PROPOSITIONS:
                raise _QuantifierError
            else:
                # A frozen tree and its original differ, but have the same text.
                patterns[expr] = variable(f"x{atoms.setdefault(format_expr(expr, 0), len(atoms))}")
        return patterns[expr]

    try:
        conclusion = format_expr(abstract(fact.expr))
        premises = [format_expr(abstract(premise.expr), 85) for premise in fact.premises]
    except _QuantifierError:
        return fact
    arities = {f"x{index}": 0 for index in range(len(atoms))}
    lemma = _create_lemma(format_implication(arities, premises, conclusion), f"intros; {tactic}")
    arguments = " ".join(["{0}", *atoms, *list_placeholders(len(premises), 1)])
    return Fact(fact.proposition, f"exact ({arguments})", [lemma, *fact.premises])


def get_transport_lemma(equation_count: int) -> Fact:
    """Return that a predicate moves along `equation_count` equations, which come first."""
    indices = range(equation_count)
    equations = "".join(f"(T{i} : Set) (a{i} b{i} : T{i}) (E{i} : a{i} = b{i}) " for i in indices)
    predicate = "".join(f"T{index} -> " for index in indices)
    source, target = (" ".join(f"{side}{index}" for index in indices) for side in "ab")
    statement = f"forall {equations}(P : {predicate}Prop), P {source} -> P {target}"
    return _create_lemma(statement, "intros; subst; assumption")


@lru_cache(maxsize=4096)
def _create_lemma(statement: str, tactic: str) -> Fact:
    return Fact(statement, tactic, is_closed=True)
