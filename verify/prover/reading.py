"""From a statement in any supported notation to a `Statement`."""

from collections.abc import Iterable, Mapping

from verify.errors import InputError
from verify.formula import Statement

from . import notation
from .one_sided import restrict_limits


def read_statement(
    claim: object,
    ranges: Mapping[str, object] | None = None,
    *,
    assume: Iterable[object] = (),
    define: Iterable[object] = (),
    limit: str | None = None,
) -> Statement:
    """Return the `Statement` of parts that are plain syntax, LaTeX, Unicode or sympy objects.

    Raises:
        InputError: A part is malformed or ambiguous, or two names mean the same variable.
    """
    sources = {name: (ranges or {})[key] for name, key in map_names(ranges or {}).items()}
    definitions = _list_items(define)
    variables, functions = notation.list_defined_names(definitions)
    for name, source in sources.items():
        (functions if notation.is_signature(source) else variables).append(name)
    spans = {name: notation.translate_range(x, variables, functions) for name, x in sources.items()}
    statement = Statement(
        notation.translate_formula(claim, variables, functions),
        spans,
        assume=[notation.translate_formula(x, variables, functions) for x in _list_items(assume)],
        define=[notation.translate_definition(x, variables, functions) for x in definitions],
        limit=None if limit is None else notation.translate_limit(limit, variables),
    )
    return restrict_limits(statement)


def map_names(ranges: Mapping[str, object]) -> dict[str, str]:
    """Return the user's spelling of each variable, by its plain name: {"beta": "β"}."""
    names: dict[str, str] = {}
    for key in ranges:
        if (name := notation.translate_name(key)) in names:
            raise InputError(f"{names[name]} and {key} are one variable, but have two ranges")
        names[name] = key
    return names


def _list_items(items: Iterable[object]) -> list[object]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]
