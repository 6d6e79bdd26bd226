"""Example 4.10(b): a standard normal target, with centred normal steps of variance 4.

By Theorem 4.2, |X_1 - X_0| has the density f on (0, oo), beside an atom at 0. The distance between
two independent draws has the density g. All the results come from their ratio.
"""

from flint import arb

from verify import PROVED, Highlight, Mutant, Proof, prove

from .normal_target import GAMMA_MOMENT, INDEPENDENT
from .paper import paper
from .simulation import CHAIN_COUNT

POSITIVE = "(0, oo)"
NORMAL_STEPS = [
    *INDEPENDENT,
    "f(z) = 2*exp(-z^2/8)/sqrt(8*pi)*erfc(z/sqrt(8))",
    "J(t) = integral(z^t*f(z), z, 0, oo)",
    "k = 2/sqrt(pi)",
    "rho(t) = J(t)/D(t)",
]
RATIO_BOUNDS = (
    "forall z in (0, oo): f(z) < g(z) and f(z) < k*g(z)/z and k*(1/z - 4/z^3)*g(z) < f(z)"
)
MOVED, DRAWN = "integral(h(z)*f(z), z, 0, oo)", "integral(h(z)*g(z), z, 0, oo)"
INCREASING = "forall u in [0, oo): forall v in (u, oo): h(u) < h(v)"
MOMENT_VALUES = [
    "integral(z^r*f(z), z, 0, oo) == a",
    "integral(z^s*f(z), z, 0, oo) == b",
    "integral(z^r*g(z), z, 0, oo) == c",
    "integral(z^s*g(z), z, 0, oo) == d",
]
RATIO_FALLS = "forall u in (0, oo): forall v in (u, oo): f(v)/g(v) < f(u)/g(u)"


def simulate_tail(proof: Proof, distance: int) -> None:
    from verify.sampling import NormalSampler, increment_lengths

    proof.simulate(
        f"$P(|X_1 - X_0| > {distance})$ for normal steps",
        lambda: (distance / arb(8).sqrt()).erfc() ** 2 / 2,
        lambda rng: (
            increment_lengths(rng, NormalSampler(), NormalSampler(sd=2), CHAIN_COUNT) > distance
        ),
        bounds=(0, 1),
    )


@paper.claim(
    "Example 4.10/chebyshev",
    statement="b/d < a/c",
    ranges={"r": "[0, oo)", "s": "(r, oo)", "f": "(0, oo) -> (-oo, oo)", "g": "(0, oo) -> (0, oo)"}
    | dict.fromkeys("ab", "(-oo, oo)")
    | dict.fromkeys("cd", POSITIVE),
    assume=[RATIO_FALLS, *MOMENT_VALUES],
    mutants=[
        Mutant(
            "a ratio that need not fall strictly",
            assume=MOMENT_VALUES,
            witness={"r": 0, "s": 1}
            | dict.fromkeys("abcd", 1)
            | dict.fromkeys("fg", "z -> exp(-z)"),
        )
    ],
    expect=PROVED,
)
def prove_moment_ratio_falls(proof: Proof) -> None:
    """Chebyshev's covariance inequality: if $f/g$ falls, so does the ratio of their moments."""
    proof.give_example(r=0, s=1, a="1/2", b="1/4", c=1, d=1, f="z -> exp(-2*z)", g="z -> exp(-z)")
    with proof.prove_block("exists y in (0, oo): y^(s - r) == d/c") as crossing:
        proof.give_witness(y="(d/c)^(1/(s - r))")
    proof.obtain_witness(crossing)
    proof.define(
        "k = f(y)/g(y)", "m = y^(s - r)", "e(z) = z^r*g(z)*((z^(s - r) - m)*(k - f(z)/g(z)))"
    )
    proof.prove_fact("g(y) > 0")
    with proof.prove_block("forall z in (0, y): 0 < e(z)"):
        proof.apply_fact(RATIO_FALLS, u="z", v="y")
        proof.prove_fact("g(z) > 0 and z^(s - r) < m")
    with proof.prove_block("forall z in (y, oo): 0 < e(z)"):
        proof.apply_fact(RATIO_FALLS, u="y", v="z")
        proof.prove_fact("g(z) > 0 and m < z^(s - r)")
    Fr, Fs, Gr, Gs = (f"integral(z^{t}*{h}(z), z, 0, oo)" for h in "fg" for t in "rs")
    proof.prove_fact(f"integral(e(z), z, 0, oo) == k*{Gs} - {Fs} - k*m*{Gr} + m*{Fr}")
    proof.prove_fact(
        "integral(e(z), z, 0, oo) == integral(e(z), z, 0, y) + integral(e(z), z, y, oo)"
    )
    proof.prove_fact("0 < integral(e(z), z, 0, y) and 0 < integral(e(z), z, y, oo)")
    proof.prove_fact(f"0 < k*{Gs} - {Fs} - k*m*{Gr} + m*{Fr}")
    proof.prove_fact("0 < k*d - b - k*m*c + m*a")
    value = proof.prove_fact("m*c == d", using=[])
    proof.prove_fact("k*(m*c) == k*d and m*a == d/c*a", using=[value])
    proof.prove_fact("b < d/c*a")


@paper.claim(
    "Example 4.10/ratio",
    statement=f"({RATIO_FALLS}) and ({RATIO_BOUNDS}) and J(0) == 1/2",
    define=NORMAL_STEPS,
    mutants=[
        Mutant(
            "a ratio below 0.7",
            statement="f(z) < 0.7*g(z)",
            ranges={"z": POSITIVE},
            witness={"z": "1/100"},
        )
    ],
    expect=PROVED,
)
def prove_density_ratio_bounds(proof: Proof) -> None:
    """The ratio $f/g$ falls strictly, is below 1, and lies between the bounds on Mills' ratio.
    The chain moves with probability 1/2.
    """
    proof.define(
        "E(x) = exp(x^2)*erfc(x)", "I(x) = integral(exp(-t^2 - 2*x*t), t, 0, oo)", "s = sqrt(8)"
    )
    laplace = proof.prove_fact("forall x in (0, oo): I(x) == sqrt(pi)/2*E(x)")
    with proof.prove_block(RATIO_FALLS):
        for point in ("u/s", "v/s"):
            proof.apply_fact(laplace, x=point)
        with proof.prove_block(
            "forall t in (0, oo): exp(-t^2 - 2*(v/s)*t) < exp(-t^2 - 2*(u/s)*t)"
        ):
            proof.prove_fact("-t^2 - 2*(v/s)*t < -t^2 - 2*(u/s)*t")
        proof.prove_fact("I(v/s) < I(u/s)")
        proof.prove_fact("sqrt(pi)/2*E(v/s) < sqrt(pi)/2*E(u/s)")
    proof.prove_fact(RATIO_BOUNDS, using=[], why="(4.25), with the next term")
    proof.prove_fact("J(0) == 1/2", using=[])


@paper.claim(
    "Example 4.10/mills",
    statement="J(0) == 1/2 and J(r) < k*B(r - 1) and J(r) < B(r)"
    " and J(r) >= 1/2 - 2*r*B(-1/2)"
    " and (r > 2 implies J(r) > k*(B(r - 1) - 4*B(r - 3)))",
    ranges={"r": POSITIVE},
    define=[*NORMAL_STEPS, GAMMA_MOMENT],
    uses=["Example 4.10/moments", "Example 4.10/ratio"],
    mutants=[
        Mutant(
            "(4.26) with a constant 1% smaller",
            statement="J(r) < 0.99*k*B(r - 1)",
            witness={"r": 301},
            steps=lambda proof: proof.apply_lemma("Example 4.10/mills"),
        )
    ],
    expect=PROVED,
)
def prove_increment_bounds(proof: Proof) -> None:
    """(4.26), and the lower bounds on the increment moment for small and for large $r$."""
    proof.apply_lemma("Example 4.10/ratio")
    proof.define("m(t, z) = z^t*g(z)")
    proof.prove_fact("converges(integral(z^r*f(z), z, 0, oo))")
    for t in ("r", "r - 1", "-1/2"):
        proof.apply_lemma("Example 4.10/moments", t=t)

    def integrate_bound(relation: str, body: str, total: str) -> None:
        with proof.prove_block(f"forall z in (0, oo): z^r*f(z) {relation} {body}"):
            proof.apply_fact(RATIO_BOUNDS, z="z")
        proof.prove_fact(f"J(r) {relation} {total}")

    integrate_bound("<", "m(r, z)", "D(r)")
    integrate_bound("<", "k*m(r - 1, z)", "k*D(r - 1)")
    with proof.prove_block(
        "z^r*u >= u - 2*r*(z^(-1/2)*v)",
        ranges={"z": POSITIVE, "u": POSITIVE, "v": "(u, oo)"},
        using=[],
    ) as tangent:
        proof.prove_fact("log(z) >= -2*z^(-1/2)")
        proof.apply_fact(proof.prove_fact("forall y in (-oo, oo): exp(y) >= 1 + y"), y="r*log(z)")
        proof.prove_fact("r*log(z) >= -2*r*z^(-1/2)")
        proof.prove_fact("z^r >= 1 - 2*r*z^(-1/2)")
        proof.prove_fact("z^r*u >= u - 2*r*z^(-1/2)*u")
        proof.prove_fact("r*z^(-1/2)*u <= r*z^(-1/2)*v")
    with proof.prove_block("forall z in (0, oo): z^r*f(z) >= z^0*f(z) - 2*r*m(-1/2, z)"):
        proof.apply_fact(RATIO_BOUNDS, z="z")
        proof.apply_fact(tangent, z="z", u="f(z)", v="g(z)")
    proof.prove_fact("J(r) >= J(0) - 2*r*D(-1/2)")
    proof.split_cases("r <= 2")
    proof.apply_lemma("Example 4.10/moments", t="r - 3")
    integrate_bound(">", "k*m(r - 1, z) - 4*k*m(r - 3, z)", "k*D(r - 1) - 4*k*D(r - 3)")


@paper.claim(
    "Example 4.10/decreasing",
    statement="rho(s) < rho(r)",
    ranges={"r": POSITIVE, "s": "(r, oo)"},
    define=NORMAL_STEPS,
    uses=[
        "Example 4.10/chebyshev",
        "Example 4.10/ratio",
        "Example 4.10/moments",
        "Example 4.10/mills",
    ],
    expect=PROVED,
    highlight=Highlight.GAP_CLOSED,
)
def prove_rho_decreases(proof: Proof) -> None:
    r"""For a standard normal target and centred normal steps of variance 4,
    $\rho(r) = E|X_1 - X_0|^r/E|X_0^* - X_0|^r$ is strictly decreasing on $(0, \infty)$. The paper
    says that plots indicate this, and does not attempt a proof.
    """
    proof.give_example(r=1, s=2)
    proof.prove_fact("s > 0")
    for t in "rs":
        proof.apply_lemma("Example 4.10/moments", t=t)
        proof.apply_lemma("Example 4.10/mills", r=t)
    proof.apply_lemma("Example 4.10/ratio")
    proof.apply_lemma(
        "Example 4.10/chebyshev",
        f="z -> f(z)",
        g="z -> g(z)",
        a="J(r)",
        b="J(s)",
        c="D(r)",
        d="D(s)",
    )


@paper.claim(
    "Example 4.10/dominance",
    statement=f"({RATIO_FALLS}) and integral(f(z), z, t, oo) < integral(g(z), z, t, oo)"
    f" and h(0)*(1 - integral(f(z), z, 0, oo)) + {MOVED} < {DRAWN}",
    ranges={"t": "[0, oo)", "h": "[0, oo) -> (-oo, oo)"},
    assume=[INCREASING, f"converges({MOVED})", f"converges({DRAWN})"],
    define=NORMAL_STEPS,
    uses=["Example 4.10/ratio"],
    mutants=[
        Mutant(
            "a function h that need not increase strictly",
            assume=[INCREASING.replace("<", "<=")],
            witness={"t": 0, "h": 1},
        )
    ],
    expect=PROVED,
)
def prove_increments_are_stochastically_smaller(proof: Proof) -> None:
    r"""For a standard normal target and centred normal steps of variance 4, the ratio of the
    densities of $|X_1 - X_0|$ and $|X_0^* - X_0|$ decreases strictly on $(0, \infty)$. The first
    is stochastically smaller, and (4.30) holds: $E h(|X_1 - X_0|) < E h(|X_0^* - X_0|)$ for each
    strictly increasing $h$, trivially so if only the right side is infinite.
    """
    proof.give_example(t=0, h="z -> z")
    proof.apply_lemma("Example 4.10/ratio")
    proof.define("F = integral(f(z), z, 0, oo)", "G = integral(g(z), z, 0, oo)")
    proof.prove_fact("converges(integral(f(z), z, 0, oo))", using=[])
    proof.prove_fact("G == 1", using=[])
    proof.prove_fact(
        "converges(integral(f(z), z, t, oo)) and converges(integral(g(z), z, t, oo))", using=[]
    )
    proof.prove_fact("forall z in (t, oo): f(z) < g(z)")
    proof.prove_fact("integral(f(z), z, t, oo) < integral(g(z), z, t, oo)")
    with proof.prove_block("forall z in (0, oo): h(z)*f(z) < h(z)*g(z) - h(0)*g(z) + h(0)*f(z)"):
        proof.apply_fact(RATIO_BOUNDS, z="z")
        proof.apply_fact(INCREASING, u=0, v="z")
        proof.prove_fact("0 < (h(z) - h(0))*(g(z) - f(z))")
    proof.prove_fact(f"{MOVED} < {DRAWN} - h(0)*G + h(0)*F")
    proof.prove_fact("h(0)*G == h(0)")
    witness = prove("exp(z^2)*f(z) > 1/pi", {"z": "[2, oo)"}, define=NORMAL_STEPS)
    proof.note(
        r"The paper says “any strictly increasing function”, but both sides of (4.30) can be "
        r"infinite: the left integrand for this $h$ is above $1/\pi$ for all $z \ge 2$.",
        witness={"h(z)": "exp(z^2)"},
        shown=witness.verdict == "proved",
    )
    simulate_tail(proof, 1)


@paper.claim(
    "Example 4.10/b",
    statement="rho(r) < bound(r) and bound(s) < bound(r) and bound(1) == 1"
    " and rho(r) <= 2^((r - 2)/2) and rho(r) < 1 and limit(rho(x), x, 0+) == 1/2"
    " and limit(rho(x)/bound(x), x, oo) == 1 and limit(bound(x)/sqrt(2/(pi*x)), x, oo) == 1",
    ranges={"r": POSITIVE, "s": "(r, oo)"},
    define=[*NORMAL_STEPS, "bound(t) = gamma(t/2)/(sqrt(pi)*gamma((t + 1)/2))"],
    uses=["Example 4.10/chebyshev", "Example 4.10/moments", "Example 4.10/mills"],
    mutants=[
        Mutant(
            "the limit 0.49 at r = 0",
            statement="limit(rho(x), x, 0+) == 0.49",
            witness={"r": 1, "s": 2},
            steps=lambda proof: proof.apply_lemma("Example 4.10/b"),
        )
    ],
    expect=PROVED,
)
def prove_bounds_for_normal_steps(proof: Proof) -> None:
    r"""For a standard normal target and centred normal steps of variance 4, the ratio
    $\rho(r) = E|X_1 - X_0|^r/E|X_0^* - X_0|^r$ is below $\tilde\rho(r) = \Gamma(r/2)/(\sqrt{\pi}
    \Gamma((r+1)/2))$, which decreases strictly and is 1 at $r = 1$. Also $\rho(r) \le 2^{(r-2)/2}$,
    and $\rho(r) < 1$ for all $r > 0$. As $r \to 0$, $\rho(r) \to 1/2$; as $r \to \infty$,
    $\rho(r) \sim \tilde\rho(r) \sim \sqrt{2/(\pi r)}$.
    """
    proof.give_example(r=1, s=2)
    proof.define(GAMMA_MOMENT)
    proof.prove_fact("s > 0")
    proof.prove_fact("bound(1) == 1")
    with proof.prove_block("bound(s) < bound(r)"):
        for t in ("r", "s"):
            proof.apply_lemma("Example 4.10/moments", t=t)
            proof.apply_lemma("Example 4.10/moments", t=f"{t} - 1")
            proof.prove_fact(f"integral(z^{t}*(g(z)/z), z, 0, oo) == D({t} - 1)")
        proof.apply_lemma(
            "Example 4.10/chebyshev",
            f="z -> g(z)/z",
            g="z -> g(z)",
            a="B(r - 1)",
            b="B(s - 1)",
            c="B(r)",
            d="B(s)",
        )
        proof.prove_fact("k*(B(s - 1)/B(s)) < k*(B(r - 1)/B(r))")
    mills = proof.apply_lemma("Example 4.10/mills", r="x", ranges={"x": POSITIVE})
    with proof.prove_block(
        "forall x in (0, oo): (1/2 - 2*x*B(-1/2))/B(x) <= rho(x) < 2^((x - 2)/2)", using=[mills]
    ) as small:
        proof.apply_lemma("Example 4.10/moments", t="x")
        proof.apply_fact(mills, x="x")
        proof.define("w(z) = exp(-z^2/8)/sqrt(2*pi)")
        proof.prove_fact("integral(z^0*w(z), z, 0, oo) == 1", using=[])
        proof.prove_fact("integral(z^x*w(z), z, 0, oo) == 2^(x/2)*B(x)", using=[])
        with proof.prove_block(
            "forall u in (0, oo): forall v in (u, oo): f(v)/w(v) < f(u)/w(u)", using=[]
        ):
            proof.prove_fact("erfc(v/sqrt(8)) < erfc(u/sqrt(8))")
        proof.apply_lemma(
            "Example 4.10/chebyshev",
            r=0,
            s="x",
            f="z -> f(z)",
            g="z -> w(z)",
            a="1/2",
            b="J(x)",
            c=1,
            d="2^(x/2)*B(x)",
        )
        proof.prove_fact("J(x)/B(x) < 2^((x - 2)/2)")
        proof.prove_fact("(1/2 - 2*x*B(-1/2))/B(x) <= J(x)/B(x)")
    proof.prove_fact("limit(rho(x), x, 0+) == 1/2", using=[small])
    with proof.prove_block(
        "forall x in (2, oo): 1 - 2/(x - 2) < rho(x)/bound(x) < 1", using=[mills]
    ) as large:
        proof.apply_lemma("Example 4.10/moments", t="x")
        proof.apply_fact(mills, x="x")
        proof.apply_fact("x > 2 implies J(x) > k*(B(x - 1) - 4*B(x - 3))")
        proof.prove_fact("J(x)/B(x)/bound(x) < 1")
        proof.prove_fact("1 - 2/(x - 2) < J(x)/B(x)/bound(x)")
    proof.prove_fact("limit(rho(x)/bound(x), x, oo) == 1", using=[large])
    proof.prove_fact("limit(bound(x)/sqrt(2/(pi*x)), x, oo) == 1", using=[])
    proof.apply_fact(small, x="r")
    with proof.prove_block("rho(r) < bound(r) and rho(r) < 1", using=[mills]):
        proof.apply_lemma("Example 4.10/moments", t="r")
        proof.apply_fact(mills, x="r")
        proof.prove_fact("J(r)/B(r) < bound(r)")
        proof.prove_fact("J(r)/B(r) < 1")
    simulate_tail(proof, 0)
