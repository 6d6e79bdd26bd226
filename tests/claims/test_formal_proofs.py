"""Formal statements and their proofs in steps."""

import json
import pickle

import pytest

from verify import ARGUED, PROVED, REFUTED, InputError, Mutant, Paper, run_mutants
from verify.claims.formal.branches import Branch
from verify.kernel import check_proof, create_goal
from verify.report.results_json import serialize_run

POSITIVE, REALS = "(0, oo)", "(-oo, oo)"
SEQUENCE = "0..oo -> [0, oo)"


def add_claim(paper, name, statement, ranges, steps=None, **options):
    def prove(proof):
        """A description."""
        if steps:
            steps(proof)

    options = {"expect": PROVED, "timeout": 0.5} | options
    paper.claim(name, statement=statement, ranges=ranges, **options)(prove)


def run_claim(statement, ranges, steps=None, paper=None, **options):
    paper = paper or Paper("demo")
    add_claim(paper, "Theorem 9", statement, ranges, steps, **options)
    return paper.run("Theorem 9").results["demo:theorem-9"]


@pytest.fixture
def paper():
    paper = Paper("demo")
    add_claim(paper, "Lemma 1", "log(x) <= x - 1", {"x": POSITIVE})
    add_claim(paper, "Lemma 2", "x <= 1", {"x": POSITIVE}, expect=REFUTED)
    add_claim(paper, "Lemma 3", "x^2 > 0", {"x": POSITIVE}, lambda p: p.argue("So."), expect=ARGUED)
    add_claim(paper, "Lemma 4", "f(0) <= f(0) + f(1)", {"f": SEQUENCE})
    return paper


def test_induction_generalizes_the_facts_before_it():
    def steps(proof):
        bernoulli = proof.prove_fact("1 + (r + 1)*t <= (1 + t)^(r + 1)", ranges={"t": "[0, oo)"})
        proof.apply_fact(bernoulli, t="1/(k + 1)")
        proof.prove_fact("(k + 1)^r <= ((k + 2)^(r + 1) - (k + 1)^(r + 1))/(r + 1)")
        proof.apply_induction("k")

    paper = Paper("demo")
    paper.define_function("S(k, r) = sum(i^r, i, 1, k)", "unused(x) = x")
    ranges = {"k": "1..oo", "r": POSITIVE}
    result = run_claim("S(k, r) < (k + 1)^(r + 1)/(r + 1)", ranges, steps, paper, timeout=10)
    assert (result.verdict, result.unchecked_steps) == ("proved", 0)
    assert result.formal_statement.endswith("where S(k, r) = sum(i^r, i, 1, k)")


def test_induction_reports_a_false_base_case():
    result = run_claim("k == k + 1", {"k": "0..oo"}, lambda proof: proof.apply_induction("k"))
    assert (result.steps[0].status, result.steps[0].witness) == ("fails", {"k": "0"})
    assert result.verdict == "refuted"


def test_induction_keeps_a_hypothesis_about_its_variable_as_a_premise():
    ranges = {"k": "0..oo", "a": SEQUENCE}
    steps = lambda proof: proof.apply_induction("k")  # noqa: E731
    assert run_claim("a(k) <= a(0)", ranges, steps, assume="a(k) <= 5").verdict != "proved"


def test_cases_witnesses_and_definitions():
    def steps(proof):
        proof.define("E(z) = abs(z) + 1")
        proof.obtain_witness("exists d in (0, oo): d > y")
        with proof.assume_case("x > 0 and y > 0"):
            proof.give_witness(c="x + d")
        proof.give_witness(c="E(x) + d")
        proof.split_cases("x < 0 or y < 0")

    result = run_claim("exists c in (0, oo): x + y < c", {"x": REALS, "y": REALS}, steps)
    assert result.verdict == "proved"
    assert result.steps[0].formula == "E(z) == abs(z) + 1"
    assert [step.depth for step in result.steps if step.kind == "witness"] == [0, 1, 0]


@pytest.mark.parametrize(
    "steps",
    [
        lambda proof: proof.prove_fact("x <= 1"),
        lambda proof: proof.split_cases("x <= 1"),
        lambda proof: proof.prove_fact("x <= 1", assume="x <= 1"),
        lambda proof: proof.argue("Clear.", concludes="x <= 1"),
        lambda proof: proof.check("By Python.", True),
        lambda proof: proof.inequality("1 < 2"),
        lambda proof: proof.apply_lemma("Lemma 2"),
    ],
)
def test_no_step_proves_a_false_statement(paper, steps):
    result = run_claim("x <= 1", {"x": POSITIVE}, steps, paper, uses=["Lemma 2"])
    assert result.verdict in ("refuted", "undecided")
    assert result.formal_statement == "x <= 1 for x in (0, oo)"


def test_kernel_replay_catches_a_fault_of_the_bookkeeping(monkeypatch):
    monkeypatch.setattr(Branch, "close", lambda self, proof: [["evident"]])
    result = run_claim("x <= 1", {"x": POSITIVE}, lambda proof: proof.prove_fact("x > -1"))
    assert result.verdict == "undecided"
    assert "kernel rejected" in result.reason


def test_facts_and_variables_end_with_their_block():
    def steps(proof):
        with proof.prove_block("t > 0", ranges={"t": POSITIVE}, assume="x > 5"):
            inner = proof.prove_fact("x > 4")
        proof.prove_fact("x > 3", using=[inner])

    assert "x > 4 is not a fact here" in run_claim("x > 0", {"x": POSITIVE}, steps).error


def test_range_may_call_a_function():
    def steps(proof):
        with proof.prove_block("forall t in (f(0), f(1)): t > 0"):
            proof.prove_fact("f(0) >= 0")

    assert run_claim("f(0) >= 0", {"f": SEQUENCE}, steps).verdict == "proved"


def test_failed_step_shows_its_witness_and_the_available_facts():
    def steps(proof):
        proof.prove_fact("y < x + 1")
        proof.prove_fact("y < x - 1")
        proof.prove_fact("y < x + 2")

    result = run_claim("y < x + 3", {"x": POSITIVE, "y": POSITIVE}, steps, assume="y < x")
    assert [step.status for step in result.steps] == ["holds", "fails", "holds", "undecided"]
    assert result.steps[1].available == ("y < x", "y < x + 1")
    assert set(result.steps[1].witness) == {"x", "y"}
    assert result.verdict == "undecided"


@pytest.mark.parametrize(
    ("name", "values", "verdict"),
    [
        ("Lemma 1", {"x": "y + 1"}, "proved"),
        ("Lemma 1", {"x": "t", "ranges": {"t": REALS}, "assume": "t > y"}, "proved"),
        ("Lemma 1", {"x": "y - 1"}, "undecided"),
        ("Lemma 2", {"x": "y"}, "undecided"),
        ("Lemma 3", {"x": "y"}, "argued"),
        ("Lemma 4", {"f": "n -> y + n"}, "proved"),
        ("Lemma 4", {"f": "n -> y - n"}, "undecided"),
    ],
)
def test_lemma_needs_its_hypotheses_and_its_proof(paper, name, values, verdict):
    steps = lambda proof: proof.apply_lemma(name, **values)  # noqa: E731
    assert run_claim("y > -1", {"y": POSITIVE}, steps, paper, uses=[name]).verdict == verdict


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (lambda proof: proof.apply_lemma("Lemma 4"), "add it to the claim's uses"),
        (lambda proof: proof.apply_lemma("Lemma 1"), "x needs a value"),
        (lambda proof: proof.apply_lemma("Lemma 1", z=1), "no variable z"),
        (lambda proof: proof.apply_lemma("Lemma 1", x=0.5), "float"),
        (lambda proof: proof.prove_fact("z > 0"), "no range is given for z"),
        (lambda proof: proof.prove_fact("y > 0", ranges={"y": REALS}), "already a variable"),
        (lambda proof: proof.apply_induction("y"), "needs a range such as 0..oo"),
        (lambda proof: proof.give_witness(c=1), "does not start with exists c"),
        (lambda proof: proof.give_example(), "needs a constant value"),
    ],
)
def test_misuse_is_reported_with_its_cause(paper, steps, message):
    assert message in run_claim("y > -1", {"y": POSITIVE}, steps, paper, uses=["Lemma 1"]).error


@pytest.mark.parametrize(("formula", "verdict"), [("x^2 > 0", "argued"), ("x > 1", "undecided")])
def test_written_step_is_a_hole_that_the_search_tests(formula, verdict):
    steps = lambda proof: proof.cite("Known.", concludes=formula)  # noqa: E731
    result = run_claim("x > 0", {"x": POSITIVE}, steps)
    assert (result.verdict, result.unchecked_steps) == (verdict, 1)


@pytest.mark.parametrize(
    ("assume", "example", "verdict"),
    [
        ("x > 1 and x < 1", None, "undecided"),
        ("x > 1", {"x": 1}, "undecided"),
        ("x > 1", {"x": 2}, "proved"),
    ],
)
def test_hypotheses_must_be_consistent(assume, example, verdict):
    def steps(proof):
        proof.prove_fact("x > 1/2")
        if example:
            proof.give_example(**example)

    assert run_claim("x > 0", {"x": REALS}, steps, assume=assume).verdict == verdict


def test_confirmed_hypothesis_does_not_confirm_the_others():
    def steps(proof):
        proof.give_example(x=2)

    shared, false = "exp(x) > 7", "exp(x) > 8"
    for assume, verdict in [([shared], "proved"), *[([shared, false], "undecided")] * 2]:
        assert run_claim("x > 0", {"x": REALS}, steps, assume=assume).verdict == verdict


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ({"n": 1, "p": "i -> 2*i"}, "refuted"),
        ({"n": 1, "p": "1"}, "undecided"),
        ({"n": 0, "p": "5"}, "undecided"),
    ],
)
def test_counterexample_must_meet_the_hypotheses_and_break_the_claim(values, verdict):
    steps = lambda proof: proof.give_counterexample(**values)  # noqa: E731
    result = run_claim("sum(p(i), i, 1, n) <= n", {"n": "1..oo", "p": SEQUENCE}, steps)
    assert result.verdict == verdict
    assert result.witness == ({"n": "1", "p(x)": "2*x"} if verdict == "refuted" else None)


def test_counterexample_cannot_rest_on_an_unproved_lemma(paper):
    def steps(proof):
        proof.give_counterexample(y=2)
        proof.apply_lemma("Lemma 2", x="y")

    assert (
        run_claim("y > 0", {"y": POSITIVE}, steps, paper, uses=["Lemma 2"]).verdict == "undecided"
    )


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_python_steps_only_confirm_a_formal_proof(is_confirmed):
    steps = lambda proof: proof.instances("", lambda _: is_confirmed, [1])  # noqa: E731
    result = run_claim("x > 0", {"x": POSITIVE}, steps)
    assert (result.verdict, result.unchecked_steps) == ("proved", 0)
    assert bool(result.problems) is not is_confirmed


def test_prose_claim_takes_statements_of_the_whole_language(paper):
    @paper.claim("Lemma 5", expect=ARGUED, uses=["Lemma 1"])
    def argue(proof):
        """Prose."""
        proof.prove_fact("sum(p(k), k, 0, n) >= 0", ranges={"n": "0..oo", "p": SEQUENCE})
        with proof.prove_block(r"\ln y < y", ranges={"y": POSITIVE}):
            proof.apply_lemma("Lemma 1", x="y")
        proof.argue("So.", concludes="a < b + 1", ranges={"a": REALS, "b": REALS}, assume="a < b")
        proof.instances("", bool, [1])

    result = paper.run("Lemma 5").results["demo:lemma-5"]
    assert (result.verdict, result.formal_statement) == ("argued", None)
    assert [step.kind for step in result.steps[:4]] == "statement statement lemma argument".split()
    assert result.steps[3].statement.endswith("; assuming a < b")


def test_result_keeps_the_kernel_steps(paper):
    steps = lambda proof: proof.apply_lemma("Lemma 1", x="y + 1")  # noqa: E731
    result = run_claim("log(y + 1) <= y", {"y": POSITIVE}, steps, paper, uses=["Lemma 1"])
    (derivation,) = pickle.loads(pickle.dumps(result.derivations))
    theorem = check_proof(create_goal(derivation.statement), derivation.steps)
    assert (theorem.lemmas, theorem.holes) == ((derivation.lemmas["demo:lemma-1"],), ())
    assert json.dumps(serialize_run(paper.run()))


def list_mutants(statement, ranges, **options):
    paper = Paper("demo")
    add_claim(paper, "Lemma 1", statement, ranges, **options)
    return {x.description.partition(":")[0]: x.rejected for x in run_mutants(paper.run().library)}


def test_generated_mutants_are_listed_only_when_refuted():
    mutants = list_mutants("x*y <= y", {"x": "[0, 2]", "y": "[0, oo)"}, assume="x <= 1")
    kinds = ["a changed constant", "a strict inequality", "a wider range", "without x <= 1"]
    assert mutants == dict.fromkeys(kinds, True)
    assert list_mutants("sin(x) < 5", {"x": REALS}) == {"none": False}


def test_authors_mutant_needs_a_confirmed_witness():
    mutants = [
        Mutant("searched", statement="sin(x) < 1/2"),
        Mutant("given", statement="sin(x) < 1/2", witness={"x": 1}),
        Mutant("wrong witness", statement="sin(x) < 1/2", witness={"x": 0}),
        Mutant("true", statement="sin(x) < 2"),
    ]
    expected = {"searched": True, "given": True, "wrong witness": False, "true": False}
    assert list_mutants("sin(x) < 5", {"x": REALS}, mutants=mutants) == expected


def test_declaration_errors(paper):
    with pytest.raises(InputError, match="no statement="):
        paper.claim("Lemma 5", ranges={"x": REALS}, expect=PROVED)
    with pytest.raises(InputError, match="sets factor"):
        add_claim(paper, "Lemma 5", "1 < 2", {}, mutants=[Mutant("", factor=2)])
    paper.define_function("f(x) = x")
    with pytest.raises(InputError, match="f is already defined"):
        paper.define_function("f(x) = 2*x")


def test_notebook_cell_can_be_run_again_and_displays_mathematics():
    paper = Paper("demo")
    cell = (
        "@paper.claim('Lemma 1', statement=r'\\frac{x}{2} < BOUND', ranges={'x': '(0, oo)'},"
        " expect='proved')\n"
        "def prove(proof):\n"
        "    '''Half.'''\n"
        "    proof.prove_fact('x > 0', why='<b>*not* markup</b>')\n"
    )
    for bound in ("0", "x"):
        exec(compile(cell.replace("BOUND", bound), "<cell>", "exec"), {"paper": paper})
    run = paper.run()
    assert run.ok
    assert r"$\frac{x}{2} \lt  x$" in paper._repr_markdown_()
    assert run._repr_markdown_().startswith("**Lemma 1: proved.**")
    assert r"&lt;b&gt;\*not\* markup" in run.results["demo:lemma-1"]._repr_markdown_()
