"""Function calls under the names that papers and sympy use."""

from collections.abc import Sequence

from verify.errors import InputError

from .fragments import Fragment, Precedence, build_call, format_operand, join_operands

# Marks a function of the user's, which keeps its name even if that is W or psi.
USER_PREFIX = "the function "
_ALIASES = {
    **{"ln": "log", "Gamma": "gamma", "psi": "digamma", "W": "lambertw", "LambertW": "lambertw"},
    **{"Abs": "abs", "Max": "max", "Min": "min", "ceiling": "ceil", "√": "sqrt"},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"ar{name}": f"a{name}" for name in ("sinh", "cosh", "tanh")},
}
_RELATIONS = {"Eq": "==", "Ne": "!=", "Lt": "<", "Le": "<=", "Gt": ">", "Ge": ">="}
# Each template has the domain of the function that it replaces.
_TEMPLATES = {
    "cot": ("cos({0})/sin({0})", Precedence.PRODUCT),
    "sec": ("1/cos({0})", Precedence.PRODUCT),
    "csc": ("1/sin({0})", Precedence.PRODUCT),
    "coth": ("1/tanh({0})", Precedence.PRODUCT),
    "sech": ("1/cosh({0})", Precedence.PRODUCT),
    "csch": ("1/sinh({0})", Precedence.PRODUCT),
    "cbrt": ("({0})^(1/3)", Precedence.POWER),
    "∛": ("({0})^(1/3)", Precedence.POWER),
    "root": ("({0})^(1/({1}))", Precedence.POWER),
    "Pow": ("({0})^({1})", Precedence.POWER),
    "Rational": ("({0})/({1})", Precedence.PRODUCT),
    "loggamma": ("log(gamma({0}))", Precedence.ATOM),
    "indicator": ("piecewise(1, {0}, 0)", Precedence.ATOM),
    "Not": ("not ({0})", Precedence.NEGATION),
    "Implies": ("({0}) implies ({1})", Precedence.IMPLICATION),
    **{name: (f"{{0}} {sign} {{1}}", Precedence.COMPARISON) for name, sign in _RELATIONS.items()},
}


def translate_call(name: str, arguments: Sequence[Fragment]) -> Fragment:
    """Return the plain form of `name(arguments)`. Raises `InputError` for bad `arguments`."""
    if name.startswith(USER_PREFIX):
        return build_call(name.removeprefix(USER_PREFIX), *arguments)
    if name in _TEMPLATES:
        template, precedence = _TEMPLATES[name]
        expected_count = 2 if "{1}" in template else 1
        if len(arguments) != expected_count:
            raise InputError(f"{name} takes {expected_count} argument(s), got {len(arguments)}")
        return Fragment(template.format(*map(format_operand, arguments)), precedence)
    match name, arguments:
        case "And", _:
            return join_operands(" and ", arguments, Precedence.CONJUNCTION)
        case "Or", _:
            return join_operands(" or ", arguments, Precedence.DISJUNCTION)
        case "polygamma", [Fragment(text="0"), argument]:
            return build_call("digamma", argument)
        case "Sum" | "Product" | "Integral", [body, *limits] if limits:
            for limit in limits:
                body = build_call(name.lower(), body, *_unpack_tuple(name, limit, 3))
            return body
        case "Limit", [body, variable, point, *direction] if len(direction) < 2:
            side = direction[0].text if direction else "+"  # sympy's default
            return build_limit(body, variable, point, side if side in ("+", "-") else "")
        case "limit", [body, variable, point]:
            return build_limit(body, variable, point, "")
        case "Piecewise", _:
            return build_piecewise([_unpack_tuple(name, case, 2) for case in arguments])
    return build_call(_ALIASES.get(name, name), *arguments)


def _unpack_tuple(name: str, fragment: Fragment, length: int) -> tuple[Fragment, ...]:
    if fragment.kind != "list" or len(fragment.parts) != length:
        raise InputError(f"{name} needs a tuple of {length} items, got {fragment.text[:60]!r}")
    return fragment.parts


def format_limit_point(point: Fragment, side: str) -> str:
    """Return `point` as the plain syntax writes it; `side` is "+", "-" or "" for both sides."""
    if point.kind == "one_sided":
        return point.text
    text = format_operand(point)
    return text if text.lstrip("-") == "oo" else text + side


def build_limit(body: Fragment, variable: Fragment, point: Fragment, side: str) -> Fragment:
    return build_call("limit", body, variable, Fragment(format_limit_point(point, side)))


def build_piecewise(cases: Sequence[tuple[Fragment, ...]]) -> Fragment:
    """Return a `piecewise` call for (value, condition) `cases`, undefined where none applies."""
    arguments = [part for case in cases for part in case]
    if arguments[-1].kind == "OTHERWISE":
        return build_call("piecewise", *arguments[:-1])
    return build_call("piecewise", *arguments, Fragment("0/0"))
