"""The exact influences on an edge block, where the paper calls its own bounds tight."""

from collections.abc import Iterable
from typing import Any

from flint import fmpq

from verify import ARGUED, Mutant, Proof
from verify.exact import holds
from verify.markov import total_variation, uniform

from .edge_block import (
    J_PRIME,
    SMALL_BOUNDARIES,
    Boundary,
    J,
    generate_boundaries,
    list_small_parameters,
)
from .edge_coupling import Disagreement, compute_disagreement, evaluate_bound, list_site_colours
from .edge_influence import CASE_1, CASE_1_DEGREES
from .paper import paper
from .valid_choices import BOUNDARY


def compute_max_disagreement(cases: Iterable[Boundary]) -> Disagreement:
    """The greatest probability of a disagreement at each site."""
    return Disagreement(*map(max, zip(*map(compute_disagreement, cases), strict=True)))


def _compute_max_distance(cases: list[Boundary], site: int) -> fmpq:
    """No coupling disagrees less often at a site than the distance between its two laws."""
    pairs = {
        (list_site_colours(b.list_choices(1), site), list_site_colours(b.list_choices(2), site))
        for b in cases
    }
    return max(total_variation(uniform(first), uniform(second)) for first, second in pairs)


def _define_boundary(at_j_prime: str) -> dict[str, Any]:
    """Return the arguments of a step about the boundary that leaves j the first k + 2 colours."""
    colours = ["a(c) = piecewise(1, c <= q - Delta + 2, 0)", f"b(c) = {at_j_prime}"]
    return {"ranges": {"Delta": "2..oo", "q": "Delta + 1..oo"}, "define": [*colours, *CASE_1]}


@paper.claim(
    "Corollary 18/tightness",
    expect=ARGUED,
    uses=["Corollary 18/tightness/corrected", "Theorem 3/sharp"],
    mutants=[Mutant("the bounds are attained", share="1")],
)
def argue_tightness(proof: Proof, share: str = "k/(k + 2)") -> None:
    r"""The remark after Corollary 18: the bounds $1/k$ and $1/k^2$ of Lemma 10 are tight, where
    $k = q - \Delta$, so that a better corollary would beat $2\Delta$ colours only on special
    graphs. They are tight asymptotically, which is all that this inference needs: the greatest
    influences are at least $k/(k + 2)$ times the bounds."""
    proof.assume(r"“Tight” means asymptotically in $k \ge 1$, and $\Delta \ge 2$.")
    proof.argue(
        r"Corollary 18/tightness/corrected gives the greatest influences. By Theorem 3/sharp they "
        r"give $\alpha \ge 1$ at $q = 2\Delta - 1$, on an edge that is in no triangle."
    )

    def check_share(size: tuple[int, int]) -> bool:
        greatest = compute_max_disagreement(generate_boundaries(*size, triangle=False))
        bounds = (evaluate_bound(f"({share})/k^{power}", *size) for power in (1, 2))
        return all(map(holds, greatest, (">=", ">="), bounds))

    proof.instances(SMALL_BOUNDARIES, check_share, list_small_parameters())
    proof.prove_fact(
        f"({share})/k <= (k + 1)/(k^2 + k + 1) < 1/k and ({share})/k^2 <= 1/(k^2 + k + 1) < 1/k^2",
        ranges={"k": "1..oo"},
    )
    at_j, at_j_prime = compute_max_disagreement(generate_boundaries(3, 6, triangle=False))
    proof.note(
        "No boundary attains either bound. The exact values improve the constant of Theorem 3.",
        witness={"Δ": 3, "q": 6, "greatest at j": at_j, "greatest at j′": at_j_prime},
        shown=at_j < fmpq(1, 3) and at_j_prime < fmpq(1, 9),
    )


@paper.claim(
    "Corollary 18/tightness/corrected",
    expect=ARGUED,
    uses=["Lemma 10", "Lemma 10/coupling"],
    mutants=[
        Mutant("the bound 1/k is attained", at_j="1/k"),
        Mutant("1/(k+1)² at j′", at_j_prime="1/(k + 1)^2"),
    ],
)
def argue_exact_influences(
    proof: Proof, at_j: str = "(k + 1)/(k^2 + k + 1)", at_j_prime: str = "1/(k^2 + k + 1)"
) -> None:
    r"""Let $\Delta \ge 2$ and $k = q - \Delta \ge 1$. In Lemma 10 the greatest values of $\rho_j$
    and $\rho_{j'}$ are $(k + 1)/(k^2 + k + 1)$ and $1/(k^2 + k + 1)$. No other coupling lowers
    either maximum."""

    def check_attained(size: tuple[int, int]) -> bool:
        cases = list(generate_boundaries(*size, triangle=False))
        distances = _compute_max_distance(cases, J), _compute_max_distance(cases, J_PRIME)
        expected = evaluate_bound(at_j, *size), evaluate_bound(at_j_prime, *size)
        return compute_max_disagreement(cases) == distances == expected

    proof.instances(SMALL_BOUNDARIES, check_attained, list_small_parameters())
    proof.argue(
        r"Lemma 10/counts gives the bound on $\rho_j = d_{1,j=2}/d_1$, where $d_1 \ge d_2$. Each "
        r"$T(c)$ of Lemma 10 is at most $1/d_{1,j=2}$, so $\rho_{j'} \le 1/d_1$. "
        r"The boundary leaves $j'$ a set $Y$ of $n \ge k + 1$ colours, and $j$ a "
        r"set $X$ of $m \ge k$ colours other than 1 and 2. If $\rho_{j'} > 0$ then $d_{1,j=2}$ is "
        r"$n$ or $n - 1$. If it is $n - 1$, then $2 \in Y$, and $d_1 \ge d_2$ means that $1 \in Y$ "
        r"or that colour 1 is adjacent to $j$. In these three events $d_1$ is at least "
        r"$n + m(n - 1)$, $mn + 1$ and $(m + 1)(n - 1)$, the last with $m \ge k + 1$.",
        concludes="rho_jp == 0 or rho_jp <= 1/d(1) <= 1/(k^2 + k + 1)",
        ranges=BOUNDARY,
        assume=[*CASE_1_DEGREES, "d(1) >= d(2)"],
        define=CASE_1,
    )
    proof.prove_fact(
        " and ".join(
            f"1/({count}) <= {at_j_prime}"
            for count in ("n + m*(n - 1)", "m*n + 1", "(m + 2)*(n - 1)")
        ),
        ranges={"k": "1..oo", "a": "0..oo", "b": "0..oo"},
        define=["m = k + a", "n = k + 1 + b"],
    )
    proof.argue(
        r"For the lower bounds take $|X| = k$, with neither 1 nor 2 adjacent to $j$. If "
        r"$Y = X \cup \{1\}$, then $j$ has colour 2 in $k + 1$ of the $k + 1 + k \cdot k$ choices "
        r"of $D_1$, and never in $D_2$.",
        concludes="d_j(1, 2) == k + 1 and d(1) == k + 1 + k*k and d_j(2, 2) == 0",
        **_define_boundary("piecewise(neq(c, 2), c <= q - Delta + 2, 0)"),
    )
    proof.identity(f"(k + 1)/(k + 1 + k*k) = {at_j}", k="1..oo")
    proof.argue(
        r"If $Y$ holds 1, 2 and $k - 1$ colours of $X$, both laws have $(k + 1)^2 - k$ choices. "
        r"Site $j'$ has colour 1 in $k + 1$ of them in $D_1$, and in $k$ of them in $D_2$.",
        concludes="d(1) == d(2) == (k + 1)^2 - k and d_jp(1, 1) == k + 1 and d_jp(2, 1) == k",
        **_define_boundary("piecewise(1, c <= q - Delta + 1, 0)"),
    )
    proof.identity(f"((k + 1) - k)/((k + 1)^2 - k) = {at_j_prime}", k="1..oo")
