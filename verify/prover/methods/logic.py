"""Goals that are connectives, quantifiers or `integer`, and goals with no variables."""

from collections.abc import Iterator
from functools import partial, reduce

from verify.formula import ONE, ZERO, Expr, node, number, variable
from verify.formula.logic import (
    COMPARISONS,
    get_difference,
    is_finite,
    list_conjuncts,
    negate,
    relate,
)
from verify.formula.tree import FALSE, apply_binder, list_nested_subterms
from verify.kernel import Sequent, Step
from verify.kernel.domains import express_domain

from ..engine import Derivation, Proof, Search, try_step
from ..terms import list_comparisons, list_precisions, list_terms, simplify_term, solve_linear

_MAX_QUICK_TERM_COUNT = 100_000
_QUICK_ENUMERATION_COUNT = 8


def prove_by_evaluation(search: Search, goal: Sequent, level: int) -> Proof | None:
    if goal.conclusion.variables or goal.conclusion is FALSE:
        return None
    if level < 3 and any(map(is_too_long, list_terms([goal.conclusion]))):
        return None
    for bits in list_precisions(goal.conclusion)[: 1 + (level > 1)]:
        step = ["evaluate", bits]
        key = ("evaluate", goal.conclusion, bits)
        if search.cache(key, partial(try_step, goal, step)) is not None:
            return [step]
    return None


def is_too_long(term: Expr) -> bool:
    """Return whether `term` is a sum of constant length that bounds decide sooner than adding."""
    ends = [end.value for end in term.args[2:] if end.value is not None]
    return term.op == "sum" and len(ends) == 2 and ends[1] - ends[0] > _MAX_QUICK_TERM_COUNT


def prove_compound(search: Search, goal: Sequent, level: int) -> Proof | None:
    conclusion = goal.conclusion
    match conclusion.op:
        case "and":
            return _prove_conjunction(search, goal, level)
        case "forall":
            return _prove_universal(search, goal, level)
        case "or" if conclusion is not FALSE:
            return _prove_disjunction(search, goal, level)
        case "exists":
            steps = (["witness", value] for value in _propose_witnesses(goal, level))
            return next(filter(None, (search.apply(goal, step, level) for step in steps)), None)
        case "integer":
            return _prove_integer(search, goal, level)
        case "not":
            return search.apply(goal, ["contradiction"], level) if level else None
        case "!=":
            for op in "<>":
                derivation = Derivation(search, goal, level)
                if derivation.have(relate(conclusion.args[0], op, conclusion.args[1])):
                    return derivation.finish(0)
    return None


def prove_by_antisymmetry(search: Search, goal: Sequent, level: int) -> Proof | None:
    if goal.conclusion.op != "==" or goal.conclusion.args[0] is goal.conclusion.args[1]:
        return None
    left, right = goal.conclusion.args
    derivation = Derivation(search, goal, level)
    sides = [relate(left, op, right) for op in ("<=", ">=")]
    if any(search.sampler.is_false(goal.with_conclusion(side)) for side in sides):
        return None
    return derivation.finish(0) if all(map(derivation.have, sides)) else None


def prove_by_contradiction(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Assume the negation of a goal whose negation is the more useful fact."""
    if goal.conclusion.op not in ("!=", "exists"):
        return None
    return search.apply(goal, ["contradiction"], level)


def refute_fact(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Derive `false` by disproving one fact from the others, or from a term with no value."""
    if goal.conclusion is not FALSE:
        return None
    facts = list_comparisons(goal.context)[::-1]
    for term in (x for x in list_terms(facts) if not x.variables):
        if proof := _refute_domain(Derivation(search, goal, level), term):
            return proof
    closed = [x for x in goal.context.facts if not x.variables and x.op not in COMPARISONS]
    for fact in [*closed, *(x for x in facts if x not in search.derived)][: 1 + 2 * level]:
        derivation = Derivation(search, goal, level)
        inner = derivation.branch(negate(fact))
        if (
            fact.op not in ("==", "or", "forall")
            and inner.apply(["forget", fact])
            and (proof := inner.finish())
        ):
            return derivation.close([["have", negate(fact)], *proof, ["evident"]])
    return None


def _refute_domain(derivation: Derivation, term: Expr) -> Proof | None:
    """Derive `false` from a constant that occurs in a fact, and yet has no value."""
    for condition in list_conjuncts(express_domain(term)):
        inner = derivation.branch(negate(condition))
        inner.apply(["forget", *derivation.goal.context.facts])
        proof = None if condition is FALSE else inner.finish()
        if proof is not None:
            derivation.have(negate(condition), proof=proof)
        if (condition is FALSE or proof is not None) and derivation.apply(["defined", term]):
            return derivation.finish(0)
    return None


def _prove_conjunction(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Each conjunct may use those before it. Evident compound ones would only slow the search."""
    parts = try_step(goal, ["and"]) or []
    if any(map(search.sampler.is_false, parts)):
        return None
    proof: Proof = [["and"]]
    unneeded: list[Expr] = []
    for part in parts:
        derivation = Derivation(search, part, level)
        if unneeded and not part.context.is_evident(part.conclusion):
            derivation.apply(["forget", *unneeded])
        if (steps := derivation.finish()) is None:
            return None
        proof += steps
        if steps == [["evident"]] and part.conclusion.op in ("or", "forall", "exists"):
            unneeded += [part.conclusion] * (part.conclusion not in goal.context.facts)
    return proof


def create_forall_step(goal: Sequent) -> Step:
    """Return the step that fixes the variable of `goal`. Equal names let callers share subgoals."""
    stem = "k" if goal.conclusion.args[2].name == ".." else "t"
    return ["forall", goal.context.create_index(goal.conclusion, stem)]


def _prove_universal(search: Search, goal: Sequent, level: int) -> Proof | None:
    span = goal.conclusion.args[2]
    low, high = (end.value for end in span.args)
    count = None if span.name != ".." or low is None or high is None else high - low + 1
    if count is not None and count <= 1:
        return search.apply(goal, ["enumerate"], level)
    proof = search.apply(goal, create_forall_step(goal), level)
    if proof is None and level and count is not None and count <= _QUICK_ENUMERATION_COUNT << level:
        return search.apply(goal, ["enumerate"], level)
    return proof


def _prove_disjunction(search: Search, goal: Sequent, level: int) -> Proof | None:
    # Such a first case is the negated premise of an implication, and rarely what holds.
    is_guarded = goal.conclusion.args[0].op in ("not", "exists")
    if is_guarded and (proof := search.apply(goal, ["or"], 0)):
        return proof
    for effort in dict.fromkeys((0, max(level - 1, 0))):
        for case in goal.conclusion.args:
            derivation = Derivation(search, goal, level)
            if derivation.have(case, effort):
                # What is left is that the earlier cases are defined.
                return derivation.close(_close_disjunction(search, derivation.goal, level))
    if level == 0 and _is_power_domain(goal.conclusion):
        return None  # Each case has failed, and would be tried again after each other case.
    return search.apply(goal, ["or"], level)


def _is_power_domain(disjunction: Expr) -> bool:
    """Return whether `disjunction` starts like the domain of a power with a variable exponent."""
    first, second = disjunction.args[:2]
    return first.op == "<" and second.op == "and" and second.args[0].op == "integer"


def _close_disjunction(search: Search, goal: Sequent, level: int) -> Proof | None:
    derivation = Derivation(search, goal, level)
    while try_step(derivation.goal, ["evident"]) is None:
        if not derivation.apply(["or"]):
            return None
    return derivation.close([["evident"]])


def _prove_integer(search: Search, goal: Sequent, level: int) -> Proof | None:
    term = goal.conclusion.args[0]
    equal = [simplify_term(term, goal.context)]
    for fact in list_comparisons(goal.context):
        if fact.op == "==" and term in fact.args:
            equal.append(fact.args[fact.args[0] is term])
    equal += [
        fact.args[0] for fact in goal.context.facts if fact.op == "integer" and fact.args[0].args
    ]
    if level:
        equal.append(node("floor", term))
    for other in equal:
        is_useful = other is not term and goal.context.is_integer(other)
        if is_useful and (proof := search.apply(goal, ["rewrite", term, other], min(level, 1))):
            return proof
    return None


def _propose_witnesses(goal: Sequent, level: int) -> Iterator[Expr]:
    """Yield the roots of the body's comparisons, the ends of the range, and simple values."""
    conclusion = goal.conclusion
    span, index = conclusion.args[2], variable(goal.context.create_index(conclusion))
    body = apply_binder(conclusion, index)
    comparisons = [term for term in list_nested_subterms(body) if term.op in COMPARISONS]
    comparisons.sort(key=lambda term: term.op != "==" or term not in list_conjuncts(body))
    roots = [x[1] for term in comparisons if (x := solve_linear(get_difference(term), index))]
    free = conclusion.variables | goal.context.variables
    roots = [x for x in (*roots, *filter(is_finite, span.args)) if x.variables <= free]
    if span.name == "..":
        roots = [
            y
            for x in roots
            for y in ([x] if goal.context.is_integer(x) else [node("floor", x), node("ceil", x)])
        ]
    values = [*roots, ONE, ZERO, *(x + step for x in roots for step in (1, -1))]
    if level:
        values += [
            reduce(lambda a, b: node(op, a, b), roots) + step
            for op, step in (("max", 1), ("min", -1))
            if len(roots) > 1
        ]
        values += [(a + b) / 2 for i, a in enumerate(roots) for b in roots[:i] if span.name != ".."]
        values += [variable(name) for name in sorted(free) if not name.endswith("()")]
        values += [
            number(2**exponent) ** sign for exponent in range(1, 2 * level) for sign in (1, -1)
        ]
        values += [number(-(2**exponent)) for exponent in range(level)]
    yield from dict.fromkeys(values)


def is_satisfied(fact: Expr, goal: Sequent) -> bool:
    """Return whether a disjunction adds nothing, because one of its cases is known."""
    facts = goal.context.facts
    if fact.op == "!=":
        return any(relate(fact.args[0], op, fact.args[1]) in facts for op in "<>")
    return any(all(part in facts for part in list_conjuncts(case)) for case in fact.args)


def split_on(search: Search, goal: Sequent, condition: Expr, level: int) -> Proof | None:
    """Prove the goal where the canonical `condition` is true, and where it is false."""
    alternatives = node("or", condition, negate(condition))
    derivation = Derivation(search, goal, level)
    if not derivation.have(alternatives):
        return None
    return derivation.close(search.apply(derivation.goal, ["cases", alternatives], level))
