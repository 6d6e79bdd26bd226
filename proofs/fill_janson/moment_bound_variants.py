"""Remarks 2.2, 2.3, 2.6 and 2.8: averages over the order, Lipschitz maps, and short steps."""

from collections.abc import Sequence

from flint import fmpq

from verify import ARGUED, Mutant, Proof
from verify.densities import HistogramChain
from verify.exact import Judged, holds, power, rational, relate

from .paper import paper
from .samples import (
    FROM_ONE,
    FROM_TWO,
    Case,
    create_uniform_density,
    list_cases_about_origin,
    list_histogram_chains,
)

SMALLER_CONSTANT = Mutant("0.47 in place of 1/2", half="0.47")


def average_over_orders(
    proof: Proof, chains: list[HistogramChain], orders: Sequence[str], half: str
) -> None:
    r0 = orders[0]
    proof.argue(
        r"By Tonelli's theorem the two sides are the $\mu$-averages of $E\|X_1 - X_0\|^r$ and "
        r"$2^{r-1} E\|X_0 - m\|^r$. If the second average is finite, then $X_0 \in L^r$ for "
        r"$\mu$-almost every $r$, and the theorem is strict for each of these."
    )
    with proof.prove_block(
        f"exp(-t)*x^{r0}*sum((t*x)^k/factorial(k), k, 0, oo) == x^{r0}*exp(t*(x - 1))",
        ranges={"x": "[0, oo)", "t": "[0, oo)"},
        why=rf"$\psi(\ln x)$ for the law of {r0} plus a Poisson variable with mean $t$",
    ):
        proof.prove_fact("sum((t*x)^k/factorial(k), k, 0, oo) == exp(t*x)")
    proof.identity(
        f"1/2*(2*x)^{r0}*exp(t*(2*x - 1)) = exp(-t)*2^({r0} - 1)*x^{r0}*exp(2*t*x)",
        x="[0, oo)",
        t="[0, oo)",
        why="the right side in that case; the factor $e^{-t}$ cancels",
    )

    def is_bounded(chain: HistogramChain) -> Judged:
        left = sum((chain.increment_moment(r) for r in orders), fmpq(0))
        right = sum((power(2, r) * chain.target.moment(r) for r in orders), fmpq(0))
        return relate(left, "<", rational(half) * right)

    proof.instances(
        rf"for $\mu$ uniform on {', '.join(orders)}, on histograms on the line",
        is_bounded,
        (chain for chain in chains if chain.dimension == 1),
    )


@paper.claim("Remark 2.2", expect=ARGUED, uses=["Theorem 2.1"], mutants=[SMALLER_CONSTANT])
def check_averaged_bound(proof: Proof, half: str = "1/2") -> None:
    r"""If $\psi$ is the moment generating function of a law $\mu$ on $[2, \infty)$, then
    $E \psi(\ln \|X_1 - X_0\|) \le \frac{1}{2} E \psi(\ln (2 \|X_0 - m\|))$, strictly if the right
    side is finite. So for $\lambda \ge 0$, $E[\|X_1 - X_0\|^2 e^{\lambda \|X_1 - X_0\|}] \le
    2 E[\|X_0 - m\|^2 e^{2 \lambda \|X_0 - m\|}]$.
    """
    average_over_orders(proof, list_histogram_chains(), FROM_TWO, half)


@paper.claim("Remark 2.8", expect=ARGUED, uses=["Theorem 2.7"], mutants=[SMALLER_CONSTANT])
def check_averaged_bound_for_symmetric_steps(proof: Proof, half: str = "1/2") -> None:
    r"""For symmetric steps, Remark 2.2 holds for $\mu$ on $[1, \infty)$. So for $\lambda \ge 0$,
    $E[\|X_1 - X_0\| e^{\lambda \|X_1 - X_0\|}] \le E[\|X_0 - m\| e^{2 \lambda \|X_0 - m\|}]$,
    strictly if the right side is finite.
    """
    average_over_orders(proof, list_histogram_chains(symmetric_steps=True), FROM_ONE, half)


@paper.claim(
    "Remark 2.3",
    expect=ARGUED,
    uses=["Theorem 2.1"],
    mutants=[Mutant("the constant to the power r - 1", deficit=1)],
)
def check_lipschitz_images(proof: Proof, deficit: int = 0) -> None:
    r"""If $f$ maps $\mathbb{R}^d$ to a normed space with the Lipschitz constant $c_f$, then
    $E\|f(X_1) - f(X_0)\|^r \le c_f^r E\|X_1 - X_0\|^r$, which Theorem 2.1 bounds.
    """
    with proof.prove_block(
        "u^r <= c^r*v^r",
        ranges={"r": "[2, oo)", **dict.fromkeys("ucv", "[0, oo)")},
        assume="u <= c*v",
        why=r"with $u = \|f(X_1) - f(X_0)\|$ and $v = \|X_1 - X_0\|$",
    ):
        proof.prove_fact("u^r <= (c*v)^r")
        with proof.assume_case("c*v == 0"):
            proof.prove_fact("u == 0")
        proof.split_cases("c == 0", "v == 0")
        proof.prove_fact("c > 0 and v > 0")
    proof.argue("Take means.")

    def is_bounded(case: Case) -> Judged:
        image = case.chain.increment_moment(case.r, (3, 4))
        return relate(image, "<=", power(5, case.r - deficit) * case.compute_increment())

    planar = (chain for chain in list_histogram_chains() if chain.dimension == 2)
    proof.instances("for f(x, y) = 3x + 4y", is_bounded, list_cases_about_origin(planar, FROM_TWO))


def check_step_size_bound(proof: Proof, divisor: str) -> None:
    def is_bounded(chain: HistogramChain) -> Judged:
        bound = 1 - chain.steps.moment(2) / (rational(divisor) * chain.target.variance())
        return relate(chain.autocorrelation(), ">=", bound)

    proof.instances(
        "on random histograms in dimensions 1 to 3, and for short steps on a long interval",
        is_bounded,
        [
            *list_histogram_chains(),
            HistogramChain(create_uniform_density(0, 100), create_uniform_density(-1, 1)),
        ],
    )


@paper.claim(
    "Remark 2.6",
    expect=ARGUED,
    uses=["Remark 2.6/sharp"],
    mutants=[Mutant("three times the variance", divisor="3")],
)
def check_correlation_from_step_size(proof: Proof, divisor: str = "1") -> None:
    r"""For a random-walk chain with finite trace variance $\sigma^2$ and step $Z$,
    $\mathrm{trCorr}(X_0, X_1) \ge 1 - E\|Z\|^2/\sigma^2$. This bound is positive exactly when
    $E\|Z\|^2 < \sigma^2$; for a symmetric step, $E\|Z\|^2$ is its trace variance.
    """
    proof.prove_fact(
        "1 - Z/(2*v) >= 1 - Z/v and (1 - Z/v > 0 iff Z < v)",
        ranges={"Z": "[0, oo)", "v": "(0, oo)"},
        why=r"with $Z$ for $E\|Z\|^2$ and $v$ for $\sigma^2$: the sharp form is stronger",
    )
    proof.argue(r"A symmetric step in $L^2$ has mean 0, which turns (2.9) into (2.10).")
    check_step_size_bound(proof, divisor)
    chain = HistogramChain(create_uniform_density(0, 3), create_uniform_density(-2, 2))
    ratio = chain.steps.moment(2) / chain.target.variance()
    proof.note(
        r"The printed argument gives $1 - E\|Z\|^2/(2 \sigma^2)$; (2.8) is true, but loses the "
        r"factor 1/2 of (1.20).",
        witness={
            "target": "uniform(0, 3)",
            "steps": "uniform(-2, 2)",
            "printed bound": 1 - ratio,
            "with the factor": 1 - ratio / 2,
        },
        shown=holds(1, "<", ratio)
        and holds(ratio, "<", 2)
        and holds(1 - ratio / 2, "<=", chain.autocorrelation()),
    )


@paper.claim(
    "Remark 2.6/sharp",
    expect=ARGUED,
    uses=["Corollary 1.5", "Proposition 1.8"],
    mutants=[Mutant("2.1 times the variance", divisor="2.1")],
)
def check_sharp_correlation_from_step_size(proof: Proof, divisor: str = "2") -> None:
    r"""For a random-walk chain with finite trace variance $\sigma^2$ and step $Z$,
    $\mathrm{trCorr}(X_0, X_1) \ge 1 - E\|Z\|^2/(2 \sigma^2)$, and no larger number can replace
    the 2.
    """
    proof.argue(r"The increment is $Z$ or 0, so $E\|X_1 - X_0\|^2 \le E\|Z\|^2$; now use (1.8).")
    proof.prove_fact(
        "integral(z^2*integral(1, x, z, 1), z, 0, h) == (1 - 3*h/4)*integral(z^2, z, 0, h)",
        ranges={"h": "(0, 1)"},
        why=r"by (1.23), for the uniform target on $(0, 1)$ and steps uniform on $(-h, h)$, the "
        r"ratio of the two means is $1 - 3h/4$, which tends to 1",
    )
    check_step_size_bound(proof, divisor)
