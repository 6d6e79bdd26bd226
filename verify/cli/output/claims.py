"""Runs, statements and mutants as terminal output."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from verify.claims import REFUTED, Kind, Library, MutantResult, Result, Run, Status, Step, Verdict
from verify.claims.paper import CORRECTED
from verify.claims.runner import collect_assumptions
from verify.report.mathtext import to_plain
from verify.runtime.terminal import escape_control_characters

_VERDICT_STYLE = {
    Verdict.PROVED: "bold green",
    Verdict.COMPUTED: "green",
    Verdict.ARGUED: "blue",
    Verdict.CHECKED: "cyan",
    Verdict.REFUTED: "bold red",
    Verdict.UNDECIDED: "yellow",
}
_STATUS_MARK = {
    Status.HOLDS: ("✓", "green"),
    Status.FAILS: ("✗", "bold red"),
    Status.UNDECIDED: ("?", "yellow"),
    Status.STATED: ("·", ""),
}
_STATEMENT_CLAUSE = re.compile("; (?=assuming |where )")
_SECTIONS = {
    "Assumed": {Kind.ASSUMPTION},
    "Steps": set(Kind) - {Kind.ASSUMPTION, Kind.NOTE, Kind.SIMULATION},
    "Notes": {Kind.NOTE},
    "Monte Carlo": {Kind.SIMULATION},
}


class _Console(Console):
    """Escapes control characters, and drops the spaces that pad each line."""

    def show(self, renderable: RenderableType, style: str = "") -> None:
        for line in self.render_lines(renderable, pad=False):
            parts = ((escape_control_characters(part.text), part.style or "") for part in line)
            text = Text.assemble(*parts, style=style)
            text.rstrip()
            self.print(text, soft_wrap=True)


def _create_console() -> _Console:
    # Markup is off, so that brackets in a user's text stay text.
    console = _Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, 120) if console.is_terminal else 110
    return console


def print_summary(run: Run) -> None:
    """Print the problems, errata, highlights, assumptions, simulations and counts of `run`."""
    console = _create_console()
    results = list(run.results.values())
    errata = [result for result in results if result.verdict is REFUTED and not result.problems]
    featured = [result for result in results if result.claim.highlight and not result.problems]
    _print_problems(console, run)
    _print_heading(console, "Errata", errata)
    for result in errata:
        console.show(Padding(_format_headline(result), (0, 2), expand=False))
        lines = [f"Printed: {_format_statement(result)}", *_format_assumptions(result.assumptions)]
        lines.append(_format_witness(result.witness))
        if corrected := run.results.get(result.claim.id + CORRECTED):
            lines.append(f"Corrected ({corrected.verdict}): {_format_statement(corrected)}")
            lines += _format_assumptions(corrected.assumptions)
        console.show(_indent_lines(lines, 4))
    _print_heading(console, "Beyond the papers", featured)
    for result in featured:
        line = _format_headline(result).append(f"  {result.claim.highlight}", "dim")
        console.show(Padding(line, (0, 2), expand=False))
    conditional = [result for result in results if result.assumptions]
    _print_heading(console, "With added hypotheses", conditional)
    for result in conditional:
        console.show(Padding(_format_headline(result), (0, 2), expand=False))
        console.show(_indent_lines(_format_assumptions(result.assumptions), 4))
    _print_simulations(console, run)
    counts = (
        Text(f"{count} {verdict}", _VERDICT_STYLE[verdict]) for verdict, count in run.counts.items()
    )
    console.print(Text(f"\n{len(results)} claims: ").append(Text(", ").join(counts)))
    failed = [result.claim.id for result in results if result.problems]
    if failed:
        console.print(f"Not as expected: {', '.join(failed)}", style="bold red", soft_wrap=True)
    else:
        console.print("Every verdict is as expected. `verify audit ID` shows the evidence.")


def _print_problems(console: _Console, run: Run) -> None:
    failures = [result for result in run.results.values() if result.problems]
    _print_heading(console, "Surprises", failures)
    for result in failures:
        heading = escape_control_characters(f"  {result.claim.id}  {result.source}")
        console.print(heading, style="bold red", soft_wrap=True)
        failed = [step for step in result.steps if step.status in (Status.FAILS, Status.UNDECIDED)]
        # A statement that is proved in steps precedes them, but one of them is the cause.
        failed.sort(key=lambda step: step.kind is Kind.STATEMENT)
        findings = [
            line
            for step in failed[:1]
            for line in (step.detail, _format_witness(step.witness), *_format_available(step))
        ]
        console.show(_indent_lines([*map(to_plain, result.problems), *findings], 4))


def _print_simulations(console: _Console, run: Run) -> None:
    _print_heading(console, "Monte Carlo", run.simulations)
    if not run.simulations:
        return
    table = Table("", "Claim", "Quantity", "Estimate", "Std. error", "Exact", box=None)
    for result, step in run.simulations:
        if simulation := step.simulation:
            cells = (
                f"{simulation.estimate:.5g}",
                f"{simulation.standard_error:.2g}",
                f"{simulation.exact:.5g}",
            )
            mark = Text(*_STATUS_MARK[step.status])
            table.add_row(mark, result.claim.title, Text(to_plain(step.text)), *cells)
    console.show(table)
    console.print(f"  False-alarm rate for the whole run: at most {run.false_alarm_rate:.2g}.")


def print_audit(run: Run, claim_ids: Sequence[str], coq: Mapping[str, dict[str, Any]]) -> None:
    """Print each claim of `claim_ids` in full, with its dependencies and its summary in `coq`."""
    console = _create_console()
    for name in claim_ids:
        result = run.results[name]
        console.print()
        console.print(_format_headline(result))
        console.show(_indent_lines([result.source], 2), style="dim")
        description = to_plain(result.claim.statement)
        if result.formal_statement:
            lines = _STATEMENT_CLAUSE.split(f"Statement: {result.formal_statement}")
            console.show(_indent_lines(lines, 2), style="bold")
            console.show(_indent_lines([f"Description (not checked): {description}"], 2))
        else:
            console.show(_indent_lines([description], 2))
        for title, kinds in _SECTIONS.items():
            if steps := [step for step in result.steps if step.kind in kinds]:
                console.print(f"\n  {title}", style="bold")
                console.show(Padding(_build_step_table(steps), (0, 0, 0, 4), expand=False))
        if result.claim.uses:
            console.print("\n  Rests on", style="bold")
            tree = Tree(result.claim.id)
            _add_dependencies(tree, result, run, set())
            console.show(Padding(tree, (0, 4), expand=False))
        verdict = f"Verdict: {result.verdict}. {to_plain(result.reason)}"
        lines = [verdict, *_format_assumptions(result.assumptions)]
        if result.claim.uses and result.unchecked_steps:
            lines.append(
                f"Unchecked steps, with those of its dependencies: {result.unchecked_steps}"
            )
        lines.append(_describe_coq_support(coq[name]))
        console.print()
        console.show(_indent_lines([*lines, to_plain(result.claim.consequence)], 2))
    _print_problems(console, run)


def _describe_coq_support(support: dict[str, Any]) -> str:
    if support["supported"]:
        return (
            "The Coq export supports every function and rule of this proof. Neither it nor Coq was "
            "run: use `verify export --coq DIR --check`."
        )
    text = f"The Coq export does not support it: {support['reason']}."
    if "step_count" in support:
        counts = f"{support['supported_step_count']} of {support['step_count']}"
        text += f" Formula steps that it supports: {counts}."
    return text


def _build_step_table(steps: Sequence[Step]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, style="dim")
    table.add_column(overflow="fold")
    for step in steps:
        lines = [
            Text(to_plain(step.text)),
            Text(step.formula if step.kind is Kind.THEOREM else step.statement, "bold"),
            Text(step.detail, "dim"),
            Text(_format_witness(step.witness)),
            *map(Text, _format_available(step)),
        ]
        body = Padding(
            Text("\n").join(line for line in lines if line), (0, 0, 0, 3 * step.depth), expand=False
        )
        table.add_row(Text(*_STATUS_MARK[step.status]), step.kind, body)
    return table


def _add_dependencies(tree: Tree, result: Result, run: Run, seen: set[str]) -> None:
    for name in result.claim.uses:
        dependency = run.results[name]
        if name in seen and dependency.claim.uses:
            tree.add(_format_headline(dependency).append("  (as above)", "dim"))
        else:
            seen.add(name)
            _add_dependencies(tree.add(_format_headline(dependency)), dependency, run, seen)


def print_statements(library: Library) -> None:
    """Print every statement of `library` with its claims, or the reason that it has none."""
    assumptions = collect_assumptions(library)
    table = Table("Statement", "Claims and the verdicts that they expect", box=None)
    table.columns[0].no_wrap = True
    for statement in library.statements:
        claims = [
            Text(f"{name.removeprefix(statement.id)} ".lstrip()).append(
                library.claims[name].expected, _VERDICT_STYLE[library.claims[name].expected]
            )
            for name in statement.claims
        ]
        placeholder = (
            f"skipped: {to_plain(statement.skipped)}" if statement.skipped else "no claim yet"
        )
        table.add_row(statement.id, Text(", ").join(claims) if claims else Text(placeholder, "dim"))
        for name in statement.claims:
            for line in _format_assumptions(assumptions.get(name, [])):
                table.add_row("", Text(f"{name.removeprefix(statement.id)} {line}".lstrip()))
    _create_console().show(table)


def print_mutants(mutants: Sequence[MutantResult]) -> None:
    """Print each mutant with the step that rejects it, survivors last."""
    console = _create_console()
    for mutant in sorted(mutants, key=lambda mutant: not mutant.rejected):
        outcome = ("rejected", "green") if mutant.rejected else ("SURVIVES", "bold red")
        description = escape_control_characters(to_plain(mutant.description))
        heading = Text.assemble(outcome, f" {mutant.claim}: {description}")
        console.print(heading, soft_wrap=True)
        console.show(_indent_lines([to_plain(mutant.reason)], 9), style="dim")
    rejected = sum(mutant.rejected for mutant in mutants)
    console.print(f"\n{rejected} of {len(mutants)} mutants rejected.")


def _print_heading(console: _Console, title: str, entries: Sequence[object]) -> None:
    if entries:
        console.print(f"\n{title} ({len(entries)})", style="bold underline")


def _format_headline(result: Result) -> Text:
    verdict = result.verdict.value, _VERDICT_STYLE[result.verdict]
    suffix = " (with added hypotheses)" if result.assumptions else ""
    return Text.assemble((result.claim.id, "bold"), "  ", verdict, suffix)


def _format_statement(result: Result) -> str:
    return result.formal_statement or to_plain(result.claim.statement)


def _format_assumptions(assumptions: Sequence[str]) -> list[str]:
    return [f"Assuming: {to_plain(text)}" for text in assumptions]


def _format_available(step: Step) -> list[str]:
    return ["Available facts:", *(f"  {x}" for x in step.available)] if step.available else []


def _format_witness(witness: dict[str, str] | None) -> str:
    values = ", ".join(f"{to_plain(name)} = {value}" for name, value in (witness or {}).items())
    return f"Witness: {values}" if values else ""


def _indent_lines(lines: Sequence[str], indent: int) -> RenderableType:
    return Padding(Text("\n".join(filter(None, lines))), (0, 0, 0, indent), expand=False)
