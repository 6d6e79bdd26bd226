"""What the documents say about a claim, without a browser."""

import html
import json
import re

import pytest

from verify.report.documents import render_documents


@pytest.fixture
def record(sample_report):
    return json.loads((sample_report.folder / "report.json").read_text())


def extract_text(record, element_id):
    """Return the text of one <article> or <section> of the page."""
    page = render_documents(record)[0]["index.html"]
    element = re.search(rf'(?s)<(article|section)[^>]* id="{element_id}".*?</\1>', page)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", element)).split())


def test_formal_statement_is_shown_and_the_docstring_is_a_description(record):
    record["claims"][0] |= {"formal_statement_latex": "$u = v$", "statement": "Everything holds."}
    assert "Formal statement u=v Description, not checked Everything holds." in extract_text(
        record, "demo:lemma-1"
    )


def test_summary_and_note_show_the_formal_statement_of_a_correction(record):
    record["claims"][2]["formal_statement_latex"] = "$u = v$"
    documents, _ = render_documents(record)
    for name in ("summary.md", "note.tex"):
        assert re.search(r"u = v.*Description, not checked.*The primes from 3", documents[name])


def test_claim_shows_what_is_assumed_and_unchecked(record):
    text = extract_text(record, "demo:theorem-3")
    assert "argued with an added hypothesis" in text
    assert "Assumed. The coin has two sides." in text
    assert f"{record['claims'][-1]['unchecked_steps']} unchecked steps" in text
    assert "¶ written, and not checked by any machine" in text
    assert "✓" not in text
    assert "Rerun with verify audit demo:theorem-3" in text


def test_refuted_claim_links_to_its_correction(record):
    assert "Correction: Lemma 2 (corrected)" in extract_text(record, "demo:lemma-2")


@pytest.mark.parametrize(
    ("authors", "expected"),
    [("Ada", "Written arguments are by Ada."), ("", "written arguments is not stated.")],
)
def test_documents_name_the_author_of_the_arguments(record, authors, expected):
    record["papers"][0]["argument_authors"] = authors
    assert all(expected in text for text in render_documents(record)[0].values())


@pytest.mark.parametrize(
    ("reason", "expected"),
    [
        ("no gamma function", "does not support it: no gamma function."),
        (None, "Neither the export nor Coq was run"),
    ],
)
def test_page_says_what_the_coq_export_supports(record, reason, expected):
    record["claims"][0]["coq"] = {"supported": reason is None, "reason": reason}
    assert expected in extract_text(record, "demo:lemma-1")


def test_monte_carlo_table_has_the_threshold_and_the_overall_result(record):
    step = record["claims"][-1]["steps"][-1]
    text = extract_text(record, "monte-carlo")
    assert "contradicted: none of 1" in text
    assert f"{step['simulation']['tolerance']:.2g} agrees" in text
    step["status"] = "fails"
    assert "contradicted: 1 of 1" in extract_text(record, "monte-carlo")
