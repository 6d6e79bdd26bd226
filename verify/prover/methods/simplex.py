"""Exact linear programming: a nonnegative combination of vectors that is zero."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TypeAlias

from flint import fmpq

from verify.formula import check_time

Vector: TypeAlias = Mapping[Hashable, fmpq]
_Row: TypeAlias = dict[int, fmpq]

_MAX_EXACT_COLUMNS = 120  # With more, a floating-point solver first selects the columns.
_GREEDY_PIVOT_COUNT = 30
_ZERO = fmpq(0)


def find_zero_combination(
    vectors: Sequence[Vector], free: Collection[int], strict: Collection[int]
) -> dict[int, fmpq] | None:
    """Return weights, by index, with which `vectors` sum to zero, or None if there are none.

    Weights are nonnegative except at the indices in `free`. One in `strict` is positive.
    """
    # A key may be a long tuple of exponents, which is slow to hash.
    keys: dict[Hashable, int] = {}
    vectors = [{keys.setdefault(x, len(keys)): c for x, c in vector.items()} for vector in vectors]
    columns = _drop_useless(vectors, free)
    if len(columns) > _MAX_EXACT_COLUMNS:
        columns = _select_columns(vectors, columns, free, strict)
    if not (objective := {index: fmpq(1) for index in columns if index in strict}):
        return None
    rows: dict[Hashable, _Row] = defaultdict(dict)
    for index in columns:
        for key, value in vectors[index].items():
            rows[key][index] = value
    # Each basic weight is a linear form in the others. All right-hand sides are zero, so every
    # basis is feasible, and a solution is a ray along which the objective grows.
    basis: dict[int, _Row] = {}
    pending = sorted(rows.values(), key=len)
    while pending:
        if row := pending.pop(0):
            column = next((index for index in row if index in free), min(row))
            _pivot(row, column, basis, [objective, *pending])
    for pivot_count in range(50 * len(columns)):
        improving = [i for i, value in objective.items() if value > 0 or i in free]
        if not improving:
            return None
        is_greedy = pivot_count < _GREEDY_PIVOT_COUNT
        column = max(improving, key=objective.__getitem__) if is_greedy else min(improving)
        sign = 1 if objective[column] > 0 else -1
        blocking = [
            i for i, row in basis.items() if i not in free and sign * row.get(column, 0) < 0
        ]
        if not blocking:
            ray = {index: sign * row[column] for index, row in basis.items() if column in row}
            return ray | {column: fmpq(sign)}
        leaving = min(blocking)
        _pivot(basis.pop(leaving) | {leaving: fmpq(-1)}, column, basis, [objective])
    return None


def _pivot(equation: _Row, column: int, basis: dict[int, _Row], others: list[_Row]) -> None:
    """Solve `equation` == 0 for `column`, and substitute it everywhere."""
    check_time()
    scale = -1 / equation[column]
    solution = {index: value * scale for index, value in equation.items() if index != column}
    for row in (*basis.values(), *others):
        if (factor := row.pop(column, None)) is not None:
            for index, value in solution.items():
                if (total := row.get(index, 0) + factor * value) == 0:
                    del row[index]
                else:
                    row[index] = total
    basis[column] = solution


def _drop_useless(vectors: Sequence[Vector], free: Collection[int]) -> list[int]:
    """Drop each vector with a coordinate that no other vector can cancel."""
    signs = {
        index: [(key, value > _ZERO) for key, value in vector.items()]
        for index, vector in enumerate(vectors)
    }
    while True:
        check_time()
        offers: dict[tuple[Hashable, bool], list[int]] = defaultdict(list)
        for index, entries in signs.items():
            for key, is_positive in entries:
                offers[key, is_positive].append(index)
                if index in free:
                    offers[key, not is_positive].append(index)
        useless = set()
        for (key, is_positive), indices in offers.items():
            opposite = offers.get((key, not is_positive), ())
            if not opposite or (len(indices) == 1 and opposite == indices):
                useless.update(indices)
        if not useless:
            return list(signs)
        signs = {index: entries for index, entries in signs.items() if index not in useless}


def _select_columns(
    vectors: Sequence[Vector], columns: list[int], free: Collection[int], strict: Collection[int]
) -> list[int]:
    """Return the support of a floating-point solution."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    row_indices: dict[Hashable, int] = {None: 0}
    entries = [(1.0, 0, position) for position, index in enumerate(columns) if index in strict]
    for position, index in enumerate(columns):
        scale = max(map(abs, vectors[index].values()), default=fmpq(1))
        entries += [
            (float(value / scale), row_indices.setdefault(key, len(row_indices)), position)
            for key, value in vectors[index].items()
        ]
    values, *coordinates = zip(*entries, strict=True)
    result = linprog(
        [float(index not in free) for index in columns],
        A_eq=coo_array((values, tuple(coordinates)), shape=(len(row_indices), len(columns))),
        b_eq=[1.0] + [0.0] * (len(row_indices) - 1),
        bounds=[(None if index in free else 0, None) for index in columns],
        method="highs-ds",
        options={"time_limit": 1.0},
    )
    return (
        [index for index, x in zip(columns, result.x, strict=True) if x] if result.success else []
    )
