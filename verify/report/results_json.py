"""Runs, statements and mutants as JSON objects."""

from dataclasses import asdict
from typing import Any

from verify.claims import Library, MutantResult, Result, Run, Step
from verify.claims.runner import collect_assumptions


def serialize_run(run: Run) -> dict[str, Any]:
    """Return the JSON object of `verify all` and `verify audit` for `run`."""
    return {
        "ok": run.ok,
        "counts": run.counts,
        "false_alarm_rate": float(f"{run.false_alarm_rate:.3g}"),
        "claims": [_serialize_result(result) for result in run.results.values()],
    }


def _serialize_result(result: Result) -> dict[str, Any]:
    return {
        "id": result.claim.id,
        "statement": result.claim.statement,
        "formal_statement": result.formal_statement,
        "formal_statement_latex": result.formal_statement_latex,
        "assumptions": result.assumptions,
        "unchecked_steps": result.unchecked_steps,
        "verdict": result.verdict,
        "expected": result.claim.expected,
        "reason": result.reason,
        "problems": result.problems,
        "depends_on": list(result.claim.uses),
        "steps": [_serialize_step(step) for step in result.steps],
        "witness": result.witness,
        "source": result.source,
        "seconds": round(result.seconds, 4),
    }


def _serialize_step(step: Step) -> dict[str, Any]:
    fields = vars(step) | {
        "derivation": None,
        "simulation": step.simulation and asdict(step.simulation),
        "available": list(step.available),
    }
    return {name: value for name, value in fields.items() if value}


def serialize_statements(library: Library) -> dict[str, Any]:
    """Return the JSON object of `verify list` for `library`."""
    assumptions = collect_assumptions(library)
    statements = []
    for statement in library.statements:
        entry: dict[str, Any] = {
            "id": statement.id,
            "claims": list(statement.claims),
            "skipped": statement.skipped,
        }
        if added := {name: assumptions[name] for name in statement.claims if assumptions.get(name)}:
            entry["assumptions"] = added
        statements.append(entry)
    return {"statements": statements}


def serialize_mutants(mutants: list[MutantResult]) -> dict[str, Any]:
    """Return the JSON object of `verify mutants` for `mutants`."""
    return {"mutants": [asdict(mutant) for mutant in mutants]}
