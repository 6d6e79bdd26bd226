"""Normal forms of terms with binders, function variables and piecewise parts.

Each such opaque subterm stands as a variable, so the elementary normal form applies. Two opaque
subterms share a variable if their arguments have equal normal forms.
"""

from collections.abc import Sequence
from functools import lru_cache

from verify.formula import Expr, NormalForm, TooLargeError, node, variable
from verify.formula.logic import is_finite
from verify.formula.power_laws import Known
from verify.formula.tree import BINDERS, PROPOSITIONS, rebuild

OPAQUE = ("sum", "product", "sup", "integral", "limit", "recursive", "apply", "piecewise")


@lru_cache(maxsize=8192)
def list_strict_subterms(term: Expr) -> list[Expr]:
    """Return the subterms that are defined wherever `term` is, each after its arguments.

    These are outside the bodies of binders and the parts of piecewise terms.
    """
    return _traverse(term, enter_opaque=True)


@lru_cache(maxsize=8192)
def list_outer_subterms(term: Expr) -> list[Expr]:
    """Return the subterms outside opaque terms, each after its arguments."""
    return _traverse(term, enter_opaque=False)


def get_strict_operands(term: Expr) -> Sequence[Expr]:
    if term.op in ("limit", "asymptotic"):
        return [point for point in term.args[2].args if is_finite(point)]
    if term.op in BINDERS:
        return [operand for operand in term.args[2:] if is_finite(operand)]
    return () if term.op == "piecewise" else term.operands


def _traverse(root: Expr, *, enter_opaque: bool) -> list[Expr]:
    visited: dict[Expr, None] = {}
    stack = [root]
    while stack:
        top = stack[-1]
        operands = get_strict_operands(top) if enter_opaque or top.op not in OPAQUE else ()
        if pending := [operand for operand in operands if operand not in visited]:
            stack += reversed(pending)
        else:
            visited[stack.pop()] = None
    return list(visited)


@lru_cache(maxsize=8192)
def get_placeholder(term: Expr) -> Expr:
    """Return the variable that stands for an opaque term. No parser produces its name."""
    return variable(f"${term!r}")


def abstract_term(term: Expr, representatives: dict[Expr, Expr] | None = None) -> Expr:
    """Return the elementary term with a placeholder for each opaque subterm.

    `representatives` collects the opaque terms seen so far, so that equal ones share a placeholder.
    """
    if term.is_elementary:
        return term
    results: dict[Expr, Expr] = {}
    for subterm in list_outer_subterms(term):
        if subterm.is_elementary:
            results[subterm] = subterm
        elif subterm.op not in OPAQUE:
            results[subterm] = rebuild(subterm, (results[arg] for arg in subterm.args))
        elif representatives is None:
            results[subterm] = get_placeholder(subterm)
        else:
            if subterm not in representatives:
                equal = (x for x in representatives.values() if _are_equivalent(x, subterm))
                representatives[subterm] = next(equal, subterm)
            results[subterm] = get_placeholder(representatives[subterm])
    return results[term]


def normalize_terms(
    terms: Sequence[Expr], known: Known | None = None
) -> tuple[NormalForm, dict[Expr, Expr]]:
    """Return the joint normal form of `terms`, and the opaque term of each placeholder."""
    representatives: dict[Expr, Expr] = {}
    form = NormalForm([abstract_term(term, representatives) for term in terms], known)
    return form, {get_placeholder(term): term for term in representatives.values()}


@lru_cache(maxsize=16384)
def are_equal(left: Expr, right: Expr) -> bool:
    """Return True only if two terms are equal wherever both are defined."""
    if left is right or not (is_finite(left) and is_finite(right)):
        return left is right
    if left.value is not None and right.value is not None:
        return bool(left.value == right.value)
    try:
        return bool(normalize_terms([node("-", left, right)])[0].quotient.numerator.is_zero())
    except TooLargeError:
        return False


@lru_cache(maxsize=16384)
def _are_equivalent(left: Expr, right: Expr) -> bool:
    """Compare two applications of one operation by their arguments."""
    if (left.op, left.name, len(left.args)) != (right.op, right.name, len(right.args)):
        return False
    # Another recursion could have another domain, and a pattern is not a term.
    identical_count = 2 if left.op == "recursive" else 0
    if left.op in BINDERS and left.args[1] is not right.args[1]:
        return False
    for index, (a, b) in reversed(list(enumerate(zip(left.args, right.args, strict=True)))):
        is_term = a.op not in PROPOSITIONS and a.op not in ("approach", "range", "O")
        if a is not b and (
            index < identical_count or not (are_equal if is_term else _are_equivalent)(a, b)
        ):
            return False
    return True
