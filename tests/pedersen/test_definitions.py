"""The definitions in the formal statements, evaluated against the explicit objects."""

import pytest

import verify
from proofs.pedersen.edge_block import J_PRIME, J, generate_boundaries
from proofs.pedersen.edge_coupling import classify_case, compute_disagreement, is_standard
from proofs.pedersen.fewer_colours import compute_level_influences
from proofs.pedersen.sharp_sums import RAY_ROWS, SHARP_TABLE
from proofs.pedersen.small_scans import create_heat_bath_scan
from proofs.pedersen.table import TABLE
from verify.formula import Statement
from verify.formula.logic import canonicalize
from verify.kernel.evaluation import Evaluator
from verify.spin import SpinSystem
from verify.spin.trees import TreeScan


@pytest.fixture(scope="module")
def evaluate():
    claims = verify.load().claims

    def evaluate_terms(claim_id, terms, values=()):
        """Evaluate `terms` with the claim's definitions, and `values` as further definitions."""
        definitions = claims[f"pedersen:{claim_id}"].formal_statement.source["define"]
        scope = Statement("0 == 0", {}, define=[*values, *definitions]).scope
        return [Evaluator().evaluate(canonicalize(scope.parse(term)), {}) for term in terms]

    return evaluate_terms


def define_indicator(name, excluded):
    condition = " or ".join(f"c == {colour}" for colour in (0, *excluded))
    return f"{name}(c) = piecewise(0, {condition}, 1)"


@pytest.mark.parametrize(
    ("case", "claim_id"),
    [(1, "lemma-10"), (2, "lemma-14"), (3, "lemma-15"), (4, "lemma-16"), (5, "lemma-17")],
)
def test_influence_formulas_equal_the_coupling(evaluate, case, claim_id):
    boundaries = [
        boundary
        for boundary in generate_boundaries(4, 6, triangle=case != 1)
        if is_standard(boundary) and classify_case(boundary) == case
        if len(boundary.list_choices(1)) >= len(boundary.list_choices(2))
    ][:: 5 if case == 1 else 1]
    assert boundaries
    for boundary in boundaries:
        first, second = boundary.list_choices(1), boundary.list_choices(2)
        spread = [choice[J] for choice in first if choice[J_PRIME] == 2]
        spread = spread[boundary.count_choices(2, J, 1) :]
        values = [
            "Delta = 4",
            "q = 6",
            define_indicator("a", boundary.A),
            define_indicator("b", boundary.B),
            define_indicator("z", set(boundary.colours) - set(spread)),
        ]
        expected = [*compute_disagreement(boundary), len(first), len(second)]
        assert evaluate(claim_id, ["rho_j", "rho_jp", "d(1)", "d(2)"], values) == expected


def test_written_bound_at_far_end_holds_on_each_boundary():
    for degree, q in [(2, 3), (3, 5), (4, 5), (4, 7)]:
        for boundary in generate_boundaries(degree, q, triangle=False):
            first, second = (len(boundary.list_choices(copy)) for copy in (1, 2))
            if first >= second and (far := compute_disagreement(boundary).j_prime):
                assert far * first <= 1
                assert first >= boundary.k**2 + boundary.k + 1


@pytest.mark.parametrize("row", [row for row in TABLE if row.h < 20], ids=lambda row: row.degree)
def test_table_terms_equal_the_calculator(evaluate, row):
    arguments = f"{row.degree - 1}, {row.q - row.degree}, {row.h}, {row.xi}"
    terms = [f"alpha_k({arguments}, {d})" for d in range(row.h)] + [f"alpha_r({arguments})"]
    terms += [f"alpha_0({arguments}, {d})" for d in range(1, row.h)]
    expected = [term.evaluate(row.xi) for term in TreeScan(row.degree, row.q, row.h).terms]
    assert evaluate("table-1", terms) == expected


@pytest.mark.parametrize("degree", [3, 4, 7, 23, 251, 252, 1000])
def test_path_sums_equal_the_calculator(evaluate, degree):
    parent, bottom = compute_level_influences(degree, degree + 5)
    claim_id = f"theorem-4/{'small' if degree < 252 else 'large'}-degrees"
    values = evaluate(claim_id, [f"{x}({degree - 1})" for x in ("P_0", "P_3", "B_0", "B_3")])
    assert values == [parent[0], parent[3], bottom[0], bottom[3]]


@pytest.mark.parametrize("row", [row for row in TABLE if row.h < 20], ids=lambda row: row.degree)
def test_greatest_ray_sum_equals_the_calculator(evaluate, row):
    b, k, h = row.degree - 1, row.q - row.degree, row.h
    block = f"{b}, {k}, {h}, {b * row.xi / k}"
    terms = [f"on_ray({block}, {a})" for a in range(h)]
    terms += [f"sup(off_ray({block}, {a}, e), e, 1, {h - 1 - a})" for a in range(h - 1)]
    expected = TreeScan(row.degree, row.q, h).compute_ray_alpha(row.xi)
    assert max(evaluate("theorem-4/path-sums", terms)) == expected


@pytest.mark.parametrize("row", SHARP_TABLE[::2], ids=lambda row: row.degree)
def test_sharp_terms_equal_the_calculator(evaluate, row):
    block = ", ".join(map(str, row))
    terms = [f"term({block}, {o}, {d})" for o in (0, 1) for d in range(row.h)]
    scan = TreeScan(row.degree, row.q, row.h, "sharp")
    assert evaluate("table-1/sharp-terms", terms) == [x.evaluate(row.xi) for x in scan.terms]


@pytest.mark.parametrize("row", RAY_ROWS[:3], ids=lambda row: row.degree)
def test_greatest_sharp_ray_sum_equals_the_calculator(evaluate, row):
    block = ", ".join(map(str, row))
    terms = [
        f"off_ray({block}, {o}, {a}, {d})" if a < d else f"on_ray({block}, {o}, {a})"
        for o in (0, 1)
        for d in range(row.h)
        for a in range(d + 1)
    ]
    expected = TreeScan(row.degree, row.q, row.h, "sharp").compute_ray_alpha(row.xi)
    assert max(evaluate("table-1/sharp-path-sums", terms)) == expected


def test_heat_bath_definitions_equal_the_chain(evaluate):
    system = SpinSystem(
        dict.fromkeys(range(3), 2),
        [((0,), [1, 5]), ((0, 1), [[3, 1], [1, 3]]), ((1, 2), [[2, 1], [1, 7]])],
    )
    scan = create_heat_bath_scan("a path", system, [[2], [1], [0]], [1, 1, 1])
    law = system.gibbs_law()
    weights = [law[x % 2, x // 2 % 2, x // 4] for x in range(8)]
    cases = ", ".join(f"{weight}, x == {x}" for x, weight in enumerate(weights))
    values = ["n = 3", f"u(x) = piecewise({cases}, 1)"]
    pairs = [(i, j) for i in range(3) for j in range(3)]
    terms = [f"rho({i}, {j})" for i, j in pairs] + ["sup(distance(1, x), x, 0, 7)", "law(2, 0, 1)"]
    rows = scan.chain.rows
    two_scans = sum(mass * rows[state][1, 0, 0] for state, mass in rows[0, 0, 0].items())
    expected = [scan.get_influence(2 - j, i, j) for i, j in pairs]
    expected += [*scan.chain.distances(1), two_scans]
    assert evaluate("theorem-2", terms, values) == expected
