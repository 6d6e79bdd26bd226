"""The three inequalities that the proof of Theorem E.1 reads off plots."""

from verify import Highlight, Mutant, Proof

from .definitions import claim

OTHER_PAIRS = (
    "forall j in 1..5: forall z in 0..j - 1:"
    " (j == 2 and z == 1) or (j == 3 and z == 2) or f(j, z, r) < max(g(2, r), g(3, r))"
)


@claim(
    "Theorem E.1/plot-for-middle-r",
    statement=f"f1(6, r) < max(g(2, r), g(3, r)) and ({OTHER_PAIRS})",
    ranges={"r": "[1.043, 2.198]"},
    highlight=Highlight.GAP_CLOSED,
    mutants=[
        Mutant("the range from 1.042", ranges={"r": "[1.042, 2.198]"}, witness={"r": "1.042"}),
        Mutant("the range up to 3.2", ranges={"r": "[1.043, 3.2]"}, witness={"r": "3.2"}),
    ],
)
def prove_middle_plots(proof: Proof) -> None:
    """(E.44) and (E.45), for every real $r$ in the range."""
    with proof.prove_block("f1(6, r) < max(g(2, r), g(3, r))"):
        with proof.assume_case("r <= 2.04"):
            proof.prove_fact("f1(6, r) < g(2, r)")
        proof.prove_fact("f1(6, r) < g(3, r)")
    others = [(k, y) for k in range(1, 6) for y in range(k) if (k, y) not in ((2, 1), (3, 2))]
    for k, y in others:
        with proof.prove_block(f"f({k}, {y}, r) < max(g(2, r), g(3, r))", using=[]):
            proof.prove_fact(f"f({k}, {y}, r) < g(2, r)")


@claim(
    "Theorem E.1/reciprocal",
    statement="1/u - 1/2 < 1/(exp(u) - 1) < 1/u",
    ranges={"u": "(0, oo)"},
)
def prove_reciprocal_bounds(proof: Proof) -> None:
    """The bounds that locate $k_0(r)$ and $K(r)$."""


@claim(
    "Theorem E.1/size-of-k0",
    statement="r/log(2) < k0(r) < r/log(2) + 3/2",
    ranges={"r": "(0, oo)"},
    uses=["Theorem E.1/reciprocal"],
)
def prove_k0_bounds(proof: Proof) -> None:
    r"""$k_0(r) \sim r/\ln 2$."""
    proof.prove_fact("2^(-1/r) < 1")
    proof.apply_lemma("Theorem E.1/reciprocal", u="log(2)/r")


@claim(
    "Theorem E.1/midpoint",
    statement="D(w*t, r + 1)/(r + 1) <= 2*w*t + r*w^3*t^2*D(t, r - 1)/6",
    ranges={"w": "(0, 1]", "t": "(0, 1)", "r": "[3, oo)"},
    define=["D(z, p) = (1 + z)^p - (1 - z)^p"],
    uses=["Lemma E.8/average"],
)
def prove_midpoint_error(proof: Proof) -> None:
    """The error of the midpoint rule for a power, by two derivatives in $w$."""
    with proof.prove_block(
        "(1 + v*t)^r + (1 - v*t)^r <= 2 + r*v^2*t*D(t, r - 1)/2", ranges={"v": "(0, w)"}
    ):
        proof.prove_fact("v < 1")
        with proof.prove_block("D(u*t, r - 1) <= u*D(t, r - 1)", ranges={"u": "(0, v)"}):
            proof.prove_fact("u < 1")
            proof.apply_lemma("Lemma E.8/average", w="u", r="r - 2")


@claim(
    "Theorem E.1/power-sum-midpoint",
    statement="(k + 1/2)^(r + 1)/(r + 1) - r*(k + 1/2)^(r - 1)/24 <= S(k, r)",
    ranges={"k": "0..oo", "r": "[3, oo)"},
    uses=["Theorem E.1/midpoint", "Lemma E.5/step"],
)
def prove_midpoint_bound(proof: Proof) -> None:
    """Two terms of the Euler–Maclaurin formula bound the power sum from below."""
    proof.prove_fact("(1/2)^(r + 1)/(r + 1) <= r*(1/2)^(r - 1)/24")
    proof.apply_induction("k")
    proof.apply_lemma("Theorem E.1/midpoint", w=1, t="1/(2*k)")
    proof.define("T(u) = u^(r + 1)/(r + 1) - r*u^(r - 1)/24")
    proof.prove_fact("T(k + 1/2) - T(k - 1/2) <= k^r")
    proof.apply_lemma("Lemma E.5/step")


@claim(
    "Theorem E.1/f1-above",
    statement="f1(k, r) <= 1.0205*C(r)",
    ranges={"k": "1..oo", "r": "[3, oo)"},
    assume="k > k0(r)",
    uses=["Theorem E.1/power-sum-midpoint", "Theorem E.1/size-of-k0"],
)
def prove_f1_upper_bound(proof: Proof) -> None:
    """A wide target gains about 2% at most on the constant of the continuous case."""
    proof.give_example(k=6, r=3)
    proof.define("u = k + 1/2")
    proof.apply_lemma("Theorem E.1/size-of-k0")
    proof.prove_fact("r/log(2) + 3/2 < u")
    proof.prove_fact("r/log(2) >= r/0.6932", using=[])
    size = proof.prove_fact("r + 1/2 <= 0.6932*u")
    square = proof.prove_fact("(r + 1/2)^2 <= (0.6932*u)^2", using=[size])
    proof.prove_fact("1/1.0205 <= 1 - r*(r + 1)/(24*u^2)", using=[square])
    factor = proof.prove_fact("u^(r + 1)/(r + 1)/1.0205 <= u^(r + 1)/(r + 1) - r*u^(r - 1)/24")
    midpoint = proof.apply_lemma("Theorem E.1/power-sum-midpoint")
    proof.prove_fact("u^(r + 1)/(r + 1)/1.0205 <= S(k, r)", using=[factor, midpoint])


@claim(
    "Theorem E.1/g-by-powers",
    statement="g(m, r)/2^r >= (1 - 1/(2*m))^r*(1 - ((2*m - 1)/(2*m + 1))^(r + 1))",
    ranges={"m": "1..oo", "r": "[1, oo)"},
    uses=["Lemma E.8/power-sum", "Lemma E.5/step"],
)
def prove_g_power_bound(proof: Proof) -> None:
    """What (E.22) says about $g$."""
    proof.define("W(j) = (2*j + 1)^(r + 1)")
    proof.prove_fact("W(m - 1) < W(m)")
    proof.apply_lemma("Lemma E.5/step", k="m")
    proof.apply_lemma("Lemma E.8/power-sum", k="m - 1")
    proof.prove_fact("S(m, r) <= m^r*W(m)/(W(m) - W(m - 1))")


@claim(
    "Theorem E.1/g-below",
    statement="g(m, r) >= 1.0205*C(r)",
    ranges={"m": "4..oo", "r": "[3, 1.1*m]"},
    assume="r >= 1.098*(m - 1) or r >= 0.9*m",
    uses=["Theorem E.1/g-by-powers"],
)
def prove_g_lower_bound(proof: Proof) -> None:
    r"""A target with $m$ near $r/\ln 3$ gains more than that."""
    with proof.assume_case("m <= 5"):
        narrow = proof.prove_fact(
            "g(j, p) >= 1.0205*C(p)", ranges={"j": "4..5", "p": "[1.098*(j - 1), 1.1*j]"}
        )
        proof.prove_fact("r >= 1.098*(m - 1)")
        proof.apply_fact(narrow, j="m", p="r")
    proof.prove_fact("r >= 0.9*m")
    proof.define("t = 1/(2*m)", "u = 1/(2*r + 1)", "A = exp(-t*(1 + t/2 + t^2/2))")
    ratio = proof.prove_fact("(1 - z)/(1 + z) <= exp(-2*z)", ranges={"z": "[0, 1/7]"})
    drop = proof.prove_fact("exp(-z*(1 + z/2 + z^2/2)) <= 1 - z", ranges={"z": "[0, 1/12]"})
    bound = proof.prove_fact(
        "1.0205*exp(-2*x/(2*x + z)) <= exp(-x*(1 + z/2 + z^2/2))*(1 - exp(-2*x - 2*z))",
        ranges={"z": "[0, 1/12]", "x": "[0.45, 0.55]"},
    )
    chain = [proof.apply_fact(bound, z="t", x="r*t")]
    proof.apply_fact(ratio, z="u")
    chain.append(proof.prove_fact("((1 - u)/(1 + u))^r <= exp(-2*u)^r"))
    proof.apply_fact(ratio, z="t")
    proof.prove_fact("((1 - t)/(1 + t))^(r + 1) <= exp(-2*t)^(r + 1)")
    proof.apply_fact(drop, z="t")
    proof.prove_fact("exp(-2*t)^(r + 1) <= 1^(r + 1)", using=[])
    chain += [
        proof.prove_fact(
            "A^r*(1 - exp(-2*t)^(r + 1)) <= (1 - t)^r*(1 - ((1 - t)/(1 + t))^(r + 1))"
        ),
        proof.apply_lemma("Theorem E.1/g-by-powers"),
    ]
    proof.prove_fact("1.0205*(r/(r + 1))^r <= g(m, r)/2^r", using=chain)


@claim(
    "Theorem E.1/plot-for-large-r",
    statement="f1(k0(r) + 1, r) <= g(ceil(r/log(3)), r)",
    ranges={"r": "[2.198, oo)"},
    uses=[
        "Theorem E.1/f1-above",
        "Theorem E.1/g-below",
        "Theorem E.1/size-of-k0",
        "Lemma E.8/chain",
    ],
    highlight=Highlight.GAP_CLOSED,
    mutants=[Mutant("the range from 2.197", ranges={"r": "[2.197, oo)"}, witness={"r": "2.197"})],
)
def prove_large_plot(proof: Proof) -> None:
    r"""(E.40), for every real $r \ge 2.198$."""
    proof.define("m = ceil(r/log(3))")
    proof.apply_lemma("Theorem E.1/size-of-k0")
    proof.prove_fact("r/1.1 < r/log(3) < r/1.098")
    proof.prove_fact("r/1.1 < m < r/1.098 + 1")
    with proof.assume_case("m >= 4"):
        proof.prove_fact("r >= 3")
        proof.apply_lemma("Theorem E.1/f1-above", k="k0(r) + 1")
        proof.apply_lemma("Theorem E.1/g-below")
    proof.prove_fact("r/log(3) > 2")
    proof.prove_fact("m == 3 and r <= 3.3")
    proof.apply_fact(proof.prove_fact("g(j, r) == g(3, r)", ranges={"j": "3..3"}), j="m")
    with proof.assume_case("r <= 2.8"):
        proof.prove_fact("f1(5, r) <= g(3, r)", using=[])
        proof.prove_fact("r/log(2) > 3")
        proof.apply_lemma("Lemma E.8/chain", n=5, k="k0(r) + 1")
    proof.prove_fact("f1(6, r) <= g(3, r)")
    proof.prove_fact("r/log(2) > 4")
    proof.apply_lemma("Lemma E.8/chain", n=6, k="k0(r) + 1")
