"""Theorem E.14: where the maximiser of g lies, and when K(r) or Kt(r) gives it."""

from verify import Highlight, Mutant, Proof

from .definitions import claim, compare_with_target
from .supremum_formula import prove_maximum

_ABOVE_ONE = {"r": "(1, oo)"}
_PRINTED_RANGE = {"r": "[1.043, oo)"}
_THREE = "s(r) == max(g(K(r) - 1, r), g(K(r), r), g(K(r) + 1, r))"


@claim(
    "Theorem E.14/maximiser",
    statement="exists m in K(r) - 1..K(r) + 1: K(r) >= 2 and 2 <= m <= k0(r) and s(r) == g(m, r)"
    " and g(m - 1, r) < g(m, r) and g(m + 1, r) <= g(m, r)",
    ranges=_ABOVE_ONE,
    uses=[
        "Theorem E.1/maximiser",
        "Theorem E.14/size-of-kappa",
        "Theorem E.14/increase",
        "Conjecture E.4/below",
    ],
    mutants=[
        Mutant(
            "$m = K(r)$",
            statement="s(r) == g(K(r), r)",
            **compare_with_target(2, r="2.04", rival="g(K(r), r)"),
        )
    ],
)
def prove_maximiser_near_k(proof: Proof) -> None:
    """The least $k$ that attains $s(r)$ is within 1 of $K(r)$."""
    defined = proof.prove_fact("3^(1/(r - 1)) > 1")
    proof.apply_lemma("Theorem E.14/size-of-kappa")
    proof.prove_fact("kappa(r) <= K(r) < kappa(r) + 1", using=[defined])
    proof.prove_fact("K(r) >= 2")
    proof.obtain_witness(proof.apply_lemma("Theorem E.1/maximiser"))
    with proof.assume_case("n < K(r) - 1"):
        proof.apply_lemma("Theorem E.14/increase", k="n")
    with proof.assume_case("n > K(r) + 1"):
        proof.prove_fact("(r - 1)/log(3) <= n - 3")
        proof.apply_lemma("Conjecture E.4/below", k="n - 1")
    proof.give_witness(m="n")


@claim(
    "Theorem E.14/strict",
    statement="exists M in K(r) - 1..oo: M >= 1 and (forall k in 1..M - 1: g(k, r) < g(k + 1, r))"
    " and g(M + 1, r) <= g(M, r) and (forall k in M + 1..oo: g(k + 1, r) < g(k, r))",
    ranges=_ABOVE_ONE,
    uses=["Theorem E.14/maximiser", "Theorem E.14/decrease"],
    mutants=[
        Mutant(
            "an increase as far as $K(r)$",
            statement="forall k in 1..K(r) - 1: g(k, r) < g(k + 1, r)",
            witness={"r": "2.04"},
        )
    ],
)
def prove_strict_unimodality(proof: Proof) -> None:
    """For every $r > 1$, $g(k;r)$ is unimodal in $k$, with a tie at the top at most."""
    proof.obtain_witness(proof.apply_lemma("Theorem E.14/maximiser"))
    proof.give_witness(M="m")
    with proof.prove_block("forall k in 1..m - 1: g(k, r) < g(k + 1, r)"):
        with proof.assume_case("k >= m - 1"):
            proof.prove_fact("m == k + 1")
            proof.prove_fact("g(m - 1, r) == g(k, r) and g(m, r) == g(k + 1, r)")
        with proof.assume_case("g(k + 1, r) <= g(k, r)"):
            proof.apply_lemma("Theorem E.14/decrease", j="m - 1")
    with proof.prove_block("forall k in m + 1..oo: g(k + 1, r) < g(k, r)"):
        proof.apply_lemma("Theorem E.14/decrease", k="m", j="k")


@claim(
    "Theorem E.14/a",
    statement="(forall k in 1..K(r) - 2: g(k, r) < g(k + 1, r)) and (exists N in K(r) - 1..oo:"
    " N >= 1 and (forall k in 1..N - 1: g(k, r) <= g(k + 1, r))"
    " and (forall k in N..oo: g(k + 1, r) <= g(k, r)))",
    ranges=_PRINTED_RANGE,
    uses=["Theorem E.14/strict"],
    mutants=[
        Mutant(
            "$K(r)$ for $K(r) - 1$",
            statement="forall k in 1..K(r) - 1: g(k, r) < g(k + 1, r)",
            witness={"r": "2.04"},
        )
    ],
)
def prove_unimodality(proof: Proof) -> None:
    r"""$g(k;r)$ increases strictly for $k \le K(r) - 1$, and is unimodal with a mode
    $N \ge K(r) - 1$.
    """
    proof.obtain_witness(proof.apply_lemma("Theorem E.14/strict"))
    increase = "forall k in 1..M - 1: g(k, r) < g(k + 1, r)"
    with proof.prove_block("forall k in 1..K(r) - 2: g(k, r) < g(k + 1, r)"):
        proof.apply_fact(increase, k="k")
    with proof.prove_block("forall k in 1..M - 1: g(k, r) <= g(k + 1, r)"):
        proof.apply_fact(increase, k="k")
    with proof.prove_block("forall k in M..oo: g(k + 1, r) <= g(k, r)"):
        with proof.assume_case("k > M"):
            proof.apply_fact("forall k in M + 1..oo: g(k + 1, r) < g(k, r)", k="k")
        proof.prove_fact("k == M")
    with proof.prove_block(
        "exists N in K(r) - 1..oo: N >= 1 and (forall k in 1..N - 1: g(k, r) <= g(k + 1, r))"
        " and (forall k in N..oo: g(k + 1, r) <= g(k, r))"
    ):
        proof.give_witness(N="M")


@claim(
    "Theorem E.14/b",
    statement="s(r) == sup(g(k, r), k, K(r) - 1, k0(r))",
    ranges=_PRINTED_RANGE,
    uses=["Theorem E.14/maximiser", "Lemma E.5/lower-bound"],
    mutants=[
        Mutant(
            "$K(r)$ for $K(r) - 1$",
            statement="s(r) == sup(g(k, r), k, K(r), k0(r))",
            **compare_with_target(2, r="2.04", rival="sup(g(k, r), k, K(r), k0(r))"),
        )
    ],
)
def prove_narrower_search(proof: Proof) -> None:
    """(E.59)."""
    proof.obtain_witness(proof.apply_lemma("Theorem E.14/maximiser"))
    prove_maximum(proof, "K(r) - 1", "k0(r)")


@claim(
    "Theorem E.14/c/every-r",
    statement=_THREE,
    ranges=_ABOVE_ONE,
    uses=["Theorem E.14/maximiser", "Lemma E.5/lower-bound", "Lemma E.5/same-target"],
    highlight=Highlight.NEW_RESULT,
    mutants=[
        Mutant(
            "without $K(r) - 1$",
            statement="s(r) == max(g(K(r), r), g(K(r) + 1, r))",
            **compare_with_target(2, r="2.04", rival="max(g(K(r), r), g(K(r) + 1, r))"),
        ),
        Mutant(
            "without $K(r) + 1$",
            statement="s(r) == max(g(K(r) - 1, r), g(K(r), r))",
            **compare_with_target(32, r="33.9551", rival="max(g(K(r) - 1, r), g(K(r), r))"),
        ),
    ],
)
def prove_three_candidates(proof: Proof) -> None:
    """Part (c) needs no threshold: (E.60) holds for every $r > 1$."""
    proof.obtain_witness(proof.apply_lemma("Theorem E.14/maximiser"))
    for index in ("K(r) - 1", "K(r)", "K(r) + 1"):
        proof.apply_lemma("Lemma E.5/lower-bound", k=index)
        proof.apply_lemma("Lemma E.5/same-target", j="m", k=index)


@claim(
    "Theorem E.14/c",
    statement=f"exists r0 in (1, oo): forall r in (r0, oo): {_THREE}",
    uses=["Theorem E.14/c/every-r"],
    mutants=[
        Mutant(
            "two candidates, from $r_0 = 30$",
            statement="s(r) == max(g(K(r) - 1, r), g(K(r), r))",
            ranges={"r": "(30, oo)"},
            **compare_with_target(32, r="33.9551", rival="max(g(K(r) - 1, r), g(K(r), r))"),
        )
    ],
)
def prove_three_candidates_eventually(proof: Proof) -> None:
    """(E.60) holds for all sufficiently large $r$."""
    proof.give_witness(r0=2)
    proof.apply_lemma("Theorem E.14/c/every-r", ranges={"r": "(2, oo)"})


@claim(
    "Theorem E.14/size-of-k",
    statement="(forall x in (1, oo): K(x) == ceil(kappa(x) - 1) + 1)"
    " and kappa(r) - 1 == (r - 1)/log(3) + log(3)/(12*r) + O(1/r^2) as r -> oo",
    ranges=_ABOVE_ONE,
    mutants=[
        Mutant(
            "1/6 for 1/12",
            statement="kappa(r) - 1 == (r - 1)/log(3) + log(3)/(6*r) + O(1/r^2) as r -> oo",
        )
    ],
)
def prove_expansion_of_k(proof: Proof) -> None:
    """(E.57)."""
    with proof.prove_block("forall x in (1, oo): K(x) == ceil(kappa(x) - 1) + 1"):
        proof.prove_fact("3^(1/(x - 1)) > 1")


@claim(
    "Remark E.15",
    statement="K(2.04) == 3 and s(2.04) == g(2, 2.04) > 1.839 > 1.837 > g(3, 2.04)",
    uses=["Conjecture E.4/peak"],
    mutants=[Mutant("$r = 2.05$", statement="g(2, 2.05) > 1.839 > 1.837 > g(3, 2.05)")],
)
def prove_k_can_miss(proof: Proof) -> None:
    """$K(r)$ is not always the maximiser."""
    proof.apply_lemma("Conjecture E.4/peak", k=2, r="2.04")
