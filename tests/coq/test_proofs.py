"""Coq accepts the export of each kind of proof, and nothing that is false."""

import re

import pytest

from verify.coq import NotExportableError, export_outcome
from verify.coq.checking import check_sources, group_sources
from verify.coq.facts import Fact
from verify.coq.files import Theorem, format_file, list_library_names
from verify.coq.theorems import export_theorem, limit_export
from verify.prover import prove

REALS = "(-oo, oo)"
CUBE = dict.fromkeys("xyz", "[0, 1]")
CASES = {
    "taylor_model": ("abs(exp(x) - 1 - x - x^2/2) < 1/5000", {"x": "[-1/10, 1/10]"}),
    "contact": ("log(1 + x) <= x", {"x": "(-1, oo)"}),
    "contact_at_infinity": ("pi/2 - 1/x < atan(x)", {"x": "[1, oo)"}),
    "concavity": ("2*x/pi <= sin(x)", {"x": "[0, pi/2]"}),
    "roots": ("sqrt(x*y) <= (x + y)/2", {"x": "[0, oo)", "y": "[0, oo)"}),
    "bernstein": ("x^2*y^2*z^2 - x*y*z + x^2*y/9 + 2 > z^2 + y^2/5", CUBE),
    "branches": ("abs(x + y) <= abs(x) + abs(y)", {"x": REALS, "y": REALS}),
    "identity": (
        "log(x^2*y) + 2^(y + 1) == 2*log(x) + log(y) + 2*2^y",
        dict.fromkeys("xy", "[1, 2]"),
    ),
    "angles": ("sin(3*x) == 3*sin(x) - 4*sin(x)^3", {"x": REALS}),
    "integers": ("floor(x) + floor(y) <= floor(x + y)", {"x": REALS, "y": REALS}),
    "disjunction": ("x == 0 or x/x == 1", {"x": REALS}),
    "existence": ("exists y in (0, oo): y > x", {"x": REALS}),
    "sum": ("sum(1/k^2, k, 1, n) <= 2 - 1/n", {"n": "1..oo"}),
    "product": ("product(1 + 1/k, k, 1, n) == n + 1", {"n": "0..oo"}),
    "induction": ("sum(x^k, k, 0, n)*(1 - x) == 1 - x^(n + 1)", {"n": "0..oo", "x": REALS}),
    "function": ("sum(a(k), k, 1, n) >= 0", {"n": "1..oo", "a": "1..oo -> [0, oo)"}),
    "computation": ("forall n in 1..30: sum((2/3)^k, k, 1, n) < 2", {}),
    "unrolled": ("product(x + k, k, n, n + 1) == (x + n)*(x + n + 1)", {"n": "0..oo", "x": REALS}),
    "parity": ("(-1)^(2*n + 1) == -1", {"n": "0..oo"}),
    "root": ("exists x in [0, 1]: cos(x) == x", {}),
    "root_of_sum": ("exists x in [0, 2]: sum(k^x, k, 1, 20) == 100", {}),
    "rounded_bound": ("ceil(exp(x)) <= 3", {"x": "[0, 1]"}),
    "rounded_branch": ("ceil(exp(x))*x >= 2*x - 1/10", {"x": "[1/10, 1]"}),
    "names": ("R*PI <= R^2 + PI^2 + fun^2 + λ^2", dict.fromkeys(["R", "PI", "fun", "λ"], REALS)),
    "refuted": ("exp(x) >= 1 + x + x^2/2", {"x": REALS}),
    "refuted_sum": ("sum(k^2, k, 1, n) == n^3/3", {"n": "0..oo"}),
    # Each of these is true of Coq's total functions, and is refuted only through definedness.
    "division_by_zero": ("1/x >= 0", {"x": "[0, 1]"}),
    "logarithm_of_negative": ("log(x) <= 0", {"x": "[-1, 1]"}),
    "root_of_negative": ("sqrt(x) >= 0", {"x": "[-1, 1]"}),
    "negative_power_of_zero": ("x^(-1) >= 0", {"x": "[0, 1]"}),
}


def export_each_kind_of_proof():
    theorems = []
    for name, (claim, ranges) in CASES.items():
        outcome = prove(claim, ranges, timeout=60)
        with limit_export(120):
            theorems.append(export_theorem(f"claim_{name}", outcome))
        assert theorems[-1].statement.startswith("~") != bool(outcome), name
    source = format_file(theorems)
    assert not re.search(r"\b(Admitted|admit|Axiom|Parameter|Hypothesis)\b", source)
    return source, [theorem.name for theorem in theorems]


def export_block_under_a_variable_of_the_same_name():
    inner = Fact("forall k : R, k = k", "reflexivity", arities={"k": 0})
    outer = Fact("forall k : R, k = k", "exact ({0} k)", [inner], {"k": 0})
    source = format_file([Theorem("claim", "", "forall k : R, k = k", outer)])
    assert "rename k" in source
    return source, ["claim"]


def export_whole_library():
    uses = Fact("True", f'idtac "{" ".join(list_library_names())}"; exact Logic.I')
    return format_file([Theorem("claim", "", "True", uses)]), ["claim"]


@pytest.mark.usefixtures("check_in_coq")
def test_coq_accepts_each_kind_of_proof_and_the_whole_library():
    # One run loads the libraries, and lists their assumptions, only once.
    sources = [
        export_each_kind_of_proof(),
        export_block_under_a_variable_of_the_same_name(),
        export_whole_library(),
    ]
    assert check_sources(sources, timeout=600) is None


def test_batches_keep_files_with_a_shared_lemma_together():
    first, second = "a" * 3_000_000, "b" * 3_000_000
    sources = [f"{first}\n\n1", f"{second}\n\n2", f"{first}\n\n3", f"{second}\n\n4"]
    assert group_sources(sources) == [[0, 2], [1, 3]]


def test_coq_rejects_the_export_of_a_mutant(check_in_coq):
    source = export_outcome(prove("x*(1 - x) <= 1/4", {"x": "[0, 1]"}))
    assert check_in_coq(source) is None
    assert check_in_coq(source.replace("1 / 4", "1 / 5")).startswith("coqc rejected it")


@pytest.mark.parametrize(
    "source",
    [
        "Theorem claim : False. Admitted.",
        "Axiom classic : False.\n\nTheorem claim : False. exact classic. Qed.",
    ],
)
def test_check_rejects_an_axiom_outside_the_list(check_in_coq, source):
    assert check_in_coq(source).startswith("it depends on the axiom Files.")


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [("erf(x) < 1", [], "function erf"), ("x > 5", ["x > 1", "x < 0"], "verdict is vacuous")],
)
def test_export_gives_a_reason(claim, assume, reason):
    with pytest.raises(NotExportableError, match=reason):
        export_outcome(prove(claim, {"x": REALS}, assume=assume))
