"""s(r) is the greatest g(k; r), and where to look for it."""

from verify import Highlight, Mutant, Proof

from .definitions import claim, compare_with_target
from .plotted_bounds import OTHER_PAIRS

_POSITIVE = {"r": "(0, oo)"}


@claim(
    "Theorem E.1/f-below-g",
    statement="exists m in 1..k0(r) + 3: f(k, y, r) <= g(m, r)",
    ranges={"k": "1..oo", "y": "0..k - 1", **_POSITIVE},
    uses=[
        "Theorem E.1/size-of-k0",
        "Theorem E.1/f-up-to-one",
        "Theorem E.1/f-near-one",
        "Theorem E.1/plot-for-middle-r",
        "Theorem E.1/plot-for-large-r",
        "Lemma E.5/bound",
        "Lemma E.8/chain",
        "Lemma E.10/if",
    ],
)
def prove_f_below_some_g(proof: Proof) -> None:
    """The cases of the proof of Theorem E.1, and the range that it leaves out."""
    proof.apply_lemma("Theorem E.1/size-of-k0")
    proof.prove_fact("k0(r) >= 1")
    with proof.assume_case("k <= k0(r)"):
        proof.give_witness(m="k")
        proof.apply_lemma("Lemma E.10/if")
    with proof.assume_case("r <= 1"):
        proof.give_witness(m=1)
        proof.apply_lemma("Theorem E.1/f-up-to-one")
        proof.prove_fact("f(k, y, r) <= 1")
        proof.prove_fact("g(1, r) == 1", using=[])
    with proof.assume_case("r <= 1.043"):
        proof.give_witness(m=2)
        proof.apply_lemma("Theorem E.1/f-near-one", p="(r + 1)/2")
    with proof.assume_case("r >= 2.198"):
        proof.prove_fact("r/log(3) < r/log(2)", using=[])
        proof.give_witness(m="ceil(r/log(3))")
        proof.apply_lemma("Lemma E.5/bound")
        proof.apply_lemma("Lemma E.8/chain", n="k0(r) + 1")
        proof.apply_lemma("Theorem E.1/plot-for-large-r")
    with proof.prove_block("f(k, y, r) <= max(g(2, r), g(3, r))", using=[]):
        proof.apply_lemma("Theorem E.1/plot-for-middle-r")
        with proof.assume_case("k >= 6"):
            proof.apply_lemma("Lemma E.5/bound")
            proof.apply_lemma("Lemma E.8/chain", n=6)
        proof.apply_fact(OTHER_PAIRS, j="k", z="y")
        for k in (2, 3):
            with proof.assume_case(f"k == {k} and y == {k - 1}"):
                proof.prove_fact(f"f(k, y, r) == g({k}, r)", using=[])
    with proof.assume_case("g(2, r) <= g(3, r)"):
        proof.give_witness(m=3)
    proof.give_witness(m=2)


@claim(
    "Theorem E.1/attained",
    statement="exists m in 1..k0(r): s(r) == g(m, r)",
    ranges=_POSITIVE,
    uses=[
        "Theorem E.1/size-of-k0",
        "Theorem E.1/f-below-g",
        "Lemma E.5/lower-bound",
        "Lemma E.5/supremum",
        "Lemma E.10/only-if",
    ],
    mutants=[
        Mutant(
            "$m < k_0(r)$",
            statement="exists m in 1..k0(r) - 1: s(r) == g(m, r)",
            witness={"r": "1/2"},
        )
    ],
)
def prove_supremum_attained(proof: Proof) -> None:
    r"""For every $r > 0$, some $k \le k_0(r)$ attains $s(r)$."""
    proof.apply_lemma("Theorem E.1/size-of-k0")
    proof.prove_fact("k0(r) >= 1")
    proof.define("c = sup(g(j, r), j, 1, k0(r) + 3)")
    with proof.prove_block("f(k, y, r) <= c", ranges={"k": "1..oo", "y": "0..k - 1"}):
        proof.obtain_witness(proof.apply_lemma("Theorem E.1/f-below-g"))
        proof.prove_fact("g(m, r) <= c")
    proof.prove_fact("s(r) <= c")
    proof.obtain_witness("exists n in 1..k0(r) + 3: g(n, r) == c")
    proof.apply_lemma("Lemma E.5/lower-bound", k="n")
    with proof.assume_case("n > k0(r)"):
        proof.apply_lemma("Lemma E.10/only-if", k="n")
        proof.apply_lemma("Lemma E.5/supremum", k="n", y="n - 2")
    proof.give_witness(m="n")


def prove_maximum(proof: Proof, low: str, high: str, maximiser: str = "m") -> None:
    """Prove that s(r) is the greatest g(k; r) in a range that holds the `maximiser`."""
    maximum = f"sup(g(k, r), k, {low}, {high})"
    with proof.prove_block(f"s(r) == {maximum}"):
        proof.apply_lemma("Lemma E.5/lower-bound", ranges={"k": f"{low}..{high}"})
        proof.prove_fact(f"{maximum} <= s(r)")
        proof.prove_fact(f"g({maximiser}, r) <= {maximum}")


_FEWER_TARGETS = Mutant(
    "$k < k_0(r)$",
    statement="s(r) == sup(g(k, r), k, 1, k0(r) - 1)",
    **compare_with_target(2, r="1.1", rival="sup(g(k, r), k, 1, k0(r) - 1)"),
)


@claim(
    "Theorem E.1/every-r",
    statement="s(r) == sup(g(k, r), k, 1, k0(r))",
    ranges=_POSITIVE,
    uses=["Theorem E.1/attained", "Lemma E.5/lower-bound"],
    highlight=Highlight.GAP_CLOSED,
    mutants=[_FEWER_TARGETS],
)
def prove_formula_for_every_r(proof: Proof) -> None:
    """(E.2) holds for every $r > 0$.
    Here $s(r)$ is defined by (E.9); that it is the supremum over chains is Lemma E.5.
    """
    proof.obtain_witness(proof.apply_lemma("Theorem E.1/attained"))
    prove_maximum(proof, "1", "k0(r)")


@claim(
    "Theorem E.1/wider-than-one",
    statement="g(1, r) == 1 < g(2, r)",
    ranges={"r": "(1, oo)"},
    uses=["Lemma E.8/strict-tangent"],
)
def prove_second_target_better(proof: Proof) -> None:
    """For $r > 1$, the narrowest target is not the best."""
    proof.prove_fact("2^(r - 1) > 1")
    proof.prove_fact("r*2^(r - 1) > 1*1")
    proof.apply_lemma("Lemma E.8/strict-tangent", x=3, z=2, p="r")
    proof.prove_fact("1 + 2^r < 3^r")


@claim(
    "Theorem E.1/maximiser",
    statement="exists n in 2..k0(r): s(r) == g(n, r)"
    " and g(n - 1, r) < g(n, r) and g(n + 1, r) <= g(n, r)",
    ranges={"r": "(1, oo)"},
    uses=[
        "Theorem E.1/attained",
        "Theorem E.1/wider-than-one",
        "Theorem E.14/decrease",
        "Lemma E.5/lower-bound",
    ],
)
def prove_least_maximiser(proof: Proof) -> None:
    """For $r > 1$, the least $k$ that attains $s(r)$ is at least 2."""
    proof.obtain_witness(proof.apply_lemma("Theorem E.1/attained"))
    with proof.prove_block("s(r) > g(1, r)"):
        proof.apply_lemma("Theorem E.1/wider-than-one")
        proof.apply_lemma("Lemma E.5/lower-bound", k=2)
    proof.apply_lemma("Lemma E.5/lower-bound", k="m + 1")
    first = proof.prove_fact("g(j, r) == g(1, r)", ranges={"j": "1..1"})
    with proof.assume_case("m == 1"):
        proof.apply_fact(first, j="m")
    proof.prove_fact("m >= 2")
    with proof.assume_case("g(m - 1, r) < g(m, r)"):
        proof.give_witness(n="m")
    proof.apply_lemma("Lemma E.5/lower-bound", k="m - 1")
    with proof.assume_case("m == 2"):
        proof.apply_fact(first, j="m - 1")
    proof.prove_fact("m >= 3")
    with proof.assume_case("g(m - 1, r) <= g(m - 2, r)"):
        proof.apply_lemma("Theorem E.14/decrease", k="m - 2", j="m - 1")
    proof.give_witness(n="m - 1")


@claim(
    "Theorem E.1",
    statement="s(r) >= 1 and (r <= 1 implies s(r) == 1)"
    " and (r <= 1 or r >= 1.043 implies s(r) == sup(g(k, r), k, 1, k0(r)))"
    " and (r >= 1.043 implies (forall t in (r, oo): s(r) < s(t)))",
    ranges=_POSITIVE,
    uses=[
        "Theorem E.1/up-to-one",
        "Theorem E.1/every-r",
        "Theorem E.1/maximiser",
        "Lemma E.5/lower-bound",
        "Lemma E.5/step",
    ],
    mutants=[_FEWER_TARGETS],
)
def prove_formula_for_s(proof: Proof) -> None:
    r"""$s(r) \ge 1$, with equality for $r \le 1$. Outside $(1, 1.043)$, (E.2) holds. On
    $[1.043, \infty)$, $s$ is strictly increasing.
    Here $s(r)$ is defined by (E.9); that it is the supremum over chains is Lemma E.5.
    """
    with proof.prove_block("r >= 1.043 implies (forall t in (r, oo): s(r) < s(t))"):
        proof.prove_fact("t > 1")
        proof.obtain_witness(proof.apply_lemma("Theorem E.1/maximiser"))
        with proof.prove_block(
            "S(j, t) <= n^(t - r)*S(j, r)", ranges={"j": "0..n"}, using=[]
        ) as terms:
            proof.apply_induction("j")
            proof.prove_fact("j^(t - r)*j^r <= n^(t - r)*j^r")
            proof.apply_lemma("Lemma E.5/step", k="j")
            proof.prove_fact("n^(t - r)*S(j, r) == n^(t - r)*(S(j - 1, r) + j^r)")
            proof.apply_lemma("Lemma E.5/step", k="j", r="t")
        chain = [
            proof.apply_fact(terms, j="n"),
            proof.prove_fact("n^(t - r)*S(n, r) < (2*n - 1)^(t - r)*S(n, r)"),
        ]
        proof.prove_fact("S(n, t) < (2*n - 1)^(t - r)*S(n, r)", using=chain)
        proof.prove_fact("g(n, r) < g(n, t)", why="(E.30)")
        proof.apply_lemma("Lemma E.5/lower-bound", k="n", r="t")
    proof.apply_lemma("Theorem E.1/up-to-one")
    proof.apply_lemma("Theorem E.1/every-r")
