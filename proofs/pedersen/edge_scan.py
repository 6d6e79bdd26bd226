"""Theorem 3: the edge scan mixes in O(log n) scans with 2Δ colours."""

from typing import NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import ArrayLike

from verify import ARGUED, PROVED, Highlight, Mutant, Proof
from verify.exact import ball, holds, rational, refine, show
from verify.spin import SpinSystem, colouring, influences, run_scans, scan_chain, scan_distances
from verify.spin.trees import build_full_tree

from .edge_block import SMALL_BOUNDARIES, generate_boundaries, list_small_parameters
from .edge_coupling import evaluate_bound
from .paper import paper
from .sharp_edges import compute_max_disagreement

_CHAIN_COUNT = 20_000

_GRAPHS = {
    "an edge": [(0, 1)],
    "two separate edges": [(0, 1), (2, 3)],
    "a path": [(0, 1), (1, 2), (2, 3)],
    "a triangle": [(0, 1), (1, 2), (0, 2)],
    "a pentagon": [(0, 1), (1, 2), (2, 3), (3, 4), (0, 4)],
    "a triangle with a tail": [(0, 1), (1, 2), (0, 2), (2, 3)],
    "K4": [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)],
}


def _compute_max_alpha(degree: int, q: int) -> fmpq:
    """Return the total influence on an end of an edge, maximised over its number of triangles."""
    one_end_total = sum(
        compute_max_disagreement(generate_boundaries(degree, q, triangle=False)), fmpq(0)
    )
    both_ends = max(compute_max_disagreement(generate_boundaries(degree, q, triangle=True)))
    return max(t * both_ends + (degree - 1 - t) * one_end_total for t in range(degree))


@paper.claim(
    "Theorem 3/influence-sum",
    statement="sum(rho(i), i, 1, n) <= (Delta - 1)*(1/k + 1/k^2) <= 1 - 1/Delta^2",
    ranges={
        **{"Delta": "1..oo", "q": "2*Delta..oo", "n": "1..oo"},
        **{"u": "1..n -> 0..1", "v": "1..n -> 0..1", "rho": "1..n -> [0, 1]"},
    },
    assume=[
        "sum(u(i), i, 1, n) <= Delta - 1",
        "sum(v(i), i, 1, n) <= Delta - 1",
        "forall i in 1..n: rho(i) <= u(i)/k + v(i)/k^2",
    ],
    define="k = q - Delta",
    expect=PROVED,
    mutants=[
        Mutant(
            "2Δ − 1 colours",
            ranges={"q": "2*Delta - 1..oo"},
            witness={"Delta": 3, "q": 5, "n": 2, "u": 1, "v": 1, "rho": "3/4"},
        )
    ],
)
def prove_influence_sum(proof: Proof) -> None:
    r"""Let $u$ and $v$ indicate the boundary sites that are adjacent to $j$ and to $j'$, in a graph
    of maximum degree $\Delta$. If each site's influence $\rho$ on $j$ obeys Lemma 10 and
    Corollary 18, and $q \ge 2\Delta$, the total is at most $1 - 1/\Delta^2$."""
    proof.give_example(Delta=2, q=4, n=1, u=1, v=1, rho="3/4")
    proof.define("U = sum(u(i), i, 1, n)", "V = sum(v(i), i, 1, n)")
    proof.prove_fact("k >= 1")
    proof.prove_fact("1/k <= 1/Delta and 1/k^2 <= 1/Delta^2")
    proof.prove_fact("(Delta - 1)*(1/k + 1/k^2) <= (Delta - 1)*(1/Delta + 1/Delta^2)")
    proof.prove_fact("sum(rho(i), i, 1, n) <= U/k + V/k^2")
    proof.prove_fact("U/k <= (Delta - 1)/k and V/k^2 <= (Delta - 1)/k^2")


@paper.claim(
    "Theorem 3/alpha",
    expect=ARGUED,
    uses=["Lemma 10", "Lemma 10/coupling", "Corollary 18", "Theorem 3/influence-sum"],
    mutants=[Mutant("1 − 1/Δ", bound="1 - 1/Delta")],
)
def argue_printed_alpha(proof: Proof, bound: str = "1 - 1/Delta^2") -> None:
    r"""For the heat-bath edge scan on a graph of maximum degree $\Delta$, with $q \ge 2\Delta$
    colours and unit weights, $\alpha \le 1 - 1/\Delta^2$."""
    proof.argue(
        r"Each end of a block has at most $\Delta - 1$ boundary neighbours, and no other site has "
        r"any influence. With Lemma 10 and Corollary 18, these are the hypotheses of "
        r"Theorem 3/influence-sum."
    )
    proof.instances(
        r"every boundary, up to renaming colours, for $2 \le \Delta \le 4$ and $q = 2\Delta$",
        lambda size: holds(_compute_max_alpha(*size), "<=", evaluate_bound(bound, *size)),
        [(degree, 2 * degree) for degree in (2, 3, 4)],
    )


@paper.claim(
    "Theorem 3/sharp",
    expect=ARGUED,
    uses=[
        "Corollary 18/tightness/corrected",
        "Corollary 18",
        *(f"Lemma {n}" for n in range(14, 18)),
    ],
    highlight=Highlight.NEW_RESULT,
    mutants=[Mutant("k + 1 in the numerator", alpha="(Delta - 1)*(k + 1)/(k^2 + k + 1)")],
)
def argue_sharp_alpha(proof: Proof, alpha: str = "(Delta - 1)*(k + 2)/(k^2 + k + 1)") -> None:
    r"""For the heat-bath edge scan with $k = q - \Delta \ge 1$ and unit weights,
    $\alpha \le (\Delta - 1)(k + 2)/(k^2 + k + 1)$. No coupling does better on an edge that is in no
    triangle and has both ends of degree $\Delta$. At $q = 2\Delta$ the bound is
    $1 - 3/(\Delta^2 + \Delta + 1)$, and at $q = 2\Delta - 1$ it is at least 1."""
    proof.instances(
        SMALL_BOUNDARIES,
        lambda size: _compute_max_alpha(*size) == evaluate_bound(alpha, *size),
        list_small_parameters(),
    )
    proof.prove_fact(
        "1/k <= p + r and 1/(k + 1) + 1/(k + 1)^2 <= p + r",
        ranges={"k": "1..oo"},
        define=["p = (k + 1)/(k^2 + k + 1)", "r = 1/(k^2 + k + 1)"],
        why=r"By Lemmas 14 to 17, a site adjacent to both ends has at most the influence $p + r$ "
        r"that a site at $j$ and a site at $j'$ can have together.",
    )
    with proof.prove_block(
        "sum(p*u(i) + r*v(i), i, 1, n) <= (Delta - 1)*(p + r)",
        ranges={
            **{"Delta": "1..oo", "n": "1..oo", "p": "[0, 1]", "r": "[0, 1]"},
            **dict.fromkeys("uv", "1..n -> 0..1"),
        },
        assume=["sum(u(i), i, 1, n) <= Delta - 1", "sum(v(i), i, 1, n) <= Delta - 1"],
        why=r"The bound on $\alpha$, where $u$ and $v$ indicate the neighbours of the ends.",
    ):
        proof.give_example(Delta=2, n=1, p=1, r=1, u=1, v=1)
        proof.define("U = sum(u(i), i, 1, n)", "V = sum(v(i), i, 1, n)")
        proof.prove_fact("sum(p*u(i) + r*v(i), i, 1, n) == p*U + r*V")
        proof.prove_fact("p*(Delta - 1 - U) >= 0 and r*(Delta - 1 - V) >= 0")
    proof.argue(
        r"Each influence is a maximum over boundaries of its own. On an edge as stated, the "
        r"boundary sites are distinct and can be coloured freely, so each attains its maximum."
    )
    proof.prove_fact(
        "A(Delta, Delta) == 1 - 3/(Delta^2 + Delta + 1) and A(Delta + 1, Delta) >= 1",
        ranges={"Delta": "1..oo"},
        define=f"A(Delta, k) = {alpha}",
    )

    def check_engine(size: tuple[int, int]) -> bool:
        system = colouring(build_full_tree(size[0], 2).edges, size[1])
        return influences(system, "edges").alpha() == evaluate_bound(alpha, *size)

    proof.instances(
        r"the general engine, with couplings of its own, on full trees at "
        r"$(\Delta, q) = (2, 4)$, $(3, 5)$, $(3, 6)$ and $(4, 8)$",
        check_engine,
        [(2, 4), (3, 5), (3, 6), (4, 8)],
    )
    _simulate_extremal_boundary(proof)


def _simulate_extremal_boundary(proof: Proof) -> None:
    system = colouring([("j", "j′"), ("j", "i"), ("j", "a"), ("j′", "b"), ("j′", "c")], 6)
    colours = {"j": 3, "j′": 4, "i": 1, "a": 6, "b": 2, "c": 6}
    start = [colours[str(site)] - 1 for site in system.sites]

    def sample_colour_two(rng: np.random.Generator) -> ArrayLike:
        blocks = [("j", "j′"), ["i"], ["a"], ["b"], ["c"]]  # later blocks leave j alone
        return np.equal(run_scans(system, blocks, [start] * _CHAIN_COUNT, 1, rng)[:, 0], 1)

    proof.simulate(
        r"At $\Delta = 3$, $q = 6$ and the extremal boundary, a real heat-bath move gives $j$ the "
        r"colour that the other copy rules out.",
        compute_max_disagreement(generate_boundaries(3, 6, triangle=False)).j,
        sample_colour_two,
        bounds=(0, 1),
    )


class _Instance(NamedTuple):
    graph: str
    eps: fmpq


@paper.claim(
    "Theorem 3",
    expect=ARGUED,
    uses=["Theorem 2/corrected", "Theorem 3/sharp"],
    mutants=[
        Mutant("a single edge at any ε", includes_degenerate=True),
        Mutant("Δ/4 in place of Δ²", factor="Delta/4"),
    ],
)
def argue_edge_mixing_time(
    proof: Proof, factor: str = "Delta^2", includes_degenerate: bool = False
) -> None:
    r"""On a graph with $n$ sites and maximum degree $\Delta$, with $q \ge 2\Delta$ colours, a
    heat-bath scan of any edges that cover the sites has
    $\mathrm{Mix}(\varepsilon) \le \Delta^2 \log(n/\varepsilon)$."""
    proof.assume(r"$0 < \varepsilon < 1$, and $\varepsilon \le 2/e$ if the graph is one edge.")
    systems = {name: _create_colouring_system(name) for name in _GRAPHS}
    distances = {name: scan_distances(system, "edges", 4) for name, system in systems.items()}

    def check_mixing_time(case: _Instance) -> bool:
        system, scans = systems[case.graph], enumerate(distances[case.graph], 1)
        time = next(t for t, distance in scans if holds(distance, "<=", case.eps))
        constant = evaluate_bound(factor, system.max_degree, 2 * system.max_degree)
        return holds(time, "<=", lambda: constant * ball(len(system.sites) / case.eps).log())

    cases = [_Instance(name, rational(eps)) for name in _GRAPHS for eps in ("9/10", "2/3", "1/100")]
    degenerate = _Instance("an edge", fmpq(9, 10))
    proof.instances(
        r"exact mixing times at $q = 2\Delta$ on seven small graphs",
        check_mixing_time,
        [case for case in cases if includes_degenerate or case != degenerate],
    )
    proof.prove_fact(
        "(Delta - 1)*(k + 2)/(k^2 + k + 1) <= 1 - 3/(Delta^2 + Delta + 1)",
        ranges={"Delta": "1..oo", "s": "0..oo"},
        define="k = Delta + s",
        why=r"The sharp bound on $\alpha$, at $q = 2\Delta + s$.",
    )
    proof.argue(
        r"The weights are equal, so with $L = \log(n/\varepsilon)$ the corrected Theorem 2 gives "
        r"$\mathrm{Mix} \le L(\Delta^2 + \Delta + 1)/3 + 1$. If $\Delta = 1$ then $\alpha = 0$, "
        r"and one scan mixes exactly."
    )
    proof.prove_fact(
        "ceil(L/(1 - alpha)) <= L*(Delta^2 + Delta + 1)/3 + 1",
        ranges={"Delta": "2..oo", "L": "[0, oo)"},
        define="alpha = 1 - 3/(Delta^2 + Delta + 1)",
    )
    proof.prove_fact(
        "log(n/epsilon) >= 1 and log(2/(2*epsilon/e)) >= 1",
        ranges={"n": "3..oo", "epsilon": "(0, 1]"},
        why=r"So $L \ge 1$, with three or more sites and for one edge.",
    )
    proof.prove_fact(
        f"L*(Delta^2 + Delta + 1)/3 + 1 <= ({factor})*L",
        ranges={"Delta": "2..oo", "L": "[1, oo)"},
        why=r"The sharper $\alpha$ compensates for the ceiling.",
    )
    proof.note(
        r"A mixing time is at least 1, so the bound fails for a single edge when "
        r"$\varepsilon > 2/e$. This is a degenerate case, and no other graph is affected.",
        witness={
            **{"Δ": 1, "n": 2, "ε": degenerate.eps, "mixing time": 1},
            "printed bound": show(refine(lambda: ball(2 / degenerate.eps).log()), 4),
        },
        shown=not check_mixing_time(degenerate),
    )
    proof.note(
        r"The printed proof uses Theorem 2, which lacks a ceiling. With the ceiling, its "
        r"$\alpha \le 1 - 1/\Delta^2$ gives only $\lceil \Delta^2 \log(n/\varepsilon) \rceil$."
    )
    for graph, start in (("a path", (0, 1, 0, 1)), ("a triangle", (0, 1, 2))):
        _simulate_scan(proof, graph, start)


def _create_colouring_system(graph: str) -> SpinSystem:
    edges = _GRAPHS[graph]
    return colouring(edges, 2 * colouring(edges, 2).max_degree)


def _simulate_scan(proof: Proof, graph: str, start: tuple[int, ...]) -> None:
    system = _create_colouring_system(graph)
    after = scan_chain(system, "edges", legal_only=True).rows[start]

    def sample_unchanged_colour(rng: np.random.Generator) -> ArrayLike:
        return np.equal(run_scans(system, "edges", [start] * _CHAIN_COUNT, 1, rng)[:, 1], start[1])

    proof.simulate(
        f"After one real edge scan of {graph} from a fixed colouring, site 1 has its first colour.",
        sum((mass for state, mass in after.items() if state[1] == start[1]), fmpq(0)),
        sample_unchanged_colour,
        bounds=(0, 1),
    )
