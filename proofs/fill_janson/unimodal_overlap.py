"""The lemmas behind Theorem 4.5: the overlap of a unimodal density and its shift.

The overlap at the shift z is at most the mass outside any interval of length z. Steffensen's
inequality bounds the tail on each side of the mode, if the interval is placed to suit it.
"""

from verify import PROVED, Mutant, Proof

from .paper import paper
from .tail_formula import DENSITY, INTEGRABLE, OVERLAP, REALS, express_unimodal
from .winkler_bound import MOMENT_AND_TAIL, REMAINDERS

FALLING = "forall u in (a, L): forall v in [u, L]: h(v) <= h(u)"
MOMENT = "integral(abs(x - m)^r*p(x), x, -oo, oo)"
SHIFT_TERMS = ["C = (2*r/(r + 1))^r*M", "w(z) = z^r*Q(z)"]
ATTAINED_ONCE = "forall u in (0, oo): forall v in (u, oo): w(u) < C or w(v) < C"
# An extremal target for r = 1 and the shift 2.
BOX = "x -> piecewise(1, abs(x) < 2, 0)"
OUTER_MASS = "Z(t) = integral(p(m + x), x, t, oo) + integral(p(m - x), x, t, oo)"


@paper.claim(
    "Theorem 4.5/one-sided",
    statement="c*T <= M and (c*T == M implies integral(h(x), x, L, oo) == 0"
    " and (T > 0 implies integral(h(x), x, K, oo) > 0))",
    ranges={"L": REALS, "a": "(-oo, L]", "K": "(-oo, L)", "b": REALS, "c": "(0, oo)"}
    | {"w": DENSITY, "h": DENSITY},
    assume=[
        FALLING,
        "integral(w(x), x, a, L) == c*(L - b)",
        "converges(integral(w(x)*h(x), x, a, oo))",
        "converges(integral(h(x), x, -oo, oo))",
        "forall x in (a, L): w(x) < c",
        "forall x in (L, oo): c < w(x)",
    ],
    define=MOMENT_AND_TAIL,
    uses=["Lemma 4.4/steffensen"],
    mutants=[
        Mutant(
            "a constant 1% smaller",
            statement="c*T <= 99/100*M",
            witness={"L": 2, "a": 0, "K": 1, "b": 1, "c": 2, "w": "x -> abs(x)", "h": BOX},
        )
    ],
    expect=PROVED,
)
def prove_bound_beside_mode(proof: Proof) -> None:
    """Steffensen's inequality for a density that falls on $(a, L]$. With equality, its support
    ends at $L$.
    """
    proof.give_example(L=0, a=0, K=-1, b=0, c=1, w=2, h=0)
    proof.define("k = h(b)", *REMAINDERS, "W = integral(w(x), x, a, L)")
    with proof.prove_block("a <= b <= L and (a < L implies a < b)"):
        proof.prove_fact("integral(c, x, a, L) == c*(L - a)")
        proof.prove_fact("0 <= W")
        proof.prove_fact("W <= integral(c, x, a, L)")
        proof.prove_fact("a < L implies W < integral(c, x, a, L)")
    proof.prove_fact("converges(integral(h(x), x, b, oo))")
    proof.apply_lemma("Lemma 4.4/steffensen", k="k")
    with proof.prove_block("forall x in (a, b): k <= h(x)"):
        proof.apply_fact(FALLING, u="x", v="b")
    with proof.prove_block("forall x in (b, L): h(x) <= k"):
        proof.apply_fact(FALLING, u="b", v="x")
    proof.prove_fact("A >= 0 and B >= 0 and C >= 0")
    proof.split_cases("c*T < M")
    with proof.prove_block("integral(h(x), x, L, oo) == 0"):
        with proof.assume_case("integral(h(x), x, L, oo) > 0"):
            proof.prove_fact("0 < C")
        proof.prove_fact("integral(h(x), x, L, oo) >= 0")
    proof.split_cases("T <= 0")
    with proof.assume_case("K <= b"):
        proof.prove_fact("T <= integral(h(x), x, K, oo)")
    proof.prove_fact("T == integral(h(x), x, b, L) + integral(h(x), x, L, oo)")
    with proof.assume_case("k <= 0"):
        proof.prove_fact("integral(h(x), x, b, L) <= 0")
    with proof.prove_block("forall t in (K, L): 0 < h(t)"), proof.assume_case("h(t) <= 0"):
        with proof.prove_block("forall x in (t, L): 0 < (c - w(x))*(k - h(x))"):
            proof.apply_fact(FALLING, u="t", v="x")
            proof.apply_fact("forall x in (a, L): w(x) < c", x="x")
            proof.prove_fact("h(x) < k")
        proof.prove_fact("0 < B")
    proof.prove_fact("0 < integral(h(x), x, K, oo)")


@paper.claim(
    "Theorem 4.5/mean",
    statement="converges(integral(phi(z)*w(z), z, 0, oo))"
    " and integral(phi(z)*w(z), z, 0, oo) < C*integral(phi(z), z, 0, oo)",
    ranges={"phi": "(0, oo) -> [0, oo)", "w": "(0, oo) -> [0, oo)", "C": REALS},
    assume=[
        "integral(phi(z), z, 0, oo) > 0",
        "forall z in (0, oo): w(z) <= C",
        ATTAINED_ONCE,
    ],
    mutants=[
        Mutant(
            "a bound that may be attained everywhere",
            assume=["integral(phi(z), z, 0, oo) > 0", "forall z in (0, oo): w(z) <= C"],
            witness={"phi": "z -> exp(-z)", "w": 1, "C": 1},
        )
    ],
    expect=PROVED,
)
def prove_mean_bound(proof: Proof) -> None:
    """A function that attains its bound at one point at most has a smaller mean."""
    proof.give_example(phi="z -> exp(-z)", w=0, C=1)
    with proof.prove_block(
        "exists t in (0, oo): forall z in (0, oo): z != t implies w(z) < C"
    ) as exception:
        with proof.assume_case("forall s in (0, oo): w(s) < C"):
            proof.give_witness(t=1)
        proof.obtain_witness("exists s in (0, oo): w(s) >= C")
        proof.give_witness(t="s")
        with proof.prove_block("forall z in (0, oo): z != s implies w(z) < C"):
            with proof.assume_case("z < s"):
                proof.apply_fact(ATTAINED_ONCE, u="z", v="s")
            proof.apply_fact(ATTAINED_ONCE, u="s", v="z")
    proof.prove_fact("integral(C*phi(z), z, 0, oo) == C*integral(phi(z), z, 0, oo)")
    proof.prove_fact("converges(integral(phi(z)*w(z), z, 0, oo))")
    proof.define("gap = integral(phi(z)*(C - w(z)), z, 0, oo)")
    proof.prove_fact("gap == C*integral(phi(z), z, 0, oo) - integral(phi(z)*w(z), z, 0, oo)")
    exception = proof.obtain_witness(exception)
    with proof.prove_block(
        "0 < phi(z)*(C - w(z))", ranges={"z": "(0, oo)"}, assume=["z != t", "phi(z) > 0"]
    ):
        proof.apply_fact(exception, z="z")
    proof.prove_fact("0 < gap")


@paper.claim(
    "Theorem 4.5/window",
    statement="0 <= Q(z) <= integral(p(m + x), x, b, oo) + integral(p(m - x), x, z - b, oo)",
    ranges={"p": DENSITY} | dict.fromkeys("zmb", REALS),
    assume=INTEGRABLE,
    define=[OVERLAP],
    mutants=[
        Mutant(
            "an interval 1% longer",
            statement="Q(z) <= integral(p(m + x), x, b, oo)"
            " + integral(p(m - x), x, 1.01*z - b, oo)",
            witness={"p": BOX, "z": 2, "m": 0, "b": 1},
        )
    ],
    expect=PROVED,
)
def prove_window_bound(proof: Proof) -> None:
    """The overlap at the shift $z$ is at most the mass outside any interval of length $z$."""
    proof.give_example(p=0, z=0, m=0, b=0)
    proof.define("g(x) = min(p(x), p(x - z))")
    proof.prove_fact("converges(integral(g(x), x, -oo, oo))")
    proof.prove_fact("0 <= Q(z)")
    proof.prove_fact("Q(z) == integral(g(x), x, -oo, m + b) + integral(g(x), x, m + b, oo)")
    for span, point, tail in (
        ("m + b, oo", "x", "integral(p(m + x), x, b, oo)"),
        ("-oo, m + b", "x - z", "integral(p(m - x), x, z - b, oo)"),
    ):
        proof.prove_fact(f"integral(p({point}), x, {span}) == {tail}", using=[])
        proof.prove_fact(f"integral(g(x), x, {span}) <= integral(p({point}), x, {span})", using=[])


@paper.claim(
    "Theorem 4.5/overlap",
    statement="0 <= Q(z) and c*Q(z) <= M"
    " and (0 < M and M == c*Q(z) implies Z(L) == 0 and Z(K) > 0)",
    ranges={"L": "(0, oo)", "K": "(-oo, L)", "c": "(0, oo)", "p": DENSITY, "w": DENSITY}
    | dict.fromkeys("msz", REALS),
    assume=[
        *express_unimodal("s"),
        INTEGRABLE,
        "converges(integral(w(x - m)*p(x), x, -oo, oo))",
        "forall x in (-oo, oo): w(-x) == w(x)",
        "2*integral(w(x), x, 0, L) == c*(2*L - z)",
        "forall x in (-L, L): w(x) < c",
        "forall x in (L, oo): c < w(x)",
    ],
    define=[OVERLAP, "M = integral(w(x - m)*p(x), x, -oo, oo)", OUTER_MASS],
    uses=["Theorem 4.5/window", "Theorem 4.5/one-sided"],
    mutants=[
        Mutant(
            "a constant 1% smaller",
            statement="c*Q(z) <= 99/100*M",
            witness={"L": 2, "K": 1, "c": 2, "m": 0, "s": 0, "z": 2, "w": "x -> abs(x)", "p": BOX},
        )
    ],
    expect=PROVED,
)
def prove_overlap_bound(proof: Proof) -> None:
    r"""(4.18) about any centre $m$, for an even weight $w$. With equality, the mass $Z(t)$ beyond
    the distance $t$ from $m$ ends at $t = L$.
    """
    proof.give_example(L=1, K=0, c=1, m=0, s=0, z="4/3", p=0, w="x -> x^2")
    with proof.prove_block(
        "exists a in [-L, L]: (a < L implies s <= m + a) and (-L < a implies m + a <= s)"
    ) as clamped:
        proof.give_witness(a="max(-L, min(s - m, L))")
    proof.obtain_witness(clamped, why="the mode, moved into the interval")
    proof.define("right = integral(w(x), x, a, L)", "left = integral(w(x), x, -a, L)")
    with proof.prove_block("left + right == c*(2*L - z)"):
        proof.prove_fact("integral(w(-x), x, 0, L) == integral(w(x), x, 0, L)")
        proof.prove_fact("integral(w(x), x, -L, 0) == integral(w(-x), x, 0, L)")
        proof.prove_fact("converges(integral(w(x), x, -L, L))")
        proof.prove_fact(
            "integral(w(x), x, -L, L) == integral(w(x), x, -L, 0) + integral(w(x), x, 0, L)"
        )
        proof.prove_fact("integral(w(x), x, -L, L) == integral(w(x), x, -L, a) + right")
        proof.prove_fact("integral(w(-x), x, -a, L) == integral(w(x), x, -L, a)")
        proof.prove_fact("left == integral(w(-x), x, -a, L)")
    proof.obtain_witness("exists b in (-oo, oo): right == c*(L - b)")
    with proof.prove_block(
        "M == integral(w(x)*p(m + x), x, a, oo) + integral(w(x)*p(m - x), x, -a, oo)"
    ):
        proof.prove_fact(
            "M == integral(w(x)*p(m + x), x, a, oo) + integral(w(-x)*p(m - x), x, -a, oo)"
        )
        proof.prove_fact(
            "integral(w(x)*p(m - x), x, -a, oo) == integral(w(-x)*p(m - x), x, -a, oo)"
        )
    for sign, start, monotone in zip("+-", ("a", "-a"), express_unimodal("s"), strict=True):
        with proof.prove_block(
            f"forall u in ({start}, L): forall v in [u, L]: p(m {sign} v) <= p(m {sign} u)"
        ):
            proof.apply_fact(monotone, u=f"m {sign} u", v=f"m {sign} v")
        proof.prove_fact(f"converges(integral(p(m {sign} x), x, -oo, oo))", using=[])
        proof.prove_fact(f"integral(p(m {sign} x), x, K, oo) >= 0", using=[])
    for sign, start, cut in (("+", "a", "b"), ("-", "-a", "z - b")):
        proof.apply_lemma("Theorem 4.5/one-sided", h=f"x -> p(m {sign} x)", a=start, b=cut)
    proof.apply_lemma("Theorem 4.5/window")
    proof.prove_fact("Z(L) == Z(L)")


@paper.claim(
    "Theorem 4.5/shift",
    statement=f"(forall z in (0, oo): 0 <= w(z) <= C) and (M > 0 implies ({ATTAINED_ONCE}))",
    ranges={"r": "(0, oo)", "p": DENSITY, "m": REALS, "s": REALS},
    assume=[INTEGRABLE, *express_unimodal("s"), f"converges({MOMENT})"],
    define=[OVERLAP, f"M = {MOMENT}", *SHIFT_TERMS],
    uses=["Lemma 4.4/weight", "Theorem 4.5/overlap"],
    mutants=[
        Mutant(
            "a constant 1% smaller",
            statement="w(2) <= 99/100*C",
            witness={"r": 1, "m": 0, "s": 0, "p": BOX},
        )
    ],
    expect=PROVED,
)
def prove_bound_for_each_shift(proof: Proof) -> None:
    """(4.18) for a target with the mode $s$, about any centre $m$. Equality holds for one shift at
    most, since that determines where the support ends.
    """
    proof.give_example(r=1, p=0, m=0, s=0)
    proof.define("L(z) = (r + 1)*z/(2*r)", OUTER_MASS)
    with proof.prove_block(
        "0 <= w(z) <= C and (0 < M and w(z) == C implies Z(L(z)) == 0 and Z(K) > 0)",
        ranges={"z": "(0, oo)", "K": "(-oo, L(z))"},
    ) as bound:
        proof.apply_lemma("Lemma 4.4/weight", L="L(z)")
        proof.apply_lemma("Theorem 4.5/overlap", L="L(z)", c="L(z)^r", w="x -> abs(x)^r")
        proof.prove_fact("C - w(z) == (2*r/(r + 1))^r*(M - L(z)^r*Q(z))")
        proof.prove_fact("0 <= w(z) <= C")
        proof.split_cases("w(z) < C", "M <= 0")
        proof.apply_fact("0 < M and M == L(z)^r*Q(z) implies Z(L(z)) == 0 and Z(K) > 0")
    with proof.prove_block("forall z in (0, oo): 0 <= w(z) <= C"):
        proof.apply_fact(bound, z="z", K=0)
    with proof.prove_block(ATTAINED_ONCE, assume="M > 0"):
        proof.apply_fact(bound, z="u", K=0)
        proof.apply_fact(bound, z="v", K="L(u)")
