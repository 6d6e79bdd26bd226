"""A normal form: a quotient of polynomials whose atoms are the subterms that are not rational.

It equals the formula wherever the formula is defined. Equal normal forms prove an identity;
different ones prove nothing, since the atoms may satisfy relations that no law here covers.
"""

from collections.abc import Sequence

from flint import fmpq

from .angle_laws import AngleLaws
from .functions import get_function
from .power_laws import HALF, Known, SharedState, UnitChangedError
from .quotients import OutOfAtomsError, Quotient, Ring, TooLargeError
from .special_laws import SpecialFunctionLaws
from .tree import ARITHMETIC, PI, Expr, subterms

_MAX_ATOMS = 256
_MAX_ESTIMATED_ATOMS = 32
# The first pass collects the arguments of these functions, and a second pass relates them.
_TWO_PASS_FUNCTIONS = ("rgamma", "digamma", "polygamma")


def simplify(expr: Expr, known: Known | None = None) -> Expr:
    """The normal form of `expr` as a formula. See `NormalForm` for `known` and the errors."""
    form = NormalForm(expr, known)
    return form.ring.to_expr(form.quotient)


class NormalForm:
    """The normal forms of one or several formulas, in one ring.

    Args:
        exprs: A formula, or a sequence of formulas.
        known: `known(f, strict)` says whether f > 0 (or f >= 0) at the points of interest.

    Attributes:
        quotients: One normal form for each formula. `quotient` is the first.
        ring: Their ring. `ring.atoms` maps the index of a generator to its formula.

    Raises:
        TooLargeError: A size limit is exceeded, or a denominator is identically zero.
    """

    def __init__(self, exprs: Expr | Sequence[Expr], known: Known | None = None) -> None:
        roots = [exprs] if isinstance(exprs, Expr) else list(exprs)
        terms, state = subterms(*roots), SharedState({}, {})
        size = _estimate_atom_count(terms)
        pass_count = 2 if any(term.op in _TWO_PASS_FUNCTIONS for term in terms) else 1
        while pass_count:
            self.ring = Ring(size)
            try:
                results = _Normalizer(self.ring, state, known).normalize_terms(terms)
                pass_count -= 1
            except OutOfAtomsError:
                if size == _MAX_ATOMS:
                    raise TooLargeError(f"the normal form needs more than {size} atoms") from None
                size = min(2 * size, _MAX_ATOMS)
            except UnitChangedError:
                continue
        self.quotients = [results[root] for root in roots]

    @property
    def quotient(self) -> Quotient:
        return self.quotients[0]


def _estimate_atom_count(terms: list[Expr]) -> int:
    """Too few atoms cost a restart, and too many slow down each operation on a monomial."""
    count = 0
    for term in terms:
        if term.op == "^" and term.value is None:
            exponent = term.args[1].value
            count += 3 if exponent is None else exponent.q != 1
        elif term.value is None:
            count += term.op not in ARITHMETIC
    return min(4 + count // 4 * 4, _MAX_ESTIMATED_ATOMS)


class _Normalizer(AngleLaws, SpecialFunctionLaws):
    """Selects the law for each operation."""

    def normalize_terms(self, terms: list[Expr]) -> dict[Expr, Quotient]:
        results: dict[Expr, Quotient] = {}
        for term in terms:
            if term.value is not None:
                results[term] = self.ring.constant(term.value)
            elif term.args:
                results[term] = self._normalize(term, [results[arg] for arg in term.args])
            else:
                results[term] = self.ring.atom(term, term)
        return results

    def _normalize(self, term: Expr, args: list[Quotient]) -> Quotient:
        ring, u, v = self.ring, args[0], args[-1]
        match term.op:
            case "+":
                return ring.add(u, v)
            case "-":
                return ring.subtract(u, v)
            case "*":
                return ring.multiply(u, v)
            case "/":
                return ring.divide(u, v)
            case "neg":
                return ring.scale(u, -1)
            case "^":
                return self._power(term.args[0], u, v)
            case "sqrt":
                return self._root(u, HALF)
            case "exp":
                return self._exp(u)
            case "log":
                return self._log(u)
            case "abs":
                return self._abs(u)
            case "min" | "max":
                distance = ring.scale(self._abs(ring.subtract(u, v)), 1 if term.op == "max" else -1)
                return ring.scale(ring.add(ring.add(u, v), distance), HALF)
            case "floor" | "ceil":
                integer = ring.constant(fmpq(self._get_constant_part(u).floor()))
                return ring.add(integer, self._create_atom(term.op, ring.subtract(u, integer)))
            case "sin" | "cos" | "tan":
                cos, sin = self._cos_and_sin(u)
                return (
                    ring.divide(sin, cos) if term.op == "tan" else sin if term.op == "sin" else cos
                )
            case "sinh" | "cosh" | "tanh":
                return self._hyperbolic(term.op, u)
            case "asinh" | "acosh":
                return self._inverse_hyperbolic(term.op, u)
            case "atan":
                return self._atan(u)
            case "asin":
                return self._asin(u)
            case "acos":
                return ring.subtract(ring.scale(ring.atom(PI, PI), HALF), self._asin(u))
            case "erf":
                return self._erf(u)
            case "erfc":
                return ring.subtract(ring.constant(1), self._erf(u))
            case "gamma":
                self._record_shift(u)
                return self._gamma(u)
            case "rgamma":
                return self._rgamma(u)
            case "digamma" | "polygamma":
                return self._polygamma(u if len(args) == 2 else ring.constant(0), v)
            case "zeta" | "zeta_derivative" if len(args) == 1 or u.value == 0:
                return self._zeta(v)
            case "lambertw":
                return self._lambertw(u)
        get_function(term.op)  # An unknown operation raises.
        return self._create_atom(term.op, *args)
