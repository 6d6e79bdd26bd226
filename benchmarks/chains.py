"""Exact Metropolis chains on the lattice, beside stormpy.

Times are CPU seconds on one core. Ours include building the chain; stormpy's do not. Run as
`python -m benchmarks.chains [--peer-python PATH]`.
"""

import resource
import time
from itertools import product

from verify.metropolis import LatticeChain

from .markdown import table
from .metropolis_peers import peer_python, run_peer, use_one_core

Law = dict[tuple[int, ...], int]

LINE_STEPS: Law = {(-3,): 1, (-1,): 1, (1,): 1, (3,): 1}
PLANE_STEPS: Law = {(-1, 0): 1, (1, 0): 1, (0, -1): 1, (0, 1): 1}
LATTICE_CHAINS: dict[str, tuple[Law, Law]] = {
    **{
        f"{n:,} states": ({(i,): 1 + (7 * i * i + 3 * i) % 11 for i in range(n)}, LINE_STEPS)
        for n in (1000, 10_000)
    },
    "30 × 30": (
        {(i, j): 1 + (7 * i * i + 3 * j + i * j) % 11 for i, j in product(range(30), repeat=2)},
        PLANE_STEPS,
    ),
}


def measure_lattice_row(name: str, lag: int | None, python: str) -> list[str]:
    target, steps = LATTICE_CHAINS[name]
    start = time.process_time()
    chain = LatticeChain(target, steps)
    along = [1] + [0] * (chain.dimension - 1)
    value = chain.asymptotic_variance(along) if lag is None else chain.autocovariance(lag, along)
    seconds = time.process_time() - start
    laws = [[[*point, weight] for point, weight in law.items()] for law in (target, steps)]
    peer = run_peer(python, "with_storm.py", {"target": laws[0], "steps": laws[1], "lag": lag})
    row = [
        name,
        "asymptotic variance" if lag is None else f"covariance at lag {lag}",
        f"{seconds:.3f}",
    ]
    if isinstance(peer, str):
        return [*row, peer, "", ""]
    same = "yes" if peer["value"] == str(value) else "NO"
    return [*row, f"{peer['seconds']:.3f}", f"{peer['seconds'] / seconds:.1f}", same]


def main() -> None:
    python = peer_python()
    use_one_core()
    rows = [measure_lattice_row(name, lag, python) for name in LATTICE_CHAINS for lag in (10, None)]
    print(table(["Chain", "Quantity", "Ours", "stormpy", "Ratio", "Same fraction"], rows))
    print(f"\nOur peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
