"""The facts about powers and power sums that Appendix E uses without comment."""

from verify import Proof

from .definitions import claim


@claim(
    "Lemma E.8/strict-tangent",
    statement="x^p > z^p + p*z^(p - 1)*(x - z)",
    ranges={"x": "(0, oo)", "z": "(0, oo)", "p": "(1, oo)"},
    assume="x != z",
)
def prove_strict_tangent(proof: Proof) -> None:
    """A strictly convex power lies above its tangents."""
    with proof.prove_block("(x/z)^p > 1 + p*(x/z - 1)"):
        with proof.assume_case("x < z"):
            below = proof.prove_fact("u^p > 1 + p*(u - 1)", ranges={"u": "(0, 1)"})
            proof.apply_fact(below, u="x/z")
        above = proof.prove_fact("u^p > 1 + p*(u - 1)", ranges={"u": "(1, oo)"})
        proof.prove_fact("x > z")
        proof.prove_fact("x/z > z/z")
        proof.apply_fact(above, u="x/z")
    proof.prove_fact("z^p*(x/z)^p > z^p*(1 + p*(x/z - 1))")


@claim(
    "Lemma E.8/tangent",
    statement="x^p >= z^p + p*z^(p - 1)*(x - z)",
    ranges={"x": "(0, oo)", "z": "(0, oo)", "p": "[1, oo)"},
    uses=["Lemma E.8/strict-tangent"],
)
def prove_tangent(proof: Proof) -> None:
    """A convex power lies on or above its tangents."""
    proof.split_cases("p == 1", "x == z")
    proof.apply_lemma("Lemma E.8/strict-tangent")


@claim(
    "Lemma E.8/chords",
    statement="(x^p - 1)/(x - 1) < (z^p - 1)/(z - 1)",
    ranges={"x": "(0, oo)", "z": "(x, oo)", "p": "(1, oo)"},
    assume="z < 1 or x > 1",
    uses=["Lemma E.8/strict-tangent"],
)
def prove_chord_order(proof: Proof) -> None:
    """The chords of a strictly convex power through 1 steepen with their other end."""
    with proof.assume_case("z < 1"):
        proof.apply_lemma("Lemma E.8/strict-tangent")
        proof.prove_fact("(z^p - x^p)/(z - x) < p*z^(p - 1)")
        proof.apply_lemma("Lemma E.8/strict-tangent", x=1)
        proof.prove_fact("p*z^(p - 1) < (1 - z^p)/(1 - z)")
        proof.prove_fact("(z^p - x^p)/(z - x) < (1 - z^p)/(1 - z)")
    proof.prove_fact("x > 1")
    proof.apply_lemma("Lemma E.8/strict-tangent", x="z", z="x")
    proof.prove_fact("p*x^(p - 1) < (z^p - x^p)/(z - x)")
    proof.apply_lemma("Lemma E.8/strict-tangent", x=1, z="x")
    proof.prove_fact("(x^p - 1)/(x - 1) < p*x^(p - 1)")
    proof.prove_fact("(x^p - 1)/(x - 1) < (z^p - x^p)/(z - x)")


@claim(
    "Lemma E.5/step",
    statement="S(k, r) == S(k - 1, r) + k^r",
    ranges={"k": "1..oo", "r": "(-oo, oo)"},
)
def prove_power_sum_step(proof: Proof) -> None:
    """A power sum grows by its last term."""
    proof.prove_fact("S(k, r) == S(k - 1, r) + k^r")


@claim(
    "Lemma E.5/integral",
    statement="k^(r + 1)/(r + 1) <= S(k, r) <= (k + 1)^(r + 1)/(r + 1)",
    ranges={"k": "1..oo", "r": "(0, oo)"},
    uses=["Lemma E.8/tangent", "Lemma E.5/step"],
)
def prove_power_sum_bounds(proof: Proof) -> None:
    """The integral comparison of (E.8)."""
    proof.apply_lemma("Lemma E.5/step")
    proof.apply_lemma("Lemma E.8/tangent", x="k + 1", z="k", p="r + 1")
    proof.prove_fact("k^r <= ((k + 1)^(r + 1) - k^(r + 1))/(r + 1)")
    proof.apply_induction("k")
    proof.apply_lemma("Lemma E.8/tangent", x="k - 1", z="k", p="r + 1")
    proof.prove_fact("k^r >= (k^(r + 1) - (k - 1)^(r + 1))/(r + 1)")
