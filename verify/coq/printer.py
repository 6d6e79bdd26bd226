"""The printer of statements: with library/definitions.v, the only trusted part of an export.

Coq's functions are total (`1 / 0`, `ln (-1)` and `sqrt (-1)` are all 0), so a theorem states
definedness explicitly. Every variable is a real, and an integer one has the hypothesis `integer`.
"""

import re
from functools import lru_cache

from verify.formula import Expr, Statement
from verify.formula.logic import conjoin, express_membership, is_finite, list_conjuncts
from verify.kernel.domains import express_defined

MAX_LITERAL_EXPONENT = 4000  # Coq represents a natural number in unary.
MAX_FORMULA_LENGTH = 400_000

FUNCTION_NAMES = {
    **{name: name for name in "exp sqrt sin cos tan asin acos atan sinh cosh tanh".split()},
    **{name: name for name in "floor ceil piecewise integer".split()},
    **{"log": "ln", "abs": "Rabs", "min": "Rmin", "max": "Rmax", "^": "rpow"},
    **{"asinh": "arcsinh", "acosh": "arccosh", "sum": "finite_sum", "product": "finite_product"},
}
# Coq's token and precedence level. A lower level binds more tightly.
_INFIX = {
    **{"*": ("*", 40), "/": ("/", 40), "+": ("+", 50), "-": ("-", 50)},
    **{"==": ("=", 70), "!=": ("<>", 70)},
    **{relation: (relation, 70) for relation in ("<", "<=", ">", ">=")},
}
_GREEK = "alpha|beta|gamma|delta|eps|epsilon|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|psi"
_SAFE_NAME = re.compile(rf"(?!R)(?:[A-Za-z]|{_GREEK})(?:_?[0-9]+)?")


class NotExportableError(Exception):
    """A statement or a proof step has no translation to Coq. The message is the reason."""


def describe_missing_rule(name: str) -> str:
    """Return the reason for a kernel rule that has no translation."""
    return "it rests on a written step" if name == "hole" else f"the rule {name} has no translation"


def format_name(name: str) -> str:
    """Return a distinct Coq identifier for each `name`, which is no keyword or library name."""
    if _SAFE_NAME.fullmatch(name):
        return name
    if bound := re.fullmatch(r"_i(?:_([0-9]+))?", name):
        return f"i{bound[1] or ''}'"
    return "v_" + re.sub(r"[^A-Za-z0-9_]", lambda match: f"'{ord(match[0]):x}'", name)


def get_literal_exponent(term: Expr) -> int | None:
    """Return the exponent of a power that is printed with Coq's `^`, and otherwise None."""
    value = term.args[1].value if term.op == "^" else None
    is_literal = value is not None and value.q == 1 and abs(value) <= MAX_LITERAL_EXPONENT
    return int(value.p) if value is not None and is_literal else None


def format_expr(expr: Expr, max_level: int = 200) -> str:
    """Return a term or a canonical proposition, in parentheses if its level exceeds `max_level`.

    Raises:
        NotExportableError: It has an operation that Coq's libraries lack, or is too long.
    """
    text, level = _format_node(expr)
    if len(text) > MAX_FORMULA_LENGTH:
        raise NotExportableError(f"a formula has more than {MAX_FORMULA_LENGTH:,} characters")
    return text if level <= max_level else f"({text})"


@lru_cache(maxsize=16384)
def _format_node(expr: Expr) -> tuple[str, int]:
    op, args = expr.op, expr.args
    if op == "number" and (value := expr.value) is not None:
        numerator = str(value.p) if value >= 0 else f"({value.p})"
        return (numerator, 0) if value.q == 1 else (f"{numerator} / {value.q}", 40)
    if op in _INFIX:
        token, level = _INFIX[op]
        return f"{format_expr(args[0], level)} {token} {format_expr(args[1], level - 1)}", level
    if (exponent := get_literal_exponent(expr)) is not None:
        power = f"{format_expr(args[0], 10)} ^ {abs(exponent)}"
        return (power, 30) if exponent >= 0 else (f"(/ {power})", 0)
    match op:
        case "variable":
            return format_name(expr.name), 0
        case "pi":
            return "PI", 0
        case "neg":
            return f"(- {format_expr(args[0], 30)})", 0
        case "not":
            return f"~ {format_expr(args[0], 10)}", 75
        case "and" | "or" if not args:
            return ("True" if op == "and" else "False"), 0
        case "and" | "or":
            token, level = (" /\\ ", 80) if op == "and" else (" \\/ ", 85)
            return token.join(format_expr(arg, 75) for arg in args), level
        case "forall" | "exists":
            parts = [*list_conjuncts(express_membership(args[1], args[2])), args[0]]
            body = (" -> " if op == "forall" else " /\\ ").join(format_expr(x, 75) for x in parts)
            return f"{op} {format_expr(args[1])} : R, {body}", 200
        case "lambda":
            parameters = " ".join(map(format_expr, args[1].args))
            return f"fun {parameters} : R => {format_expr(args[0])}", 200
        case "sum" | "product" if all(map(is_finite, args[2:])):
            bounds = " ".join(format_expr(bound, 0) for bound in args[2:])
            function = f"fun {format_expr(args[1])} : R => {format_expr(args[0])}"
            return f"{FUNCTION_NAMES[op]} {bounds} ({function})", 10
        case "apply":
            head = format_name(expr.name)
        case "library":  # Only proofs have this node, which applies a constant of Coq's library.
            head = expr.name
        case _ if op in FUNCTION_NAMES and op not in ("sum", "product"):
            head = FUNCTION_NAMES[op]
        case _:
            raise NotExportableError(f"{_describe_operation(op)} has no definition in the export")
    return " ".join([head, *(format_expr(arg, 0) for arg in args)]), 10


def _describe_operation(op: str) -> str:
    return {
        **{"sum": "an infinite sum", "product": "an infinite product", "integral": "an integral"},
        **{"limit": "a limit", "asymptotic": "an O-term", "converges": "convergence"},
        **{"recursive": "a recursive function", "sup": "a supremum"},
    }.get(op, f"the function {op}")


def format_implication(arities: dict[str, int], hypotheses: list[str], conclusion: str) -> str:
    """Return that `hypotheses` imply `conclusion` for all variables; a real has arity 0."""
    binders = [f"({format_name(name)} : {'R -> ' * arity}R)" for name, arity in arities.items()]
    prefix = f"forall {' '.join(binders)},\n  " if binders else ""
    return prefix + "".join(f"{hypothesis} ->\n  " for hypothesis in hypotheses) + conclusion


def split_statement(statement: Statement) -> tuple[dict[str, int], list[Expr], Expr]:
    """Return the variables' arities, the hypotheses, and the conclusion of the theorem.

    Each hypothesis follows the conditions for it to be defined, and so does the claim.
    """
    scope = statement.scope
    arities = {name: len(spans) - 1 for name, spans in scope.declarations.items()}
    hypotheses = conjoin(*(x for h in statement.hypotheses for x in (express_defined(h), h)))
    conclusion = conjoin(express_defined(statement.conclusion), statement.conclusion)
    return arities, list(list_conjuncts(hypotheses)), conclusion


def format_statement(statement: Statement, *, is_negated: bool = False) -> str:
    """Return `statement`, or its negation, as a Coq proposition.

    Raises:
        NotExportableError: It has an operation that Coq's libraries lack.
    """
    format_expr(statement.conclusion)  # Its error is clearer than that of its domain.
    arities, hypotheses, conclusion = split_statement(statement)
    premises = [format_expr(hypothesis, 85) for hypothesis in hypotheses]
    text = format_implication(arities, premises, format_expr(conclusion))
    return f"~ ({text})" if is_negated else text


def format_derivative(equation: Statement, name: str) -> str:
    """Return that the right side of `equation` is the derivative of its left side in `name`."""
    arities, hypotheses, _ = split_statement(equation)
    function, value, point = *map(format_expr, equation.conclusion.args), format_name(name)
    parts = [format_expr(x, 75) for x in list_conjuncts(express_defined(equation.conclusion))]
    parts.append(f"derivable_pt_lim (fun {point} : R => {function}) {point} ({value})")
    return format_implication(
        arities, [format_expr(x, 85) for x in hypotheses], " /\\ ".join(parts)
    )
