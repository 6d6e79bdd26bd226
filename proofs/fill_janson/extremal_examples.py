"""Remarks 2.4, 2.9, 2.10 and A.5: lattice examples, and nearby ones with densities."""

from flint import fmpq

from verify import ARGUED, PROVED, Mutant, Proof
from verify.exact import compare
from verify.metropolis import LatticeChain

from .paper import paper
from .samples import list_lattice_chains, smooth_chain
from .spread_atoms import DENSITIES, MOMENTS, refute_by_lemma

SPREAD_TARGET = {"N": "0..oo", "p": "-oo..oo -> [0, oo)", "eps": "(0, 1/3]"}
FINITE_SUPPORT = "forall n in -oo..oo: abs(n) > N implies p(n) == 0"
SPREAD_DENSITY = "f(x) = piecewise(p(floor(x + 1/2))/(2*eps), abs(x - floor(x + 1/2)) < eps, 0)"


@paper.claim(
    "Remark 2.4/perturbation",
    expect=ARGUED,
    uses=["Proposition 1.6"],
    mutants=[Mutant("as if spreading the atoms lost no acceptances", loss=0)],
)
def check_spreading_the_atoms(proof: Proof, loss: int = 1) -> None:
    r"""Take a random-walk chain on the integers with finitely many states and steps. Add uniform
    noise on $(-\varepsilon, \varepsilon)$ to its target and on $(-\eta, \eta)$ to its step, with
    $\eta \le \varepsilon \le 1/3$. A step near $k$, off by $w$, is then accepted
    $1 - |w|/(2 \varepsilon)$ times as often as $k$ was. So as $\varepsilon$ and $\eta/\varepsilon$
    tend to 0, the moments of $X_0$ and of $X_1 - X_0$ tend to those of the lattice chain.
    """
    proof.argue(
        r"The step $k + w$ carries the interval about the atom $n$ towards the one about $n + k$, "
        r"and meets no other, since $2 \varepsilon + \eta \le 1$. The share "
        r"$1 - |w|/(2 \varepsilon)$ lands inside it, where the acceptance ratio is that of the "
        r"lattice chain.",
        concludes="integral(min(f(x)*s, f(x - k - w)*t), x, -oo, oo)"
        " == (1 - abs(w)/(2*eps))*sum(min(p(n)*s, p(n - k)*t), n, -N, N)",
        ranges={
            **SPREAD_TARGET,
            "k": "-oo..oo",
            "w": "(-eps, eps)",
            "s": "[0, oo)",
            "t": "[0, oo)",
        },
        assume=FINITE_SUPPORT,
        define=SPREAD_DENSITY,
    )
    proof.argue("The limits follow, because all values are bounded.")
    spacing, half_width = 12, 3

    def check_instance(chain: LatticeChain) -> bool | None:
        # The means of 1 - |w|/(2 half_width) and of w^2 times it, for w uniform on (-1, 1).
        kept, spread = 1 - fmpq(loss, 4 * half_width), fmpq(1, 3) - fmpq(loss, 8 * half_width)
        expected = spacing**2 * chain.increment_moment(2) * kept + chain.acceptance_rate() * spread
        return compare(smooth_chain(chain, spacing, half_width).increment_moment(2), "==", expected)

    proof.instances(
        "the mean square increment that this gives, on random chains",
        check_instance,
        list_lattice_chains()[:8],
    )


def define_chain(a: int, d: int, u: str) -> list[str]:
    """Return the definitions of a chain on the atoms `a` and `a + d`, and of its spread versions.

    The atom `a` and the step `-d` have the probability `u`.
    """
    return [
        f"a = {a}",
        f"d = {d}",
        f"u = {u}",
        *DENSITIES,
        *MOMENTS,
        f"p0(x) = piecewise(u, x == {a}, v, x == {a + d}, 0)",
        f"phi0(z) = piecewise(u, z == -{d}, v, z == {d}, 0)",
        "A0(z) = sum(min(p0(x)*phi0(-z), p0(x - z)*phi0(z)), x, -1, 1)",
        "J0 = abs(-d)^r*A0(-d) + abs(d)^r*A0(d)",
        "M0 = sum(abs(x)^r*p0(x), x, -1, 1)",
    ]


LIMIT_J, LIMIT_M = "limit(J(eps), eps, 0+)", "limit(M(eps), eps, 0+)"
SPREAD_STEPS_ARE_SYMMETRIC = (
    "forall eps in (0, 1/4): forall z in (-oo, oo): phi(-z, eps) == phi(z, eps)"
)


@paper.claim(
    "Remark 2.4",
    statement=f"J0 == 2^(r - 1)*M0 and {LIMIT_J} == 2^(r - 1)*{LIMIT_M} and {LIMIT_M} > 0",
    ranges={"r": "(0, oo)"},
    define=define_chain(-1, 2, "1/2"),
    uses=["Remark 2.4/limits"],
    mutants=[
        refute_by_lemma(
            "that a constant 1% larger is approached",
            "Remark 2.4",
            {"r": 2},
            statement=f"{LIMIT_J} == 101/100*2^(r - 1)*{LIMIT_M}",
        )
    ],
    expect=PROVED,
)
def prove_constant_is_best(proof: Proof) -> None:
    r"""On the lattice, $X_0 = \pm 1$ and $Z = \pm 2$ with equal probabilities give equality in
    (2.1) for $m = 0$ and every $r$. With the atoms spread into densities, the ratio of the two
    sides tends to 1, so no smaller constant than $2^{r-1}$ holds in Theorem 2.1. The increment
    moments are given by (D.1) and (1.19).
    """
    proof.prove_fact("J0 == 2^(r - 1)*M0")
    proof.apply_lemma("Remark 2.4/limits")


@paper.claim(
    "Remark 2.9",
    statement=f"({SPREAD_STEPS_ARE_SYMMETRIC}) and {LIMIT_J} == 2^(r - 1)*{LIMIT_M}"
    f" and {LIMIT_M} > 0",
    ranges={"r": "[1, oo)"},
    define=define_chain(-1, 2, "1/2"),
    uses=["Remark 2.4"],
    mutants=[
        refute_by_lemma(
            "that a constant 1% larger is approached",
            "Remark 2.9",
            {"r": 2},
            statement=f"{LIMIT_J} == 101/100*2^(r - 1)*{LIMIT_M}",
        )
    ],
    expect=PROVED,
)
def prove_constant_is_best_for_symmetric_steps(proof: Proof) -> None:
    r"""The chains of Remark 2.4 have symmetric step densities, so for no $r \ge 1$ can the constant
    $2^{r-1}$ of Theorem 2.7 be lowered.
    """
    proof.prove_fact(SPREAD_STEPS_ARE_SYMMETRIC)
    proof.apply_lemma("Remark 2.4")


@paper.claim(
    "Remark 2.10",
    statement=f"J0 > 2^(r - 1)*M0 and ({SPREAD_STEPS_ARE_SYMMETRIC})"
    f" and {LIMIT_J} > 2^(r - 1)*{LIMIT_M}",
    ranges={"r": "(0, 1)"},
    define=define_chain(0, 1, "1/2"),
    uses=["Remark 2.4/limits"],
    mutants=[
        refute_by_lemma(
            "that it fails for r = 1 too", "Remark 2.4/limits", {"r": 1}, ranges={"r": "(0, 1]"}
        )
    ],
    expect=PROVED,
)
def prove_symmetric_bound_needs_order_one(proof: Proof) -> None:
    r"""Theorem 2.7 fails for each $0 < r < 1$: on the lattice for $X_0$ uniform on $\{0, 1\}$,
    $Z = \pm 1$ and $m = 0$, and with densities once its atoms are spread little enough. The
    increment moments are given by (D.1) and (1.19).
    """
    proof.prove_fact(SPREAD_STEPS_ARE_SYMMETRIC)
    proof.prove_fact("J0 == 1/2 and M0 == 1/2", using=[])
    proof.prove_fact("2^(r - 1) < 1 and 2*u*v*d^r == 1/2 and u*abs(a) + v*abs(b) == 1/2", using=[])
    proof.apply_lemma("Remark 2.4/limits")
    proof.prove_fact(f"{LIMIT_M} == 1/2")


SPREAD_OVERLAP = "limit(B(eps), eps, 0+)"


@paper.claim(
    "Remark A.5",
    statement=f"2^(r - 2)*M0 - L == (2^(r - 2) - v)*u and L > 2^(r - 2)*M0 and J0 > 2^(r - 1)*M0"
    f" and {SPREAD_OVERLAP} > 2^(r - 2)*{LIMIT_M} and {LIMIT_J} > 2^(r - 1)*{LIMIT_M}",
    ranges={"r": "(0, 2)", "q": "(0, 1 - 2^(r - 2))"},
    define=[
        *define_chain(-1, 1, "q"),
        "L = sum(min((1 - q)*p0(n - 1), q*p0(n)), n, -1, 0)",
        "B(eps) = integral(min(p(x, eps)*q, p(x - 1, eps)*(1 - q)), x, -oo, oo)",
    ],
    uses=["Remark 2.4/limits", "Remark 2.4/density", "Remark 2.4/overlap"],
    mutants=[
        refute_by_lemma(
            "for every q < 1/2",
            "Remark 2.4/limits",
            {"r": "3/2", "q": "1/3"},
            ranges={"q": "(0, 1/2)"},
        )
    ],
    expect=PROVED,
)
def prove_general_bounds_need_order_two(proof: Proof) -> None:
    r"""For each $0 < r < 2$, take the mass $q$ at $-1$ and $1 - q > 2^{r-2}$ at 0, $b = m = 0$,
    $\phi = q$, $z = 1$, and the steps $-1$ and $+1$ with those probabilities. Then Lemma A.3 and
    Theorem B.1, whose left sides are $L$, and Theorem 5.1 fail. So do Theorem A.1, whose left side
    is $B$, and Theorem 2.1, once the atoms are spread little enough. The increment moments are
    given by (D.1) and (1.19).
    """
    proof.prove_fact("q < 1")
    proof.prove_fact("q*(1 - q - 2^(r - 2)) > 0")
    proof.prove_fact("2*q*(1 - q) > 2^(r - 1)*q")
    proof.prove_fact("2*u*v*d^r == 2*q*(1 - q) and u*abs(a) + v*abs(b) == q")
    proof.prove_fact("L == q*(1 - q) and J0 == 2*q*(1 - q) and M0 == q", using=[])
    with proof.prove_block("forall eps in (0, 1/4): B(eps) == q*(1 - q)"):
        proof.apply_lemma("Remark 2.4/density", s="a", t="b", h="eps")
        proof.apply_lemma("Remark 2.4/overlap", z=1, s="q", t="1 - q", p="x -> p(x, eps)")
    proof.prove_fact(f"{SPREAD_OVERLAP} == q*(1 - q)")
    proof.apply_lemma("Remark 2.4/limits")
    proof.prove_fact(f"{LIMIT_M} == q")
