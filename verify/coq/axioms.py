"""For each kernel axiom that exports, the instances of laws from which its conclusions follow."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from verify.formula import ONE, ZERO, Expr, derivative, node, number, variable
from verify.formula.logic import canonicalize, conjoin, create_range, disjoin, negate, relate
from verify.formula.tree import apply_binder, apply_function, create_function
from verify.kernel import AXIOMS
from verify.kernel.evaluation import Evaluator

from .calculus import prove_continuity, prove_derivative
from .congruence import canonicalize_fact, substitute_frozen
from .evidence import (
    create_variable_name,
    list_bounds,
    require_evident,
    require_fact,
    select_disjunct,
)
from .facts import Environment, Fact, apply_term, conjoin_facts
from .laws import apply_law
from .printer import NotExportableError
from .reasoning import instantiate_universal, require_frozen, rewrite_forwards, select_branch

_COMPARISON_LAWS = {"<": "sum_increasing", "<=": "sum_monotone", "==": "sum_extensionality"}


def _apply(environment: Environment, name: str, **values: Expr) -> Fact:
    return apply_law(name, partial(require_fact, environment), **values)


def _apply_first(environment: Environment, names: list[str], **values: Expr) -> Fact:
    """Return the first of the laws `names` whose premises are evident, or else provable."""
    for prove in (require_evident, require_fact):
        for name in names:
            with suppress(NotExportableError):
                return apply_law(name, partial(prove, environment), **values)
    raise NotExportableError(f"the signs that the law {names[0]} needs are not known")


def _get_parts(aggregate: Expr) -> dict[str, Expr]:
    if aggregate.op not in ("sum", "product"):
        raise NotExportableError("an integral has no definition in the export")
    body, index, low, high = aggregate.args
    return {"f": create_function([index], body), "m": low, "n": high}


def state_branches(environment: Environment, term: Expr) -> Iterator[Fact]:
    if term.op != "piecewise":
        yield from list_bounds(environment, term, uses_bounds=False)
        if term.op in ("abs", "min", "max"):
            yield _apply(
                environment, f"{term.op}_cases", **dict(zip("uv", term.args, strict=False))
            )
        return
    value, condition, otherwise = term.args
    cases = [
        conjoin(condition, relate(term, "==", value)),
        conjoin(negate(condition), relate(term, "==", otherwise)),
    ]

    def prove_case(index: int, inner: Environment) -> Fact:
        equation = select_branch(inner, term, index == 0)
        return select_disjunct(
            disjoin(*cases), index, require_evident(inner.extend(equation), cases[index])
        )

    yield environment.split_cases(condition, partial(prove_case, 0), partial(prove_case, 1))


def add_exponents(
    environment: Environment, base: Expr, first: Expr, second: Expr
) -> Iterator[Fact]:
    names = [f"{prefix}exponent_sum" for prefix in ("", "natural_", "integer_", "nonnegative_")]
    yield _apply_first(environment, names, u=base, v=first, w=second)


def multiply_bases(
    environment: Environment, first: Expr, second: Expr, exponent: Expr
) -> Iterator[Fact]:
    names = ["integer_power_of_product", "power_of_product"]
    yield _apply_first(environment, names, u=first, v=second, w=exponent)


def compare_values(
    environment: Environment, left: Expr, relation: str, right: Expr, direction: int
) -> Iterator[Fact]:
    subject, values = left.op, {"u": left.args[-1], "v": right.args[-1]}
    if left.op == "^" and left.args[0] is right.args[0]:
        subject, values = "exponent", values | {"w": left.args[0]}
    elif left.op == "^":
        subject, values = "base", {"u": left.args[0], "v": right.args[0], "w": left.args[1]}
    prefix = "strict_" * (relation == "<") + "reversed_" * (direction < 0)
    yield _apply(environment, f"{prefix}{subject}_order", **values)


def _compare_sums(environment: Environment, target: Expr, relation: str, other: Expr) -> Fact:
    """Compare `target` with the sum of the function `other` over the same range."""
    parts = _get_parts(target) | {"g": other}
    if ">" in relation:
        parts["f"], parts["g"] = parts["g"], parts["f"]
    return _apply(environment, _COMPARISON_LAWS[relation.replace(">", "<")], **parts)


def compare_termwise(
    environment: Environment, target: Expr, relation: str, *terms: Expr
) -> Iterator[Fact]:
    index = variable(create_variable_name(environment, target, *terms))
    parts, body = _get_parts(target), ZERO
    bounds = {"m": parts["m"], "n": parts["n"]}
    yield _apply(environment, "sum_of_zeros", **bounds)
    for coefficient, part in zip(terms[::2], terms[1::2], strict=True):
        functions = {"f": create_function([index], body), "g": _get_parts(part)["f"]}
        yield _apply(environment, "sum_linear", w=coefficient, **functions, **bounds)
        body = node("+", body, node("*", coefficient, apply_binder(part, index)))
    yield _compare_sums(environment, target, relation, create_function([index], body))


def compare_factors(
    environment: Environment, target: Expr, relation: str, other: Expr
) -> Iterator[Fact]:
    name = "product_monotone" if relation == "<=" else "product_extensionality"
    yield _apply(environment, name, g=_get_parts(other)["f"], **_get_parts(target))


def split_range(environment: Environment, whole: Expr, point: Expr) -> Iterator[Fact]:
    yield _apply(environment, f"{whole.op}_split", **_get_parts(whole), p=point)


def evaluate_empty(environment: Environment, aggregate: Expr) -> Iterator[Fact]:
    yield _apply(environment, f"{aggregate.op}_empty", **_get_parts(aggregate))


def shift_index(
    environment: Environment, aggregate: Expr, sign: int, offset: Expr
) -> Iterator[Fact]:
    name = f"{aggregate.op}_{'shift' if sign > 0 else 'reflect'}"
    yield _apply(environment, name, **_get_parts(aggregate), p=offset)


def peel_term(environment: Environment, aggregate: Expr, side: int) -> Iterator[Fact]:
    name = f"{aggregate.op}_{'last' if side > 0 else 'first'}"
    yield _apply(environment, name, **_get_parts(aggregate))


def write_out_sum(environment: Environment, aggregate: Expr) -> Iterator[Fact]:
    parts = _get_parts(aggregate)
    indices = list(Evaluator().list_indices(parts["m"], parts["n"], {}))
    for index in indices:
        yield _apply(environment, "sum_last", **parts | {"n": number(index)})
    yield _apply(environment, "sum_empty", **parts | ({"n": parts["m"] - 1} if indices else {}))


def telescope_terms(
    environment: Environment, aggregate: Expr, relation: str, function: Expr
) -> Iterator[Fact]:
    parts = _get_parts(aggregate)
    index = variable(create_variable_name(environment, aggregate, function))
    values = (apply_function(function, point) for point in (node("+", index, ONE), index))
    change = create_function([index], node("-" if aggregate.op == "sum" else "/", *values))
    yield _apply(environment, f"{aggregate.op}_telescope", g=function, m=parts["m"], n=parts["n"])
    if aggregate.op == "sum":
        yield _compare_sums(environment, aggregate, relation, change)
    else:
        yield _apply(environment, "product_extensionality", g=change, **parts)


def unroll_terms(environment: Environment, aggregate: Expr, count: int) -> Iterator[Fact]:
    parts = _get_parts(aggregate)
    equation = _apply(environment, f"{aggregate.op}_first", **parts)
    for index in range(1, count + 1):
        parts["m"] = canonicalize(node("+", parts["m"], ONE))
        law = f"{aggregate.op}_{'first' if index < count else 'empty'}"
        equation = rewrite_forwards(equation, _apply(environment, law, **parts))
    yield equation


def halve_exponent(environment: Environment, base: Expr, half: Expr, offset: int) -> Iterator[Fact]:
    even = _apply(environment, "even_power", u=base, v=half)
    if offset == 0:
        yield even
        return
    (whole,) = add_exponents(environment, base, node("*", number(2), half), number(offset))
    yield rewrite_forwards(whole, even)


def compare_end_values(
    environment: Environment, function: Expr, low: Expr, high: Expr
) -> Iterator[Fact]:
    _, smoothness, rising = map(canonicalize, AXIOMS["mean-value"](function, low, high).premises)
    point = variable(create_variable_name(environment, function, low, high, stem="x"))
    term = canonicalize(apply_function(function, point))
    slope = canonicalize(derivative(term, point.name))

    def prove_between(inner: Environment) -> Fact:
        inner = instantiate_universal(_assume_instance(inner, smoothness, point), rising, point)
        value = node("*", ONE, slope)
        sign = require_fact(inner, node("<=", ZERO, slope))
        return conjoin_facts([prove_derivative(inner, term, point.name, point, value), sign])

    premises = [
        require_fact(environment, node("<=", low, high)),
        *(
            prove_continuity(_assume_instance(environment, smoothness, end), term, point.name, end)
            for end in (low, high)
        ),
        environment.introduce(
            {point.name: 0}, [node("<", low, point), node("<", point, high)], prove_between
        ),
    ]
    ends = (substitute_frozen(term, {point.name: end}) for end in (low, high))
    functions = (create_function([point], x) for x in (term, slope))
    yield canonicalize_fact(
        apply_term(node("<=", *ends), "nondecreasing_ends", *functions, low, high, *premises)
    )


def state_intermediate_value(
    environment: Environment, function: Expr, low: Expr, high: Expr
) -> Iterator[Fact]:
    inference = AXIOMS["intermediate-value"](function, low, high)
    point = variable(create_variable_name(environment, function, low, high, stem="x"))
    term = canonicalize(apply_function(function, point))

    def prove_between(inner: Environment) -> Fact:
        inner = _assume_instance(inner, canonicalize(inference.premises[1]), point)
        return prove_continuity(inner, term, point.name, point)

    first, last = (substitute_frozen(term, {point.name: end}) for end in (low, high))
    premises = [
        require_fact(environment, node("<=", low, high)),
        environment.introduce(
            {point.name: 0}, [node("<=", low, point), node("<=", point, high)], prove_between
        ),
        require_frozen(environment, node("<=", first, ZERO)),
        require_frozen(environment, node("<=", ZERO, last)),
    ]
    root = node("exists", node("==", term, ZERO), point, create_range(low, high, "[]"))
    arguments = create_function([point], term), low, high
    yield canonicalize_fact(apply_term(root, "intermediate_value", *arguments, *premises))


def _assume_instance(environment: Environment, domain: Expr, point: Expr) -> Environment:
    """Add the universal `domain` at `point` if it exports. It only shortens later searches."""
    with suppress(NotExportableError):
        if domain.op == "forall":
            return instantiate_universal(environment, domain, point)
    return environment


# By the axiom's name: a function of the environment and of the axiom's arguments.
AXIOM_TRANSLATIONS: dict[str, Callable[..., Iterator[Fact]]] = {
    "branches": state_branches,
    "add-exponents": add_exponents,
    "multiply-bases": multiply_bases,
    "monotone": compare_values,
    "termwise": compare_termwise,
    "factorwise": compare_factors,
    "split-range": split_range,
    "join-ranges": split_range,
    "empty": evaluate_empty,
    "shift": shift_index,
    "write-out": write_out_sum,
    "unroll": unroll_terms,
    "halve-exponent": halve_exponent,
    "mean-value": compare_end_values,
    "intermediate-value": state_intermediate_value,
    "peel": peel_term,
    "telescope": telescope_terms,
}
