"""Section 4.1: what symmetrising the target does, when the steps are symmetric."""

from verify import ARGUED, PROVED, REFUTED, Mutant, Proof
from verify.densities import Histogram, HistogramChain
from verify.exact import Judged, relate

from .paper import paper
from .samples import (
    Case,
    Chain,
    list_cases_about_origin,
    list_histogram_chains,
    list_lattice_chains,
    symmetrise_target,
)
from .tail_formula import DENSITY, INTEGRABLE, NORMALISED, SYMMETRIC_STEPS
from .uniform_chains import UNIT_STEPS, evaluate_unit_steps

POWERS = ("", "x*", "x^2*")
SYMMETRISED = "q(x) = (p(-x) + p(x))/2"


def express_increment(target: str, r: str = "r") -> str:
    """Return (1.19) for the density named `target`."""
    inner = f"min({target}(x)*phi(-z), {target}(x - z)*phi(z))"
    return f"integral(abs(z)^{r}*integral({inner}, x, -oo, oo), z, -oo, oo)"


def define_correlation(target: str) -> list[str]:
    """Return the definitions of the mean, variance and correlation (1.20) for `target`."""
    mean, variance = f"mean_{target}", f"var_{target}"
    return [
        f"{mean} = integral(x*{target}(x), x, -oo, oo)",
        f"{variance} = integral(x^2*{target}(x), x, -oo, oo) - {mean}^2",
        f"corr_{target} = (2*{variance} - {express_increment(target, '2')})/(2*{variance})",
    ]


def evaluate_symmetric_example(proof: Proof) -> None:
    """Evaluate both increments for the uniform target on (-1, 1)."""
    for target in "pq":
        evaluate_unit_steps(proof, target, -1, "5/48")


@paper.claim(
    "Proposition 4.1/line",
    statement=f"converges({express_increment('q')})"
    f" implies {express_increment('p')} <= {express_increment('q')}",
    ranges={"r": "(0, oo)", "p": DENSITY, "phi": DENSITY},
    assume=[INTEGRABLE, SYMMETRIC_STEPS],
    define=[SYMMETRISED],
    uses=["Theorem 4.2/half-line"],
    mutants=[
        Mutant(
            "a factor of at least 1.01",
            statement=f"1.01*{express_increment('p')} <= {express_increment('q')}",
            witness={"r": 2, "p": UNIT_STEPS, "phi": UNIT_STEPS},
            steps=evaluate_symmetric_example,
        )
    ],
    expect=PROVED,
)
def prove_symmetric_target_moves_further(proof: Proof) -> None:
    """Proposition 4.1 on the line, with the increment moments defined by (1.19). It is trivial if
    the right side is infinite.
    """
    proof.give_example(r=1, p=0, phi=0)
    proof.define(
        "g(z, x) = min(p(x), p(x - z))",
        "Q(z) = integral(g(z, x), x, -oo, oo)",
        "S(z) = integral(min(q(x), q(x - z)), x, -oo, oo)",
    )
    finite = proof.prove_fact("forall z in (0, oo): converges(integral(g(z, x), x, -oo, oo))")
    proof.prove_fact("integral(p(-x), x, -oo, oo) == integral(p(x), x, -oo, oo)")
    proof.prove_fact(
        "integral(q(x), x, -oo, oo)"
        " == 1/2*integral(p(-x), x, -oo, oo) + 1/2*integral(p(x), x, -oo, oo)"
    )
    with proof.prove_block("forall z in (0, oo): 0 <= phi(z)*(z^r*Q(z)) <= phi(z)*(z^r*S(z))"):
        proof.prove_fact("converges(integral(min(q(x), q(x - z)), x, -oo, oo))")
        proof.apply_fact(finite, z="z")
        proof.prove_fact("Q(z) >= 0")
        proof.prove_fact("integral(g(z, z - x), x, -oo, oo) == Q(z)")
        proof.prove_fact("S(z) >= 1/2*Q(z) + 1/2*integral(g(z, z - x), x, -oo, oo)", why="(4.5)")
        proof.prove_fact("phi(z) >= 0 and Q(z) <= S(z)")
    smaller, larger = (f"integral(phi(z)*(z^r*{name}(z)), z, 0, oo)" for name in "QS")
    proof.apply_lemma("Theorem 4.2/half-line", p="x -> q(x)")
    proof.split_cases(f"not converges({express_increment('q')})")
    proof.prove_fact(f"converges({larger})")
    proof.prove_fact(f"converges({smaller})")
    proof.prove_fact(f"{smaller} <= {larger}")
    proof.apply_lemma("Theorem 4.2/half-line")
    proof.prove_fact(f"converges({express_increment('p')})")


@paper.claim(
    "Proposition 4.1",
    expect=ARGUED,
    uses=["Proposition 1.6"],
    mutants=[Mutant("steps that need not be symmetric", symmetric_steps=False)],
)
def check_symmetric_target_moves_further(proof: Proof, symmetric_steps: bool = True) -> None:
    r"""For symmetric steps and $r > 0$, replacing the target $\pi(x)$ by $(\pi(x) + \pi(-x))/2$
    does not lower $E\|X_1 - X_0\|^r$. This holds with densities and on the lattice.
    """
    proof.prove_fact(
        "min((a + c)/2, (b + d)/2) >= (min(a, b) + min(c, d))/2",
        ranges=dict.fromkeys("abcd", "[0, oo)"),
        why="(4.5)",
    )
    proof.argue(
        r"So the overlap "
        r"$\int \min\{\pi(x), \pi(x - z)\} \, dx$ of the new target is at least the average of the "
        r"overlaps of $\pi(x)$ and of $\pi(-x)$."
    )
    proof.argue(
        r"Those two are equal, by the substitution $x \mapsto z - x$. Proposition 1.6 integrates "
        r"the overlap against $\|z\|^r \phi(z)$."
    )

    def check_instance(case: Case) -> Judged:
        after = symmetrise_target(case.chain).increment_moment(case.r)
        return relate(case.compute_increment(), "<=", after)

    chains: list[Chain] = [
        *list_histogram_chains(symmetric_steps)[:14],
        *list_lattice_chains(symmetric_steps),
    ]
    proof.instances(
        "on random histograms and lattice laws, for r = 2 and 4",
        check_instance,
        list_cases_about_origin(chains, ("2", "4")),
    )


@paper.claim(
    "Proposition 4.1/moments",
    statement="M0 == P0 and M1 == 0 and M2 == P2",
    ranges={"p": DENSITY},
    assume=[f"converges(integral({factor}p(x), x, -oo, oo))" for factor in POWERS],
    define=[
        SYMMETRISED,
        *(
            f"{name}{k} = integral({factor}{target}(x), x, -oo, oo)"
            for name, target in ("Pp", "Mq")
            for k, factor in enumerate(POWERS)
        ),
    ],
    expect=PROVED,
)
def prove_symmetrised_moments(proof: Proof) -> None:
    """Symmetrising keeps the mass and the second moment, and makes the mean 0."""
    proof.give_example(p=0)
    for k, factor in enumerate(POWERS):
        mirrored = f"integral({factor.replace('x', '(-x)')}p(-x), x, -oo, oo)"
        proof.prove_fact(f"{mirrored} == P{k}")
        proof.prove_fact(f"M{k} == {(-1) ** k}/2*{mirrored} + 1/2*P{k}")


@paper.claim(
    "Proposition 4.1/correlation",
    statement="corr_q <= corr_p",
    ranges={"p": DENSITY, "phi": DENSITY},
    assume=[*NORMALISED, SYMMETRIC_STEPS, "converges(integral(x^2*p(x), x, -oo, oo))"],
    define=[SYMMETRISED, *define_correlation("p"), *define_correlation("q")],
    uses=["Proposition 4.1/moments", "Remark 4.9/support", "Remark 4.9/steps"],
    expect=REFUTED,
    consequence="No other result is affected: the proofs compare increments, not correlations.",
)
def refute_symmetric_target_lowers_correlation(proof: Proof) -> None:
    """Section 4.1, in its opening words: with symmetric steps, symmetrising the target does not
    raise the correlation at unit lag. It is stated here on the line, with the correlation (1.20).
    """
    proof.give_counterexample(
        p="x -> piecewise(1, 0 <= x < 1, 0)",
        phi=UNIT_STEPS,
        why="symmetrising a target whose mean is not 0 also raises its variance",
    )
    for factor, value in (("", "1"), ("x*", "1/2"), ("x^2*", "1/3")):
        proof.prove_fact(f"integral({factor}p(x), x, -oo, oo) == {value}", using=[])
    proof.apply_lemma("Proposition 4.1/moments")
    evaluate_unit_steps(proof, "p", 0, "1/24")
    evaluate_unit_steps(proof, "q", -1, "5/48")
    proof.prove_fact("corr_p == 1/2 and corr_q == 11/16")


@paper.claim(
    "Proposition 4.1/correlation/corrected",
    expect=ARGUED,
    uses=["Proposition 4.1", "Corollary 1.5"],
    mutants=[Mutant("a target whose mean need not be 0", shift=3)],
)
def check_symmetric_centred_target_lowers_correlation(proof: Proof, shift: int = 0) -> None:
    """With symmetric steps, symmetrising a target that has mean 0 and finite variance does not
    raise the trace correlation at unit lag.
    """
    proof.argue(
        r"Both targets have mean 0 and the same $E\|X_0\|^2$, so they have the same variance $v$."
    )
    proof.prove_fact(
        "(2*v - K)/(2*v) <= (2*v - J)/(2*v)",
        ranges={"v": "(0, oo)", "J": "[0, oo)", "K": "[J, oo)"},
        why="the correlations (1.8), for the increments $J$ and $K$ of Proposition 4.1",
    )
    centred = [{-2: 1, -1: 1, 0: 4}, {-1: 5, 2: 1}, {-3: 2, -1: 1, 0: 5, 1: 2}]
    proof.instances(
        "on skewed histograms with mean 0",
        lambda chain: relate(
            symmetrise_target(chain).autocorrelation(), "<=", chain.autocorrelation()
        ),
        (
            HistogramChain(Histogram({n + shift: w for n, w in cells.items()}), other.steps)
            for cells in centred
            for other in list_histogram_chains(symmetric_steps=True)[:4]
        ),
    )
