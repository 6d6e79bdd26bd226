"""Closed propositions about rationals, with finite sums and ranges, which Coq computes."""

from collections.abc import Iterator

from flint import fmpq

from verify.exact import Real
from verify.formula import Expr, UndefinedError
from verify.kernel.evaluation import EvaluationError, Evaluator, Values

from .facts import Fact
from .printer import get_literal_exponent

_CONSTRUCTORS = {
    **{"+": "QAdd", "-": "QSubtract", "*": "QMultiply", "neg": "QOpposite", "^": "QRealPower"},
    **{"min": "QMin", "max": "QMax", "abs": "QAbs", "floor": "QFloor", "integer": "QIsInteger"},
    **{"<": "QLess", "<=": "QAtMost", "==": "QEqual", "!=": "QUnequal"},
    **{"sum": "QSum", "product": "QProduct", "forall": "QForall", "and": "QAnd", "or": "QOr"},
}
_MAX_TERM_COUNT = 50_000


class _NotRationalError(Exception):
    pass


class _RationalEvaluator(Evaluator):
    """Evaluates only what the Coq program does: exponents and lower ends must be integers."""

    max_term_count = _MAX_TERM_COUNT

    def update_results(self, results: dict[Expr, Real], terms: list[Expr], values: Values) -> None:
        for power in terms:
            if power.op == "^":
                self._require_integer(power.args[1], values)
        super().update_results(results, terms, values)

    def list_indices(self, low: Expr, high: Expr, values: Values) -> Iterator[fmpq]:
        self._require_integer(low, values)
        return super().list_indices(low, high, values)

    def _require_integer(self, term: Expr, values: Values) -> None:
        if not isinstance(value := self.evaluate(term, values), fmpq) or value.q != 1:
            raise _NotRationalError


def prove_by_computation(goal: Expr) -> Fact | None:
    """Return the canonical, closed `goal`, or None unless rational arithmetic shows it."""
    try:
        tree = _reify(goal, [])
        if not _RationalEvaluator().decide(goal, {}):
            return None
    except (_NotRationalError, EvaluationError, UndefinedError):
        return None
    tactic = f"refine (check_proposition_correct {tree} nil _); vm_cast_no_check (eq_refl true)"
    return Fact(goal, tactic, is_closed=True)


def has_rational_syntax(goal: Expr) -> bool:
    """Return whether the Coq program has every operation of the closed `goal`."""
    try:
        _reify(goal, [])
    except _NotRationalError:
        return False
    return True


def _reify(expr: Expr, indices: list[Expr]) -> str:
    """Return the Coq syntax tree whose denotation is convertible to the printed `expr`."""
    op, args = expr.op, expr.args
    if op == "number" and (value := expr.value) is not None:
        numerator = f"(QInteger ({value.p}))"
        return (
            numerator
            if value.q == 1
            else f"(QMultiply {numerator} (QInverse (QInteger {value.q})))"
        )
    if op == "variable" and expr in indices:
        return f"(QVariable {indices.index(expr)})"
    if (exponent := get_literal_exponent(expr)) is not None:
        power = f"(QPower {_reify(args[0], indices)} {abs(exponent)})"
        return power if exponent >= 0 else f"(QInverse {power})"
    if op in ("sum", "product") or (op == "forall" and args[2].name == ".."):
        parts = [_reify(end, indices) for end in (args[2].args if op == "forall" else args[2:])]
        return f"({_CONSTRUCTORS[op]} {' '.join(parts)} {_reify(args[0], [args[1], *indices])})"
    if op not in (*_CONSTRUCTORS, "/", "ceil") or op == "forall" or not args:
        raise _NotRationalError
    parts = [_reify(arg, indices) for arg in args]
    if op == "/":
        return f"(QMultiply {parts[0]} (QInverse {parts[1]}))"
    if op == "ceil":
        return f"(QOpposite (QFloor (QOpposite {parts[0]})))"
    while len(parts) > 2:
        parts[-2:] = [f"({_CONSTRUCTORS[op]} {parts[-2]} {parts[-1]})"]
    return f"({_CONSTRUCTORS[op]} {' '.join(parts)})"
