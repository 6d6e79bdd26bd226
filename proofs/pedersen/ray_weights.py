"""Theorem 4 as printed, proved with weights whose ratio is at most n."""

from verify import ARGUED, PROVED, Highlight, Mutant, Proof
from verify.exact import ball_max, holds
from verify.spin.trees import RootedTree, TreeScan

from .paper import paper
from .table import TABLE, TableRow
from .tree_scan import bound_alpha, generate_test_trees

_GEOMETRIC = "G(x, n) = (x - x^(n + 1))/(1 - x)"
# With y = b*xi/k: the sum at level a of the path R, and at a site e levels below that one.
_RAY_SUMS = [
    _GEOMETRIC,
    "on_ray(b, k, h, y, a) = max(1/k^(a + 1), y^h/(b*k^a)) + 1/k^(h - a)"
    " + (1 - 1/b)*y^(h - a)*(1 + G(y/k, a) + G(1/(y*k), h - 1 - a))",
    "off_ray(b, k, h, y, a, e) = (on_ray(b, k, h, y, a) - y^(h - a)/b)*(b/(y*k^2))^e"
    " + y^(h - a - e)*(1 + (1 - 1/b)*G(b/k^2, e - 1))",
]


def _format_ray_sums(row: TableRow) -> str:
    b, k, h = row.degree - 1, row.q - row.degree, row.h
    block = f"{b}, {k}, {h}, {b}*({row.xi})/{k}"
    return (
        f"{row.xi} < 1 and (forall a in 0..{h - 1}: on_ray({block}, a) < 1)"
        f" and (forall a in 0..{h - 2}: sup(off_ray({block}, a, e), e, 1, {h - 1} - a) < 1)"
    )


@paper.claim(
    "Theorem 4/path-sums",
    statement=" and ".join(map(_format_ray_sums, TABLE)),
    define=_RAY_SUMS,
    expect=PROVED,
    mutants=[
        Mutant("one colour fewer at Δ = 6", statement=_format_ray_sums(TABLE[3]._replace(q=9)))
    ],
)
def prove_ray_sums(proof: Proof) -> None:
    r"""In each row of Table 1, $\xi < 1$ and the weighted influences for the weights $g_R$ of
    Theorem 4 are below 1. The maximum is over a block with a parent, and the root's block."""


@paper.claim(
    "Theorem 4",
    expect=ARGUED,
    uses=[
        "Theorem 2/corrected",
        "Theorem 4/terms",
        "Theorem 4/path-sums",
        "Corollary 20",
        "Lemma 6/mean",
        "Table 1",
    ],
    highlight=Highlight.GAP_CLOSED,
    mutants=[
        Mutant(
            f"these weights work with {row.q - 1} colours at Δ = {row.degree}",
            table=[row._replace(q=row.q - 1)],
        )
        for row in (TABLE[1], TABLE[3])
    ],
)
def argue_tree_mixing_time(proof: Proof, table: list[TableRow] = TABLE) -> None:
    r"""On a tree with $n$ sites and maximum degree $\Delta$, $3 \le \Delta \le 10$, with
    $q \ge f(\Delta)$ colours and blocks of the height $h$ of Table 1, the scan mixes in
    $O(\log(n/\varepsilon))$ scans, with a constant that depends only on $\Delta$. Indeed there are
    weights between 1 and $n$ for which the bounds of Corollary 20 keep $\alpha$ below a constant
    $\beta < 1$. They are not the weights of the printed proof, which rests on Theorem 2."""
    proof.instances(
        r"the weights $w$ below, on explicit trees for every row: they lie in $[1, n]$ and "
        r"give $\alpha \le \beta$, summed path by path",
        lambda case: check_ray_weights(*case),
        generate_test_trees(table),
    )
    proof.argue(
        r"For a path $R$ from the root to a leaf, let $g_R(j) = \xi^{d(j, R)}$. We bound the "
        r"weighted influences for the weights $g_R$. The bounds of Corollary 20 decrease in $q$, "
        r"so take $q = f(\Delta)$."
    )
    proof.argue(
        r"A block that misses $R$ lies in one branch hanging from $R$. On the block and its "
        r"boundary $g_R$ is then a multiple of $\xi^{\mathrm{depth}}$, and the $2h$ terms apply."
    )
    proof.argue(
        r"A block that meets $R$ has its top site and any parent on $R$. Embed it in a full block, "
        r"and prolong $R$ to the bottom boundary if it ends sooner; this changes no weight of a "
        r"real site. By symmetry the sum $\sum_i (q - \Delta)^{-d(i,j)} g_R(i)/g_R(j)$ over the "
        r"boundary then depends only on the level of $j$, the level of its last ancestor on $R$, "
        r"and whether the block is the root's."
    )
    proof.argue(
        r"Call these levels $d$ and $a$, and put $e = d - a$, $b = \Delta - 1$, $k = q - \Delta$. "
        r"The two ends of $R$ add $\xi^{-e}(k^{-d-1} + k^{-(h-a+e)})$; the root's block has only "
        r"the second. Each branch that leaves $R$ at level $c$ and misses $j$ adds "
        r"$b^{h-1-c} \xi^{h-c-e} k^{-(e+|a-c|+h-c)}$; there are $b - 1$ branches at each level, "
        r"and $b$ at the root. If $e > 0$, one of those at level $a$ holds $j$, and adds what it "
        r"adds to the term of level $d$: the descendants, and the ancestors $l < e$."
    )
    proof.prove_fact(
        "sum(x^i, i, 1, n) == G(x, n)",
        ranges={"x": "(0, oo)", "n": "0..oo"},
        assume="x != 1",
        define=_GEOMETRIC,
        why="The branches above and below form geometric sums. So these are Theorem 4/path-sums.",
    )
    proof.argue(
        r"So there is $\beta < 1$, depending only on $\Delta$, with "
        r"$\sum_i \rho^k_{i,j} g_R(i) \le \beta g_R(j)$ for every $R$, block $k$ and site $j$ in "
        r"it. By Lemma 6/mean, it holds for the sum $w$ of the weights over all the paths $R$."
    )
    proof.argue(
        r"Every site is on one of these paths, and there are at most $n$, so $1 \le w \le n$. The "
        r"corrected Theorem 2 gives $\lceil \log(n^2/\varepsilon)/(1 - \beta) \rceil$ scans, for "
        r"any order of the blocks."
    )
    with proof.prove_block(
        "1 <= sum(g(R), R, 1, m) <= n",
        ranges={"n": "1..oo", "m": "1..n", "i": "1..m", "g": "1..m -> (0, 1]"},
        assume="g(i) == 1",
        why="The weight of a site that lies on path $i$.",
    ):
        proof.give_example(n=1, m=1, i=1, g=1)
        proof.prove_fact("sum(g(R), R, 1, m) <= sum(1, R, 1, m)")
        proof.prove_fact("sum(1, R, 1, m) == m", using=[])
        proof.prove_fact("g(i) <= sum(g(R), R, 1, m)", using=[])
    row, path = TABLE[0], RootedTree(3, tuple(range(29)))
    ratio = 1 / min(path.compute_depth_weights(row.xi))
    proof.note(
        r"The printed proof applies Theorem 2 to the weights $\xi^{\mathrm{depth}}$. Their ratio "
        r"$\gamma$ can be exponential in $n$, and with the corrected theorem they give only "
        r"$O(H + \log(n/\varepsilon))$ scans on a tree of height $H$.",
        witness={"tree": "a path", "n": len(path.sites), "ξ": row.xi, "γ at least": ratio.floor()},
        shown=ratio > len(path.sites) ** 4,
    )


def check_ray_weights(row: TableRow, tree: RootedTree, influence: str = "paper") -> bool:
    """Return whether the weights w lie in [1, n], and give α <= β and α < 1 on `tree`."""
    scan, weights = TreeScan(row.degree, row.q, row.h, influence), tree.ray_weights(row.xi)
    beta = ball_max(scan.alpha(row.xi), scan.compute_ray_alpha(row.xi))
    is_in_range = min(weights) >= 1 and max(weights) <= len(tree.sites)
    alpha = bound_alpha(row, tree, weights, influence)
    return is_in_range and alpha < 1 and holds(alpha, "<=", beta)
