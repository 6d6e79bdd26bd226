"""Expression trees for terms and propositions. Equal trees are one object.

No traversal recurses over operands, so a long sum cannot exhaust the call stack.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Container, Iterable, Mapping
from functools import lru_cache
from itertools import chain, count
from typing import Any, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from flint import fmpq, fmpz

from verify.exact import Rational, rational

from .text import format_text

T = TypeVar("T")

ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}
# A binder's arguments are its body, the pattern whose variables it binds, and outer operands.
BINDERS = frozenset(
    "sum product sup integral limit recursive lambda forall exists asymptotic".split()
)
RELATIONS = ("<", "<=", "==", "!=", ">=", ">")
PROPOSITIONS = frozenset(
    (
        *RELATIONS,
        *("and", "or", "not", "implies", "iff", "forall", "exists"),
        *("in", "integer", "converges", "asymptotic"),
    )
)
_NOT_ELEMENTARY = BINDERS | PROPOSITIONS | {"apply", "piecewise", "O", "oo", "range", "approach"}
# Larger fractions are handled as balls, so that no single operation is slow.
MAX_FRACTION_BITS = 1 << 19

_MAX_RECENT_COUNT = 30_000
_MAX_RECENT_BITS = 4096

# A search rebuilds the same short-lived trees many times, so recent ones are kept alive.
_recent_trees: dict[tuple[str, str, tuple[Expr, ...]], Expr] = {}
_older_trees: WeakValueDictionary[tuple[str, str, tuple[Expr, ...]], Expr] = WeakValueDictionary()


class Expr:
    """A term or a proposition.

    The Python operators drop zeros and ones, so `0 * (1 / x)` loses its singularity; `node` drops
    nothing.

    Attributes:
        op: "number", "variable", "pi", an operator, a function, a binder or a connective.
        args: The arguments of `op`.
        name: The spelling of a number, the name of a variable or function variable, the brackets
            of a range, or the direction of a limit.
        value: The fraction that arithmetic on numbers alone gives, or None.
        variables: The free variables. A function variable f is listed as "f()".
        operands: The arguments that traversals visit: none for a rational constant or a binder.
        is_elementary: Whether only numbers, variables, arithmetic and known functions occur.
    """

    __slots__ = (
        "__weakref__",
        "args",
        "is_elementary",
        "name",
        "op",
        "operands",
        "value",
        "variables",
    )
    op: str
    args: tuple[Expr, ...]
    name: str
    value: fmpq | None
    variables: frozenset[str]
    operands: tuple[Expr, ...]
    is_elementary: bool

    def __add__(self, other: Operand) -> Expr:
        return _combine_operands("+", self, as_expr(other))

    def __radd__(self, other: Operand) -> Expr:
        return _combine_operands("+", as_expr(other), self)

    def __sub__(self, other: Operand) -> Expr:
        return _combine_operands("-", self, as_expr(other))

    def __rsub__(self, other: Operand) -> Expr:
        return _combine_operands("-", as_expr(other), self)

    def __mul__(self, other: Operand) -> Expr:
        return _combine_operands("*", self, as_expr(other))

    def __rmul__(self, other: Operand) -> Expr:
        return _combine_operands("*", as_expr(other), self)

    def __truediv__(self, other: Operand) -> Expr:
        return _combine_operands("/", self, as_expr(other))

    def __rtruediv__(self, other: Operand) -> Expr:
        return _combine_operands("/", as_expr(other), self)

    def __pow__(self, other: Operand) -> Expr:
        return _combine_operands("^", self, as_expr(other))

    def __neg__(self) -> Expr:
        if self.value is not None:
            return number(-self.value)
        return self.args[0] if self.op == "neg" else node("neg", self)

    def __reduce__(self) -> tuple[Callable[..., Expr], tuple[object, ...]]:
        return _intern, (self.op, self.name, self.args, self.value)

    def __repr__(self) -> str:
        return _format_cached(self)


_format_cached = lru_cache(maxsize=4096)(format_text)


Operand: TypeAlias = Expr | Rational


def _intern(op: str, name: str, args: tuple[Expr, ...], value: fmpq | None = None) -> Expr:
    key = (op, name, args)
    tree = _recent_trees.get(key)
    if tree is None:
        tree = _recent_trees[key] = _older_trees.get(key) or _create_tree(op, name, args, value)
        is_large = tree.value is not None and tree.value.height_bits() > _MAX_RECENT_BITS
        if is_large or len(_recent_trees) > _MAX_RECENT_COUNT:
            _older_trees.update(_recent_trees)
            _recent_trees.clear()
    return tree


def _create_tree(op: str, name: str, args: tuple[Expr, ...], value: fmpq | None) -> Expr:
    tree = Expr()
    tree.op, tree.name, tree.args = op, name, args
    if not args:
        tree.variables = frozenset([name] if op == "variable" else [])
        tree.is_elementary, tree.value = op not in _NOT_ELEMENTARY, value
    elif op in _NOT_ELEMENTARY or len(args) > 2:
        groups = [arg.variables for arg in args]
        if op in BINDERS:
            groups[:2] = [groups[0] - groups[1]]
        tree.variables = frozenset([f"{name}()"] if op == "apply" else []).union(*groups)
        tree.is_elementary = op not in _NOT_ELEMENTARY and all(arg.is_elementary for arg in args)
        tree.value = None
    else:
        left, right = args[0].variables, args[-1].variables
        tree.variables = left if right <= left else left | right
        tree.is_elementary = args[0].is_elementary and args[-1].is_elementary
        tree.value = None if tree.variables else _compute_fraction(op, [arg.value for arg in args])
    tree.operands = args if tree.value is None and op not in BINDERS else ()
    return tree


def _compute_fraction(op: str, values: list[Any]) -> fmpq | None:
    if values[0] is None or values[-1] is None:
        return None
    result: fmpq
    if op == "^":
        base, exponent = values
        small = base.height_bits() * abs(exponent) <= MAX_FRACTION_BITS
        if exponent.q != 1 or not small or (base == 0 and exponent < 0):
            return None
        result = base ** int(exponent.p)
    elif op in ARITHMETIC and not (op == "/" and values[1] == 0):
        result = ARITHMETIC[op](*values)
    else:
        return None
    return result if result.height_bits() <= MAX_FRACTION_BITS else None


def number(value: Rational) -> Expr:
    """A number. Text such as "0.50" keeps its spelling when it is printed."""
    exact = value if type(value) is fmpq else rational(value)
    if isinstance(value, str):
        return _intern("number", value, (), exact)
    if exact.height_bits() > _MAX_RECENT_BITS:
        return _intern("number", str(exact), (), exact)
    return _create_number(exact.p, exact.q)


@lru_cache(maxsize=4096)
def _create_number(numerator: fmpz, denominator: fmpz) -> Expr:
    """Printing a fraction, or hashing one, takes several times as long as this lookup."""
    value = fmpq(numerator, denominator)
    return _intern("number", str(value), (), value)


def variable(name: str) -> Expr:
    return _intern("variable", name, ())


def node(op: str, *args: Expr, name: str = "") -> Expr:
    """Return the operation `op` on `args`, exactly as given."""
    return _intern(op, name, args)


def rebuild(term: Expr, args: Iterable[Expr]) -> Expr:
    """Return the outermost operation of `term` on other arguments."""
    return _intern(term.op, term.name, tuple(args))


def as_expr(value: Operand) -> Expr:
    return value if isinstance(value, Expr) else number(rational(value))


PI = node("pi")
ZERO, ONE = number(0), number(1)
INFINITY = node("oo")
NEGATIVE_INFINITY = node("neg", INFINITY)
TRUE, FALSE = node("and"), node("or")


def _combine_operands(op: str, left: Expr, right: Expr) -> Expr:
    a, b = left.value, right.value
    if a is None and b is None:
        return node(op, left, right)
    if (value := _compute_fraction(op, [a, b])) is not None:
        return number(value)
    if b == (0 if op in "+-" else 1) and b is not None:
        return left
    if b is not None and b == 0 and op in "*^":
        return ZERO if op == "*" else ONE
    if a is not None and a == 0 and op != "^":
        return right if op == "+" else -right if op == "-" else ZERO
    if a is not None and op == "*" and abs(a) == 1:
        return right if a == 1 else -right
    return node(op, left, right)


def subterms(*roots: Expr) -> list[Expr]:
    """Return each distinct subterm after its operands. Constants and binders are leaves."""
    visited: dict[Expr, None] = {}
    stack = list(reversed(roots))
    while stack:
        for operand in stack[-1].operands:
            if operand not in visited:
                if operand.operands:
                    stack.append(operand)
                    break
                visited[operand] = None
        else:
            visited[stack.pop()] = None
    return list(visited)


def list_nested_subterms(*roots: Expr) -> list[Expr]:
    """Return `subterms(*roots)`, and also the subterms inside binders."""
    terms = subterms(*roots)
    inner = [arg for term in terms if term.op in BINDERS for arg in term.args]
    return list(dict.fromkeys([*list_nested_subterms(*inner), *terms])) if inner else terms


@lru_cache(maxsize=512)
def list_cached_subterms(expr: Expr) -> list[Expr]:
    """Return `subterms(expr)` from a cache. The caller must not modify the list."""
    return subterms(expr)


def fold(terms: Iterable[Expr], visit: Callable[[Expr, list[T]], T]) -> T:
    """Call `visit(term, results of its operands)` on each of `terms`; return the last result."""
    results: dict[Expr, T] = {}
    for term in terms:
        results[term] = last = visit(term, [results[operand] for operand in term.operands])
    return last


def create_name(stem: str, used: Container[str]) -> str:
    """Return `stem`, or `stem` with a numeric suffix, such that it is not in `used`."""
    names = chain([stem], (f"{stem}_{index}" for index in count(1)))
    return next(name for name in names if name not in used and f"{name}()" not in used)


def create_function(parameters: Iterable[Expr], body: Expr) -> Expr:
    """Return the function of `parameters` that `substitute` accepts for a function variable."""
    return node("lambda", body, node("tuple", *parameters))


def apply_function(function: Expr, *args: Expr) -> Expr:
    """Return the body of a result of `create_function`, with `args` for its parameters."""
    body, pattern = function.args
    if len(pattern.args) != len(args):
        raise ValueError(f"{function} takes {len(pattern.args)} arguments, got {len(args)}")
    return replace(body, dict(zip(pattern.args, args, strict=True)))


def replace(
    expr: Expr, replacements: Mapping[Expr, Expr], functions: Mapping[str, Expr] | None = None
) -> Expr:
    """Replace subterms and function variables simultaneously, without simplifying.

    A subterm that mentions a bound variable is left alone. A bound variable that would capture a
    variable of a replacement is renamed.

    Args:
        expr: A term or a proposition.
        replacements: The new value of each subterm.
        functions: The new value of each function variable, from `create_function`, by "f()".

    Raises:
        ValueError: A function is applied to the wrong number of arguments.
    """
    function_values = functions or {}

    def visit(term: Expr, args: list[Expr]) -> Expr:
        if term in replacements:
            return replacements[term]
        if term.op in BINDERS:
            return _replace_in_binder(term, replacements, function_values)
        if term.op == "apply" and (function := function_values.get(f"{term.name}()")):
            return apply_function(function, *args)
        return rebuild(term, args) if args else term

    return fold(subterms(expr), visit)


def _replace_in_binder(
    term: Expr, replacements: Mapping[Expr, Expr], functions: Mapping[str, Expr]
) -> Expr:
    body, pattern, *outer = term.args
    free = body.variables - pattern.variables
    inner = {old: new for old, new in replacements.items() if old.variables <= free}
    inner_functions = {name: new for name, new in functions.items() if name in free}
    if inner or inner_functions:
        values = [*inner.values(), *inner_functions.values()]
        incoming = frozenset[str]().union(*(value.variables for value in values))
        for name in sorted(pattern.variables & incoming):
            used = incoming | body.variables | pattern.variables
            body, pattern = rename_bound(body, pattern, name, create_name(name.strip("()"), used))
        body = replace(body, inner, inner_functions)
    return rebuild(term, [body, pattern, *(replace(x, replacements, functions) for x in outer)])


def rename_bound(body: Expr, pattern: Expr, old: str, new: str) -> tuple[Expr, Expr]:
    """Rename the variable or function `old` of a binder. `new` must be free in neither part."""
    if old.endswith("()"):
        function = create_function(pattern.args, node("apply", *pattern.args, name=new))
        return replace(body, {}, {old: function}), replace(pattern, {}, {old: function})
    renaming = {variable(old): variable(new)}
    return replace(body, renaming), replace(pattern, renaming)


def substitute(expr: Expr, values: Mapping[str, Operand]) -> Expr:
    """Substitute `values` for variables, and for function variables "f()", without simplifying."""
    if expr.variables.isdisjoint(values):
        return expr
    terms = {name: as_expr(value) for name, value in values.items()}
    functions = {name: terms.pop(name) for name in values if name.endswith("()")}
    return replace(expr, {variable(name): term for name, term in terms.items()}, functions)


def apply_binder(binder: Expr, value: Operand) -> Expr:
    """Return the body of `binder` with `value` in place of its bound variable."""
    return substitute(binder.args[0], {binder.args[1].name: value})
