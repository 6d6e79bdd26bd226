"""The arguments of a step. None is trusted: each is read by the type that its rule declares."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any, TypeAlias, get_args, get_origin

from verify.formula import Expr
from verify.formula.grammar import NAME, RESERVED, Reader
from verify.formula.logic import canonicalize
from verify.formula.parser import check_constants, expand_abbreviations
from verify.formula.tree import PROPOSITIONS

from .boxes.goals import require_condition


def read_expression(argument: object) -> Expr:
    """Return the canonical form of a tree, or of text in the plain syntax."""
    if isinstance(argument, Expr):
        return canonicalize(argument)
    require_condition(type(argument) is str, f"expected a formula, got {type(argument).__name__}")
    return _parse_expression(str(argument))


@lru_cache(maxsize=4096)
def _parse_expression(text: str) -> Expr:
    reader = Reader(text, functions=None)
    expr = expand_abbreviations(reader.read_expression())
    reader.expect("")
    check_constants(expr)
    return canonicalize(expr)


def read_term(argument: object) -> Expr:
    term = read_expression(argument)
    is_term = term.op not in PROPOSITIONS and term.op not in ("lambda", "range", "oo")
    if not is_term or (term.op == "neg" and term.args[0].op == "oo"):
        raise ValueError(f"expected a term, got {term!r:.80}")
    return term


def read_proposition(argument: object) -> Expr:
    proposition = read_expression(argument)
    if proposition.op not in PROPOSITIONS:
        raise ValueError(f"expected a proposition, got {proposition!r:.80}")
    return proposition


def read_function(argument: object) -> Expr:
    function = read_expression(argument)
    if function.op != "lambda":
        raise ValueError(f"expected lambda(term, x, ...), got {function!r:.80}")
    return function


def read_name(argument: object) -> str:
    is_name = type(argument) is str and NAME.fullmatch(argument) and argument not in RESERVED
    require_condition(is_name, f"expected the name of a variable, got {argument!r:.40}")
    return str(argument)


Term: TypeAlias = Annotated[Expr, read_term]
Proposition: TypeAlias = Annotated[Expr, read_proposition]
Function: TypeAlias = Annotated[Expr, read_function]
Name: TypeAlias = Annotated[str, read_name]


def read_arguments(rule: Callable[..., Any], arguments: Sequence[object], skip: int) -> list[Any]:
    """Return `arguments`, read by the annotations of `rule` after its first `skip` parameters."""
    parameters = _list_parameters(rule)[skip:]
    if parameters and parameters[-1].kind is inspect.Parameter.VAR_POSITIONAL:
        parameters = parameters[:-1] + parameters[-1:] * (len(arguments) - len(parameters) + 1)
    require_condition(
        len(arguments) == len(parameters),
        f"expected {len(parameters)} arguments, got {len(arguments)}",
    )
    return [_read_argument(p.annotation, x) for p, x in zip(parameters, arguments, strict=True)]


@cache
def _list_parameters(rule: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(rule).parameters.values())


def _read_argument(annotation: Any, argument: object) -> Any:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1](argument)
    expected = get_origin(annotation) or annotation
    require_condition(
        type(argument) is expected,
        f"expected an argument of type {expected.__name__}, got {type(argument).__name__}",
    )
    return argument
