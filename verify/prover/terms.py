"""Syntactic operations on terms that several methods use."""

from collections.abc import Iterable
from functools import lru_cache

from flint import arb, fmpq

from verify.exact import lower_bound, simplest_between, upper_bound
from verify.formula import ONE, ZERO, Expr, TooLargeError, number, replace
from verify.formula.logic import COMPARISONS, canonicalize, list_conjuncts
from verify.formula.tree import ARITHMETIC, BINDERS, list_nested_subterms
from verify.kernel import Context, Sequent
from verify.kernel.atoms import OPAQUE, list_outer_subterms, list_strict_subterms, normalize_terms

_PRECISIONS = (128, 1024)
_MAX_EXTRA_BITS = 8192


def list_precisions(proposition: Expr) -> list[int]:
    """Return the precisions in bits at which to evaluate `proposition`, in increasing order.

    Long numerals raise them, because their digits may cancel several times over.
    """
    values = (x.value for x in list_nested_subterms(proposition) if x.op == "number")
    longest = max((x.height_bits() for x in values if x is not None), default=0)
    extra_bits = min(5 * longest, _MAX_EXTRA_BITS) if longest > _PRECISIONS[0] else 0
    return [bits + extra_bits for bits in _PRECISIONS]


def has_closed_forall(proposition: Expr) -> bool:
    """Return whether `proposition` has no free variable, and a `forall` among its conjuncts."""
    return not proposition.variables and any(x.op == "forall" for x in list_conjuncts(proposition))


def list_comparisons(context: Context) -> list[Expr]:
    """Return the comparisons among the facts, except those that only say that a term is defined."""
    return [
        x
        for x in context.facts
        if x.op in COMPARISONS and (x.op != "==" or x.args[0] is not x.args[1])
    ]


def list_terms(propositions: Iterable[Expr]) -> list[Expr]:
    """Return the strict subterms of those `propositions` that are comparisons or `integer`."""
    sides = (x for p in propositions if p.op in COMPARISONS or p.op == "integer" for x in p.args)
    return list(dict.fromkeys(term for side in sides for term in list_strict_subterms(side)))


@lru_cache(maxsize=8192)
def list_atoms(expr: Expr) -> list[Expr]:
    """Return the variables and opaque terms of a term or comparison, outside opaque terms."""
    return [x for x in list_outer_subterms(expr) if x.op == "variable" or x.op in OPAQUE]


def list_relevant_facts(goal: Sequent, max_count: int = 60) -> list[Expr]:
    """Return the comparisons that are linked to the conclusion by shared atoms, nearest first."""
    remaining = list_comparisons(goal.context)[::-1]
    keys = _list_atom_keys(goal.conclusion) if goal.conclusion.op in COMPARISONS else frozenset()
    if not keys:
        return remaining[:max_count]
    relevant: list[Expr] = []
    while linked := [fact for fact in remaining if not keys.isdisjoint(_list_atom_keys(fact))]:
        relevant += linked
        remaining = [fact for fact in remaining if fact not in linked]
        keys = keys.union(*map(_list_atom_keys, linked))
    return relevant[:max_count]


@lru_cache(maxsize=8192)
def _list_atom_keys(expr: Expr) -> frozenset[object]:
    """Opaque terms with different arguments may be equal, so their keys leave those out."""
    return frozenset(
        atom
        if atom.op == "variable"
        else (atom.op, atom.name, atom.args[0] if atom.op in BINDERS else None)
        for atom in list_atoms(expr)
    )


def contains_term(expr: Expr, term: Expr) -> bool:
    if term.op == "variable":
        return term.name in expr.variables
    return term.variables <= expr.variables and term in list_nested_subterms(expr)


@lru_cache(maxsize=16384)
def split_linear(term: Expr, atom: Expr) -> tuple[Expr, Expr] | None:
    """Return (a, b) with term == a*atom + b and no `atom` in a or b, if the syntax shows it."""
    results: dict[Expr, tuple[Expr, Expr]] = {}
    for subterm in list_outer_subterms(term):
        if subterm is atom:
            results[subterm] = ONE, ZERO
            continue
        if subterm.op in OPAQUE and contains_term(subterm, atom):
            return None
        parts = [] if subterm.op in OPAQUE else [results[x] for x in subterm.operands]
        if all(
            slope is ZERO and rest is x
            for (slope, rest), x in zip(parts, subterm.args, strict=False)
        ):
            results[subterm] = ZERO, subterm
            continue
        (a, b), (c, d) = parts[0], parts[-1]
        if subterm.op == "neg":
            results[subterm] = -a, -b
        elif subterm.op in ("+", "-"):
            results[subterm] = ARITHMETIC[subterm.op](a, c), ARITHMETIC[subterm.op](b, d)
        elif subterm.op == "*" and ZERO in (a, c):
            results[subterm] = a * d + b * c, b * d
        elif subterm.op == "/" and c is ZERO:
            results[subterm] = a / d, b / d
        else:
            return None
    slope, rest = results[term]
    return shorten_term(slope), canonicalize(rest)


def solve_linear(term: Expr, atom: Expr) -> tuple[Expr, Expr] | None:
    """Return (a, root) with term == a*(atom - root), if `term` is linear in `atom`."""
    parts = split_linear(term, atom)
    if parts is None or parts[0].value == 0:
        return None
    slope, rest = parts
    return slope, shorten_term(rest if slope.value == -1 else -rest / slope)


@lru_cache(maxsize=8192)
def list_summands(term: Expr) -> list[Expr]:
    """Return the terms of which `term` is a linear combination with rational coefficients."""
    summands: dict[Expr, None] = {}
    stack = [term]
    while stack:
        top = stack.pop()
        is_scaled = top.op in ("*", "/") and top.args[1].value is not None
        if top.value is not None:
            continue
        if (
            top.op in ("+", "-", "neg")
            or is_scaled
            or (top.op == "*" and top.args[0].value is not None)
        ):
            stack += top.args
        else:
            summands[top] = None
    return list(summands)


def simplify_term(term: Expr, context: Context | None = None) -> Expr:
    """Return the normal form of a term that may have opaque parts, or `term` if it is too large."""
    try:
        form, opaque = normalize_terms(
            [canonicalize(term)], context.is_positive if context else None
        )
        return canonicalize(replace(form.ring.to_expr(form.quotient), opaque))
    except TooLargeError:
        return canonicalize(term)


@lru_cache(maxsize=8192)
def shorten_term(term: Expr) -> Expr:
    """Return `term` or its normal form, whichever has fewer subterms."""
    term = canonicalize(term)
    if not term.operands:
        return term
    return min(term, simplify_term(term), key=lambda x: len(list_nested_subterms(x)))


def round_bound(end: arb | None, side: int) -> fmpq | None:
    """Return a short fraction at or just below (`side` -1) or above (1) an end of an enclosure."""
    if end is None or not end.is_finite() or not (end == 0 or 2**-100 < abs(end) < 2**100):
        return None
    if end.is_exact():
        return lower_bound(end)
    bound = lower_bound(end) if side < 0 else upper_bound(end)
    step = abs(bound) / 2**40
    return simplest_between(*sorted((bound + side * step, bound + 2 * side * step)))


def split_parity(exponent: Expr, context: Context) -> tuple[Expr, int] | None:
    """Return (half, offset) with exponent == 2*half + offset and an integer half, or None."""
    halves = ((simplify_term((exponent - offset) / 2), offset) for offset in (0, 1))
    return next((pair for pair in halves if context.is_integer(pair[0])), None)


def list_factors(term: Expr, context: Context | None = None) -> tuple[fmpq, list[tuple[Expr, int]]]:
    """Return a number and powers of irreducible terms whose product is `term`.

    Raises:
        TooLargeError: The normal form exceeds a limit of size.
    """
    form, opaque = normalize_terms([canonicalize(term)], context.is_positive if context else None)
    content, factors = form.ring.factors(form.quotient)
    terms = (
        (replace(form.ring.convert_polynomial(factor), opaque), count) for factor, count in factors
    )
    return content, [(canonicalize(factor), count) for factor, count in terms]


def factor_term(term: Expr) -> Expr:
    """Return `term` as a quotient of products of its irreducible factors."""
    content, factors = list_factors(term)
    result = number(content)
    for factor, count in sorted(factors, key=lambda pair: pair[1] < 0):
        result = result * factor**count if count > 0 else result / factor**-count
    return canonicalize(result)
