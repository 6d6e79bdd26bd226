import html
import random
import re
import shutil
import subprocess
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from verify.formula.functions import FUNCTIONS
from verify.formula.statements import Statement
from verify.report.latex_sanitizer import UnsupportedLatexError, sanitize_latex
from verify.report.latex_syntax import MACROS, SIZE_MACROS
from verify.report.mathml import to_mathml
from verify.report.prose import ProseRenderer, escape_latex

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")


def render_text(latex):
    return html.unescape(re.sub("<[^>]*>", "", to_mathml(latex)))


def generate_macro_uses():
    for name in sorted(MACROS - {"left", "right"}):
        arguments = "(" if name in SIZE_MACROS else "=" if name == "not" else "{A}{B}"
        yield rf"\left( x \{name}{arguments} \right)"
    yield r"\begin{cases} 1 & \text{if } x < 0 \\ [x] & \text{a\_b} \\ \end{cases}^2"


def compile_latex(directory, text):
    (directory / "note.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "note"]
    result = subprocess.run(command, cwd=directory, capture_output=True, timeout=120)
    assert result.returncode == 0, result.stdout[-1500:].decode(errors="replace")
    assert (directory / "note.pdf").stat().st_size > 0


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\input{x}", r"\href{a}{b}", r"\def\a{b}", "^^5cinput", "a % b", "a # b", "a & b"),
        *(r"\frac{1}", "{a", "a}", "x^2^3", "x^2'", r"\left( a", r"a \right)", r"\left a \right)"),
        *(r"\begin{cases} a & b & c \end{cases}", r"\begin{cases} a", r"a \\ b", r"\begin{x}"),
        *(r"\text{a_b}", r"\text{<b>}", r"\text", "x_", r"\not x", "`", "中", "{" * 99 + "}" * 99),
    ],
)
def test_unsupported_latex_is_shown_as_text(latex):
    with pytest.raises(UnsupportedLatexError):
        to_mathml(latex)
    prose = ProseRenderer()
    assert html.unescape(prose.render_html(f"${latex}$")) == f"${latex}$"
    assert list(prose.rejected_formulas) == [latex]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a \not= b", "a≠b"),
        (r"a \not< b \not\sim c \not\to d", "a≮b≁c↛d"),
        (r"\mathbb E \mathbb{R} \mathbf{1}", "𝔼ℝ𝟏"),
        (r"\forall x \exists y: \lnot a \land b \lor c \implies d", "∀x∃y:¬a∧b∨c⟹d"),
        (r"\sum_{k=1}^n \prod_j \int_0^1 \lim_{x \to 0} \operatorname{erf}", "∑k=1n∏j∫01limx→0erf"),
        (r"\begin{cases} 1 & x<0 \\ 2 & \text{else} \end{cases}", "{1x<02else"),
        (r"{n \choose k}^2", "(nk)2"),
        ("α ≤ 2", "α≤2"),
        (r"a<b \sim c", "a<b∼c"),
        (r"\binom{n}{k}^2", "(nk)2"),
    ],
)
def test_mathematics_keeps_its_meaning(latex, expected):
    assert render_text(latex) == expected


def test_arguments_are_read_as_tex_reads_them():
    assert sanitize_latex(r"\frac12 x^23 \sqrt\pi") == r"\frac{1}{2} x^{2}3 \sqrt{\pi}"


def test_every_macro_is_typeset():
    assert [latex for latex in generate_macro_uses() if "\\" in render_text(latex)] == []


def test_any_accepted_formula_is_well_formed_mathml():
    generator, accepted_count = random.Random(0), 0
    tokens = [
        *"x2.+=<,([])^_'{}&~ ",
        *generate_macro_uses(),
        r"\left.",
        r"\right|",
        r"\sqrt[",
        r"\ ",
    ]
    tokens += [r"\begin{cases}", r"\end{cases}", r"\\", r"\choose", *"x2{}^_" * 30]
    child_counts = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "mover": 2, "munder": 2}
    child_counts |= {"msubsup": 3, "munderover": 3}
    for _ in range(3000):
        latex = "".join(generator.choices(tokens, k=generator.randint(1, 7)))
        with suppress(UnsupportedLatexError):
            markup = to_mathml(latex).replace("<wbr>", "")
            accepted_count += 1
            for element in ElementTree.fromstring(f"<p>{markup}</p>").iter():
                assert len(element) == child_counts.get(element.tag, len(element)), latex
                assert "\\" not in (element.text or ""), latex
    assert accepted_count > 500


def test_every_function_of_the_formula_language_is_typeset():
    for name, function in FUNCTIONS.items():
        latex = function.latex % (("x",) * function.latex.count("%s"))
        assert "\\" not in render_text(latex), name


@pytest.mark.parametrize(
    "claim",
    [
        "sum(binomial(n, k), k, 0, n) <= product(1 + a(k), k, 1, oo)",
        "integral(exp(-t^2), t, -oo, x) != limit(sin(t)/t, t, 0+)",
        "forall k in 1..n: (exists y in [0, 1]: (y < k and not y == x or integer(x)))",
        "floor(x) <= ceil(x)",
        "x > 0 implies converges(sum(a(k), k, 0, oo))",
        "piecewise(x, x < 0, 1/2) <= step_size + factorial(n)",
        "log(1 + t) == t + O(t^2) as t -> 0",
    ],
)
def test_formal_statement_is_typeset(claim):
    ranges = {"n": "1..oo", "x": "(-oo, oo)", "step_size": "(0, 1]", "a": "0..oo -> [0, oo)"}
    renderer = ProseRenderer()
    page = renderer.render_html(Statement(claim, ranges).format_latex())
    assert (renderer.rejected_formulas, "\\" in page) == ({}, False)


def test_lines_may_break_only_outside_brackets():
    assert to_mathml("f(a + b, c) = -d + e").count("<wbr>") == 2


def test_text_stays_text_in_markdown(sample_report, special_text):
    page = MarkdownIt("js-default", {"html": True}).render(
        (sample_report.folder / "summary.md").read_text(encoding="utf-8")
    )
    assert "<script" not in page
    assert "<img" not in page
    assert f"<strong>What else is affected:</strong> {special_text}</li>" in html.unescape(page)


def test_rejected_formulas_are_reported(sample_report):
    assert r"$\input{x}$ is shown as text: \input is not allowed here." in sample_report.warnings


@needs_latex
def test_note_compiles_with_any_text_and_every_macro(sample_report, tmp_path):
    note = (sample_report.folder / "note.tex").read_text(encoding="utf-8")
    assert "Every prime is odd." in note
    assert "The coin has two sides." in note
    assert r"\input" not in note
    characters = [
        chr(code) for code in [*range(0x500), *range(0x1D00, 0x2300), *range(0x2A00, 0x2B00)]
    ]
    extra = [
        *map(escape_latex, characters),
        *(ProseRenderer().render_latex(f"${x}$") for x in generate_macro_uses()),
    ]
    compile_latex(tmp_path, note.replace(r"\end{document}", "\n".join([*extra, r"\end{document}"])))
