"""Routine steps of a written proof that need no saturation: each leaves only goals of level 0."""

from verify.formula.logic import COMPARISONS, relate
from verify.kernel import Sequent
from verify.kernel.atoms import OPAQUE

from ..engine import Derivation, Method, Proof, Search
from ..terms import list_terms
from .propositional import prove_by_propositional_logic
from .rewriting import prove_by_instance

_SIGN_PRESERVING = ("*", "+", "min", "piecewise")


def prove_by_fixed_values(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Substitute `variable == constant`, and any `variable == term` inside an opaque term."""
    conclusion = goal.conclusion
    if conclusion.op not in COMPARISONS:
        return None
    opaque = [x for x in list_terms([conclusion]) if x.op in OPAQUE]
    equations = [
        (left, right)
        for left, right in (fact.args for fact in goal.context.facts if fact.op == "==")
        if left.op == "variable" and left.name in conclusion.variables - right.variables
        if right.value is not None or any(left.name in x.variables for x in opaque)
    ]
    if not equations:
        return None

    def substitute_values() -> Proof | None:
        derivation = Derivation(search, goal, 0)
        is_substituted = all(derivation.apply(["substitute", *pair]) for pair in equations)
        return (
            derivation.close(_solve_routinely(search, derivation.goal)) if is_substituted else None
        )

    return search.cache(("fixed values", goal), substitute_values)


def prove_by_operand_signs(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove `0 <= term` or `0 < term` from the same sign of each operand or branch.

    Without function variables it takes only products and `piecewise`, and leaves the rest.
    """
    conclusion = goal.conclusion
    if conclusion.op not in ("<", "<=") or conclusion.args[0].value != 0:
        return None
    term = conclusion.args[1]
    has_function = any(name.endswith("()") for name in term.variables)
    if term.op not in (_SIGN_PRESERVING if has_function else ("*", "piecewise")):
        return None

    def add_signs() -> Proof | None:
        derivation = Derivation(search, goal, 0)
        for operand in term.args[::2] if term.op == "piecewise" else term.args:
            sign = derivation.goal.with_conclusion(relate(0, conclusion.op, operand))
            if derivation.goal.context.is_evident(sign.conclusion):
                proof: Proof | None = [["evident"]]
            else:
                proof = search.run_methods(_SIGN_METHODS, sign, 0)
            if proof is None:
                return None
            derivation.have(sign.conclusion, proof=proof)
        return derivation.close(_solve_routinely(search, derivation.goal))

    return search.cache(("operand signs", goal), add_signs)


_SIGN_METHODS: list[Method] = [
    prove_by_instance,
    prove_by_operand_signs,
    prove_by_propositional_logic,
]


def _solve_routinely(search: Search, goal: Sequent) -> Proof | None:
    if goal.context.is_evident(goal.conclusion):
        return search.solve(goal, 0)
    return prove_by_propositional_logic(search, goal, 0) or search.solve(goal, 0)
