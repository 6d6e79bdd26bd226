"""The content of a report as one JSON object, from which every document is rendered."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from verify.claims import Claim, Library, Run
from verify.claims.library import Origin
from verify.claims.loading import describe_error, reload_library
from verify.claims.paper import Figure, Table
from verify.coq.support import ExportSupport
from verify.errors import InputError, WorkerLostError

from .plots import Plot, draw_simulations, render_plot
from .results_json import serialize_run

Record = dict[str, Any]

MONTE_CARLO_FILE = "figures/monte-carlo.svg"
NOT_RUN = "not run"

_MEMORY_ADDRESS = re.compile(r"(?<=\w|>) at 0x[0-9a-f]+(?=>)")


def get_base_directory(library: Library) -> Path:
    """Return the directory that the report's commands are run from: that of the first path."""
    first = next(iter(library.origin.paths), Path())
    return first if first.is_dir() else first.parent


def describe_subject(library: Library) -> Record:
    """Return the `papers` and `paths` of a record. `paths` is empty for the bundled papers."""
    base = get_base_directory(library)
    paths = [Path(os.path.relpath(path, base)) for path in library.origin.paths]
    return {
        "paths": [re.sub("^-", "./-", path.as_posix()) for path in paths],
        "papers": [
            {name: getattr(paper, name) for name in ("key", "title", "authors", "argument_authors")}
            for paper in library.papers
        ],
    }


def build_record(run: Run) -> Record:
    """Return the record of `run`. Its figures have no `data` until they are plotted.

    Raises:
        InputError: A table's function fails, or a figure or table names an unknown statement.
    """
    library = run.library
    summary = serialize_run(run)
    results = {entry["id"]: entry for entry in summary.pop("claims")}
    support = ExportSupport(run)
    for name, result in run.results.items():
        if result.formal_steps:
            results[name]["coq"] = support.summarize_claim(name)
    record = describe_subject(library) | summary
    record["statements"] = [
        {"id": statement.id, "claims": list(statement.claims), "skipped": statement.skipped}
        for statement in library.statements
    ]
    record["claims"] = [
        _describe_claim(claim, results.get(claim.id), library, record["paths"])
        for claim in library.claims.values()
    ]
    record["figures"] = [
        _describe_exhibit(figure, library) | {"file": f"figures/{name}.svg"}
        for name, figure in _collect_figures(library).items()
    ]
    record["tables"] = [
        _describe_exhibit(table, library) | {"files": _render_table(table, library)}
        for paper in library.papers
        for table in paper.tables.values()
    ]
    return record


def create_plot_tasks(run: Run, record: Record) -> dict[str, Callable[[], Plot]]:
    """Return, by file name, a picklable function that plots each figure of `record`."""
    tasks: dict[str, Callable[[], Plot]] = {
        figure["file"]: partial(_plot_figure, run.library.origin, figure["id"])
        for figure in record["figures"]
    }
    if simulations := [step.simulation for _, step in run.simulations if step.simulation]:
        tasks[MONTE_CARLO_FILE] = partial(render_plot, partial(draw_simulations, simulations))
    return tasks


def _describe_claim(
    claim: Claim, result: Record | None, library: Library, paths: list[str]
) -> Record:
    entry = result or {
        "id": claim.id,
        "statement": claim.statement,
        "formal_statement": None,
        "formal_statement_latex": None,
        "assumptions": [],
        "unchecked_steps": None,
        "verdict": NOT_RUN,
        "expected": claim.expected,
        "reason": "It runs only with --deep." if claim.deep else "It is outside the given paths.",
        "problems": [],
        "depends_on": list(claim.uses),
        "steps": [],
        "witness": None,
    }
    entry.pop("seconds", None)
    command = ["verify", "audit", claim.id, *paths, *(["--deep"] if claim.deep else [])]
    entry |= {
        # Without the line number, so that an edit earlier in the file leaves the report current.
        "source": library.source(claim).rpartition(":")[0],
        "alias": claim.alias,
        "highlight": claim.highlight,
        "consequence": claim.consequence,
        "command": shlex.join(command),
    }
    return {name: _strip_addresses(value) for name, value in entry.items()}


def _strip_addresses(value: Any) -> Any:
    """Remove the memory addresses of default reprs, which differ at each run."""
    if isinstance(value, dict):
        return {name: _strip_addresses(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_strip_addresses(item) for item in value]
    return _MEMORY_ADDRESS.sub("", value) if isinstance(value, str) else value


def _describe_exhibit(exhibit: Figure | Table, library: Library) -> Record:
    if all(statement.id != exhibit.statement_id for statement in library.statements):
        raise InputError(f"{exhibit.name} refers to the unknown statement {exhibit.statement_id}")
    return {"id": exhibit.name, "caption": exhibit.caption, "statement": exhibit.statement_id}


def _collect_figures(library: Library) -> dict[str, Figure]:
    return {name: figure for paper in library.papers for name, figure in paper.figures.items()}


def _plot_figure(origin: Origin, name: str) -> Plot:
    library = reload_library(origin)
    with _run_user_code(f"the figure {name}", library):
        return render_plot(_collect_figures(library)[name].draw)


def _render_table(table: Table, library: Library) -> dict[str, str]:
    with _run_user_code(f"the table {table.name}", library):
        texts = table.render()
        if not isinstance(texts, Mapping) or not all(
            re.fullmatch("[a-z0-9]+", extension) and isinstance(text, str)
            for extension, text in texts.items()
        ):
            raise InputError(
                f'it must return text by file extension, as in {{"md": "..."}}, got {texts!r:.80}'
            )
    return {
        f"tables/{table.name}.{extension}": re.sub("\r\n?", "\n", text)
        for extension, text in texts.items()
    }


@contextmanager
def _run_user_code(description: str, library: Library) -> Iterator[None]:
    """Keep the block's prints out of standard output, and report its exceptions as bad input."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (MemoryError, WorkerLostError):
        raise
    except (Exception, SystemExit) as error:
        message = describe_error(error, library.label)
        raise InputError(f"cannot make {description}: {message}") from None
