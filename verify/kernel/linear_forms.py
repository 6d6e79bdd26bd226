"""Elementary terms as linear combinations of their nonlinear parts."""

from functools import lru_cache
from typing import TypeAlias

from flint import fmpq

from verify.formula import ONE, ZERO, Expr, NormalForm, TooLargeError, node, number, subterms
from verify.formula.quotients import Quotient

# The coefficient of each part. The part of the constant is `ONE`.
LinearForm: TypeAlias = dict[Expr, fmpq]

_MAX_SORTED_FACTORS = 8
# The normal form of a larger term is slow, and too long for interval arithmetic to show its sign.
_MAX_NORMALIZED_SIZE = 50


@lru_cache(maxsize=16384)
def list_linear_forms(term: Expr) -> list[LinearForm]:
    """Return forms that equal `term` where it is defined: as written, and in normal form."""
    form = decompose_term(term)
    if all(map(_is_multilinear, form)) or len(subterms(term)) > _MAX_NORMALIZED_SIZE:
        return [form]
    # A term and its multiples share one normal form.
    scale = next(iter(form.values()))
    try:
        normal = _decompose_normal_form(subtract_multiple({}, form, -1 / scale))
    except TooLargeError:
        return [form]
    normal = {part: scale * coefficient for part, coefficient in normal.items()}
    return [form] if normal == form else [form, normal]


def _is_multilinear(part: Expr) -> bool:
    factors = _split_factors(part)[1]
    return len(factors) == len(part.variables) and all(x.op == "variable" for x in factors)


@lru_cache(maxsize=8192)
def _decompose_normal_form(term: Expr) -> LinearForm:
    form = NormalForm(term)
    numerator, denominator = form.quotient
    if numerator.is_zero():
        return {}
    scale = numerator.leading_coefficient()
    monic = form.ring.to_expr(Quotient(numerator / scale, denominator))
    return {part: scale * coefficient for part, coefficient in decompose_term(monic).items()}


def subtract_multiple(form: LinearForm, other: LinearForm, factor: fmpq) -> Expr:
    """Return the term `form` - `factor` * `other`."""
    total = ZERO
    for part in form | other:
        coefficient = form.get(part, fmpq(0)) - factor * other.get(part, fmpq(0))
        total = total + number(coefficient) * part
    return total


def decompose_term(term: Expr) -> LinearForm:
    form: LinearForm = {}
    stack = [(term, fmpq(1))]
    while stack:
        part, scale = stack.pop()
        if part.op in ("+", "-") and part.value is None:
            stack += [(part.args[1], scale if part.op == "+" else -scale), (part.args[0], scale)]
            continue
        coefficient, factors = _split_factors(part)
        if len(factors) == 1 and factors[0].op in ("+", "-"):
            stack.append((factors[0], scale * coefficient))
            continue
        product = ONE
        for factor in sorted(factors, key=repr) if len(factors) <= _MAX_SORTED_FACTORS else factors:
            product = factor if product is ONE else node("*", product, factor)
        form[product] = form.get(product, fmpq(0)) + scale * coefficient
    return {part: coefficient for part, coefficient in form.items() if coefficient != 0}


def _split_factors(term: Expr) -> tuple[fmpq, list[Expr]]:
    coefficient, factors, stack = fmpq(1), [], [term]
    while stack:
        part = stack.pop()
        if part.value is not None:
            coefficient *= part.value
        elif part.op in ("*", "neg"):
            coefficient *= -1 if part.op == "neg" else 1
            stack += part.args
        elif part.op == "/" and (divisor := part.args[1].value) is not None and divisor != 0:
            coefficient /= divisor
            stack.append(part.args[0])
        else:
            factors.append(part)
    return coefficient, factors
