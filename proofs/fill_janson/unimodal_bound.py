"""Theorem 4.5: unimodal targets on the line, and the bound 1/9.

The increment moment J is defined by (1.19), and the correlation by (1.20). Proposition 1.6 and
Corollary 1.7 are the steps from the chain to them. The bound is proved about any centre, which
needs no symmetrisation, and the paper's statements are its special cases.
"""

from flint import fmpq

from verify import PROVED, Highlight, Proof
from verify.metropolis import INFINITE, parse_line_law

from .paper import paper
from .samples import Case, list_unimodal_chains
from .simulation import simulate_case
from .tail_formula import (
    DENSITY,
    INCREMENT,
    INNER_INTEGRAL,
    LAPLACE,
    NORMALISED,
    OVERLAP,
    REALS,
    SYMMETRIC_STEPS,
    express_unimodal,
)
from .uniform_chains import create_bimodal_mutant, create_uniform_mutant
from .unimodal_overlap import ATTAINED_ONCE, MOMENT, SHIFT_TERMS

ANY_DENSITY = [*NORMALISED, SYMMETRIC_STEPS, f"converges({MOMENT})"]
WITH_MEAN = [*ANY_DENSITY, "integral(x*p(x), x, -oo, oo) == m"]
CORRELATION = ["r = 2", INNER_INTEGRAL, f"V = {MOMENT}", f"corr = (2*V - {INCREMENT})/(2*V)"]
SYMMETRIC_TARGET = "forall x in (-oo, oo): p(m - x) == p(m + x)"
SMALLER_CONSTANT = "J < 99/100*(2*r/(r + 1))^r*M"


@paper.claim(
    "Theorem 4.5/any-centre",
    statement="0 < M and J < (2*r/(r + 1))^r*M",
    ranges={"r": "(0, oo)", "p": DENSITY, "phi": DENSITY, "m": REALS, "s": REALS},
    assume=[*ANY_DENSITY, *express_unimodal("s")],
    define=[INNER_INTEGRAL, f"J = {INCREMENT}", f"M = {MOMENT}"],
    uses=["Theorem 4.5/shift", "Theorem 4.5/mean", "Theorem 4.2/half-line"],
    mutants=[
        create_uniform_mutant("a constant 1% smaller", SMALLER_CONSTANT, r=2, m=0, s=0),
        create_bimodal_mutant(ANY_DENSITY, r=2, m=0, s=0),
    ],
    expect=PROVED,
    highlight=Highlight.NEW_RESULT,
)
def prove_bound_about_any_centre(proof: Proof) -> None:
    r"""On the line, let the target density $p$ be unimodal with a mode $s$, and the step density
    symmetric. For $r > 0$ and $X_0 \in L^r$, $E|X_1 - X_0|^r < (2r/(r+1))^r E|X_0 - m|^r$ for every
    real $m$. Theorem 4.5 needs $m$ to be a mode.
    """
    proof.give_example(r=1, m=0, s=0, **LAPLACE)
    with (
        proof.prove_block("0 < M"),
        proof.prove_block(
            "0 < abs(x - m)^r*p(x)", ranges={"x": REALS}, assume=["x != m", "p(x) > 0"]
        ),
    ):
        proof.prove_fact("abs(x - m) > 0")
    proof.define(OVERLAP, *SHIFT_TERMS)
    proof.apply_lemma("Theorem 4.5/shift")
    proof.apply_fact(f"M > 0 implies ({ATTAINED_ONCE})")
    with proof.prove_block("integral(phi(z), z, 0, oo) == 1/2", using=[]):
        proof.prove_fact(
            "integral(phi(z), z, -oo, oo)"
            " == integral(phi(-z), z, 0, oo) + integral(phi(z), z, 0, oo)"
        )
        proof.prove_fact("integral(phi(-z), z, 0, oo) == integral(phi(z), z, 0, oo)")
    proof.apply_lemma("Theorem 4.5/mean", w="z -> w(z)", C="C")
    proof.apply_lemma("Theorem 4.2/half-line")


@paper.claim(
    "Theorem 4.5",
    statement="J < (2*r/(r + 1))^r*M",
    ranges={"r": "(0, oo)", "p": DENSITY, "phi": DENSITY, "m": REALS},
    assume=[*ANY_DENSITY, *express_unimodal("m")],
    define=[INNER_INTEGRAL, f"J = {INCREMENT}", f"M = {MOMENT}"],
    uses=["Theorem 4.5/any-centre"],
    mutants=[create_uniform_mutant("a constant 1% smaller", SMALLER_CONSTANT, r=2, m=0)],
    expect=PROVED,
)
def prove_unimodal_moment_bound(proof: Proof) -> None:
    r"""On the line, let the target density be unimodal with a mode $m$ and the step density
    symmetric. For $r > 0$ and $X_0 \in L^r$, $E|X_1 - X_0|^r < (2r/(r+1))^r E|X_0 - m|^r$.
    """
    proof.give_example(r=1, m=0, **LAPLACE)
    proof.apply_lemma("Theorem 4.5/any-centre", s="m")
    cauchy = parse_line_law("student_t(1)")
    proof.note(
        "The printed proof says that the symmetrised target has mean 0, as Theorem 4.2 assumes. "
        "For $r < 1$ it need have no mean; but Theorem 4.2 does not use one.",
        witness={"target": "Cauchy", "r": "1/2"},
        shown=cauchy.moment(1) == INFINITE and cauchy.moment("1/2") != INFINITE,
    )
    simulate_case(proof, Case(list_unimodal_chains()[0], fmpq(3, 2)))


@paper.claim(
    "Corollary 4.7/any-mean",
    statement="corr > 1/9",
    ranges={"p": DENSITY, "phi": DENSITY, "m": REALS, "s": REALS},
    assume=[*WITH_MEAN, *express_unimodal("s")],
    define=CORRELATION,
    uses=["Theorem 4.5/any-centre"],
    mutants=[
        create_uniform_mutant("a correlation above 0.12", "corr > 0.12", m=0, s=0),
        create_bimodal_mutant(WITH_MEAN, m=0, s=0),
    ],
    expect=PROVED,
    highlight=Highlight.NEW_RESULT,
)
def prove_one_ninth_for_every_unimodal_target(proof: Proof) -> None:
    r"""On the line, $\mathrm{Corr}(X_0, X_1) > 1/9$ for every unimodal target density with finite
    variance $V$ and every symmetric step density. The mean $m$ need not be the mode $s$.
    """
    proof.give_example(m=0, s=0, **LAPLACE)
    proof.apply_lemma("Theorem 4.5/any-centre", r=2)
    simulate_case(proof, Case(list_unimodal_chains()[1], fmpq(2)))


@paper.claim(
    "Corollary 4.7",
    statement="corr > 1/9",
    ranges={"p": DENSITY, "phi": DENSITY, "m": REALS},
    assume=[*WITH_MEAN, *express_unimodal("m")],
    define=CORRELATION,
    uses=["Corollary 4.7/any-mean"],
    mutants=[create_uniform_mutant("a correlation above 0.12", "corr > 0.12", m=0)],
    expect=PROVED,
)
def prove_one_ninth_at_the_mode(proof: Proof) -> None:
    r"""On the line, let the target density be unimodal with finite variance and a mode at its
    mean $m$, and the step density symmetric. Then $\mathrm{Corr}(X_0, X_1) > 1/9$.
    """
    proof.give_example(m=0, **LAPLACE)
    proof.apply_lemma("Corollary 4.7/any-mean", s="m")


@paper.claim(
    "Corollary 4.8",
    alias="one-ninth",
    statement="integral(x*p(x), x, -oo, oo) == m and corr > 1/9",
    ranges={"p": DENSITY, "phi": DENSITY, "m": REALS},
    assume=[*ANY_DENSITY, *express_unimodal("m"), SYMMETRIC_TARGET],
    define=CORRELATION,
    uses=["Corollary 4.7"],
    mutants=[create_uniform_mutant("a correlation above 0.12", "corr > 0.12", m=0)],
    expect=PROVED,
)
def prove_one_ninth_for_symmetric_targets(proof: Proof) -> None:
    r"""On the line, let the target density be symmetric and unimodal about $m$, with finite
    variance, and the step density symmetric. Then $m$ is the mean, and
    $\mathrm{Corr}(X_0, X_1) > 1/9$.
    """
    proof.give_example(m=0, **LAPLACE)
    with proof.prove_block("integral(x*p(x), x, -oo, oo) == m"):
        centred, majorant = (
            "integral((x - m)*p(x), x, -oo, oo)",
            "integral((1 + (x - m)^2)*p(x), x, -oo, oo)",
        )
        proof.prove_fact(f"{majorant} == integral(p(x), x, -oo, oo) + V")
        with proof.prove_block("forall x in (-oo, oo): abs(x - m)*p(x) <= (1 + (x - m)^2)*p(x)"):
            proof.prove_fact("abs(x - m) <= 1 + (x - m)^2")
        proof.prove_fact(f"converges({centred})")
        proof.prove_fact(f"{centred} == integral(-x*p(m - x), x, -oo, oo)")
        proof.prove_fact(f"{centred} == integral(x*p(m + x), x, -oo, oo)")
        proof.prove_fact("integral(-x*p(m - x), x, -oo, oo) == -integral(x*p(m + x), x, -oo, oo)")
        proof.prove_fact(
            f"integral(x*p(x), x, -oo, oo) == {centred} + m*integral(p(x), x, -oo, oo)"
        )
    proof.apply_lemma("Corollary 4.7")
    simulate_case(proof, Case(list_unimodal_chains(symmetric_target=True)[-1], fmpq(2)))
