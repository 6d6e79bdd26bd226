"""The sharp form of Corollary 4.12 and of (4.40) in each dimension."""

from functools import cache

from flint import arb, fmpq

from verify import ARGUED, PROVED, Highlight, Mutant, Proof
from verify.densities import ball_constant
from verify.exact import all_of, compare, holds, precision, rational

from .paper import paper
from .spherical_bound import SphericalChain, generate_spherical_chains
from .winkler_bound import NONINCREASING

# (1 - t^2)^s, in factors so that the normal form knows the sign of each.
SLICE = "(1 - t)^s*(1 + t)^s"
FALLS = "forall u in (0, 1): forall v in (u, 1): f(v) < f(u)"
CONVERGENT = ["converges(integral(f(x), x, 0, 1))", "converges(integral(x^2*f(x), x, 0, 1))"]
TAIL = ["f(x) = (1 - x^2)^s", "T(t) = integral(f(x), x, t, 1)/integral(f(x), x, 0, 1)"]


@cache
def compute_kappa(dimension: int) -> arb:
    with precision(64):
        return ball_constant(dimension)


def derive_maximum(proof: Proof, d: int, tail: str, best: str, value: str) -> None:
    """Prove that T is the polynomial `tail` for `d`, and that kappa is `value`, at t = `best`."""
    definitions = [f"s = {d // 2}", *TAIL, f"P(t) = {tail}", f"K(t) = {2 * (d + 2)}*t^2*P(t)"]
    proof.prove_fact(
        f"T(t) == P(t) and K(t) <= {value} and K({best}) == {value}",
        ranges={"t": "[0, 1]"},
        define=definitions,
        why=rf"$\kappa_{d}$",
    )


@paper.claim(
    "Corollary 4.12/strict",
    statement="9*t^2/4*integral(f(x), x, t, 1) < integral(x^2*f(x), x, 0, 1)",
    ranges={"t": "(0, 1)", "f": "(0, 1) -> (0, oo)"},
    assume=[FALLS, *CONVERGENT],
    uses=["Lemma 4.4/one-sided"],
    mutants=[
        Mutant("a density that may be constant", assume=CONVERGENT, witness={"t": "2/3", "f": 1})
    ],
    expect=PROVED,
)
def prove_strict_tail_bound(proof: Proof) -> None:
    """Winkler's bound for $r = 2$ is strict for a density that falls strictly on $(0, 1)$."""
    proof.give_example(t="1/2", f="x -> 1 - x")
    proof.define("h(x) = piecewise(f(x), x < 1, 0)")
    for weight, low in (("x^2*", "0"), ("", "t")):
        part, rest = (f"integral({weight}h(x), x, {span})" for span in (f"{low}, 1", "1, oo"))
        proof.prove_fact(f"converges(integral({weight}f(x), x, {low}, 1))")
        proof.prove_fact(f"{part} == integral({weight}f(x), x, {low}, 1)")
        proof.prove_fact(f"{rest} == 0")
        proof.prove_fact(f"integral({weight}h(x), x, {low}, oo) == {part} + {rest}")
    proof.prove_fact("integral(h(x), x, t, oo) == integral(f(x), x, t, 1)")
    proof.prove_fact("9*t^2/4*integral(h(x), x, t, oo) == 9*t^2/4*integral(f(x), x, t, 1)")
    with proof.prove_block(NONINCREASING, using=[]):
        proof.split_cases("u == v", "u >= 1")
        proof.prove_fact("f(u) > 0")
        proof.split_cases("v >= 1")
        proof.apply_fact(FALLS, u="u", v="v")
    proof.prove_fact("integral(x^2, x, 0, 3*t/2) == 9*t^2/4*(3*t/2 - t)", using=[])
    proof.apply_lemma(
        "Lemma 4.4/one-sided", w="x -> x^2", h="x -> h(x)", b="t", L="3*t/2", c="9*t^2/4"
    )
    flat = "forall u in (0, 3*t/2): h(u) == h(t)"
    with proof.assume_case(flat):
        proof.apply_fact(flat, u="t/2")
        proof.apply_fact(FALLS, u="t/2", v="t")


@paper.claim(
    "Corollary 4.12/ball",
    statement="(2*s + 3)*integral(x^2*f(x), x, 0, 1) == integral(f(x), x, 0, 1)"
    " and (s > 0 implies 2*(2*s + 3)*t^2*T(t) < 8/9)",
    ranges={"s": "[0, oo)", "t": "(0, 1)"},
    define=TAIL,
    uses=["Corollary 4.12/strict"],
    mutants=[
        Mutant(
            "also on the line", statement="2*(2*s + 3)*t^2*T(t) < 8/9", witness={"s": 0, "t": "2/3"}
        )
    ],
    expect=PROVED,
)
def prove_ball_moment_and_tail(proof: Proof) -> None:
    r"""On the unit ball in $d = 2s + 1$ dimensions, the first coordinate has a density in
    proportion to $f$, and $E X_{01}^2 = 1/(d+2)$. For $d \ge 2$ it is not uniform, so Winkler's
    bound on its tail $T$ is strict.
    """
    proof.define("M = integral(x^2*f(x), x, 0, 1)", "N = integral(f(x), x, 0, 1)")
    proof.prove_fact("(2*s + 3)*M == N")
    proof.split_cases("s <= 0")
    proof.prove_fact("forall x in (0, 1): 0 < 1 - x^2 and 0 < f(x)", using=[])
    with proof.prove_block(FALLS, using=[]):
        proof.prove_fact("0 < 1 - v^2 < 1 - u^2")
    proof.prove_fact("N > 0")
    proof.prove_fact("converges(integral(f(x), x, t, 1))")
    proof.apply_lemma("Corollary 4.12/strict", f="x -> f(x)")
    proof.prove_fact("(2*s + 3)*(9*t^2/4*integral(f(x), x, t, 1)) < (2*s + 3)*M")
    proof.prove_fact("2*(2*s + 3)*t^2*integral(f(x), x, t, 1) < 8/9*N")


@paper.claim(
    "Corollary 4.12/sharp",
    expect=ARGUED,
    uses=["Theorem 4.11/coordinate", "Corollary 4.12/ball", "Proposition 1.6", "Corollary 1.5"],
    mutants=[
        Mutant("constants 1% smaller", factor="99/100"),
        Mutant("0.8218 in the plane", planar="0.8218"),
    ],
    highlight=Highlight.NEW_RESULT,
)
def check_sharp_constants(proof: Proof, factor: str = "1", planar: str = "0.821741736626") -> None:
    r"""On $\mathbb{R}^d$, let the target density be a nonincreasing function of $\|x\|$ with finite
    variance, and the step density symmetric. Then $\mathrm{trCorr}(X_0, X_1) > 1 - \kappa_d/d$, and
    each nonzero linear combination has a correlation above $1 - \kappa_d$. Both bounds are sharp.
    Here $\kappa_d = 2(d+2) \max_{0 \le t \le 1} t^2 T(t)$, with the regularised beta function
    $T(t) = I_{1-t^2}((d+1)/2, 1/2)$. Its values are $\kappa_1 = 8/9$, $\kappa_2 = 0.821741736626$
    to 12 places and $\kappa_3 = 18 - 42 \sqrt{105}/25$, and $\kappa_d < 8/9$ for all $d \ge 2$.
    """
    proof.argue(
        r"The level sets of the target are balls, so it is a mixture of uniform laws on balls. On "
        r"the ball of radius $R$, $|X_{01}|/R$ has a density $f(t)$ in proportion to "
        r"$(1 - t^2)^s$ with $2s = d - 1$, whose tail is $T(t)$."
    )
    proof.identity(
        "(2*R*t)^2*T = 2*(R^2/(d + 2))*(2*(d + 2)*t^2*T)",
        R="(0, oo)",
        t="[0, oo)",
        T="[0, 1]",
        d="1..oo",
        why=r"so, with $\|z\| = 2Rt$, $\|z\|^2 P(|X_{01}| > \|z\|/2) \le 2 \kappa_d E X_{01}^2$",
    )
    proof.derivative(SLICE, "t", f"-2*s*t/(1 - t^2)*{SLICE}", t="(0, 1)", s="[0, oo)")
    proof.identity(
        "-3*f - t*(-(d - 1)*t/(1 - t^2)*f) = f*((d + 2)*t^2 - 3)/(1 - t^2)",
        f="[0, oo)",
        t="(0, 1)",
        d="1..oo",
        why=r"the derivative of $2T - tf$, which has the sign of the slope of $t^2 T$",
    )
    proof.argue(
        r"So $2T - tf$ falls strictly from 2. For $d = 1$ it ends at $-1$, and for $d \ge 2$ it "
        r"then rises strictly to 0 at $t = 1$. So it has one zero $t_d$ in $(0, 1)$, the only "
        r"maximiser.",
        concludes="exists c in (0, 1): forall t in [0, 1]: t != c implies t^2*T(t) < c^2*T(c)",
        ranges={"s": "[0, oo)"},
        define=TAIL,
    )
    proof.argue(
        r"Both sides of the bound are linear in the mixture, and for each $R$ it is strict off the "
        r"sphere $\|z\| = 2 R t_d$. Average over the step and use (4.34) and (1.8): the trace "
        r"variance is $d E X_{01}^2$, and $|\langle c, z \rangle| \le \|z\|$ for a unit vector $c$."
    )
    proof.argue(
        r"Both bounds are approached on one ball, by steps that close in on $\pm 2 R t_d c$."
    )
    derive_maximum(proof, 1, "1 - t", "2/3", "8/9")
    derive_maximum(proof, 3, "1 - 3*t/2 + t^3/2", "(sqrt(105) - 5)/10", "18 - 42*sqrt(105)/25")
    proof.derivative("u - sin(u)*cos(u)", "u", "2*sin(u)^2", why=r"$d = 2$, with $t = \cos u$")
    proof.prove_fact(
        f"P(0) == 0 and P(pi/2) == 1 and K(u) < {planar} + 5e-13"
        f" and K(0.947747134) > {planar} - 5e-13",
        ranges={"u": "[0, pi/2]"},
        define=["P(u) = 2*(u - sin(u)*cos(u))/pi", "K(u) = 8*cos(u)^2*P(u)"],
        why=r"so $T(\cos u) = P(u)$, and this encloses $\kappa_2$",
    )
    proof.decimal(r"$\kappa_2$", planar, lambda: ball_constant(2))

    def is_bounded(chain: SphericalChain) -> bool | None:
        d = chain.target.dimension
        bound = rational(factor) * compute_kappa(d)
        return all_of(
            compare(chain.compute_trace_correlation(), ">", 1 - bound / d),
            compare(chain.compute_first_correlation(), ">", 1 - bound),
        )

    proof.instances(
        "both bounds, on mixtures of balls in dimensions 1, 3 and 5",
        is_bounded,
        generate_spherical_chains(direction_exponents=(0, 1000)),
    )

    def is_approached(d: int) -> bool:
        near = compute_kappa(d) - fmpq(1, 500)
        return any(
            holds(chain.compute_first_correlation(), "<", 1 - near)
            and holds(chain.compute_trace_correlation(), "<", 1 - near / d)
            for chain in generate_spherical_chains(direction_exponents=(10**4,))
            if chain.target.dimension == d
        )

    proof.instances("one such chain comes within 1/500 of both bounds", is_approached, (1, 3, 5))
