"""`verify export`: write a paper's proofs for Coq, and check them."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import (
    FAILED,
    OK,
    deep_option,
    json_option,
    papers_argument,
    print_json,
    worker_options,
)

if TYPE_CHECKING:
    from verify.coq.papers import Entry


@click.command("export")
@click.option(
    "--coq",
    "directory",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write one file for each claim, and a _CoqProject, to this directory.",
)
@click.option("--check", is_flag=True, help="Run coqc on each file, and check its assumptions.")
@click.option(
    "--strict", is_flag=True, help="Exit 1 if a claim or step that is supported does not export."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=600,
    show_default=True,
    help="Seconds that one run of coqc may take.",
)
@papers_argument
@deep_option
@json_option
@worker_options
def command(
    directory: Path,
    check: bool,
    strict: bool,
    timeout: float,
    paths: tuple[str, ...],
    deep: bool,
    as_json: bool,
) -> None:
    """Export proofs to Coq: whole claims where they export, and single steps otherwise.

    PATH is a file or directory with your own claims.
    """
    from verify.claims import load, run_claims
    from verify.coq.checking import find_coqc
    from verify.coq.papers import (
        check_exports,
        check_output_directory,
        export_claims,
        write_exports,
    )
    from verify.errors import InputError
    from verify.runtime.progress import create_progress_callback, show_progress
    from verify.runtime.terminal import escape_control_characters

    if not timeout > 0:
        raise InputError(f"the timeout must be a positive number of seconds, got {timeout}")
    if check:
        find_coqc()
    check_output_directory(directory)
    library = load(*paths)
    with show_progress():
        run = run_claims(library, deep=deep, progress=create_progress_callback("claims"))
        exports = export_claims(run, create_progress_callback("exports"))
        write_exports(exports, directory)
        if check:
            exports = check_exports(exports, timeout, create_progress_callback("coqc"))
    entries = [entry for export in exports for entry in export.entries]
    problems = [
        f"{name}: {problem}" for name, result in run.results.items() for problem in result.problems
    ]
    if as_json:
        print_json({"theorems": [asdict(entry) for entry in entries]})
    else:
        click.echo(escape_control_characters(_format_summary(entries, directory, check)))
    for problem in problems:
        click.echo(escape_control_characters(problem), err=True)
    is_rejected = any(entry.checked is False for entry in entries)
    is_missing = any(entry.supported and not entry.exported for entry in entries)
    sys.exit(FAILED if problems or is_rejected or (strict and is_missing) else OK)


def _format_summary(entries: "list[Entry]", directory: Path, is_checked: bool) -> str:
    lines, failures = [], []
    for entry in entries:
        subject = entry.claim if entry.scope == "claim" else f"{entry.claim}, {entry.statement}"
        if entry.checked is False:
            failures.append(f"FAILED        {subject}: {entry.reason}")
        elif entry.supported and not entry.exported:
            failures.append(f"not exported  {subject}, although it is supported: {entry.reason}")
        elif entry.exported and entry.scope == "claim":
            lines.append(
                f"{'checked ' if entry.checked else 'exported'}      {subject}: {entry.file}"
            )
        elif not entry.exported and entry.statement:
            lines.append(f"not exported  {subject}: {entry.reason}")
    lines += failures
    claims, steps = (
        [x.exported for x in entries if x.scope == scope] for scope in ("claim", "step")
    )
    file_count = len({entry.file for entry in entries if entry.exported})
    lines.append(
        f"Wrote {file_count} file(s) to {directory}: {sum(claims)} of {len(claims)} claims, and "
        f"{sum(steps)} of the other claims' {len(steps)} formula steps."
    )
    failed_count = len({entry.file for entry in entries if entry.checked is False})
    if not is_checked:
        lines.append("Coq was not run: add --check.")
    elif file_count:
        lines.append(f"Coq accepted {file_count - failed_count} of {file_count} file(s).")
    return "\n".join(lines)
