"""Translate LaTeX, Unicode and sympy input to the plain syntax.

This front end is untrusted. It returns text, which the plain parser reads and the output shows.
It runs no code and simplifies nothing. lark and sympy load only for input that needs them.
"""

from .names import translate_name
from .translation import (
    get_definition_name,
    is_signature,
    list_defined_names,
    translate_declaration,
    translate_definition,
    translate_formula,
    translate_limit,
    translate_range,
)

__all__ = [
    "get_definition_name",
    "is_signature",
    "list_defined_names",
    "translate_declaration",
    "translate_definition",
    "translate_formula",
    "translate_limit",
    "translate_name",
    "translate_range",
]
