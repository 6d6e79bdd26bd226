"""One entry point for each kind of input that `prove` takes."""

import re
import sys
from collections.abc import Collection, Iterable
from itertools import pairwise

from verify.errors import InputError

from .calls import USER_PREFIX
from .disambiguation import OPERAND_ENDS, OPERAND_STARTS
from .fragments import Fragment, format_operand
from .names import NAME_PATTERN, translate_name
from .ranges import format_bounds, format_range, split_bounds
from .scanner import PLAIN_FUNCTIONS, Lexeme, scan_formula

_PLAIN_CHARACTERS = re.compile(r"[\w\s+\-*/^<>=!(),.:\[\]]*", re.ASCII)
_PLAIN_KINDS = frozenset(
    "NUMBER NAME CONSTANT CALL RELATION SIGN OPERATOR OPEN CLOSE SIDE QUANTIFIER "
    "_POWER _COMMA _COLON _THROUGH _IN _AND _OR _NOT _IMPLIES _IFF _AS".split()
)
_PLAIN_SPELLINGS = ("**", "=", "e", "->")
_MEMBERSHIP = re.compile(r"\b[iI][nN]\b|∈|\\in(?![A-Za-z])")
_ARROW = re.compile(r"->|→|\\to(?![A-Za-z])")
_DEFINITION_HEAD = re.compile(r"([^()]+?)(?:\((.+)\)|_\{([^{}]*[-+][^{}]*)\})?")
_DEFINITION_SIGN = re.compile(r":=|≔|≜|\\(?:coloneqq|triangleq|equiv)(?![A-Za-z])|==?")


def translate_formula(
    source: object, variables: Collection[str] = (), functions: Collection[str] = ()
) -> str:
    r"""Return the term or proposition `source` in the plain syntax.

    `source` is plain syntax, which is returned unchanged, LaTeX, Unicode, sympy's printed form
    or a sympy object. `variables` and `functions` are the plain names that are declared; they
    decide whether `ab` and `f(x)` are products. Raises `InputError` for unsupported or ambiguous
    notation.

    >>> translate_formula(r"\frac{x}{1+x} \le \ln(1+x)", ["x"])
    'x/(1 + x) <= log(1 + x)'
    """
    text, symbols = _convert_to_text(source)
    variables = {*variables, *symbols}
    lexemes = scan_formula(text, variables, functions)
    if _is_plain(text, lexemes, functions):
        return text
    return format_operand(_parse(lexemes, variables, functions))


def translate_range(
    source: object, variables: Collection[str] = (), functions: Collection[str] = ()
) -> str:
    r"""Return the range `source`, such as `[0, \infty)` or a sympy interval, in the plain syntax.

    `variables` and `functions` may occur in its ends. Raises `InputError` if it is ambiguous, as
    `\mathbb{N}` is.
    """
    text, symbols = _convert_to_text(source)
    text = re.sub(r"(?i)(?<!\\)\b(?:inf|infinity)\b", "oo", text)
    if len(spans := _ARROW.split(text)) > 1:  # The signature of a function variable.
        return " -> ".join(translate_range(span.strip(), variables, functions) for span in spans)
    if reversed_brackets := re.fullmatch(r"\s*([\[\]])(.*,.*)([\[\]])\s*", text):
        opening, ends, closing = reversed_brackets.groups()
        text = opening.replace("]", "(") + ends + closing.replace("[", ")")
    variables = {*variables, *symbols}
    lexemes = scan_formula(text, variables, functions)
    if _is_plain(text, lexemes, functions, is_range=True):
        return text
    return format_range(_parse(lexemes, variables, functions))


def is_signature(source: object) -> bool:
    """Return whether the range `source` declares a function variable, as "1..n -> [0, 1]" does."""
    return isinstance(source, str) and _ARROW.search(source) is not None


def translate_declaration(
    text: str, variables: Collection[str] = (), functions: Collection[str] = ()
) -> str:
    r"""Return a declaration such as `β, γ ∈ (0, 1]` or `0 < x \le 1` as "names in range".

    `variables` and `functions` may occur in the ends. Raises `InputError` if `text` is not a
    declaration.
    """
    text = _convert_to_text(text)[0].strip().strip("$")
    *prefix, span = _MEMBERSHIP.split(text, maxsplit=1)
    if prefix:
        names, span = prefix[0].split(","), translate_range(span.strip(), variables, functions)
    elif enumeration := re.fullmatch(r"([^=<>]*)=(.*(?:\.\.|…|dots).*)", text):
        items = enumeration[2]
        names = enumeration[1].split(",")
        span = translate_range(
            f"{{{items}}}" if "," in items else items.strip(), variables, functions
        )
    else:
        *names, comparison = re.split(r"(?<!\\),(?![^(){}]*[)}])", text)
        lexemes = scan_formula(comparison, variables, functions)
        has_relation = any(lexeme.kind == "RELATION" for lexeme in lexemes)
        parsed = split_bounds(_parse(lexemes, variables, functions)) if has_relation else None
        if parsed is None:
            raise InputError(
                f'{text[:60]!r} is not of the form "x in [0, 1]", "k in 1..oo" or "x > 0"'
            )
        names, span = [*names, parsed[0].text], format_bounds(parsed[1])
    return f"{', '.join(map(translate_name, names))} in {span}"


def translate_definition(
    source: object, variables: Collection[str] = (), functions: Collection[str] = ()
) -> str:
    r"""Return a definition such as `\lambda_c(\Delta) := ...` as "name(parameters) = term".

    `variables` and `functions` are as for `translate_formula`. Raises `InputError` if `source`
    is not a definition.
    """
    head, arguments, body = _split_definition(source)
    name = translate_name(head)
    if arguments is None and _is_base_case(name, functions):
        name, _, arguments = name.rpartition("_")
    if arguments is None:
        return f"{name} = {translate_formula(body, variables, functions)}"
    lexemes = scan_formula(arguments, variables, ())
    variables = {*variables, *(lexeme.value for lexeme in lexemes if lexeme.kind == "NAME")}
    functions = {*functions, name}
    if all(re.fullmatch(NAME_PATTERN, argument.strip()) for argument in arguments.split(",")):
        parameters = list(map(translate_name, arguments.split(",")))
        call, variables = f"{name}({', '.join(parameters)})", {*variables, *parameters}
    else:
        call = translate_formula(f"{name}({arguments})", variables, functions)
    return f"{call} = {translate_formula(body, variables, functions)}"


def get_definition_name(source: object) -> str:
    """Return the plain name that the definition `source` defines, or raise `InputError`."""
    return translate_name(_split_definition(source)[0])


def list_defined_names(definitions: Iterable[object]) -> tuple[list[str], list[str]]:
    """Return the plain names of the constants and of the functions that `definitions` define.

    Raises `InputError` if an item is not a definition.
    """
    heads = [(translate_name(x[0]), x[1]) for x in map(_split_definition, definitions)]
    functions = [name for name, arguments in heads if arguments is not None]
    constants = [name for name, _ in heads if not _is_base_case(name, functions)]
    return [name for name in constants if name not in functions], list(dict.fromkeys(functions))


def translate_limit(text: str, variables: Collection[str] = ()) -> str:
    r"""Return a limit point such as `n \to \infty` or `x ↓ 0` as "n -> oo" or "x -> 0+".

    `variables` are the declared names. Raises `InputError` if `text` is not a limit point.
    """
    text = re.sub(r"(?i)(?<!\\)\b(?:inf|infinity)\b", "oo", _convert_to_text(text)[0])
    if re.fullmatch(r"\s*\w+\s*->\s*(?:-?oo|[0-9]+[+-]?)\s*", text, re.ASCII):
        return text
    fragment = _parse(scan_formula(text, variables, ()), variables)
    if fragment.kind != "approach":
        raise InputError(f'{text[:60]!r} is not a limit point such as "n -> oo" or "x -> 0+"')
    return fragment.text


def _is_base_case(name: str, functions: Collection[str]) -> bool:
    """Whether `name` is a term of a sequence at a literal index, such as a_0."""
    sequence, _, index = name.rpartition("_")
    return sequence in functions and index.isdigit()


def _split_definition(source: object) -> tuple[str, str | None, str]:
    """Return the name, the arguments (None for a constant) and the body, as they are written."""
    text = _convert_to_text(source)[0].strip().strip("$")
    if not isinstance(source, str):
        text = re.sub(r"^Eq\((\w+(?:\([^()]*\))?), (.*)\)$", r"\1 = \2", text)
    head, *body = _DEFINITION_SIGN.split(text, maxsplit=1)
    match = _DEFINITION_HEAD.fullmatch(re.sub(r"\\(?:left|right)\b", "", head).strip())
    if not body or not match:
        raise InputError(f'{text[:60]!r} is not a definition such as "f(x) = x^2"')
    return match[1], match[2] or match[3], body[0].strip()


def _convert_to_text(source: object) -> tuple[str, set[str]]:
    """Return the text of `source`, and the variable names that a sympy object brings."""
    if isinstance(source, str):
        return source, set()
    if (sympy := sys.modules.get("sympy")) and isinstance(source, sympy.Basic):
        from .sympy_input import format_sympy

        return format_sympy(source)
    hint = "; for an equation between sympy terms, use sympy.Eq" if isinstance(source, bool) else ""
    raise InputError(f"expected text or a sympy object, got {type(source).__name__}{hint}")


def _is_plain(
    text: str, lexemes: list[Lexeme], functions: Collection[str], *, is_range: bool = False
) -> bool:
    """Whether `text` uses only the plain parser's symbols, so that it needs no translation."""
    if not _PLAIN_CHARACTERS.fullmatch(text):
        return False
    if "".join("".join(lexeme.source for lexeme in lexemes).split()) != "".join(text.split()):
        return False
    for previous, lexeme in pairwise([Lexeme("_IN" if is_range else "", ""), *lexemes]):
        if (
            (lexeme.source not in _PLAIN_SPELLINGS and lexeme.value != lexeme.source)
            or (lexeme.source not in _PLAIN_SPELLINGS and lexeme.kind not in _PLAIN_KINDS)
            or (lexeme.kind == "CALL" and lexeme.value not in {*PLAIN_FUNCTIONS, *functions})
            or (lexeme.source == "[" and previous.kind != "_IN")
            or (previous.kind in OPERAND_ENDS and lexeme.kind in OPERAND_STARTS)
        ):
            return False
    return True


def _parse(
    lexemes: list[Lexeme], variables: Collection[str], functions: Collection[str] = ()
) -> Fragment:
    from .parsing import parse_lexemes

    def mark_function(lexeme: Lexeme) -> Lexeme:
        is_declared = lexeme.kind in ("CALL", "SEQUENCE") and lexeme.value in functions
        return lexeme._replace(value=USER_PREFIX + lexeme.value) if is_declared else lexeme

    return parse_lexemes(list(map(mark_function, lexemes)), variables)
