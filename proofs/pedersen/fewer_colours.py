"""What the sharp form of Lemma 19 gives on trees: fewer colours than Table 1, and Δ + 5 always."""

from functools import cache
from typing import NamedTuple

from flint import fmpq

from verify import ARGUED, Highlight, Mutant, Proof
from verify.exact import Real, ball, holds, lower_bound
from verify.spin.trees import RootedTree, TreeScan, least_height

from .paper import paper
from .ray_weights import check_ray_weights
from .sharp_sums import RAY_ROWS, SHARP_TABLE
from .table import TABLE, TableRow
from .tree_scan import bound_alpha, generate_test_trees

_FULL_BLOCK = (
    r"Embed each block in a full one, and bound an influence by the product of the factors "
    r"$\theta$ along its path. With $b = \Delta - 1$, a site on the path has $(f, m) = (b, 0)$ if "
    r"it is on the bottom level and reached from above, $(b - 1, 1)$ if it is there and reached "
    r"from below, $(1, b - 1)$ if it is the top site, has a parent and is reached from below, and "
    r"$(0, b)$ otherwise."
)


@paper.claim(
    "Table 1/sharp",
    expect=ARGUED,
    uses=[
        "Lemma 19/sharp",
        "Corollary 20",
        "Theorem 2/corrected",
        "Theorem 4",
        "Table 1/sharp-terms",
        "Table 1/sharp-path-sums",
    ],
    highlight=Highlight.NEW_RESULT,
    mutants=[Mutant("the row for Δ = 5 with 7 colours", rows=[SHARP_TABLE[2]._replace(q=7)])],
)
def argue_sharp_rows(proof: Proof, rows: list[TableRow] = SHARP_TABLE) -> None:
    r"""With the sharp form of Lemma 19, the paper's scan contracts for $\Delta = 3, \dots, 10$ with
    $q = 5, 6, 8, 9, 10, 11, 12, 13$ colours and $h = 4, 22, 3, 6, 9, 15, 26, 54$. That is fewer
    colours than Table 1 at six of its eight degrees, and the fewest that these bounds allow with
    weights $\xi^{\mathrm{depth}}$. The scan then mixes in $O(H + \log(n/\varepsilon))$ scans on a
    tree of height $H$. For $\Delta = 3, 5, 6, 7$ the weights of Theorem 4 remove the $H$."""

    def check_tree(case: tuple[TableRow, RootedTree]) -> bool:
        row, tree = case
        alpha = bound_alpha(row, tree, tree.compute_depth_weights(row.xi), "sharp")
        return alpha < 1 and (row not in RAY_ROWS or check_ray_weights(row, tree, "sharp"))

    proof.instances(
        r"$\alpha$ on explicit trees, summed path by path", check_tree, generate_test_trees(rows)
    )
    proof.argue(_FULL_BLOCK + " Summed over the boundary, these give Table 1/sharp-terms.")
    proof.argue(r"The weights have the ratio $\xi^{-H}$, and the corrected Theorem 2 applies.")
    proof.exhaust(
        r"For each smaller $q > \Delta$, the certified search rules out every $h$ and $\xi$.",
        lambda size: least_height(size[0], size[1], "sharp") is None,
        [(row.degree, q) for row in rows for q in range(row.degree + 1, row.q)],
    )
    proof.argue(
        r"The proof of Theorem 4 needs only that the bounds are products along paths in a full "
        r"block. So it holds for the sharp bounds in the rows of Table 1/sharp-path-sums."
    )
    improved_count = sum(row.q < printed.q for row, printed in zip(rows, TABLE, strict=True))
    proof.compare("The degrees at which this beats Table 1.", improved_count, "==", 6)


class _LevelInfluences(NamedTuple):
    """For each level of a block of height 4: the influence of its parent, and of all below it."""

    parent: list[Real]
    bottom: list[Real]


@cache
def compute_level_influences(degree: int, q: int) -> _LevelInfluences:
    """Return the bounds P_d and B_d."""
    terms = TreeScan(degree, q, 4, "sharp").terms[:4]
    return _LevelInfluences([x.from_parent for x in terms], [x.from_bottom for x in terms])


@paper.claim(
    "Theorem 4/five-spare-colours",
    expect=ARGUED,
    uses=[
        "Lemma 19/sharp",
        "Corollary 20",
        "Theorem 2/corrected",
        "Theorem 4/small-degrees",
        "Theorem 4/large-degrees",
    ],
    highlight=Highlight.NEW_RESULT,
    mutants=[Mutant("these bounds give such weights with q = Δ + 2", spare=2)],
)
def argue_five_spare_colours(proof: Proof, spare: int = 5) -> None:
    r"""Let a tree have degree at most $\Delta \ge 3$, and let $q = \Delta + 5$. Root it at a leaf,
    and cut it into blocks of height 4 whose top sites have depths divisible by 4. There are weights
    with $\alpha < 1$, and the heat-bath scan of these blocks, in any order, mixes in
    $O(H + \log(n/\varepsilon))$ scans. This bound depends on the tree's height $H$, and its
    constant on $\Delta$."""
    proof.argue(_FULL_BLOCK + " The root is a leaf, so its block needs no terms of its own.")
    proof.argue(
        r"Let $P_d$ and $B_d$ be the resulting bounds on the influence on level $d$ of the parent "
        r"and of the whole bottom boundary. Weigh depth $4t + d$ by $\lambda^t v_d$, and put "
        r"$x = v_3/(\lambda v_0)$. Levels 0 and 3 then need $P_0 x + B_0 \lambda < 1$ and "
        r"$P_3/\lambda + B_3/x < 1$, and levels 1 and 2 only that $v_1$ and $v_2$ be large."
    )
    proof.prove_fact(
        "P_0*x + B_0*L == sqrt(P_3*B_0) + sqrt(P_0*B_3) == P_3/L + B_3/x",
        ranges=dict.fromkeys(["P_0", "P_3", "B_0", "B_3"], "(0, oo)"),
        define=["L = sqrt(P_3/B_0)", "x = sqrt(B_3/P_0)"],
        why=r"With $\lambda = L$, both conditions say that this value is below 1.",
    )
    proof.argue(
        r"A site of the bottom level has $b$ children, and $(b - 1) b^l$ boundary sites reach it "
        r"through its ancestor $l$ levels up. So $P_d$ and $B_d$ are those of "
        r"Theorem 4/small-degrees and Theorem 4/large-degrees."
    )
    proof.prove_fact(
        "6*b == 5*(b + 4) + (b - 20) and 6*(b - 1) == 5*(b + 3) + (b - 21)",
        ranges={"b": "21..oo"},
        why=r"In Lemma 19/sharp, $s = 6$; these are $aM + e$ for $g$ and $c$ at large degrees.",
    )
    proof.argue(
        r"The logarithm of the ratio of the weights is $O(H)$, and the corrected Theorem 2 applies."
    )
    proof.instances(
        r"such weights on a full block with both boundaries, summed path by path: $\alpha$ is that "
        r"value, to 6 decimal places",
        lambda degree: _check_level_weights(degree, degree + spare),
        (3, 4, 5),
    )


def _compute_end_alpha(degree: int, q: int) -> Real:
    """Return the weighted influence on levels 0 and 3, with the best weights."""
    parent, bottom = compute_level_influences(degree, q)
    return ball(parent[3] * bottom[0]).sqrt() + ball(parent[0] * bottom[3]).sqrt()


def _check_level_weights(degree: int, q: int) -> bool:
    parent, bottom = ([*map(lower_bound, side)] for side in compute_level_influences(degree, q))
    # Rational approximations of the best weights suffice, since the sums are then exact.
    ratio = lower_bound(ball(parent[3] / bottom[0]).sqrt())
    x = lower_bound(ball(bottom[3] / parent[0]).sqrt())
    middle = [100 * (parent[d] * x + bottom[d] * ratio) for d in (1, 2)]
    level_weights = [fmpq(1), *middle, x * ratio]
    b = degree - 1
    # Site 0 is the parent of the block's top site, and stands for depth 3.
    tree = RootedTree(degree, (0, *(1 + index // b for index in range(b + b**2 + b**3 + b**4))))
    weights = [ratio ** ((t + 3) // 4) * level_weights[(t + 3) % 4] for t in tree.depths]
    alpha = tree.alpha(q, 4, weights, "sharp", [1])
    error = abs(ball(alpha) - ball(_compute_end_alpha(degree, q)))
    return alpha < 1 and holds(error, "<", fmpq(1, 10**6))
