"""Signs that interval arithmetic misses but a proof can show, such as that of sin on (0, pi)."""

from collections.abc import Sequence

from verify.formula import PI, Expr, TooLargeError, node, subterms, variable
from verify.formula.logic import canonicalize, conjoin, relate
from verify.kernel import Context, Sequent
from verify.kernel.atoms import normalize_terms

from ..engine import Derivation, Proof, Search
from ..sampling import decide_at
from ..terms import simplify_term
from .linear import prove_by_normal_form

_SIGN_SENSITIVE = ("^", "sqrt", "log", "abs")


def _get_sampled_context(search: Search, goal: Sequent) -> Context:
    """Return the elementary facts, extended so that each variable of the goal is sampled."""

    def keep_elementary() -> Context:
        facts = (x for x in goal.context.facts if all(arg.is_elementary for arg in x.args))
        # Balls cannot confirm a fact such as pi == pi, which would leave no sample point.
        return goal.context.replace_facts(
            x for x in facts if x.variables and (x.op != "==" or x.args[0] is not x.args[1])
        )

    context = search.cache(("elementary facts", goal.context), keep_elementary)
    names = sorted(x for x in goal.conclusion.variables - context.variables if "()" not in x)
    return context.extend(conjoin(*(node("==", x, x) for x in map(variable, names))))


def seems_false(search: Search, goal: Sequent) -> bool:
    """Test a goal at sample points, on the guess that only the elementary facts bear on it."""
    return search.sampler.is_false(Sequent(_get_sampled_context(search, goal), goal.conclusion))


def seems_true(search: Search, goal: Sequent) -> bool:
    """Return whether there are sample points, and an elementary comparison holds at each."""
    if not all(side.is_elementary for side in goal.conclusion.args):
        return False
    points = search.sampler.list_points(_get_sampled_context(search, goal))
    return bool(points) and all(decide_at(goal.conclusion, x) for x in points)


def propose_signs(search: Search, context: Context, terms: Sequence[Expr]) -> list[Expr]:
    """Return the signs, true at sample points, that would simplify the normal form of `terms`."""
    signs: dict[Expr, None] = {}

    def guess_sign(term: Expr, strict: bool) -> bool:
        if context.is_positive(term, strict):
            return True
        if any("$" in name for name in term.variables):
            return False
        for op in ("<",) if strict else ("<", "<="):
            if seems_true(search, Sequent(context, sign := canonicalize(relate(0, op, term)))):
                signs[sign] = None
                return True
        return False

    try:
        normalize_terms(terms, guess_sign)
    except TooLargeError:
        return []
    return list(signs)


def _reduce_angles(derivation: Derivation) -> Proof | None:
    """Take the multiples of pi/2 out of the angle, in a goal on the sign of one function call."""
    call = derivation.goal.conclusion.args[derivation.goal.conclusion.op == "<"]
    if call.op not in ("sin", "cos", "tan") or PI not in subterms(call):
        return None
    reduced = simplify_term(call)
    is_reduced = PI not in subterms(reduced) and derivation.apply(["rewrite", call, reduced])
    return derivation.finish() if is_reduced else None


def prove_by_signs(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove the signs that an identity needs, or the case of a disjunction that always holds."""
    conclusion, derivation = goal.conclusion, Derivation(search, goal, level)
    if not level or not conclusion.variables:
        return None
    first = conclusion.args[0]
    if conclusion.op == "or" and first.op == "<" and first.args[0].value == 0:
        signs = [x for x in conclusion.args if x.op == "<"]
        cases = (x for x in signs if seems_true(search, goal.with_conclusion(x)))
        return derivation.finish(0) if any(map(derivation.have, cases)) else None
    if conclusion.op in ("<", "!=") and conclusion.args[conclusion.op == "!="].value == 0:
        if conclusion.op == "!=" and first.op == "sqrt":
            return derivation.finish(0) if derivation.have(relate(0, "<", first.args[0])) else None
        return _reduce_angles(derivation)
    if conclusion.op != "==" or not all(side.is_elementary for side in conclusion.args):
        return None
    if not any(x.op in _SIGN_SENSITIVE for x in subterms(conclusion)):
        return None
    signs = propose_signs(search, goal.context, conclusion.args)
    known = goal.context.extend(conjoin(*signs)).is_positive
    if not signs or normalize_terms([node("-", *conclusion.args)], known)[0].quotient.value != 0:
        return None
    for sign in signs:
        if not derivation.have(sign):
            derivation.have(node("<=", *sign.args))
    return derivation.close(prove_by_normal_form(search, derivation.goal, level))
