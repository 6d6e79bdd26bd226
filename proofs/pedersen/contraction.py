"""Lemmas 5 to 7: a scan makes every function smoother."""

from typing import NamedTuple

from verify import ARGUED, PROVED, Mutant, Proof
from verify.exact import rational
from verify.spin import SpinSystem

from .paper import paper
from .small_scans import (
    CONTRACTING,
    Function,
    SmallScan,
    create_heat_bath_scan,
    list_contracting_scans,
)

_SAMPLE = f"{CONTRACTING}; the spin at each site, and seeded random functions"


class _Case(NamedTuple):
    scan: SmallScan
    f: Function


def _list_cases() -> list[_Case]:
    return [_Case(scan, f) for scan in list_contracting_scans() for f in scan.list_test_functions()]


def _apply_blocks(scan: SmallScan, count: int, f: Function) -> Function:
    """The function P^[1] ... P^[count] f."""
    for k in reversed(range(count)):
        f = scan.apply_block(k, f)
    return f


_SITE_CHANGES = "forall j in 1..n: abs(F(j) - F(j - 1)) <= delta(j)"


@paper.claim(
    "Lemma 6/telescope",
    statement="abs(F(m) - F(0)) <= sum(delta(j), j, 1, m)",
    ranges={"n": "0..oo", "m": "0..n", "F": "0..n -> (-oo, oo)", "delta": "1..n -> [0, oo)"},
    assume=_SITE_CHANGES,
    expect=PROVED,
)
def prove_telescope(proof: Proof) -> None:
    r"""Let $F(j)$ be the value of a function once the spins at the first $j$ sites are changed. The
    total change is at most the sum of bounds $\delta(j)$ on the single changes."""
    proof.give_example(n=1, m=1, F=0, delta=0)
    proof.apply_induction("m")
    proof.apply_fact(_SITE_CHANGES, j="m")
    proof.prove_fact("sum(delta(j), j, 1, m) == sum(delta(j), j, 1, m - 1) + delta(m)", using=[])


@paper.claim(
    "Lemma 6/exchange",
    statement="sum(R(s), s, 1, m) == sum(S(m, j)*delta(j), j, 1, n)",
    ranges={
        **{"n": "1..oo", "N": "1..oo", "m": "0..N", "psi": "1..N -> (-oo, oo)"},
        **{"chi": "1..N -> 1..n -> (-oo, oo)", "delta": "1..n -> (-oo, oo)"},
    },
    define=[
        "R(s) = psi(s)*sum(chi(s, j)*delta(j), j, 1, n)",
        "S(m, j) = sum(psi(s)*chi(s, j), s, 1, m)",
    ],
    expect=PROVED,
)
def prove_exchange(proof: Proof) -> None:
    """Two finite sums may be exchanged."""
    proof.give_example(n=1, N=1, m=1, psi=1, chi=1, delta=1)
    proof.apply_induction("m")
    proof.prove_fact("sum(R(s), s, 1, m) == sum(R(s), s, 1, m - 1) + R(m)")
    proof.prove_fact("S(m, j) == S(m - 1, j) + psi(m)*chi(m, j)", ranges={"j": "1..n"})
    proof.prove_fact("sum(S(m, j)*delta(j), j, 1, n) == sum(S(m - 1, j)*delta(j), j, 1, n) + R(m)")


_COLUMNS = "forall j in 1..n: sum(psi(s)*chi(s, j), s, 1, N) <= rho(j)"


@paper.claim(
    "Lemma 6/mean",
    statement="sum(psi(s)*sum(chi(s, j)*delta(j), j, 1, n), s, 1, N)"
    " <= sum(rho(j)*delta(j), j, 1, n)",
    ranges={
        **{"n": "1..oo", "N": "1..oo", "psi": "1..N -> (-oo, oo)", "rho": "1..n -> (-oo, oo)"},
        **{"chi": "1..N -> 1..n -> (-oo, oo)", "delta": "1..n -> [0, oo)"},
    },
    assume=_COLUMNS,
    uses=["Lemma 6/exchange"],
    expect=PROVED,
    mutants=[
        Mutant(
            "deviations of either sign",
            ranges={"delta": "1..n -> (-oo, oo)"},
            witness={"n": 1, "N": 1, "psi": 1, "chi": 0, "rho": 1, "delta": -1},
        )
    ],
)
def prove_mean_bound(proof: Proof) -> None:
    r"""Let the pair $s$ have probability $\psi(s)$, and $\chi(s, j)$ indicate that it differs at
    $j$. Bounds $\rho(j)$ on the probabilities of the differences bound their weighted mean."""
    proof.give_example(n=1, N=1, psi=1, chi=1, rho=1, delta=1)
    proof.define("S(j) = sum(psi(s)*chi(s, j), s, 1, N)")
    proof.apply_lemma("Lemma 6/exchange", m="N")
    with proof.prove_block(
        "S(j)*delta(j) <= rho(j)*delta(j)", ranges={"j": "1..n"}, using=[]
    ) as term:
        proof.prove_fact("delta(j) >= 0")
        proof.apply_fact(_COLUMNS, j="j")
    proof.prove_fact("sum(S(j)*delta(j), j, 1, n) <= sum(rho(j)*delta(j), j, 1, n)", using=[term])


@paper.claim(
    "Lemma 6",
    expect=ARGUED,
    uses=["Lemma 6/exchange", "Lemma 6/telescope", "Lemma 6/mean"],
    mutants=[Mutant("influences 1% smaller", factor="99/100")],
)
def argue_single_block_bound(proof: Proof, factor: str = "1") -> None:
    r"""Let $\delta_i(f)$ be the most that $f$ changes when only the spin at $i$ does. Then
    $\delta_i(P^{[k]} f) \le 1_{i \notin \Theta_k} \delta_i(f) +
    \sum_{j \in \Theta_k} \rho^k_{i,j} \delta_j(f)$."""
    with proof.prove_block(
        "sum(mu(u)*f(u), u, 1, N) - sum(nu(v)*f(v), v, 1, N)"
        " == sum(sum(psi(u, v)*(f(u) - f(v)), v, 1, N), u, 1, N)",
        ranges={"N": "1..oo", "f": "1..N -> [0, oo)", "psi": "1..N -> 1..N -> [0, 1]"},
        define=["mu(u) = sum(psi(u, v), v, 1, N)", "nu(v) = sum(psi(u, v), u, 1, N)"],
        why=r"Let $x$ and $y$ differ only at $i$, and draw $(x', y')$ from their coupling $\psi$. "
        r"Then $P^{[k]} f(x) - P^{[k]} f(y)$ is the mean of $f(x') - f(y')$.",
    ):
        proof.give_example(N=1, f=1, psi=1)
        proof.define("R(u) = sum(psi(u, v)*f(v), v, 1, N)")
        proof.prove_fact(
            "sum(psi(u, v)*(f(u) - f(v)), v, 1, N) == mu(u)*f(u) - R(u)", ranges={"u": "1..N"}
        )
        proof.prove_fact(
            "sum(sum(psi(u, v)*(f(u) - f(v)), v, 1, N), u, 1, N) == "
            "sum(mu(u)*f(u), u, 1, N) - sum(R(u), u, 1, N)"
        )
        proof.apply_lemma("Lemma 6/exchange", n="N", m="N", psi=1, chi="psi", delta="f")
    proof.argue(
        r"Change $x'$ into $y'$ one site at a time. By Lemma 6/telescope, $|f(x') - f(y')|$ is at "
        r"most the sum of $\delta_j(f)$ over the sites $j$ at which they differ."
    )
    proof.argue(
        r"A site $j$ of the block is among these with probability at most $\rho^k_{i,j}$. The move "
        r"leaves the other sites alone, so of them only $i$ can be. Lemma 6/mean gives the bound."
    )

    def check_bound(case: _Case) -> bool:
        scan, before = case.scan, case.scan.compute_deviations(case.f)
        for k, move in enumerate(scan.moves):
            block = [j for j in scan.sites if j in move.sites]
            for i, after in enumerate(scan.compute_deviations(scan.apply_block(k, case.f))):
                spread = sum(scan.get_influence(k, i, j) * before[j] for j in block)
                if after > (0 if i in block else before[i]) + rational(factor) * spread:
                    return False
        return True

    proof.instances(_SAMPLE, check_bound, _list_cases())


_INFLUENCE = "forall j in 1..n: sum(w(i)*rho(i, j), i, 1, n) <= alpha*w(j)"


@paper.claim(
    "Lemma 7/step",
    statement="sum(c(i)*w(i)*sum(rho(i, j)*delta(j), j, 1, n), i, 1, n) "
    "<= alpha*sum(w(j)*delta(j), j, 1, n)",
    ranges={
        **{"n": "1..oo", "alpha": "[0, 1)", "c": "1..n -> [0, 1]", "w": "1..n -> (0, oo)"},
        **{"delta": "1..n -> [0, oo)", "rho": "1..n -> 1..n -> [0, 1]"},
    },
    assume=_INFLUENCE,
    uses=["Lemma 6/mean"],
    expect=PROVED,
    mutants=[
        Mutant(
            "coefficients up to 1.01",
            ranges={"c": "1..n -> [0, 1.01]"},
            witness={"n": 1, "alpha": "1/2", "c": "1.01", "w": 1, "delta": 1, "rho": "1/2"},
        )
    ],
)
def prove_inductive_step(proof: Proof) -> None:
    r"""The calculation in the inductive step of Lemma 7. The block's deviations $\delta$ spread by
    the influences $\rho$, both taken as 0 at sites $j$ outside it, and shrink by $\alpha$."""
    proof.give_example(n=1, alpha="1/2", c=1, w=1, delta=1, rho="1/2")
    with proof.prove_block("sum(c(i)*w(i)*rho(i, j), i, 1, n) <= alpha*w(j)", ranges={"j": "1..n"}):
        with proof.prove_block("c(i)*w(i)*rho(i, j) <= w(i)*rho(i, j)", ranges={"i": "1..n"}):
            proof.prove_fact("c(i) <= 1 and w(i) > 0 and rho(i, j) >= 0")
        proof.prove_fact("sum(c(i)*w(i)*rho(i, j), i, 1, n) <= sum(w(i)*rho(i, j), i, 1, n)")
        proof.apply_fact(_INFLUENCE, j="j")
    proof.apply_lemma("Lemma 6/mean", N="n", psi="i -> c(i)*w(i)", chi="rho", rho="j -> alpha*w(j)")
    proof.prove_fact(
        "sum(alpha*w(j)*delta(j), j, 1, n) == alpha*sum(w(j)*delta(j), j, 1, n)", using=[]
    )


_BLOCK_INFLUENCE = (
    "forall k in 1..m: forall j in 1..n: sum(w(i)*rho(k, i, j), i, 1, n) <= alpha*w(j)"
)
_EACH_SITE = "forall k in 1..m: forall i in 1..n:"
_ONE_BLOCK = f"{_EACH_SITE} delta(k - 1, i) <= (1 - theta(k, i))*delta(k, i) + spread(k, i)"
_COEFFICIENT = f"{_EACH_SITE} c(k, i) == (1 - theta(k, i))*c(k - 1, i) + theta(k, i)*alpha"


@paper.claim(
    "Lemma 7/induction",
    statement="sum(c(0, i)*w(i)*delta(0, i), i, 1, n) <= sum(c(p, i)*w(i)*delta(p, i), i, 1, n)",
    ranges={
        **{"n": "1..oo", "m": "1..oo", "p": "0..m", "alpha": "[0, 1)", "w": "1..n -> (0, oo)"},
        **{"theta": "1..m -> 1..n -> 0..1", "rho": "1..m -> 1..n -> 1..n -> [0, 1]"},
        **{"delta": "0..m -> 1..n -> [0, oo)", "c": "0..m -> 1..n -> [0, 1]"},
    },
    assume=[_BLOCK_INFLUENCE, _ONE_BLOCK, _COEFFICIENT],
    define="spread(k, i) = sum(rho(k, i, j)*(theta(k, j)*delta(k, j)), j, 1, n)",
    uses=["Lemma 7/step"],
    expect=PROVED,
    mutants=[
        Mutant(
            "influences that exceed α",
            assume=[_ONE_BLOCK, _COEFFICIENT],
            witness={
                "n": 1,
                "m": 1,
                "p": 1,
                "alpha": "1/2",
                "w": 1,
                "theta": 1,
                "rho": 1,
                "delta": 1,
                "c": "(k, i) -> 1 - k/2",
            },
        )
    ],
)
def prove_induction_on_blocks(proof: Proof) -> None:
    r"""Lemma 7 from the inequality of Lemma 6, for any blocks. Here $\theta(k, \cdot)$ indicates
    block $k$, $\rho(k, i, j)$ is 0 for $j$ outside it, and $\delta(k, i)$ is
    $\delta_i(P^{[k+1]} \cdots P^{[m]} f)$. The coefficient $c(k, i)$ starts at 1, and becomes
    $\alpha$ once a block holds $i$."""
    proof.give_example(n=1, m=1, p=1, alpha=0, w=1, theta=0, rho=0, delta=1, c=1)
    proof.apply_induction("p")
    proof.define(
        "X(i) = c(p - 1, i)*w(i)*spread(p, i)",
        "Y(i) = w(i)*(theta(p, i)*delta(p, i))",
    )
    rows = [proof.apply_fact(x, k="p") for x in (_BLOCK_INFLUENCE, _ONE_BLOCK, _COEFFICIENT)]
    with proof.prove_block("theta(p, j)*delta(p, j) >= 0", ranges={"j": "1..n"}, using=[]):
        proof.prove_fact("theta(p, j) >= 0 and delta(p, j) >= 0")
    proof.apply_lemma(
        "Lemma 7/step",
        c="i -> c(p - 1, i)",
        rho="(i, j) -> rho(p, i, j)",
        delta="j -> theta(p, j)*delta(p, j)",
    )
    with proof.prove_block(
        "c(p - 1, i)*w(i)*delta(p - 1, i) <= c(p, i)*w(i)*delta(p, i) + X(i) - alpha*Y(i)",
        ranges={"i": "1..n"},
        using=rows[1:],
    ) as term:
        proof.prove_fact("c(p - 1, i) >= 0 and w(i) > 0")
        proof.apply_fact(rows[1], i="i")
        proof.apply_fact(rows[2], i="i")
        proof.prove_fact(
            "c(p - 1, i)*w(i)*((1 - theta(p, i))*delta(p, i) + spread(p, i) - delta(p - 1, i)) >= 0"
        )
        proof.prove_fact(
            "w(i)*delta(p, i)*c(p, i)"
            " == w(i)*delta(p, i)*((1 - theta(p, i))*c(p - 1, i) + theta(p, i)*alpha)"
        )
    proof.prove_fact(
        "sum(c(p - 1, i)*w(i)*delta(p - 1, i), i, 1, n) <= sum(c(p, i)*w(i)*delta(p, i), i, 1, n)"
        " + sum(X(i), i, 1, n) - alpha*sum(Y(i), i, 1, n)",
        using=[term],
    )


@paper.claim(
    "Lemma 7",
    expect=ARGUED,
    uses=["Lemma 6", "Lemma 7/induction"],
    mutants=[Mutant("sites not yet updated contract too", do_all_contract=True)],
)
def argue_prefix_bound(proof: Proof, do_all_contract: bool = False) -> None:
    r"""Let $\alpha < 1$, $\Delta(f) = \sum_i w_i \delta_i(f)$, and let $\Gamma(k)$ be the union of
    the first $k$ blocks. Then $\Delta(P^{[1]} \cdots P^{[k]} f) \le \sum_i c_i w_i \delta_i(f)$,
    where $c_i = \alpha$ on $\Gamma(k)$ and $c_i = 1$ elsewhere."""
    proof.argue(
        r"By Lemma 6 and the definition of $\alpha$, the deviations of $f$ after each number of "
        r"blocks meet the hypotheses of Lemma 7/induction, with $m = p = k$."
    )

    def check_bound(case: _Case) -> bool:
        scan, before = case.scan, case.scan.compute_deviations(case.f)
        for count in range(1, len(scan.moves) + 1):
            covered = {site for move in scan.moves[:count] for site in move.sites}
            bound = sum(
                (scan.alpha if i in covered or do_all_contract else 1) * scan.weights[i] * before[i]
                for i in scan.sites
            )
            if scan.compute_total_deviation(_apply_blocks(scan, count, case.f)) > bound:
                return False
        return True

    proof.instances(_SAMPLE, check_bound, _list_cases())

    independent = create_heat_bath_scan(
        "two independent sites", SpinSystem({0: 2, 1: 2}), [[0], [1]], [1, 1]
    )
    # The block of site 1 leaves a difference in the spin of site 0 as it was.
    maximum = independent.compute_deviations(
        independent.apply_block(1, independent.list_test_functions()[0])
    )[0]
    proof.note(
        r"The printed proof passes through $\max_l \sum_i w_i \rho^l_{i,j}$, over all blocks $l$. "
        r"It must keep $l = k$: a block that misses $j$ has $\rho^l_{j,j} = 1$, and $\alpha$ does "
        r"not bound that.",
        witness={"system": independent, "α": independent.alpha, "the maximum": maximum},
        shown=maximum > independent.alpha,
    )


@paper.claim(
    "Lemma 5",
    expect=ARGUED,
    uses=["Lemma 7"],
    mutants=[Mutant("α 1% smaller", factor="99/100")],
)
def argue_scan_contraction(proof: Proof, factor: str = "1") -> None:
    r"""If $\alpha < 1$, one scan $P$ gives $\Delta(P f) \le \alpha \Delta(f)$, where $\Delta(f)$ is
    the weighted sum of the deviations $\delta_i(f)$."""
    proof.argue(r"The blocks cover every site, so this is Lemma 7 at the last block.")

    def check_contraction(case: _Case) -> bool:
        scan, f = case
        after = scan.compute_total_deviation(_apply_blocks(scan, len(scan.moves), f))
        return after <= rational(factor) * scan.alpha * scan.compute_total_deviation(f)

    proof.instances(_SAMPLE, check_contraction, _list_cases())
