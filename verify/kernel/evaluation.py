"""Exact and ball evaluation of terms and propositions with finitely many parts."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from flint import arb, fmpq

from verify.exact import Real, ball, ball_max
from verify.formula import Expr, UndefinedError, check_time, evaluate_step
from verify.formula.logic import is_finite
from verify.formula.tree import MAX_FRACTION_BITS

from .atoms import OPAQUE, list_outer_subterms

_MAX_SUM_BITS = MAX_FRACTION_BITS // 16

Values: TypeAlias = Mapping[str, Real]
_Call: TypeAlias = tuple[Real, ...]


class EvaluationError(ValueError):
    """A value is not known: it is infinite in extent, or a comparison is undecided."""


class _PendingCallError(Exception):
    """A recursion needs its value at other arguments first."""

    def __init__(self, table: dict[_Call, Real], call: _Call) -> None:
        self.table, self.call = table, call


class Evaluator:
    """Evaluates at the working precision. A finite result shows that the term is defined.

    The methods raise `UndefinedError` where a term certainly has no value, and `EvaluationError`
    where they cannot tell.
    """

    max_term_count = 10_000_000
    max_call_depth = 100_000

    def __init__(self) -> None:
        self._tables: dict[str, dict[_Call, Real]] = {}

    def decide(self, proposition: Expr, values: Values) -> bool:
        """Return the truth value of a canonical proposition."""
        args = proposition.args
        match proposition.op:
            case "and" | "or":
                combine = all if proposition.op == "and" else any
                return combine(self.decide(part, values) for part in args)
            case "not":
                return not self.decide(args[0], values)
            case "forall" | "exists" if args[2].name == "..":
                low, high = args[2].args
                indices = self.list_indices(low, high, values)
                combine = all if proposition.op == "forall" else any
                return combine(self.decide(args[0], {**values, args[1].name: k}) for k in indices)
            case "integer":
                value = self.evaluate(args[0], values)
                if isinstance(value, fmpq):
                    return bool(value.q == 1)
                if value.is_integer() or not value.contains_integer():
                    return bool(value.is_integer())
            case "<" | "<=" | "==" | "!=":
                left, right = (self.evaluate(term, values) for term in args)
                return self.compare(left, proposition.op, right)
        raise EvaluationError(f"cannot evaluate {proposition!r:.80}")

    def compare(self, left: Real, op: str, right: Real) -> bool:
        is_less, is_equal, is_greater = left < right, left == right, left > right
        if is_less or is_equal or is_greater:
            return bool({"<": is_less, "<=": not is_greater, "==": is_equal}.get(op, not is_equal))
        raise EvaluationError(f"cannot decide {left} {op} {right} at this precision")

    def evaluate(self, term: Expr, values: Values) -> Real:
        """Return the value of a canonical term, as a fraction or a finite ball."""
        results: dict[Expr, Real] = {}
        self.update_results(results, list_outer_subterms(term), values)
        return results[term]

    def _evaluate_terms(self, binder: Expr, values: Values) -> Iterator[Real]:
        """Yield the body at each index. Subterms without the index are evaluated once."""
        body, index, *ends = binder.args
        subterms = list_outer_subterms(body)
        varying = [term for term in subterms if index.name in term.variables]
        results: dict[Expr, Real] = {}
        point = dict(values)
        for value in self._list_integers(*(self._evaluate_integer(end, values) for end in ends)):
            point[index.name] = value
            self.update_results(results, varying if results else subterms, point)
            yield results[body]

    def update_results(self, results: dict[Expr, Real], terms: list[Expr], values: Values) -> None:
        """Evaluate `terms` in order into `results`, which has the other operands."""
        value: Real
        for subterm in terms:
            if subterm.value is not None:
                value = subterm.value
            elif subterm.op == "variable" and subterm.name in values:
                value = values[subterm.name]
            elif subterm.op in OPAQUE or subterm.op == "variable":
                value = self.evaluate_opaque(subterm, values)
            else:
                value = evaluate_step(subterm, [results[operand] for operand in subterm.operands])
            if isinstance(value, arb) and not value.is_finite():
                raise EvaluationError(f"{subterm!r:.80} has no finite enclosure at this precision")
            results[subterm] = value

    def evaluate_opaque(self, term: Expr, values: Values) -> Real:
        check_time()
        args = term.args
        match term.op:
            case "piecewise":
                return self.evaluate(args[0] if self.decide(args[1], values) else args[2], values)
            case "sum" | "product":
                total: Real = fmpq(term.op == "product")
                for value in self._evaluate_terms(term, values):
                    check_time()
                    total = total + value if term.op == "sum" else total * value
                    if isinstance(total, fmpq) and total.height_bits() > _MAX_SUM_BITS:
                        total = ball(total)
                return total
            case "sup":
                if terms := list(self._evaluate_terms(term, values)):
                    return ball_max(*terms)
            case "recursive":
                return self._evaluate_recursion(term, values)
            case "apply" if term.name in self._tables:
                table, call = self._tables[term.name], self._evaluate_call(args, values)
                if call not in table:
                    raise _PendingCallError(table, call)
                return table[call]
        raise EvaluationError(f"cannot evaluate {term!r:.80}")

    def list_indices(self, low: Expr, high: Expr, values: Values) -> Iterator[fmpq]:
        first, last = (self._evaluate_fraction(end, values) for end in (low, high))
        return self._list_integers(int(first.ceil()), int(last.floor()))

    def _evaluate_fraction(self, term: Expr, values: Values) -> fmpq:
        value = self.evaluate(term, values) if is_finite(term) else None
        if not isinstance(value, fmpq):
            raise EvaluationError(f"{term!r:.80} must be a finite rational number")
        return value

    def _evaluate_integer(self, term: Expr, values: Values) -> int:
        if (value := self._evaluate_fraction(term, values)).q != 1:
            raise UndefinedError(f"the bound {term!r:.80} must be an integer, got {value}")
        return int(value.p)

    def _evaluate_call(self, args: tuple[Expr, ...], values: Values) -> _Call:
        return tuple(self._evaluate_fraction(arg, values) for arg in args)

    def _evaluate_recursion(self, term: Expr, values: Values) -> Real:
        """Fill a table of calls from an explicit stack, so that the depth is not Python's."""
        body, head, *args = term.args
        outer_tables = self._tables
        table: dict[_Call, Real] = {}
        stack = [first := self._evaluate_call(tuple(args), values)]
        self._tables = {**outer_tables, head.name: table}
        try:
            while stack:
                if len(stack) > self.max_call_depth:
                    raise EvaluationError(f"{head} does not terminate within {len(stack):,} calls")
                parameters = {x.name: value for x, value in zip(head.args, stack[-1], strict=True)}
                try:
                    table[stack[-1]] = self.evaluate(body, {**values, **parameters})
                    stack.pop()
                except _PendingCallError as pending:
                    if pending.table is not table:
                        raise
                    stack.append(pending.call)
        finally:
            self._tables = outer_tables
        return table[first]

    def _list_integers(self, first: int, last: int) -> Iterator[fmpq]:
        if last - first >= self.max_term_count:
            raise EvaluationError(
                f"at most {self.max_term_count:,} terms are enumerated, got {first}..{last}"
            )
        return map(fmpq, range(first, last + 1))
