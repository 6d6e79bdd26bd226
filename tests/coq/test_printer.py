"""The trusted part: a printed formula has, in Coq, the value that the evaluator gives it."""

import random

import pytest
from flint import fmpq

from verify.coq import NotExportableError
from verify.coq.facts import Fact
from verify.coq.files import Theorem, format_comment, format_file, list_library_names
from verify.coq.printer import FUNCTION_NAMES, format_expr, format_name, format_statement
from verify.coq.theorems import export_theorem, limit_export
from verify.exact import lower_bound, precision
from verify.formula import Statement, node, number, substitute, variable
from verify.kernel.arguments import read_expression
from verify.kernel.evaluation import Evaluator
from verify.prover import prove

POINT = {"x": fmpq(-3, 7), "y": fmpq(5, 2)}


def create_random_term(generator, depth):
    if depth == 0:
        return generator.choice([*map(variable, POINT), number(-2), number(fmpq(-3, 5)), number(7)])
    op = generator.choice(["+", "-", "*", "/", "^", "neg"])
    first = create_random_term(generator, depth - 1)
    if op in ("^", "neg"):
        return node(op, first, *[number(generator.choice([-2, 0, 2, 3]))] * (op == "^"))
    return node(op, first, create_random_term(generator, generator.randrange(depth)))


def test_arithmetic_has_the_same_exact_value_in_coq(compile_in_coq):
    generator, equations = random.Random(1), []
    while len(equations) < 60:
        term = create_random_term(generator, 3)
        if (value := substitute(term, POINT).value) is not None:
            equations.append(f"{format_expr(term)} = {value.p} / {value.q}")
    statement = "forall x y, x = -3/7 -> y = 5/2 -> " + " /\\ ".join(equations)
    proof = Fact(statement, "intros ? ? -> ->; repeat apply conj; prove_constant")
    assert compile_in_coq(format_file([Theorem("claim", "", statement, proof)])) is None


# Where Coq's own functions have junk values, or other conventions, these differ from them.
CONSTANTS = [
    *(f"{name}(3/5)" for name in "exp sqrt sin cos tan asin acos atan sinh cosh tanh log".split()),
    *"asinh(3/5); acosh(8/5); abs(-3/5); min(3/5, pi); max(3/5, pi); (3/5)^pi".split(";"),
    *"floor(1); floor(-3/5); ceil(1); ceil(-3/5); piecewise(2, 1 < 0, 3)".split(";"),
    *"sum(k^2, k, -1, 3); sum(k, k, 3, 1); product(k + 1/2, k, 1, 3); product(k, k, 3, 1)".split(
        ";"
    ),
    *"sum((-2)^k, k, -1, 2); sum(0^k, k, 0, 2); 0^(1/2)".split(";"),
]


def test_every_function_has_the_same_value_in_coq(compile_in_coq):
    tested = {term.op for text in CONSTANTS for term in [read_expression(text)]}
    assert tested >= FUNCTION_NAMES.keys() - {"integer"}
    theorems = []
    for index, text in enumerate(CONSTANTS):
        with precision(64):
            value = Evaluator().evaluate(read_expression(text), {})
        low = (value if isinstance(value, fmpq) else lower_bound(value)) * 10**6
        outcome = prove(f"{low.floor() - 1} < 10^6*({text}) < {low.floor() + 2}")
        with limit_export(60):
            theorems.append(export_theorem(f"claim_{index}", outcome))
    assert compile_in_coq(format_file(theorems)) is None


@pytest.mark.parametrize(
    ("claim", "condition"),
    [
        ("1/x >= 0", "x <> 0"),
        ("log(x) <= x", "0 < x"),
        ("sqrt(x) >= 0", "0 <= x"),
        ("x^(-1) >= 0", "x <> 0"),
        ("x^(1/2) >= 0", "0 <= x"),
        ("asin(x) <= 2", "0 <= 1 - x"),
    ],
)
def test_theorem_states_definedness_in_its_conclusion(claim, condition):
    conclusion = format_statement(Statement(claim, {"x": "(-oo, oo)"})).splitlines()[-1]
    assert f"{condition} /\\ " in conclusion


def test_theorem_has_no_hypothesis_but_the_users():
    statement = Statement("x/y*y == x", {"x": "(0, 1]", "y": "1..oo"}, assume=["log(x) < y"])
    assert " ".join(format_statement(statement).split()) == (
        "forall (x : R) (y : R), 0 < x -> x <= 1 -> integer y -> 1 <= y -> ln x < y -> "
        "y <> 0 /\\ x / y * y = x"
    )


def test_variable_names_stay_distinct_and_shadow_nothing():
    reserved = {*list_library_names(), *FUNCTION_NAMES.values(), "R", "PI", "fun", "forall", "if"}
    names = [*reserved, "x", "v_x", "v_R", "_i", "_i_1", "i", "α", "é", "alpha", "x_1", "x1"]
    identifiers = [format_name(name) for name in names]
    assert len(set(identifiers)) == len(names)
    assert reserved.isdisjoint(identifiers)
    assert all(identifier.isascii() for identifier in identifiers)


def test_comment_cannot_be_ended_by_its_text():
    comment = format_comment('a *) Axiom f : False. (* "b (*) \n**))')
    assert (comment.count("(*"), comment.count("*)"), '"' in comment) == (1, 1, False)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [("gamma(x) > 0", "function gamma"), ("sum(x^k, k, 0, oo) > 0", "an infinite sum")],
)
def test_unknown_operation_is_refused_with_its_name(claim, reason):
    with pytest.raises(NotExportableError, match=reason):
        format_statement(Statement(claim, {"x": "(0, 1)"}))
