import json
import re

import pytest

from verify.coq import papers

PAPER = """
@paper.claim("Lemma 1", statement="2*x <= x^2 + 1", ranges={"x": "(-oo, oo)"}, expect=PROVED)
def prove_square(proof):
    "A square is nonnegative."

@paper.claim("Lemma 2", statement="2*exp(t) <= exp(t)^2 + 1", ranges={"t": "[0, oo)"},
             uses=["Lemma 1"], expect=PROVED)
def prove_instance(proof):
    "An instance of Lemma 1."
    proof.apply_lemma("Lemma 1", x="exp(t)")

@paper.claim("Lemma 3", statement="x^2 >= x", ranges={"x": "[0, 2]"}, expect=REFUTED)
def refute_growth(proof):
    "Squaring increases."

@paper.claim("Theorem 4", expect=ARGUED)
def argue_in_prose(proof):
    "A statement *) in prose."
    proof.argue("By the steps below.")
    proof.identity("p/(p + q) + q/(p + q) = 1", p="(0, 1)", q="(0, 1)")
    proof.derivative("x*log(x)", "x", "log(x) + 1", x="(0, oo)")
    proof.inequality("erf(x) < 1", x="[0, 1]")
    proof.instances("Two cases.", lambda n: n > 0, [1, 2])
"""


def run_export(cli, *arguments):
    result = cli("export", "--json", "--jobs", 1, "--coq", *arguments)
    return result.exit_code, json.loads(result.stdout)["theorems"]


def test_export_needs_no_coq_and_says_that_none_ran(cli, write_paper, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    exit_code, entries = run_export(cli, tmp_path / "out", write_paper(PAPER))
    assert exit_code == 0
    assert [(entry["scope"], entry["exported"]) for entry in entries] == [
        *[("claim", True)] * 3,
        ("claim", False),
        *[("step", True)] * 2,
        ("step", False),
    ]
    assert all(entry["supported"] == entry["exported"] for entry in entries)
    assert {entry["checked"] for entry in entries} == {None}
    assert "erf" in entries[-1]["reason"]
    listed = (tmp_path / "out" / "_CoqProject").read_text().splitlines()[2:]
    assert sorted(listed) == sorted(path.name for path in (tmp_path / "out").glob("*.v"))


@pytest.mark.usefixtures("check_in_coq")
def test_check_runs_coq_on_what_exports(cli, write_paper, tmp_path):
    exit_code, entries = run_export(cli, tmp_path / "out", "--check", write_paper(PAPER))
    assert exit_code == 0
    assert all(entry["checked"] is (entry["exported"] or None) for entry in entries)


def test_check_finds_the_rejected_file_of_a_batch(monkeypatch):
    def reject_second(sources, timeout):
        return "rejected" if any(source == "library\n\n1" for source, _ in sources) else None

    monkeypatch.setattr(papers, "check_sources", reject_second)
    entries = [papers.Entry("id", "claim", "", True, exported=True)]
    exports = [papers.ClaimExport(entries, f"{n}.v", f"library\n\n{n}") for n in range(5)]
    checked = [export.entries[0].checked for export in papers.check_exports(exports, 1)]
    assert checked == [True, False, True, True, True]


@pytest.mark.usefixtures("check_in_coq")
def test_check_fails_when_coq_times_out(cli, write_paper, tmp_path):
    arguments = "--check", "--timeout", 0.01, write_paper(PAPER)
    exit_code, entries = run_export(cli, tmp_path / "out", *arguments)
    assert (exit_code, entries[0]["checked"]) == (1, False)
    assert "0.01 s" in entries[0]["reason"]


@pytest.mark.parametrize(("options", "exit_code"), [([], 0), (["--strict"], 1)])
def test_export_names_a_supported_claim_that_times_out(
    cli, write_paper, tmp_path, monkeypatch, options, exit_code
):
    monkeypatch.setattr(papers, "TIMEOUT_SECONDS", 1e-9)
    result = cli("export", "--jobs", 1, "--coq", tmp_path / "out", *options, write_paper(PAPER))
    assert result.exit_code == exit_code
    assert "lemma-2, although it is supported: in a lemma, no proof" in result.stdout


def test_unsupported_rule_of_a_lemma_is_found_without_an_export(cli, write_paper):
    directory = write_paper("""
        @paper.claim("Lemma 2", statement="0 < 1 + x", ranges={"x": "[0, 1]"}, expect=PROVED)
        def prove_by_integral(proof):
            "The statement is printable, and a step of its proof is not."
            proof.prove_fact("integral(t, t, 0, 1) == 1/2")

        @paper.claim("Lemma 3", statement="0 < 2 + x", ranges={"x": "[0, 1]"}, uses=["Lemma 2"],
                     expect=PROVED)
        def prove_by_lemma(proof):
            "It applies Lemma 2."
            proof.apply_lemma("Lemma 2")
    """)
    claim = json.loads(cli("audit", "Lemma 3", directory, "--json").stdout)["claims"][-1]
    assert not claim["coq"]["supported"]
    assert re.fullmatch(r"in a lemma, the rule \S+ has no translation", claim["coq"]["reason"])


@pytest.mark.parametrize(("term", "is_supported"), [("1/n", True), ("abs(sin(n))*0.999", False)])
def test_long_evaluation_is_supported_only_if_it_is_rational(
    cli, write_paper, tmp_path, term, is_supported
):
    directory = write_paper(f"""
        @paper.claim("Lemma 1", statement="forall n in 2..400: {term} != 0.5001", expect=PROVED)
        def prove_each_case(proof):
            "By evaluation."
    """)
    _, (entry,) = run_export(cli, tmp_path / "out", directory)
    assert (entry["supported"], entry["exported"]) == (is_supported, is_supported), entry


def test_check_without_coq_names_the_install_command(cli, write_paper, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = cli("export", "--coq", tmp_path / "out", "--check", write_paper(PAPER))
    assert (result.exit_code, "apt-get install coq" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["_CoqProject", "demo_lemma_3.v"])
def test_export_replaces_no_foreign_file(cli, write_paper, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    result = cli("export", "--jobs", 1, "--coq", tmp_path / "out", write_paper(PAPER))
    assert result.exit_code == 2
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]


def test_file_names_differ_whatever_the_letter_case():
    names = papers._create_file_names(["1 A", "1 a", "1-a"])
    assert list(names.values()) == ["claim_1_a.v", "claim_1_a_1.v", "claim_1_a_2.v"]


def test_audit_says_what_the_export_supports(cli, write_paper):
    directory = write_paper(PAPER)
    text = " ".join(cli("audit", "Lemma 1", directory).stdout.split())
    assert "supports every function and rule of this proof. Neither it nor Coq was run" in text
    (claim,) = json.loads(cli("audit", "Theorem 4", directory, "--json").stdout)["claims"]
    assert (claim["coq"]["supported"], claim["coq"]["supported_step_count"]) == (False, 2)


@pytest.mark.parametrize(
    ("claim", "exit_code", "theorem"),
    [("x^2 <= x", 0, "Theorem claim : forall"), ("x^2 < x", 1, "Theorem claim : ~ (forall")],
)
def test_prove_writes_the_statement_or_its_negation(cli, tmp_path, claim, exit_code, theorem):
    path = tmp_path / "claim.v"
    assert cli("prove", claim, "--for", "x in [0, 1]", "--coq", path).exit_code == exit_code
    assert theorem in path.read_text()


def test_prove_writes_nothing_if_the_claim_does_not_export(cli, tmp_path):
    result = cli("prove", "erf(x) < 1", "--for", "x in [0, 1]", "--coq", tmp_path / "claim.v")
    assert (result.exit_code, list(tmp_path.iterdir())) == (3, [])
    assert "the function erf" in result.stderr


@pytest.mark.parametrize("name", ["my-claim.v", "claim.txt", "1.v"])
def test_prove_refuses_a_name_that_coqc_would(cli, tmp_path, name):
    result = cli("prove", "1 < 2", "--coq", tmp_path / name)
    assert (result.exit_code, name in result.stderr) == (2, True)
