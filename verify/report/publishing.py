"""Writing a report, and checking that the one on disk is up to date."""

import json
import operator
import platform
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from verify.claims import Library, Run, load, run_claims
from verify.errors import InputError
from verify.runtime.executor import parallel_map
from verify.runtime.progress import ProgressCallback, ignore_progress

from .directory import GENERATOR, MANIFEST, PAGE, ReportDirectory, compute_digest
from .documents import DOCUMENTS, compute_templates_digest, embed_figures, render_documents
from .plots import Plot
from .record import Record, build_record, create_plot_tasks, describe_subject, get_base_directory
from .staleness import list_differences

_TOOLKIT = "markov-verify"
_LIBRARIES = (_TOOLKIT, "python-flint", "numpy", "matplotlib")


@dataclass(frozen=True)
class Report:
    """The result of writing or checking a report.

    Attributes:
        run: The run of the claims.
        folder: The report's directory.
        files: The report's files, relative to that directory.
        stale: A message for each thing that is out of date.
        warnings: A message for each formula shown as text and each backup of an edited file.
    """

    run: Run
    folder: Path
    files: list[str]
    stale: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether every verdict is as expected and nothing is stale."""
        return self.run.ok and not self.stale


def write_report(
    *paths: str | Path,
    out: str | Path | None = None,
    deep: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Run the claims and write their report.

    Args:
        paths: Python files and directories of claims. The default is the bundled papers.
        out: The output directory. The default is `reports` in the first path's directory or,
            with no path, in the current one.
        deep: Whether to run the long, opt-in claims too.
        progress: Called with the number of completed claims and the total.

    Returns:
        The run, the files written and any warnings.

    Raises:
        InputError: The claims cannot be loaded, a figure or table fails, or a file that no report
            wrote would be overwritten. Nothing is written then.
    """
    library = load(*paths)
    directory = _open_directory(library, out)
    if out is None:
        _check_same_papers(directory, library)
    directory.check_no_unmanaged_files([*DOCUMENTS, MANIFEST])
    run = run_claims(library, deep=deep, progress=progress)
    record = _build_versioned_record(run)
    plot_tasks = create_plot_tasks(run, record)
    tasks: list[Callable[[], Any]] = [partial(render_documents, record), *plot_tasks.values()]
    (documents, warnings), *plots = parallel_map(operator.call, tasks)
    files = documents | _collect_exhibit_files(record, dict(zip(plot_tasks, plots, strict=True)))
    files[PAGE] = embed_figures(files[PAGE], files)
    record["files"] = {name: compute_digest(text.encode()) for name, text in files.items()}
    files[MANIFEST] = _format_json(record)
    for backup in directory.replace_files(files):
        warnings.append(f"A file of the old report had been edited. It is kept as {backup}.")
    return Report(run, directory.path, list(files), warnings=warnings)


def check_report(
    *paths: str | Path,
    out: str | Path | None = None,
    deep: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Run the claims and compare them with the report on disk, writing nothing.

    The parameters and errors are those of `write_report`. The differences are in `Report.stale`.
    """
    library = load(*paths)
    directory = _open_directory(library, out)
    run = run_claims(library, deep=deep, progress=progress)
    record = _build_versioned_record(run)
    plot_tasks = create_plot_tasks(run, record)
    plots: list[Plot] = parallel_map(operator.call, plot_tasks.values())
    names = [*DOCUMENTS, *_collect_exhibit_files(record, dict(zip(plot_tasks, plots, strict=True)))]
    stale = _list_changes(directory.record, record)
    if directory.record:
        stale += directory.list_modified_files(names)
    return Report(run, directory.path, [*names, MANIFEST], stale)


def _open_directory(library: Library, out: str | Path | None) -> ReportDirectory:
    if out == "":
        raise InputError("the output directory must have a name, got ''")
    return ReportDirectory(get_base_directory(library) / "reports" if out is None else Path(out))


def _check_same_papers(directory: ReportDirectory, library: Library) -> None:
    def get_paper_keys(record: Record) -> set[tuple[bool, str]]:
        return {(bool(record["paths"]), paper["key"]) for paper in record["papers"]}

    try:
        replaced = (
            get_paper_keys(directory.record) - get_paper_keys(describe_subject(library))
            if directory.record
            else set()
        )
    except (KeyError, TypeError):
        replaced = {(True, "other papers")}
    if replaced:
        raise InputError(
            f"{directory.path} holds a report on {', '.join(sorted(key for _, key in replaced))}, "
            "which this one would replace: name a directory, even this one, with --out"
        )


def _build_versioned_record(run: Run) -> Record:
    versions = {name: _get_version(name) for name in _LIBRARIES}
    header = {
        "generator": GENERATOR,
        "versions": {"python": platform.python_version(), **versions},
        "templates": compute_templates_digest(),
    }
    # The round trip gives the types that a record has when it is read from disk.
    return dict(json.loads(json.dumps(header | build_record(run))))


def _collect_exhibit_files(record: Record, plots: dict[str, Plot]) -> dict[str, str]:
    """Store the data of `plots` in `record`, and return each figure and table by file name."""
    for figure in record["figures"]:
        figure["data"] = plots[figure["file"]].data
    tables = {name: text for table in record["tables"] for name, text in table["files"].items()}
    return {name: plot.svg for name, plot in plots.items()} | tables


def _get_version(name: str) -> str:
    return next((package.version for package in metadata.distributions(name=name)), "not installed")


def _list_changes(old: Record | None, new: Record) -> list[str]:
    if old is None:
        return [f"{MANIFEST} is missing or damaged"]
    try:
        changes = list(list_differences(old, new))
        # Another release may render the same record differently without making it stale.
        is_same_release = old["versions"][_TOOLKIT] == new["versions"][_TOOLKIT]
        if is_same_release and old["templates"] != new["templates"]:
            changes.append("the report's templates have changed")
    except (KeyError, TypeError, AttributeError, ValueError, ArithmeticError):
        return [f"{MANIFEST} is damaged"]
    return changes


def _format_json(record: Record) -> str:
    """Return `record` indented for readable diffs, with each list of numbers on one line."""
    number_list = re.compile(r"\[\n(?: *(?:-?\d[\d.e+-]*|null),?\n)+ *\]")
    return (
        number_list.sub(lambda match: "".join(match[0].split()), json.dumps(record, indent=1))
        + "\n"
    )
