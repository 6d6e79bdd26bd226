"""Coq proofs of derivatives and of continuity, as terms that follow a formula's structure."""

from functools import partial

from verify.formula import ONE, ZERO, Expr, node, number, variable
from verify.formula.logic import canonicalize
from verify.formula.tree import apply_binder, create_function

from .congruence import convert_fact, substitute_frozen
from .evidence import create_variable_name, prove_evident, require_fact
from .facts import Environment, Fact, call_library
from .identities import prove_equal
from .laws import load_laws
from .printer import NotExportableError, format_expr, get_literal_exponent
from .reasoning import require_frozen

_OPERATION_NAMES = {"+": "sum", "-": "difference", "*": "product", "/": "quotient", "^": "rpow"}


def prove_derivative(
    environment: Environment, term: Expr, name: str, point: Expr, value: Expr
) -> Fact:
    """Return that `term`, as a function of `name`, has the derivative `value` at `point`."""
    builder = _TermBuilder(environment, name, point)
    proof, derivative = builder.differentiate(term)
    arguments = create_function([variable(name)], term), point
    fact = builder.create_fact(call_library("derivable_pt_lim", *arguments, derivative), proof)
    equations = {(derivative, value): prove_equal(environment, derivative, value)}
    return convert_fact(fact, call_library("derivable_pt_lim", *arguments, value), equations)


def prove_continuity(environment: Environment, term: Expr, name: str, point: Expr) -> Fact:
    """Return that `term`, as a function of `name`, is continuous at `point`."""
    builder = _TermBuilder(environment, name, point)
    function = create_function([variable(name)], term)
    return builder.create_fact(
        call_library("continuity_pt", function, point), builder.show_continuous(term)
    )


class _TermBuilder:
    def __init__(self, environment: Environment, name: str, point: Expr) -> None:
        self._environment, self._name, self._point = environment, name, point
        self._premises: dict[Fact, str] = {}
        self._conditions: dict[Expr, str] = {}

    def create_fact(self, proposition: Expr, proof: str) -> Fact:
        return Fact(proposition, f"exact {proof}", list(self._premises))

    def _evaluate(self, term: Expr) -> Expr:
        return substitute_frozen(term, {self._name: self._point})

    def _use(self, fact: Fact) -> str:
        return self._premises.setdefault(fact, f"{{{len(self._premises)}}}")

    def _require(self, left: Expr, op: str, right: Expr) -> str:
        condition = self._evaluate(node(op, left, right))
        if condition not in self._conditions:
            self._conditions[condition] = self._use(require_frozen(self._environment, condition))
        return self._conditions[condition]

    def _differentiate_function(self, term: Expr) -> Fact:
        if (law := load_laws().get(f"derivative_{term.op}")) is None:
            raise NotExportableError(f"the derivative of {term.op} does not export")
        values = {"u": self._evaluate(term.args[0])}
        return law.instantiate(values, partial(require_fact, self._environment))

    def differentiate(self, term: Expr) -> tuple[str, Expr]:
        """Return a Coq proof of the derivative of `term` at the point, and its value."""
        point, exponent = format_expr(self._point, 0), get_literal_exponent(term)
        if self._name not in term.variables:
            return f"(derive_constant {point} {format_expr(term, 0)})", ZERO
        if term.op == "variable":
            return f"(derive_variable {point})", ONE
        base = term.args[0]
        first, a = self.differentiate(base)
        u, v = self._evaluate(base), self._evaluate(term.args[-1])
        if exponent == 0:
            return f"(derive_constant {point} 1)", ZERO
        if exponent is not None and exponent < 0:
            power = node("^", base, number(-exponent))
            proof, slope = self.differentiate(power)
            value = node("/", node("neg", slope), node("^", self._evaluate(power), number(2)))
            return f"(derive_inverse {proof} {self._require(power, '!=', ZERO)})", value
        if exponent is not None:
            slope = node("*", number(exponent), node("^", u, number(exponent - 1)))
            outer = f"(derive_power {exponent} {format_expr(u, 0)})"
            return f"(derive_composition {first} {outer})", node("*", slope, a)
        if term.op not in _OPERATION_NAMES:
            fact = self._differentiate_function(term)
            return f"(derive_composition {first} {self._use(fact)})", node(
                "*", fact.expr.args[2], a
            )
        second, b = self.differentiate(term.args[1])
        match term.op:
            case "*":
                value = node("+", node("*", a, v), node("*", u, b))
            case "/":
                value = node("/", node("-", a, node("*", node("/", u, v), b)), v)
            case "^":
                rate = node("*", v, node("*", node("/", ONE, u), a))
                value = node(
                    "*", self._evaluate(term), node("+", node("*", b, node("log", u)), rate)
                )
            case _:
                value = node(term.op, a, b)
        return (
            f"(derive_{_OPERATION_NAMES[term.op]} {first} {second}{self._require_domain(term)})",
            value,
        )

    def _require_domain(self, term: Expr) -> str:
        if term.op == "/":
            return " " + self._require(term.args[1], "!=", ZERO)
        return " " + self._require(ZERO, "<", term.args[0]) if term.op == "^" else ""

    def _is_root(self, power: Expr) -> bool:
        """Return whether the exponent is positive and fixed, so that the base may be 0."""
        is_positive = canonicalize(node("<", ZERO, power.args[1]))
        is_fixed = self._name not in power.args[1].variables
        return is_fixed and prove_evident(self._environment, is_positive) is not None

    def _show_continuous_aggregate(self, term: Expr) -> str:
        """The bounds of `term` do not depend on the variable."""
        environment, (body, bound, low, high) = self._environment, term.args
        index = variable(create_variable_name(environment, term, self._point))
        instance = canonicalize(apply_binder(term, index))
        termwise = environment.introduce(
            {index.name: 0},
            [node("integer", index), node("<=", low, index), node("<=", index, high)],
            lambda inner: prove_continuity(inner, instance, self._name, self._point),
        )
        facts = [*(require_fact(environment, node("integer", x)) for x in (low, high)), termwise]
        function = create_function([variable(self._name)], create_function([bound], body))
        return (
            f"(continuous_fold _ _ {format_expr(function, 0)} _ _ _ "
            f"(fun f g => @continuous_{term.op} f g _) {' '.join(map(self._use, facts))})"
        )

    def show_continuous(self, term: Expr) -> str:
        """Return a Coq proof that `term` is continuous at the point."""
        if self._name not in term.variables or term.op == "variable":
            return f"(derivative_continuous {self.differentiate(term)[0]})"
        if term.op in ("sum", "product"):
            return self._show_continuous_aggregate(term)
        base, exponent = term.args[0], get_literal_exponent(term)
        first, u = self.show_continuous(base), format_expr(self._evaluate(base), 0)
        if exponent is not None and exponent <= 0:
            return f"(derivative_continuous {self.differentiate(term)[0]})"
        if exponent is not None:
            outer = f"(derivative_continuous (derive_power {exponent} {u}))"
        elif term.op == "sqrt":
            outer = f"(continuity_pt_sqrt {u} {self._require(ZERO, '<=', base)})"
        elif term.op == "abs":
            outer = f"(Rcontinuity_abs {u})"
        elif term.op == "^" and self._is_root(term):
            signs = f"{self._require(ZERO, '<=', base)} {self._require(ZERO, '<', term.args[1])}"
            outer = f"(continuous_root _ _ {signs})"
        elif term.op in _OPERATION_NAMES:
            second = self.show_continuous(term.args[1])
            operands = f"{first} {second}{self._require_domain(term)}"
            return f"(continuous_{_OPERATION_NAMES[term.op]} {operands})"
        else:
            outer = f"(derivative_continuous {self._use(self._differentiate_function(term))})"
        return f"(continuous_composition {first} {outer})"
