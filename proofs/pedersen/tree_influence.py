"""Lemma 19 and Corollary 20: the decay of a disagreement along a tree, and a sharper rate."""

from collections.abc import Callable, Iterator
from itertools import product
from math import prod

from flint import fmpq

from verify import ARGUED, PROVED, Highlight, Mutant, Proof
from verify.spin.trees import bound_propagation

from .paper import paper
from .recursive_coupling import (
    EXTREMAL_BLOCKS,
    SAMPLE,
    RootedBlock,
    Site,
    compute_disagreements,
    list_sample_blocks,
)

_ENOUGH_COLOURS = r"$q > \Delta$, as in every row of Table 1."


def _create_bound_check(factor: Callable[[int, int, Site], fmpq]) -> Callable[[RootedBlock], bool]:
    """Return a test that each site's probability is at most the product of `factor` on its path."""

    def check_all_sites(case: RootedBlock) -> bool:
        return all(
            probability <= prod(factor(case.degree, case.q, site) for site in path)
            for probability, path in zip(
                compute_disagreements(case.block, case.q), case.block.generate_paths(), strict=True
            )
        )

    return check_all_sites


@paper.claim(
    "Lemma 19",
    expect=ARGUED,
    uses=["Lemma 21", "Lemma 21/one-colour", "Lemma 10/second-step"],
    mutants=[Mutant("q − Δ + 1 in the bound", extra=1)],
)
def argue_path_decay(proof: Proof, extra: int = 0) -> None:
    r"""Let two colourings of a tree differ only at a site $i$ that is adjacent to exactly one site
    of a block. Their heat-bath moves have a coupling under which each site $j$ of the block
    disagrees with probability at most $(q - \Delta)^{-d(i,j)}$, where $d$ is the distance."""
    proof.assume(_ENOUGH_COLOURS)
    proof.argue(
        r"Let $v$ be the site of the block next to $i$. Couple its colour greedily. Given that "
        r"colour the branches beyond $v$ are independent, so couple each in the same way, with $v$ "
        r"in place of $i$; where the colours at $v$ agree, use the identity."
    )
    proof.argue(
        r"Let $i$ have colours 1 and 2, and let $W(c)$ count the colourings of the block with $c$ "
        r"at $v$ when $i$ is deleted. The two laws of $v$ are proportional to $W$ off colour 1 and "
        r"off colour 2. If $W(2) \ge W(1)$, say, then by Lemma 21/one-colour their distance is the "
        r"probability that the first gives colour 2."
    )
    proof.argue(
        r"Given the colours of all its neighbours, $v$ is uniform on at least $k = q - \Delta$ "
        r"colours. By Lemma 10/second-step that probability is at most $1/k$, on any boundary."
    )
    proof.argue(
        r"Site $j$ disagrees only if every site on the path to it does, and each does so with "
        r"probability at most $1/k$ given those before it."
    )
    propagates = "forall t in 1..oo: p(t) <= p(t - 1)/k"
    with proof.prove_block(
        "p(d) <= 1/k^d",
        ranges={"k": "1..oo", "d": "0..oo", "p": "0..oo -> [0, 1]"},
        assume=propagates,
    ):
        proof.give_example(k=1, d=0, p=1)
        proof.apply_induction("d")
        proof.apply_fact(propagates, t="d")
        proof.prove_fact("p(d - 1)/k <= 1/k^(d - 1)/k")
    check = _create_bound_check(lambda degree, q, _: fmpq(1, q - degree + extra))
    proof.instances(SAMPLE, check, list_sample_blocks())


@paper.claim(
    "Lemma 19/even-spread",
    statement="sum(z^n(c), c, 1, M) >= (M - e)*z^a + e*z^(a + 1)",
    ranges={"z": "(0, 1)", "M": "1..oo", "a": "0..oo", "e": "0..M - 1", "n": "1..M -> 0..oo"},
    assume="sum(n(c), c, 1, M) == a*M + e",
    expect=PROVED,
    mutants=[
        Mutant(
            "every exponent is a",
            statement="sum(z^n(c), c, 1, M) >= M*z^a",
            witness={"z": "1/2", "M": 2, "a": 0, "e": 1, "n": "c -> c - 1"},
        )
    ],
)
def prove_even_spread(proof: Proof) -> None:
    """A sum of powers whose exponents have a given total is least when they differ by at most 1."""
    proof.give_example(z="1/2", M=1, a=0, e=0, n=0)
    with proof.prove_block("z^i >= 1 + i*(z - 1)", ranges={"i": "-oo..oo"}) as chord:
        with proof.assume_case("i >= 0"):
            with proof.prove_block("z^j >= 1 + j*(z - 1)", ranges={"j": "0..oo"}) as bernoulli:
                proof.apply_induction("j")
                proof.prove_fact(
                    "z*(z^(j - 1) - 1 - (j - 1)*(z - 1)) >= 0 and (j - 1)*(z - 1)^2 >= 0"
                )
            proof.apply_fact(bernoulli, j="i")
        proof.apply_fact(
            proof.prove_fact("z^j >= 1 + j*(z - 1)", ranges={"j": "(-oo, 0]"}, using=[]), j="i"
        )
    proof.define("L(i) = z^a*(1 + (i - a)*(z - 1))")
    with proof.prove_block("z^n(c) >= L(n(c))", ranges={"c": "1..M"}):
        proof.prove_fact("integer(n(c))")
        proof.apply_fact(chord, i="n(c) - a")
        proof.prove_fact("z^a*z^(n(c) - a) >= L(n(c))")
    proof.prove_fact(
        "sum(z^n(c), c, 1, M) >= L(0)*sum(1, c, 1, M) + z^a*(z - 1)*sum(n(c), c, 1, M)"
    )
    proof.prove_fact("sum(1, c, 1, M) == M", using=[])
    proof.prove_fact(
        "L(0)*sum(1, c, 1, M) + z^a*(z - 1)*sum(n(c), c, 1, M) == (M - e)*z^a + e*z^(a + 1)"
    )


@paper.claim(
    "Lemma 19/sharp",
    expect=ARGUED,
    uses=["Lemma 19", "Lemma 19/even-spread"],
    highlight=Highlight.NEW_RESULT,
    mutants=[Mutant("θ is 1% smaller where m ≥ 2", scale=fmpq(99, 100))],
)
def argue_sharp_decay(proof: Proof, scale: fmpq | int = 1) -> None:
    r"""In Lemma 19 the factor $1/(q - \Delta)$ of a site $v$ on the path can be replaced by
    $\theta = 1/(1 + (M - e) z^a + e z^{a+1})$. Here $v$ has, besides the site before it, at most
    $f$ neighbours outside the block and at most $m$ inside, with $f + m < \Delta < q$;
    $s = q - \Delta + 1$, $z = 1 - 1/s$ and $M = q - f - 2$; and $m \min(s, M) = aM + e$ with
    $0 \le e < M$. (If $M = 0$ then $\theta = 1$.)"""
    proof.argue(
        r"Delete $v$, and let $p_t(c)$ be the probability that its $t$-th neighbour inside the "
        r"block has colour $c$. That neighbour has at most $\Delta - 1$ neighbours left, so "
        r"$p_t(c) \le 1/s$. For a missing neighbour put $p_t = 0$."
    )
    proof.argue(
        r"In the proof of Lemma 19, scale $W$ so that $W(c) = \prod_t (1 - p_t(c)) \le 1$ for each "
        r"colour that no neighbour outside the block has. At least $M$ of these are neither of the "
        r"two disagreeing colours. If $S$ is the sum of $W$ over $M$ of them, then $v$ disagrees "
        r"with probability at most $W(2)/(W(2) + S) \le 1/(1 + S)$."
    )
    proof.argue(
        r"On these $M$ colours $p_t$ lies in the polytope $0 \le p \le 1/s$, $\sum p \le 1$, and "
        r"$S$ is affine and non-increasing in each $p_t$. So $S$ is least when each $p_t$ is $1/s$ "
        r"on $\min(s, M)$ colours and 0 on the rest. Then $S = \sum_c z^{n_c}$, where the "
        r"integers $n_c$ sum to $aM + e$. By Lemma 19/even-spread this gives the bound on $S$.",
        concludes="sum(product(1 - p(t, c), t, 1, m), c, 1, M) >= (M - e)*z^a + e*z^(a + 1)",
        ranges={**{"s": "2..oo", "M": "1..oo", "m": "1..oo"}, "p": "1..m -> 1..M -> [0, 1/s]"},
        assume="forall t in 1..m: sum(p(t, c), c, 1, M) <= 1",
        define=["z = 1 - 1/s", "a = floor(m*min(s, M)/M)", "e = m*min(s, M) - a*M"],
    )

    def compute_theta(degree: int, q: int, site: Site) -> fmpq:
        theta = bound_propagation(degree, q, len(site.fixed), len(site.beyond), "sharp")
        return theta * scale if len(site.beyond) >= 2 else theta

    proof.instances(SAMPLE, _create_bound_check(compute_theta), list_sample_blocks())
    proof.instances(
        r"blocks with $m \ge 2$ at which $\theta$ is attained",
        lambda case: compute_disagreements(case.block, case.q)[0] == compute_theta(*case),
        EXTREMAL_BLOCKS,
    )


@paper.claim(
    "Corollary 20",
    expect=ARGUED,
    uses=["Lemma 19"],
    mutants=[Mutant("q − Δ + 1 in the bound", extra=1)],
)
def argue_tree_influence(proof: Proof, extra: int = 0) -> None:
    r"""For a site $j$ of a block $\Theta_k$ of the tree scan,
    $\rho^k_{i,j} \le (q - \Delta)^{-d(i,j)}$ if $i$ is on the boundary of the block, and
    $\rho^k_{i,j} = 0$ otherwise."""
    proof.assume(_ENOUGH_COLOURS)
    proof.argue(
        "A block is connected, so in a tree a boundary site is adjacent to exactly one of its "
        "sites. Lemma 19 then applies to every pair of colourings that differ at that site."
    )
    proof.argue(
        "A heat-bath move reads only the boundary. So a difference anywhere else leaves the law of "
        "the block unchanged, and the identity coupling never disagrees on it."
    )
    proof.instances(
        r"every boundary of a block of height 2 at $\Delta = 3$, $q = 5$, from above and from "
        r"below",
        _create_bound_check(lambda degree, q, _: fmpq(1, q - degree + extra)),
        _generate_height_two_blocks(q=5),
    )


def _generate_height_two_blocks(q: int) -> Iterator[RootedBlock]:
    colours = range(1, q + 1)
    leaves = [Site((c, d)) for c, d in product(colours, colours) if c <= d]
    for left, right in product(leaves, leaves):
        if left <= right:
            yield RootedBlock(3, q, Site((), (left, right)))
    for sibling, parent, leaf in product(colours, colours, leaves):
        yield RootedBlock(3, q, Site((sibling,), (Site((parent,), (leaf,)),)))
