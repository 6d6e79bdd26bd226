"""Appendix D: the factor by which symmetrising the target or the steps changes an increment."""

from collections.abc import Callable

from flint import fmpq

from verify import ARGUED, PROVED, Mutant, Proof
from verify.exact import Judged, holds, rational, relate
from verify.metropolis import LatticeChain

from .paper import paper
from .samples import Chain, list_lattice_chains, smooth_chain, symmetrise_steps, symmetrise_target

Change = Callable[[Chain], Chain]

ABOVE_HALF = ("0.501", "3/4", "1", "6/5", "5/4", "2", "100")
FROM_ONE = ABOVE_HALF[2:]
# The four factors of a term of (D.1), and of the mirrored target's term.
FACTORS = dict.fromkeys("abuv", "[0, oo)")
TERM_NAMES = r"$a = \pi(x)$, $b = \pi(x - z)$, $u = \phi(-z)$ and $v = \phi(z)$"
# The right sides of (D.2), (D.6) and (D.11).
BERNOULLI = [
    "given(p, theta) = 2*min((1 - p)*theta, p*(1 - theta))",
    "new_target(p, theta) = 2*min(p*theta/2, (1 - p)*(1 - theta))"
    " + 2*min((1 - p)*theta, p*(1 - theta)/2)",
    "new_steps(p) = min(p, 1 - p)",
]
LARGER_FACTOR = Mutant("a factor above 0.51", lower_bound="0.51")


def define_increments(target: str, steps: str, length: int, radius: int) -> list[str]:
    """Return (D.1) as J, and as J_target and J_steps after each symmetrisation.

    The `steps` are plus or minus `length`, and the `target` vanishes beyond `radius`.
    """
    definitions = [f"P(x) = {target}", f"S(z) = {steps}"]
    definitions += ["Q(x) = (P(-x) + P(x))/2", "T(z) = (S(-z) + S(z))/2"]
    for name, p, phi in (("J", "P", "S"), ("J_target", "Q", "S"), ("J_steps", "P", "T")):
        terms = (
            f"sum(min({p}(x)*{phi}({-z}), {p}(x - ({z}))*{phi}({z})), x, {-radius}, {radius})"
            for z in (-length, length)
        )
        definitions.append(f"{name} = {length}^r*({' + '.join(terms)})")
    return definitions


def derive_positive_factors(proof: Proof) -> None:
    """Derive that the four factors of a positive term are positive."""
    proof.give_example(a=1, b=1, u=1, v=1)
    proof.prove_fact("a*u > 0 and b*v > 0")
    proof.prove_fact("a > 0 and u > 0 and b > 0 and v > 0")
    proof.prove_fact("b*u > 0 and a*v > 0")


def create_bernoulli_chain(p: fmpq, theta: fmpq) -> LatticeChain:
    return LatticeChain({0: 1 - p, 1: p}, {-1: 1 - theta, 1: theta})


def has_factor(chain: LatticeChain, change: Change, factor: fmpq | None) -> bool:
    """On the lattice, and with the atoms spread. None stands for an infinite factor."""
    variants: list[Chain] = [chain, smooth_chain(chain, spacing=6, half_width=2)]
    moments = [(walk.increment_moment(3), change(walk).increment_moment(3)) for walk in variants]
    return all(
        holds(after, ">", 0)
        and (holds(before, "==", 0) if factor is None else holds(after, "==", factor * before))
        for before, after in moments
    )


def compare_increment_ratio(
    chain: Chain, change: Change, relation: str, lower_bound: str
) -> Judged:
    before = rational(lower_bound) * chain.increment_moment(2)
    return relate(change(chain).increment_moment(2), relation, before)


def select_moving_chains(chains: list[LatticeChain], change: Change) -> list[LatticeChain]:
    return [chain for chain in chains if holds(change(chain).increment_moment(2), ">", 0)]


def argue_density_case(proof: Proof) -> None:
    proof.argue(
        "With densities the bound has the same proof. The steps of the examples have one length, "
        "so spreading the atoms multiplies the increments before and after by the same number."
    )


def create_target_example(alpha: fmpq) -> LatticeChain:
    p = 2 / (1 + 2 * alpha)
    return create_bernoulli_chain(p, p if (2 * alpha - 1) ** 2 <= 2 else 1 - 1 / (2 * alpha))


def create_step_example(beta: fmpq) -> LatticeChain:
    return create_bernoulli_chain(1 / (2 * beta) if beta <= 1 else fmpq(1, 2), 1 / (2 * beta))


@paper.claim(
    "Remark D.1/bernoulli",
    statement="J == given(p, theta) and J_target == new_target(p, theta)"
    " and J_steps == new_steps(p)",
    ranges={"r": "(0, oo)", "p": "(0, 1)", "theta": "[0, 1]"},
    define=[
        *define_increments(
            "piecewise(1 - p, x == 0, p, x == 1, 0)", "piecewise(theta, z == 1, 1 - theta)", 1, 1
        ),
        *BERNOULLI,
    ],
    expect=PROVED,
)
def prove_bernoulli_increments(proof: Proof) -> None:
    r"""(D.2), (D.6) and (D.11), from the terms of (D.1) that can be positive: the target is
    Bernoulli($p$), and the step is $+1$ with probability $\theta$, else $-1$.
    """
    proof.prove_fact("J == given(p, theta)")
    proof.prove_fact("J_target == new_target(p, theta)", using=[])
    proof.prove_fact("J_steps == new_steps(p)", using=[])


@paper.claim(
    "Remark D.1/general",
    expect=ARGUED,
    uses=["Proposition 1.6", "Remark 2.4/perturbation", "Remark D.1", "Remark D.1/bernoulli"],
    mutants=[LARGER_FACTOR],
)
def check_target_factor(proof: Proof, lower_bound: str = "1/2") -> None:
    r"""Section D.1: symmetrising the target multiplies $E\|X_1 - X_0\|^r$ by a
    factor $\alpha > 1/2$, if the result is positive. Every $\alpha$ in $(1/2, \infty]$ occurs.
    This holds on the lattice and with densities.
    """
    proof.assume("The increment of the given chain is finite, so that the factor is defined.")
    with proof.prove_block(
        "min((a + c)/2*u, (b + d)/2*v) >= (min(a*u, b*v) + min(c*u, d*v))/2",
        ranges=FACTORS | dict.fromkeys("cd", "[0, oo)"),
        why=f"a term of (D.1), with {TERM_NAMES}, and with $c$ and $d$ for the mirrored target",
    ):
        proof.prove_fact("min(a*u, b*v) + min(c*u, d*v) <= min(a*u + c*u, b*v + d*v)")
    with proof.prove_block(
        "min(b*u, a*v) > 0",
        ranges=FACTORS,
        assume="min(a*u, b*v) > 0",
        why="the term of the mirrored target at $z - x$",
    ):
        derive_positive_factors(proof)
    proof.argue("Sum the terms. If the given increment is positive, so is the mirrored one.")
    # The condition on alpha decides one comparison, which selects the terms of the minima.
    for condition, theta, comparison in (
        ("<=", "p", "(1 - p)^2 <= p^2/2"),
        (">=", "1 - 1/(2*alpha)", "p*(1 - theta) <= (1 - p)*theta"),
    ):
        with proof.prove_block(
            "0 < p < 1 and 0 < theta < 1 and new_target(p, theta) == alpha*given(p, theta)",
            ranges={"alpha": "(1/2, oo)"},
            assume=f"(2*alpha - 1)^2 {condition} 2",
            define=[*BERNOULLI, "p = 2/(1 + 2*alpha)", f"theta = {theta}"],
            why=r"each finite factor; Remark D.1 gives $\alpha = \infty$",
        ):
            proof.give_example(alpha=1 if condition == "<=" else 2)
            proof.prove_fact("0 < p < 1 and 0 < theta < 1")
            proof.prove_fact(comparison)
            proof.prove_fact("given(p, theta) == 2*p*(1 - theta)")
            proof.prove_fact("min(p*theta/2, (1 - p)*(1 - theta)) == (1 - p)*(1 - theta)")
            proof.prove_fact("min((1 - p)*theta, p*(1 - theta)/2) == p*(1 - theta)/2")
    factors = list(map(rational, ABOVE_HALF))
    argue_density_case(proof)
    proof.instances(
        "the examples have their factors",
        lambda alpha: has_factor(create_target_example(alpha), symmetrise_target, alpha),
        factors,
    )
    proof.instances(
        "the lower bound, on the examples and on random chains in dimensions 1 to 3",
        lambda chain: compare_increment_ratio(chain, symmetrise_target, ">", lower_bound),
        select_moving_chains(
            [*map(create_target_example, factors), *list_lattice_chains()], symmetrise_target
        ),
    )


@paper.claim(
    "Remark D.1",
    expect=ARGUED,
    uses=["Proposition 4.1", "Proposition 1.6", "Remark 2.4/perturbation"],
    mutants=[Mutant("a factor of at least 1.01", lower_bound="1.01")],
)
def check_target_factor_for_symmetric_steps(proof: Proof, lower_bound: str = "1") -> None:
    r"""For symmetric steps, symmetrising the target multiplies $E\|X_1 - X_0\|^r$ by a factor
    $\alpha \ge 1$, and every $\alpha$ in $[1, \infty]$ occurs.
    This holds on the lattice and with densities.
    """
    with proof.prove_block(
        "J == 2*s and J_target == 1/2",
        ranges={"r": "(0, oo)", "s": "[0, 1/4]"},
        define=define_increments(
            "piecewise(s, x == -2 or x == 1, 1/2 - s, x == -1 or x == 2, 0)",
            "piecewise(1/2, abs(z) == 1, 0)",
            1,
            2,
        ),
        why=r"the example (D.7), whose factor is $1/(4s)$; the bound is Proposition 4.1",
    ):
        proof.prove_fact("J == 2*s")

    def create_example(alpha: fmpq | None) -> LatticeChain:
        s = fmpq(0) if alpha is None else 1 / (4 * alpha)
        return LatticeChain({-2: s, -1: fmpq(1, 2) - s, 1: s, 2: fmpq(1, 2) - s}, {-1: 1, 1: 1})

    argue_density_case(proof)
    proof.instances(
        "the examples have their factors",
        lambda alpha: has_factor(create_example(alpha), symmetrise_target, alpha),
        [*map(rational, FROM_ONE), None],
    )
    proof.instances(
        "the lower bound, on random chains in dimensions 1 to 3",
        lambda chain: compare_increment_ratio(chain, symmetrise_target, ">=", lower_bound),
        list_lattice_chains(symmetric_steps=True),
    )


@paper.claim(
    "Remark D.2/general",
    expect=ARGUED,
    uses=["Proposition 1.6", "Remark 2.4/perturbation", "Remark D.1/bernoulli"],
    mutants=[LARGER_FACTOR],
)
def check_step_factor(proof: Proof, lower_bound: str = "1/2") -> None:
    r"""Section D.2: symmetrising the steps multiplies $E\|X_1 - X_0\|^r$ by a
    factor $\beta > 1/2$, if the result is positive. Every $\beta$ in $(1/2, \infty]$ occurs.
    This holds on the lattice and with densities.
    """
    proof.assume("The increment of the given chain is finite, so that the factor is defined.")
    with proof.prove_block(
        "(u + v)/2*min(a, b) > min(a*u, b*v)/2",
        ranges=FACTORS,
        assume="min(a*u, b*v) > 0",
        why=f"a term of (D.1), with {TERM_NAMES}",
    ):
        derive_positive_factors(proof)
        proof.split_cases("a <= b")
    proof.argue("Sum the terms, which are nonnegative.")
    for span, p in (("[1/2, 1)", "theta"), ("[0, 1/2]", "1/2")):
        proof.prove_fact(
            f"given({p}, theta) == 2*theta*new_steps({p})",
            ranges={"theta": span},
            define=BERNOULLI,
            why=r"the factor $\beta = 1/(2\theta)$",
        )
    factors = list(map(rational, ABOVE_HALF))
    immobile_chain = create_bernoulli_chain(fmpq(1, 2), fmpq(0))
    argue_density_case(proof)
    proof.instances(
        "the examples have their factors",
        lambda beta: has_factor(
            immobile_chain if beta is None else create_step_example(beta), symmetrise_steps, beta
        ),
        [*factors, None],
    )
    proof.instances(
        "the lower bound, on the examples and on random chains in dimensions 1 to 3",
        lambda chain: compare_increment_ratio(chain, symmetrise_steps, ">", lower_bound),
        select_moving_chains(
            [*map(create_step_example, factors), *list_lattice_chains()], symmetrise_steps
        ),
    )


@paper.claim(
    "Remark D.2",
    expect=ARGUED,
    uses=["Proposition 1.6", "Remark 2.4/perturbation"],
    mutants=[Mutant("a factor of at least 1.01", lower_bound="1.01")],
)
def check_step_factor_for_symmetric_targets(proof: Proof, lower_bound: str = "1") -> None:
    r"""For a symmetric target, symmetrising the steps multiplies $E\|X_1 - X_0\|^r$ by a factor
    $\beta \ge 1$, and every $\beta$ in $[1, \infty]$ occurs.
    This holds on the lattice and with densities.
    """
    with proof.prove_block(
        "min(a*u, b*v) + min(b*u, a*v) <= (u + v)*min(a, b)",
        ranges=FACTORS,
        why=f"the terms of (D.1) at $x$ and $z - x$ for a symmetric target, with {TERM_NAMES}",
    ):
        proof.split_cases("a <= b")
    proof.argue("Sum over $x$ and $z$. Each term occurs twice on each side.")
    with proof.prove_block(
        "J == 2^r*theta and J_steps == 2^(r - 1)",
        ranges={"r": "(0, oo)", "theta": "[0, 1/2]"},
        define=define_increments(
            "piecewise(1/2, abs(x) == 1, 0)", "piecewise(theta, z == 2, 1 - theta)", 2, 1
        ),
        why=r"an example whose factor is $\beta = 1/(2\theta)$",
    ):
        proof.prove_fact("J == 2^r*theta")

    def create_example(beta: fmpq | None) -> LatticeChain:
        theta = fmpq(0) if beta is None else 1 / (2 * beta)
        return LatticeChain({-1: 1, 1: 1}, {-2: 1 - theta, 2: theta})

    argue_density_case(proof)
    proof.instances(
        "the examples have their factors",
        lambda beta: has_factor(create_example(beta), symmetrise_steps, beta),
        [*map(rational, FROM_ONE), None],
    )
    proof.instances(
        "the lower bound, on random chains in dimensions 1 to 3",
        lambda chain: compare_increment_ratio(chain, symmetrise_steps, ">=", lower_bound),
        map(symmetrise_target, list_lattice_chains()),
    )
