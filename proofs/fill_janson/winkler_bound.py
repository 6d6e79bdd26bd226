"""Lemma 4.4: Winkler's tail bound for unimodal laws.

A law that is unimodal about 0 is an atom at 0, which adds to neither side, and a density that does
not increase away from 0. The proof compares that density with its value at y, so it needs no
representation as a mixture.
"""

from flint import fmpq

from verify import PROVED, Mutant, Proof
from verify.densities import Histogram

from .paper import paper

REALS = "(-oo, oo)"
NONINCREASING = "forall u in (0, oo): forall v in [u, oo): h(v) <= h(u)"
WEIGHT_BELOW, WEIGHT_ABOVE = "forall x in (b, L): w(x) < c", "forall x in (L, oo): c < w(x)"
STEFFENSEN_HYPOTHESES = [
    "integral(w(x), x, a, L) == c*(L - b)",
    "converges(integral(w(x)*h(x), x, a, oo))",
    "converges(integral(h(x), x, b, oo))",
    WEIGHT_BELOW,
    WEIGHT_ABOVE,
]
MOMENT_AND_TAIL = ["M = integral(w(x)*h(x), x, a, oo)", "T = integral(h(x), x, b, oo)"]
REMAINDERS = [
    "A = integral(w(x)*(h(x) - k), x, a, b)",
    "B = integral((c - w(x))*(k - h(x)), x, b, L)",
    "C = integral((w(x) - c)*h(x), x, L, oo)",
]


@paper.claim(
    "Lemma 4.4/steffensen",
    statement="M - c*T == A + B + C",
    ranges=dict.fromkeys("abcLk", REALS) | dict.fromkeys("wh", f"(a, oo) -> {REALS}"),
    assume=["a <= b <= L", *STEFFENSEN_HYPOTHESES[:3]],
    define=[*MOMENT_AND_TAIL, *REMAINDERS],
    mutants=[
        Mutant(
            "without the remainder C",
            statement="M - c*T == A + B",
            witness={"a": 0, "b": 1, "L": 2, "c": 2, "k": 1, "w": "x -> x", "h": "x -> exp(-x)"},
        )
    ],
    expect=PROVED,
)
def prove_steffensen_identity(proof: Proof) -> None:
    r"""The identity behind Steffensen's inequality $c T \le M$. The three remainders are
    nonnegative if $h$ falls through the level $k$ at $b$, and the weight $w$ rises through the
    level $c$ at $L$.
    """
    proof.give_example(a=0, b=0, L=0, k=0, c=1, w=2, h=0)
    proof.define(
        "M1 = integral(w(x)*h(x), x, a, b)",
        "M2 = integral(w(x)*h(x), x, b, L)",
        "M3 = integral(w(x)*h(x), x, L, oo)",
        "T2 = integral(h(x), x, b, L)",
        "T3 = integral(h(x), x, L, oo)",
        "W1 = integral(w(x), x, a, b)",
        "W2 = integral(w(x), x, b, L)",
    )
    for fact in (
        "integral(k, x, b, L) == k*(L - b)",
        "integral(w(x), x, a, L) == W1 + W2",
        "M == M1 + integral(w(x)*h(x), x, b, oo)",
        "integral(w(x)*h(x), x, b, oo) == M2 + M3",
        "T == T2 + T3",
        "A == M1 - k*W1",
        "B == M2 - c*T2 - k*W2 + c*integral(k, x, b, L)",
        "C == M3 - c*T3",
        "W1 + W2 == c*(L - b)",
        "k*(W1 + W2) == k*c*(L - b)",
    ):
        proof.prove_fact(fact)


@paper.claim(
    "Lemma 4.4/one-sided",
    statement="c*T <= M and (c*T == M iff"
    " (forall t in (0, L): h(t) == h(b)) and (forall t in (L, oo): h(t) == 0))",
    ranges={"b": "(0, oo)", "L": "(b, oo)", "c": REALS}
    | {"w": "(0, oo) -> (0, oo)", "h": "(0, oo) -> [0, oo)"},
    assume=[NONINCREASING, *STEFFENSEN_HYPOTHESES],
    define=["a = 0", *MOMENT_AND_TAIL],
    uses=["Lemma 4.4/steffensen"],
    mutants=[
        Mutant(
            "a constant 1% smaller",
            statement="c*T <= 99/100*M",
            witness={"b": 1, "L": 2, "c": 2, "w": "x -> x", "h": "x -> piecewise(1, x < 2, 0)"},
        )
    ],
    expect=PROVED,
)
def prove_one_sided_bound(proof: Proof) -> None:
    r"""Steffensen's inequality and its case of equality, for a nonincreasing density $h$."""
    proof.give_example(b=1, L=2, c=2, w="x -> x", h=0)
    proof.define("k = h(b)", *REMAINDERS)
    proof.apply_lemma("Lemma 4.4/steffensen", a=0, k="k")
    flat, zero = "forall t in (0, L): h(t) == k", "forall t in (L, oo): h(t) == 0"
    with proof.prove_block("A + B + C == 0", assume=[flat, zero]):
        for name in "ABC":
            proof.prove_fact(f"{name} == 0")
    with proof.prove_block("forall x in (0, b): k <= h(x)"):
        proof.apply_fact(NONINCREASING, u="x", v="b")
    with proof.prove_block("forall x in (b, L): h(x) <= k"):
        proof.apply_fact(NONINCREASING, u="b", v="x")
    proof.prove_fact("A >= 0 and B >= 0 and C >= 0")
    with proof.prove_block(zero, assume="C == 0"):
        with proof.assume_case("h(t) > 0"):
            with proof.prove_block("forall x in (L, t): 0 < (w(x) - c)*h(x)"):
                proof.apply_fact(NONINCREASING, u="x", v="t")
                proof.apply_fact(WEIGHT_ABOVE, x="x")
            proof.prove_fact("0 < C")
        proof.apply_fact("forall u in (0, oo): h(u) >= 0", u="t")
    with proof.prove_block(flat, assume=["A == 0", "B == 0"]):
        with proof.assume_case("t <= b"):
            with proof.assume_case("h(t) > k"):
                with proof.prove_block("forall x in (0, t): 0 < w(x)*(h(x) - k)"):
                    proof.apply_fact(NONINCREASING, u="x", v="t")
                    proof.apply_fact("forall u in (0, oo): w(u) > 0", u="x")
                    proof.prove_fact("k < h(x)")
                proof.prove_fact("0 < A")
            proof.apply_fact(NONINCREASING, u="t", v="b")
        with proof.assume_case("h(t) < k"):
            with proof.prove_block("forall x in (t, L): 0 < (c - w(x))*(k - h(x))"):
                proof.apply_fact(NONINCREASING, u="t", v="x")
                proof.apply_fact(WEIGHT_BELOW, x="x")
                proof.prove_fact("h(x) < k")
            proof.prove_fact("0 < B")
        proof.apply_fact(NONINCREASING, u="b", v="t")


@paper.claim(
    "Lemma 4.4/weight",
    statement="integral(abs(x)^r, x, 0, L) == L^r*L/(r + 1)"
    " and (forall x in (-L, L): abs(x)^r < L^r) and (forall x in (L, oo): L^r < abs(x)^r)",
    ranges={"r": "(0, oo)", "L": "(0, oo)"},
    expect=PROVED,
)
def prove_power_weight(proof: Proof) -> None:
    """The weight $|x|^r$ rises through the level $L^r$ at $L$."""
    proof.prove_fact("integral(abs(x)^r, x, 0, L) == L^r*L/(r + 1)")
    with proof.prove_block("forall x in (-L, L): abs(x)^r < L^r", using=[]):
        proof.prove_fact("abs(x) < L")
    with proof.prove_block("forall x in (L, oo): L^r < abs(x)^r", using=[]):
        proof.prove_fact("L < abs(x)")


@paper.claim(
    "Lemma 4.4",
    alias="winkler",
    statement="y^r*T <= c*M and (y^r*T == c*M iff"
    " (forall x in (0, L): f(x) == f(y)) and (forall x in (0, L): f(-x) == f(-y)) and"
    " (forall x in (L, oo): f(x) == 0) and (forall x in (L, oo): f(-x) == 0))",
    ranges={"r": "(0, oo)", "y": "(0, oo)", "f": "(-oo, oo) -> [0, oo)"},
    assume=[
        "forall u in (0, oo): forall v in [u, oo): f(v) <= f(u)",
        "forall u in (0, oo): forall v in [u, oo): f(-v) <= f(-u)",
        "converges(integral(f(x), x, -oo, oo))",
        "converges(integral(abs(x)^r*f(x), x, -oo, oo))",
    ],
    define=[
        "c = (r/(r + 1))^r",
        "L = (r + 1)*y/r",
        "T = integral(f(x), x, -oo, -y) + integral(f(x), x, y, oo)",
        "M = integral(abs(x)^r*f(x), x, -oo, oo)",
    ],
    uses=["Lemma 4.4/one-sided", "Lemma 4.4/weight"],
    mutants=[
        Mutant(
            "a constant 1% smaller",
            statement="y^r*T <= 99/100*c*M",
            witness={"r": 2, "y": 2, "f": "x -> piecewise(1/6, abs(x) < 3, 0)"},
        ),
        Mutant(
            "the bound without unimodality",
            statement="y^r*T <= c*M",
            assume=[],
            witness={"r": 1, "y": 1, "f": "x -> piecewise(1, 1 < x < 2, 0)"},
        ),
    ],
    expect=PROVED,
)
def prove_winkler_bound(proof: Proof) -> None:
    r"""Let $Y$ be unimodal about 0, with the density $f$ beside any atom at 0, and let $r, y > 0$.
    Then $y^r P(|Y| > y) \le (r/(r+1))^r E|Y|^r$, trivially so if the moment is infinite. Equality
    holds exactly when $Y$ is a mixture of an atom at 0 and the uniform laws on $(-L, 0)$ and
    $(0, L)$.
    """
    proof.give_example(r=1, y=1, f=0)
    proof.define("w(x) = abs(x)^r", "left = integral(w(x)*f(x), x, -oo, 0)")
    proof.prove_fact("y < L")
    proof.apply_lemma("Lemma 4.4/weight", L="L")
    proof.prove_fact("integral(w(x), x, 0, L) == L^r*(L - y)")
    proof.prove_fact("forall x in (0, oo): w(x) > 0")
    proof.prove_fact("forall x in (y, L): w(x) < L^r")
    proof.prove_fact("M == left + integral(w(x)*f(x), x, 0, oo)", using=[])
    proof.prove_fact("left == integral(w(x)*f(-x), x, 0, oo)", using=[])
    proof.prove_fact("integral(f(x), x, -oo, -y) == integral(f(-x), x, y, oo)", using=[])
    for point in ("x", "-x"):
        proof.apply_lemma(
            "Lemma 4.4/one-sided", h=f"x -> f({point})", w="x -> w(x)", b="y", c="L^r", L="L"
        )
    proof.prove_fact("c*M - y^r*T == c*(M - L^r*T)")
    proof.prove_fact("L^r*T <= M and y^r*T <= c*M")
    proof.prove_fact("L^r*T == M iff y^r*T == c*M")
    uniform, y = Histogram({0: 1, 1: 1}), fmpq(1, 2)
    proof.note(
        r"The printed proof gives the values of $W$ with equality as $0$ and $\pm (r+1)/r$. A "
        r"factor $y$ is missing; the statement has it.",
        witness={"r": 1, "y": y, "W": 2},
        shown=y * uniform.outside(y) != uniform.moment(1) / 2,
    )
