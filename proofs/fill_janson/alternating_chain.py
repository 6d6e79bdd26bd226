"""Example 1.3: negative correlation, when the proposals are not a random walk."""

from flint import fmpq

from verify import PROVED, REFUTED, Mutant, Proof
from verify.densities import CellChain
from verify.exact import rational

from .paper import paper

REALS = "(-oo, oo)"
# The target p, the proposal density q and the joint density (1.4) of the example. The integrals of
# (1.17) and of the variance run over the supports of their integrands, for eta <= eps < 1/2.
DEFINITIONS = [
    "p(x, eps) = piecewise(1/(4*eps), -eps < x < eps or 1 - eps < x < 1 + eps, 0)",
    "q(x, y, eta) = piecewise(1/(2*eta), x < 1/2 and 1 - eta < y < 1 + eta"
    " or x > 1/2 and -eta < y < eta, 0)",
    "f(x, y, eps, eta) = min(p(x, eps)*q(x, y, eta), p(y, eps)*q(y, x, eta))",
    "I(i, j, eps, eta) = integral(integral((x - y)^2*f(x, y, eps, eta), y, j - eta, j + eta),"
    " x, i - eta, i + eta)",
    "V(i, eps) = integral((x - 1/2)^2*p(x, eps), x, i - eps, i + eps)",
    "C(eps, eta) = 1 - (I(0, 1, eps, eta) + I(1, 0, eps, eta))/(2*(V(0, eps) + V(1, eps)))",
]
CORRELATION = "1 - eta*(3 + 2*eta^2)/(eps*(3/2 + 2*eps^2))"


def compute_cell_correlation(eps: fmpq, eta: fmpq) -> fmpq:
    """The example's correlation by its definition, on a grid that fits both of its widths."""
    cells = int(eps.q * eta.q // eps.q.gcd(eta.q))

    def create_uniform_cells(centre: int, half_width: fmpq) -> dict[int, fmpq]:
        half = int(half_width * cells)
        return {centre * cells + i: fmpq(1, 2 * half) for i in range(-half, half)}

    target = {
        x: mass / 2 for centre in (0, 1) for x, mass in create_uniform_cells(centre, eps).items()
    }
    onto = {x: create_uniform_cells(int(2 * x < cells), eta) for x in target}
    chain = CellChain(target, onto)
    return chain.autocovariance() / chain.variance()


@paper.claim(
    "Example 1.3/square",
    statement="integral(integral((x - y)^2*f(x, y), y, j - eta, j + eta), x, i - eta, i + eta)"
    " == 4*eta^2*c*((i - j)^2 + 2*eta^2/3)",
    ranges={"f": f"{REALS} -> {REALS} -> {REALS}", "eta": "(0, oo)"} | dict.fromkeys("ijc", REALS),
    assume="forall x in (i - eta, i + eta): forall y in (j - eta, j + eta): f(x, y) == c",
    expect=PROVED,
)
def prove_square_integral(proof: Proof) -> None:
    """The integral (1.17) for $r = 2$ over a square on which the joint density is constant."""
    proof.give_example(f=0, eta=1, i=0, j=0, c=0)
    outer, inner = "x, i - eta, i + eta", "y, j - eta, j + eta"
    proof.define(
        f"F(x) = integral((x - y)^2*f(x, y), {inner})", "G(x) = 2*eta*c*((x - j)^2 + eta^2/3)"
    )
    with proof.prove_block("forall x in (i - eta, i + eta): F(x) == G(x)"):
        proof.prove_fact(f"integral((x - y)^2*c, {inner}) == G(x)")
        with proof.prove_block("forall y in (j - eta, j + eta): (x - y)^2*f(x, y) == (x - y)^2*c"):
            proof.prove_fact("f(x, y) == c")
        proof.prove_fact(f"F(x) == integral((x - y)^2*c, {inner})")
    proof.prove_fact(f"integral(G(x), {outer}) == 4*eta^2*c*((i - j)^2 + 2*eta^2/3)", using=[])
    proof.prove_fact(f"integral(F(x), {outer}) == integral(G(x), {outer})")


@paper.claim(
    "Example 1.3/support",
    statement="f(x, y, eps, eta) == 0 or -eta < x < eta and 1 - eta < y < 1 + eta"
    " or 1 - eta < x < 1 + eta and -eta < y < eta",
    ranges={"eps": "(0, 1/2)", "eta": "(0, eps]", "x": REALS, "y": REALS},
    define=DEFINITIONS[:3],
    mutants=[
        Mutant(
            "only one square",
            statement="f(x, y, eps, eta) == 0 or -eta < x < eta and 1 - eta < y < 1 + eta",
            witness={"eps": "1/4", "eta": "1/4", "x": 1, "y": 0},
        )
    ],
    expect=PROVED,
)
def prove_joint_density_support(proof: Proof) -> None:
    """The joint density (1.4) vanishes outside the two squares over which (1.17) is integrated."""
    for u, v in ("xy", "yx"):
        proof.prove_fact(f"p({u}, eps)*q({u}, {v}, eta) >= 0", using=[])
    for u, v in ("xy", "yx"):
        with proof.assume_case(
            f"not ({u} < 1/2 and 1 - eta < {v} < 1 + eta or {u} > 1/2 and -eta < {v} < eta)"
        ):
            proof.prove_fact(f"q({u}, {v}, eta) == 0", using=[])
            proof.prove_fact(f"p({u}, eps)*q({u}, {v}, eta) == 0")


@paper.claim(
    "Example 1.3/correlation",
    statement=f"C(eps, eta) == {CORRELATION}",
    ranges={"eps": "(0, 1/2)", "eta": "(0, eps]"},
    define=DEFINITIONS,
    uses=["Example 1.3/square", "Example 1.3/support"],
    mutants=[
        Mutant(
            "the value for equal widths, for every eta",
            statement="C(eps, eta) == -3/(3 + 4*eps^2)",
            witness={"eps": "1/4", "eta": "1/8"},
            steps=lambda proof: proof.apply_lemma("Example 1.3/correlation", eps="1/4", eta="1/8"),
        )
    ],
    expect=PROVED,
)
def prove_correlation_formula(proof: Proof) -> None:
    r"""The correlation $C$ of the example by (1.18), for $\eta \le \varepsilon < 1/2$."""
    for i, j in ((0, 1), (1, 0)):
        with proof.prove_block(
            f"forall x in ({i} - eta, {i} + eta): forall y in ({j} - eta, {j} + eta):"
            " f(x, y, eps, eta) == 1/(8*eps*eta)",
            using=[],
        ):
            proof.prove_fact("p(x, eps) == 1/(4*eps) and p(y, eps) == 1/(4*eps)")
            proof.prove_fact("q(x, y, eta) == 1/(2*eta) and q(y, x, eta) == 1/(2*eta)")
        proof.apply_lemma(
            "Example 1.3/square", f="x, y -> f(x, y, eps, eta)", i=i, j=j, c="1/(8*eps*eta)"
        )
        with proof.prove_block(f"V({i}, eps) == 1/8 + eps^2/6", using=[]):
            square = f"integral((x - 1/2)^2, x, {i} - eps, {i} + eps)"
            proof.prove_fact(f"{square} == eps/2 + 2*eps^3/3")
            with proof.prove_block(
                f"forall x in ({i} - eps, {i} + eps): (x - 1/2)^2*p(x, eps)"
                " == 1/(4*eps)*(x - 1/2)^2"
            ):
                proof.prove_fact("p(x, eps) == 1/(4*eps)")
            proof.prove_fact(f"V({i}, eps) == 1/(4*eps)*{square}")
    proof.instances(
        "the acceptance rule against the formula, by a sum over cells",
        lambda case: (
            compute_cell_correlation(*case)
            == 1 - case[1] * (6 + 4 * case[1] ** 2) / (case[0] * (3 + 4 * case[0] ** 2))
        ),
        [(fmpq(1, 10), fmpq(1, 100)), (fmpq(1, 3), fmpq(1, 4))],
    )


@paper.claim(
    "Example 1.3/discrete",
    statement="f(0, 1) == 1/2 and f(1, 0) == 1/2 and 1 - J/(2*V) == -1",
    define=[
        "p(x) = piecewise(1/2, 0 <= x <= 1, 0)",
        "q(x, y) = piecewise(1, y == 1 - x, 0)",
        "f(x, y) = min(p(x)*q(x, y), p(y)*q(y, x))",
        "J = sum(sum((x - y)^2*f(x, y), y, 0, 1), x, 0, 1)",
        "V = sum(x^2*p(x), x, 0, 1) - sum(x*p(x), x, 0, 1)^2",
    ],
    expect=PROVED,
)
def prove_alternating_correlation(proof: Proof) -> None:
    r"""With the uniform target on $\{0, 1\}$ and the proposal $y = 1 - x$, the joint law (1.4) has
    the mass 1/2 at $(0, 1)$ and at $(1, 0)$, and the correlation (1.18) at unit lag is $-1$.
    """


@paper.claim(
    "Example 1.3",
    statement="limit(limit(C(eps, eta), eta, 0+), eps, 0+) == -1",
    define=DEFINITIONS,
    expect=REFUTED,
    uses=["Example 1.3/correlation"],
    consequence="No other result is affected. With equal widths the example makes its point, and "
    "the perturbation of Remark 2.4, which refers to it, is sound.",
)
def refute_narrow_proposals(proof: Proof) -> None:
    r"""Let the target be uniform within $\varepsilon$ of $\{0, 1\}$, and propose a uniform point
    within $\eta$ of the further of 0 and 1. As first $\eta \to 0$ and then $\varepsilon \to 0$,
    the correlation at unit lag tends to $-1$.
    """
    proof.give_counterexample(
        why=r"As $\eta \to 0$ the correlation tends to $+1$ for every $\varepsilon$, since nearly "
        "every proposal is rejected."
    )
    with proof.prove_block("forall eps in (0, 1/2): limit(C(eps, eta), eta, 0+) == 1"):
        proof.apply_lemma("Example 1.3/correlation", ranges={"eta": "(0, eps)"})
    proof.prove_fact("limit(limit(C(eps, eta), eta, 0+), eps, 0+) == 1")


@paper.claim(
    "Example 1.3/corrected",
    statement="C(eps, eps) == -3/(3 + 4*eps^2) and limit(-3/(3 + 4*t^2), t, 0+) == -1",
    ranges={"eps": "(0, 1/2)"},
    define=DEFINITIONS,
    uses=["Example 1.3/correlation"],
    mutants=[
        Mutant(
            "5 in place of 4",
            statement="C(eps, eps) == -3/(3 + 5*eps^2)",
            witness={"eps": "1/4"},
            steps=lambda proof: proof.apply_lemma("Example 1.3/corrected", eps="1/4"),
        )
    ],
    expect=PROVED,
)
def prove_equal_width_correlation(proof: Proof) -> None:
    r"""In the same example with $\eta = \varepsilon < 1/2$, the correlation (1.18) at unit lag is
    $-3/(3 + 4 \varepsilon^2)$, which tends to $-1$ as $\varepsilon \to 0$.
    """
    proof.prove_fact("limit(-3/(3 + 4*t^2), t, 0+) == -1")
    proof.apply_lemma("Example 1.3/correlation", eta="eps")
    proof.instances(
        "the acceptance rule against the formula, by a sum over cells",
        lambda eps: compute_cell_correlation(eps, eps) == -3 / (3 + 4 * eps**2),
        map(rational, ("2/5", "1/3", "1/10", "1/1000")),
    )
