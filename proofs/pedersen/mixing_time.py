"""Theorem 2: the mixing time of a scan with α < 1, as printed and corrected."""

from itertools import product

from flint import arb, fmpq

from verify import ARGUED, REFUTED, Mutant, Proof
from verify.exact import ball, ceil_of, compare, holds, rational, refine, show

from .paper import paper
from .small_scans import (
    CONTRACTING,
    SmallScan,
    create_lazy_site,
    create_shift_register,
    create_strongly_coupled_path,
    list_contracting_scans,
)


def _bound_scan_count(scan: SmallScan, eps: fmpq, ratio: fmpq | int = 1) -> arb:
    """log(n ratio / eps) / (1 - alpha)."""
    return ball(len(scan.sites) * ratio / eps).log() / (1 - scan.alpha)


def _add_counterexample(proof: Proof, text: str, scan: SmallScan, distance: str) -> None:
    eps, chain = rational(distance), scan.chain
    mixing_time = chain.mixing_time(eps)
    proof.counterexample(
        text,
        {
            "system": scan,
            "α": show(scan.alpha, 6),
            "ε": eps,
            "mixing time": mixing_time,
            "printed bound": show(refine(lambda: _bound_scan_count(scan, eps)), 6),
        },
        hypotheses=scan.alpha < 1
        and chain.is_irreducible
        and chain.periods == [1]
        and chain.is_stationary(scan.system.gibbs_law()),
        conclusion=compare(mixing_time, "<=", lambda: _bound_scan_count(scan, eps)),
    )


# Configuration x gives site i the spin bit(x, i). A scan redraws site n - 1 first, and site 0 last.
_HEAT_BATH_SCAN = [
    "low(x, i) = x - 2^i*floor(x/2^i)",
    "bit(x, i) = floor(low(x, i + 1)/2^i)",
    "put(x, i, s) = x + (s - bit(x, i))*2^i",
    "p(j, x) = u(x)/(u(put(x, j, 0)) + u(put(x, j, 1)))",
    "change(i, j, x) = p(j, put(put(x, i, 0), j, 1)) - p(j, put(put(x, i, 1), j, 1))",
    "rho(i, j) = sup(abs(change(i, j, x)), x, 0, 2^n - 1)",
    "P(x, y) = product(p(j, y - low(y, j) + low(x, j)), j, 0, n - 1)",
    "law(t, x, y) = piecewise(P(x, y), t <= 1, sum(law(t - 1, x, z)*P(z, y), z, 0, 2^n - 1))",
    "distance(t, x) = sum(abs(law(t, x, y) - u(y)/sum(u(z), z, 0, 2^n - 1)), y, 0, 2^n - 1)/2",
]


@paper.claim(
    "Theorem 2",
    statement="exists t in 1..floor(log(n/epsilon)/(1 - alpha)):"
    " forall x in 0..2^n - 1: distance(t, x) <= epsilon",
    ranges={
        **{"n": "1..oo", "u": "0..2^n - 1 -> (0, oo)", "w": "0..n - 1 -> (0, oo)"},
        **{"alpha": "[0, 1)", "epsilon": "(0, 1)"},
    },
    assume="forall j in 0..n - 1: sum(w(i)/w(j)*rho(i, j), i, 0, n - 1) <= alpha",
    define=_HEAT_BATH_SCAN,
    expect=REFUTED,
    consequence="Lemmas 5 to 7 are unaffected. Theorem 3 has unit weights, and survives. The "
    "printed proof of Theorem 4 gives only O(H + log(n/ε)) scans on a tree of height H, but other "
    "weights prove that theorem as it stands.",
)
def refute_printed_bound(proof: Proof) -> None:
    r"""If the weighted influence $\alpha$ is below 1, the scan has
    $\mathrm{Mix}(\varepsilon) \le \log(n/\varepsilon)/(1 - \alpha)$. The formal statement is the
    case of single-site heat-bath moves on $n$ two-spin sites, with $\pi$ proportional to $u$ and
    greedy couplings. It fails already there."""
    proof.give_counterexample(
        n=3,
        u="x -> 10^(9*bit(x, 0) - 6*abs(bit(x, 0) - bit(x, 1)) - 3*abs(bit(x, 1) - bit(x, 2)))",
        w="i -> 20^i",
        alpha="1/10",
        epsilon="1/2",
        why="Each site of a path almost always copies the one before it, which is redrawn later.",
    )
    _add_counterexample(
        proof,
        r"The bound ignores the weights. On a path of $n$ two-spin sites, use the blocks "
        r"$\{i, i + 1\}$ and the move of Observation 22, in the order $i = n - 2, \dots, 0$. The "
        r"weights $M^i$ give $\alpha = 1/M$, but the chain is a shift register and needs $n$ "
        r"scans.",
        create_shift_register(4, 14),
        "1/4",
    )
    _add_counterexample(
        proof,
        r"Single-site heat-bath moves fail too. On a path of three two-spin sites, give spin 1 at "
        r"site 0 the factor $10^9$, and agreement on the two edges $10^6$ and $10^3$. Weigh the "
        r"sites 1, 20, 400, and update them in the order 2, 1, 0.",
        create_strongly_coupled_path(),
        "1/2",
    )
    _add_counterexample(
        proof,
        r"Even with unit weights the bound needs a ceiling. One site keeps its spin with "
        r"probability $1/2$, and otherwise redraws it.",
        create_lazy_site(10),
        "2/5",
    )
    longer, eps = create_shift_register(7, 14), fmpq(1, 4)
    in_bits = ceil_of(lambda: _bound_scan_count(longer, eps) / arb(2).log())
    mixing_time = longer.chain.mixing_time(eps)
    proof.note(
        "We read the logarithm as the natural one. Base 2 and a ceiling would not save the bound.",
        witness={"system": longer, "ε": eps, "mixing time": mixing_time, "bound": in_bits},
        shown=mixing_time > in_bits,
    )


@paper.claim(
    "Theorem 2/corrected",
    expect=ARGUED,
    uses=["Lemma 5", "Lemma 6/telescope"],
    mutants=[
        Mutant("a ceiling but no γ", has_ratio=False),
        Mutant("γ but no ceiling", has_ceiling=False),
    ],
)
def argue_corrected_bound(proof: Proof, has_ratio: bool = True, has_ceiling: bool = True) -> None:
    r"""If $\alpha < 1$, then after $t$ scans from any start the distance to $\pi$ is at most
    $\alpha^t \sum_i w_i/\min_i w_i$. So for $0 < \varepsilon < 1$ we have
    $\mathrm{Mix}(\varepsilon) \le \lceil \log(n\gamma/\varepsilon)/(1 - \alpha) \rceil$, where
    $\gamma = \max_i w_i/\min_i w_i$."""
    proof.argue(
        r"Let $f$ be the indicator of an event, so that $\Delta(f) \le \sum_i w_i$. By Lemma 5, "
        r"$D(t) = \Delta(P^t f)$ shrinks by $\alpha$ at each scan."
    )
    shrinks = "forall s in 1..oo: D(s) <= alpha*D(s - 1)"
    with proof.prove_block(
        "D(t) <= alpha^t*D(0)",
        ranges={"alpha": "[0, 1)", "t": "0..oo", "D": "0..oo -> [0, oo)"},
        assume=shrinks,
    ):
        proof.give_example(alpha=0, t=0, D=0)
        proof.apply_induction("t")
        proof.apply_fact(shrinks, s="t")
        proof.prove_fact("alpha*D(t - 1) <= alpha*(alpha^(t - 1)*D(0))")
    proof.argue(
        r"By Lemma 6/telescope, $g = P^t f$ has $|g(x) - g(y)| \le \sum_i \delta_i(g)$ for any two "
        r"configurations. Every move keeps $\pi$, so the mean of $g$ under $\pi$ is the event's "
        r"stationary probability."
    )
    with proof.prove_block(
        "sum(delta(i), i, 1, n) <= sum(w(i)*delta(i), i, 1, n)/v",
        ranges={"n": "1..oo", "v": "(0, oo)", "w": "1..n -> [v, oo)", "delta": "1..n -> [0, oo)"},
        why="This division by the least weight $v$ is what the printed bound leaves out.",
    ):
        proof.give_example(n=1, v=1, w=1, delta=1)
        with proof.prove_block("delta(i) <= w(i)*delta(i)/v", ranges={"i": "1..n"}):
            proof.prove_fact("w(i) >= v and delta(i) >= 0")
    with proof.prove_block(
        "x - B <= sum(p(y)*g(y), y, 1, N) <= x + B",
        ranges={
            "N": "1..oo",
            "x": "[0, 1]",
            "B": "[0, oo)",
            "p": "1..N -> [0, 1]",
            "g": "1..N -> [x - B, x + B]",
        },
        assume="sum(p(y), y, 1, N) == 1",
        why="So the distance obeys the same bound $B$.",
    ):
        proof.give_example(N=1, x=0, B=0, p=1, g=0)
        with proof.prove_block("(x - B)*p(y) <= p(y)*g(y) <= (x + B)*p(y)", ranges={"y": "1..N"}):
            proof.prove_fact("p(y) >= 0 and x - B <= g(y) <= x + B")
        proof.prove_fact(
            "(x - B)*sum(p(y), y, 1, N) <= sum(p(y)*g(y), y, 1, N) <= (x + B)*sum(p(y), y, 1, N)"
        )
    with proof.prove_block(
        "G*alpha^t <= epsilon",
        ranges={"G": "[1, oo)", "alpha": "[0, 1)", "epsilon": "(0, 1)", "t": "1..oo"},
        assume="t >= log(G/epsilon)/(1 - alpha)",
        why=r"With $G = n\gamma$. The stated ceiling is such a $t$.",
    ):
        proof.give_example(G=1, alpha=0, epsilon="1/2", t=1)
        proof.prove_fact("alpha <= exp(alpha - 1)")
        proof.prove_fact("alpha^t <= exp(alpha - 1)^t")
        proof.prove_fact("(alpha - 1)*t <= log(epsilon/G)")
        proof.prove_fact("exp((alpha - 1)*t) <= exp(log(epsilon/G))")
        proof.prove_fact("alpha^t <= epsilon/G")

    def check_distances(scan: SmallScan) -> bool:
        start = fmpq(sum(scan.weights), min(scan.weights))
        distances = enumerate(scan.chain.distances(6), 1)
        return all(distance <= start * scan.alpha**t for t, distance in distances)

    def check_mixing_time(case: tuple[SmallScan, fmpq]) -> bool:
        scan, eps = case
        ratio = fmpq(max(scan.weights), min(scan.weights)) if has_ratio else 1

        def compute_bound() -> arb:
            return _bound_scan_count(scan, eps, ratio)

        return holds(
            scan.chain.mixing_time(eps),
            "<=",
            ceil_of(compute_bound) if has_ceiling else compute_bound,
        )

    proof.instances(
        f"the distances at $t = 1, \\dots, 6$ for {CONTRACTING}",
        check_distances,
        list_contracting_scans(),
    )
    proof.instances(
        r"their exact mixing times at $\varepsilon = 2/5$, $1/4$ and $1/100$",
        check_mixing_time,
        product(list_contracting_scans(), map(rational, ["2/5", "1/4", "1/100"])),
    )
