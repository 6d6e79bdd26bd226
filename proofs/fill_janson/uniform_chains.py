"""The chains of Remark 4.9: a uniform target, and steps whose length is uniform on an interval.

They are nearly extremal, so they also refute the mutants of Theorem 4.5 and its corollaries.
"""

from verify import PROVED, Mutant, Proof

from .paper import paper
from .tail_formula import (
    DENSITY,
    FUNCTION,
    INCREMENT,
    INNER_INTEGRAL,
    INTEGRABLE,
    NORMALISED,
    OVERLAP,
    REALS,
    SYMMETRIC_STEPS,
    express_unimodal,
)

ON_SUPPORT = [
    "integral(g(x), x, a, b) == v",
    "forall x in (-oo, a): f(x) == 0",
    "forall x in (a, b): f(x) == g(x)",
    "forall x in (b, oo): f(x) == 0",
]
UNIT_STEPS = "z -> piecewise(1/2, -1 < z < 1, 0)"
PRIMITIVE = "F(z) = z^(r + 1)/(r + 1) - z^(r + 2)/(2*R*(r + 2))"


def add_parts(proof: Proof, body: str, low: str, value: str) -> None:
    """Integrate `body` from `low` to infinity. It vanishes outside (a, b), where it has `value`."""
    whole, first, middle, last, rest = (
        f"integral({body}, x, {span})"
        for span in (f"{low}, oo", f"{low}, a", "a, b", "b, oo", "a, oo")
    )
    proof.prove_fact(f"{first} == 0")
    proof.prove_fact(f"{middle} == {value}")
    proof.prove_fact(f"{last} == 0")
    proof.prove_fact(f"{rest} == {middle} + {last}")
    proof.prove_fact(f"{whole} == {first} + {rest}")


def evaluate_unit_steps(proof: Proof, target: str, low: int, half_increment: str) -> None:
    """Evaluate (1.19) for r = 2 at UNIT_STEPS and a `target` that is uniform on (`low`, 1)."""
    proof.prove_fact(f"converges(integral({target}(x), x, -oo, oo))")
    body, overlap = f"min({target}(x), {target}(x - z))", f"1 - z/{1 - low}"
    with proof.prove_block(
        f"forall z in (0, 1): integral({body}, x, -oo, oo) == {overlap}", using=[]
    ):
        proof.apply_lemma(
            "Remark 4.9/support", f=f"x -> {body}", g=f"1/{1 - low}", a=f"{low} + z", b=1, v=overlap
        )
    proof.apply_lemma(
        "Remark 4.9/steps",
        r=2,
        a=0,
        b=1,
        p=f"x -> {target}(x)",
        q=f"z -> {overlap}",
        v=half_increment,
    )


@paper.claim(
    "Remark 4.9/support",
    statement="converges(integral(f(x), x, -oo, oo)) and integral(f(x), x, -oo, oo) == v",
    ranges={"a": REALS, "b": "[a, oo)", "v": REALS, "f": FUNCTION, "g": FUNCTION},
    assume=ON_SUPPORT,
    mutants=[
        Mutant(
            "a function that need not vanish beyond b",
            assume=ON_SUPPORT[:-1],
            witness={"a": 0, "b": 1, "v": 1, "g": 1, "f": "x -> piecewise(1, 0 < x < 2, 0)"},
        )
    ],
    expect=PROVED,
)
def prove_integral_on_support(proof: Proof) -> None:
    """The integral of a function that vanishes outside $(a, b)$."""
    proof.give_example(a=0, b=0, v=0, f=0, g=0)
    add_parts(proof, "f(x)", "-oo", "integral(g(x), x, a, b)")


@paper.claim(
    "Remark 4.9/steps",
    statement=f"{NORMALISED[1]} and {INCREMENT} == 2*v",
    ranges={
        "r": "(0, oo)",
        "a": "[0, oo)",
        "b": "(a, oo)",
        "v": REALS,
        "p": DENSITY,
        "phi": DENSITY,
        "q": FUNCTION,
    },
    assume=[
        INTEGRABLE,
        SYMMETRIC_STEPS,
        "forall z in (0, a): phi(z) == 0",
        "forall z in (a, b): phi(z) == 1/(2*(b - a))",
        "forall z in (b, oo): phi(z) == 0",
        "forall z in (a, b): Q(z) == q(z)",
        "integral(z^r*q(z)/(2*(b - a)), z, a, b) == v",
    ],
    define=[OVERLAP, INNER_INTEGRAL],
    uses=["Theorem 4.2/half-line", "Theorem 4.2/even"],
    mutants=[
        Mutant(
            "without the factor 2",
            statement=f"{INCREMENT} == v",
            witness={
                "r": 2,
                "a": 0,
                "b": 1,
                "v": "5/48",
                "q": "z -> 1 - z/2",
                "p": UNIT_STEPS,
                "phi": UNIT_STEPS,
            },
            steps=lambda proof: evaluate_unit_steps(proof, "p", -1, "5/48"),
        )
    ],
    expect=PROVED,
)
def prove_increment_for_band_steps(proof: Proof) -> None:
    """(1.19) for symmetric steps whose length is uniform on $(a, b)$."""
    proof.give_example(r=1, a=0, b=1, v=0, p=0, q=0, phi="z -> piecewise(1/2, abs(z) < 1, 0)")
    with proof.prove_block(NORMALISED[1]):
        proof.prove_fact("integral(1/(2*(b - a)), x, a, b) == 1/2")
        add_parts(proof, "phi(x)", "0", "integral(1/(2*(b - a)), x, a, b)")
        proof.apply_lemma("Theorem 4.2/even", g="phi", k="phi")
    proof.apply_lemma("Theorem 4.2/half-line")
    add_parts(proof, "phi(x)*(x^r*Q(x))", "0", "integral(z^r*q(z)/(2*(b - a)), z, a, b)")


@paper.claim(
    "Remark 4.9/uniform",
    statement=" and ".join(f"({x})" for x in (*NORMALISED, SYMMETRIC_STEPS, *express_unimodal("0")))
    + f" and M == R^r/(r + 1) and {INCREMENT} == (F(b) - F(a))/(b - a)",
    ranges={"r": "(0, oo)", "a": "(0, oo)", "b": "(a, oo)", "R": "[b/2, oo)"},
    define=[
        "p(x) = piecewise(1/(2*R), -R < x < R, 0)",
        "phi(z) = piecewise(1/(2*(b - a)), a < abs(z) < b, 0)",
        INNER_INTEGRAL,
        "M = integral(abs(x)^r*p(x), x, -oo, oo)",
        PRIMITIVE,
    ],
    uses=["Remark 4.9/support", "Remark 4.9/steps"],
    mutants=[
        Mutant(
            "an increment 1% larger",
            statement=f"{INCREMENT} == 1.01*(F(b) - F(a))/(b - a)",
            witness={"r": 1, "a": 1, "b": 2, "R": 1},
            steps=lambda proof: proof.apply_lemma("Remark 4.9/uniform"),
        )
    ],
    expect=PROVED,
)
def prove_uniform_chain_moments(proof: Proof) -> None:
    """The uniform target on $(-R, R)$, with $|Z|$ uniform on $(a, b)$, meets the hypotheses of
    Theorem 4.5. Its moment and its increment moment are elementary.
    """
    proof.give_example(r=1, a=1, b=2, R=1)
    positive = proof.prove_fact("0 < b and 0 < R")
    proof.prove_fact("integral(abs(x)^r/(2*R), x, -R, R) == R^r/(r + 1)")
    proof.prove_fact("0 < 1/(2*R) and 0 < 1/(2*(b - a))")
    for monotone in express_unimodal("0"):
        proof.prove_fact(monotone)
    for f, g, a, value, ranges in (
        ("p(x)", "1/(2*R)", "-R", "1", {}),
        ("abs(x)^r*p(x)", "abs(x)^r/(2*R)", "-R", "R^r/(r + 1)", {}),
        ("min(p(x), p(x - z))", "1/(2*R)", "z - R", "1 - z/(2*R)", {"z": "(a, b)"}),
    ):
        with proof.prove_block(f"integral({f}, x, -oo, oo) == {value}", ranges=ranges):
            proof.prove_fact(f"{a} < R")
            proof.apply_lemma(
                "Remark 4.9/support", f=f"x -> {f}", g=f"x -> {g}", a=a, b="R", v=value
            )
    proof.define("v = (F(b) - F(a))/(2*(b - a))", "q(z) = 1 - z/(2*R)")
    for fact in (
        "integral(z^r*q(z)/(2*(b - a)), z, a, b) == v",
        SYMMETRIC_STEPS,
        "forall z in (0, a): phi(z) == 0",
        "forall z in (a, b): phi(z) == 1/(2*(b - a))",
        "forall z in (b, oo): phi(z) == 0",
    ):
        proof.prove_fact(fact, using=[positive])
    proof.apply_lemma("Remark 4.9/steps", p="x -> p(x)", phi="z -> phi(z)", q="z -> q(z)", v="v")


def create_uniform_mutant(description: str, statement: str, **values: int) -> Mutant:
    """Return the mutant `statement`, refuted for r = 2 by a uniform target and steps near 4."""
    witness = {
        "p": "x -> piecewise(1/6, -3 < x < 3, 0)",
        "phi": "z -> piecewise(5/2, 3.9 < abs(z) < 4.1, 0)",
    }
    return Mutant(
        description,
        statement=statement,
        witness=witness | values,
        steps=lambda proof: proof.apply_lemma("Remark 4.9/uniform", r=2, R=3, a="3.9", b="4.1"),
    )


def create_bimodal_mutant(hypotheses: list[str], **values: int) -> Mutant:
    """Return the mutant with only `hypotheses`, refuted for r = 2 by a target with two modes."""

    def evaluate(proof: Proof) -> None:
        for factor, value in (("", "1"), ("x*", "0"), ("abs(x - m)^2*", "301/3")):
            proof.prove_fact(f"integral({factor}p(x), x, -oo, oo) == {value}", using=[])
        with proof.prove_block(
            "forall z in (20, 20.1): integral(min(p(x), p(x - z)), x, -oo, oo) == (22 - z)/4"
        ):
            proof.apply_lemma(
                "Remark 4.9/support",
                f="x -> min(p(x), p(x - z))",
                g="1/4",
                a="z - 11",
                b=11,
                v="(22 - z)/4",
            )
        proof.apply_lemma(
            "Remark 4.9/steps", r=2, a=20, b="20.1", q="z -> (22 - z)/4", v="9406477/96000"
        )

    witness = {
        "p": "x -> piecewise(1/4, -11 < x < -9 or 9 < x < 11, 0)",
        "phi": "z -> piecewise(5, 20 < abs(z) < 20.1, 0)",
    }
    description = "a target that need not be unimodal"
    return Mutant(description, assume=hypotheses, witness=witness | values, steps=evaluate)
