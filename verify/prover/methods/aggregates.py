"""Termwise comparison of sums, integrals and products over a common range."""

from verify.formula import ZERO, Expr, node, subterms
from verify.formula.logic import COMPARISONS, canonicalize, get_difference, relate
from verify.formula.tree import apply_binder, list_nested_subterms
from verify.kernel import Sequent
from verify.kernel.atoms import are_equal
from verify.kernel.axioms import create_index

from ..engine import Derivation, Proof, Search
from ..terms import list_atoms, list_terms, shorten_term, split_linear

_DEFERRED_LEVEL = 3


def split_aggregates(term: Expr, *others: Expr) -> tuple[list[tuple[Expr, Expr]], Expr]:
    """Return the sums and integrals in which `term` is linear, with coefficients, and the rest.

    One that occurs in the body of another, or of one of `others`, is preferably a coefficient.
    """
    atoms = [x for x in list_atoms(term) if x.op in ("sum", "integral")]
    nested = set(list_nested_subterms(*(x.args[0] for x in (*atoms, *others))))
    pairs = []
    for atom in sorted(atoms, key=nested.__contains__):
        if (parts := split_linear(term, atom)) and parts[0].value != 0:
            pairs.append((parts[0], atom))
            term = parts[1]
    return pairs, term


def get_term_set(search: Search, name: str) -> set[Expr]:
    """Return the set of terms or propositions that `search` keeps under `name`."""
    return search.cache(name, set)


def is_deferred(search: Search, goal: Sequent, aggregates: list[Expr], level: int) -> bool:
    """Return whether the goal is better left to the closed forms or enclosures of its integrals."""
    evaluated = get_term_set(search, "evaluated")
    is_equation = goal.conclusion.op in ("==", "!=")
    return level < _DEFERRED_LEVEL and all(
        x.op == "integral"
        and x.args[0].is_elementary
        and (x in evaluated or not x.variables or (is_equation and len(aggregates) == 1))
        for x in aggregates
    )


def merge_aggregates(derivation: Derivation, pairs: list[tuple[Expr, Expr]]) -> Expr | None:
    """Add the fact that one sum or integral equals a combination of several with equal bounds."""
    first = pairs[0][1]
    index = create_index(*(x for pair in pairs for x in pair))
    body = sum((coefficient * apply_binder(part, index) for coefficient, part in pairs), ZERO)
    merged = canonicalize(node(first.op, body, index, *first.args[2:]))
    arguments = [x for pair in pairs for x in pair]
    if merged is first and len(pairs) == 1:
        return merged
    before = derivation.goal.context.facts
    if not derivation.apply(["termwise", merged, "==", *arguments]):
        return None
    derivation.search.derived.update(derivation.goal.context.facts.keys() - before.keys())
    return merged


def prove_termwise(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove a comparison that is linear in sums or integrals from that of their bodies."""
    conclusion = goal.conclusion
    if conclusion.op not in ("<", "<=", "==") or conclusion.args[0] is conclusion.args[1]:
        return None
    pairs, rest = split_aggregates(get_difference(conclusion))
    if not pairs:
        return _prove_factorwise(search, goal, level)
    aggregates = [aggregate for _, aggregate in pairs]
    if is_deferred(search, goal, aggregates, level):
        return None
    # A double sum rarely equals a simple one termwise, so its order is exchanged first.
    if conclusion.op == "==" and level < 2 and len(set(map(_is_double, aggregates))) > 1:
        return None
    for _, first in pairs:
        for _, other in pairs:
            for old, new in zip(other.args[2:], first.args[2:], strict=True):
                if (
                    old is not new
                    and len(repr(new)) <= len(repr(old))
                    and are_equal(old, new)
                    and old.args
                ):
                    return search.apply(goal, ["rewrite", old, new], level)
    groups: dict[tuple[object, ...], list[tuple[Expr, Expr]]] = {}
    for pair in pairs:
        groups.setdefault((pair[1].op, *pair[1].args[2:]), []).append(pair)
    rest = shorten_term(rest)
    relations = {"==": ["=="], "<=": [">="], "<": [">=", ">"]}[conclusion.op]
    for relation in relations:
        is_strict = conclusion.op == "<" and relation == ">="
        remainder = relate(0, "==" if relation == "==" else "<" if is_strict else "<=", rest)
        derivation = Derivation(search, goal, level)
        if not derivation.have(remainder, level - 1):
            continue
        if all(_compare_with_zero(derivation, group, relation) for group in groups.values()):
            return derivation.finish(0)
    return None


def _is_double(aggregate: Expr) -> bool:
    inners = (x for x in subterms(aggregate.args[0]) if x.op in ("sum", "integral"))
    return any(x.args[1].name in x.args[0].variables for x in inners)


def _compare_with_zero(
    derivation: Derivation, pairs: list[tuple[Expr, Expr]], relation: str
) -> bool:
    merged = merge_aggregates(derivation, pairs)
    return merged is not None and derivation.apply(["termwise", merged, relation])


def _prove_factorwise(search: Search, goal: Sequent, level: int) -> Proof | None:
    left, right = goal.conclusion.args
    if goal.conclusion.op == "<" or (right.op != "product" and left.op != "product"):
        return None
    if left.value == 0:
        left, right = right, right
    if not left.op == right.op == "product":
        return None
    derivation = Derivation(search, goal, level)
    step = ["factorwise", left, goal.conclusion.op, right]
    return derivation.finish(0) if derivation.apply(step) else None


def bound_aggregate_signs(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Add the sign of each sum, integral or product whose body has one, and finish."""
    if goal.conclusion.op not in COMPARISONS:
        return None
    derivation = Derivation(search, goal, level)
    for term in list_terms([goal.conclusion]):
        if goal.conclusion.op == "==" and is_deferred(search, goal, [term], level):
            continue
        if term.op in ("sum", "integral") and not goal.context.is_positive(term, strict=False):
            _ = any(derivation.apply(["termwise", term, op], level - 1) for op in (">", ">="))
        elif term.op == "product" and not goal.context.is_positive(term, strict=False):
            derivation.apply(["factorwise", term, "<=", term], level - 1)
    added = derivation.goal.context.facts.keys() - goal.context.facts.keys()
    search.derived.update(added)
    return derivation.finish() if added else None
