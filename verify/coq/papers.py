"""The export of a paper: whole claims where they export, and their formula steps otherwise."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path

from verify.claims import Run
from verify.claims.runner import Result
from verify.claims.steps import Kind, Step
from verify.claims.verdicts import PROVED
from verify.formula import Statement
from verify.formula.tree import create_name
from verify.io.files import FileKind, check_output_path, write_text
from verify.prover import prove
from verify.runtime.executor import parallel_map
from verify.runtime.progress import ProgressCallback, ignore_progress

from .checking import check_sources, group_sources
from .facts import Fact
from .files import COQ_FILE, Theorem, format_file
from .printer import NotExportableError, format_statement
from .support import (
    UNPROVED_LEMMA,
    ExportSupport,
    describe_lemma_failure,
    find_verdict_obstacle,
    get_statement,
    list_formula_steps,
)
from .theorems import (
    export_theorem,
    limit_export,
    prove_derivative_step,
    prove_identity_step,
    prove_statement,
    refute_statement,
)
from .writer import compile_fact

TIMEOUT_SECONDS = 60  # For one theorem, without its lemmas.
PROJECT_FILE = "_CoqProject"

_PROJECT_HEADER = "# Exported by verify. Build it with coq_makefile, or run coqc on each file."
_PROJECT_KIND = FileKind("Coq project of an export", re.escape(_PROJECT_HEADER).encode())
_DERIVATIVE = re.compile(r"d/d(\w+) (\(.*\)) = (.*)")


@dataclass(frozen=True)
class Entry:
    """The result for a whole claim (`scope` "claim") or one of its steps ("step").

    `supported` is what `audit` and the report say. `checked` is None unless coqc ran. `reason`
    says why it is not exported or not accepted.
    """

    claim: str
    scope: str
    statement: str | None
    supported: bool
    theorem: str | None = None
    file: str | None = None
    exported: bool = False
    checked: bool | None = None
    reason: str | None = None


@dataclass(frozen=True)
class ClaimExport:
    """The file of one claim, empty if nothing exports. The whole claim's entry is first."""

    entries: list[Entry]
    file: str = ""
    source: str = ""
    theorem_names: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Task:
    """A formal step to translate. `lemmas` has the compiled proof of each lemma, by its repr."""

    step: Step
    statement: Statement
    lemmas: Mapping[str, Fact]


def export_claims(run: Run, progress: ProgressCallback = ignore_progress) -> list[ClaimExport]:
    """Return the export of each claim of `run`, translated on the current workers. Coq is not run.

    `progress` is called with the number of finished theorems and the total.
    """
    files, support = _create_file_names(run.results), ExportSupport(run)
    exporter = _PaperExporter(run)
    exporter.translate_claims(progress)
    return [exporter.create_export(x, files[name], support) for name, x in run.results.items()]


def write_exports(exports: Iterable[ClaimExport], directory: Path) -> None:
    """Write the files and a _CoqProject. Raises `InputError` rather than replace another file."""
    sources = {export.file: export.source for export in exports if export.source}
    project = "\n".join([_PROJECT_HEADER, "-Q . Exported", *sources, ""])
    check_output_path(directory / PROJECT_FILE, _PROJECT_KIND)
    for name in sources:
        check_output_path(directory / name, COQ_FILE)
    for name, source in sources.items():
        write_text(directory / name, source, COQ_FILE)
    write_text(directory / PROJECT_FILE, project, _PROJECT_KIND)


def check_output_directory(directory: Path) -> None:
    check_output_path(directory / PROJECT_FILE, _PROJECT_KIND)


def check_exports(
    exports: list[ClaimExport], timeout: float, progress: ProgressCallback = ignore_progress
) -> list[ClaimExport]:
    """Return `exports` with Coq's answer in each exported entry. `timeout` is for one run."""
    written = [export for export in exports if export.source]
    groups = group_sources([export.source for export in written])
    batches = [[written[index] for index in group] for group in groups]
    checked = parallel_map(partial(_check_batch, timeout), batches, progress=progress)
    by_file = {export.file: export for batch in checked for export in batch}
    return [by_file.get(export.file, export) for export in exports]


def _check_batch(timeout: float, batch: list[ClaimExport]) -> list[ClaimExport]:
    """Check the files together and, if that fails, each half of them."""
    reason = check_sources([(export.source, export.theorem_names) for export in batch], timeout)
    if reason is not None and len(batch) > 1:
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [checked for half in halves for checked in _check_batch(timeout, half)]
    return [_record_check(export, reason) for export in batch]


def _record_check(export: ClaimExport, reason: str | None) -> ClaimExport:
    entries = [
        replace(entry, checked=reason is None, reason=reason) if entry.exported else entry
        for entry in export.entries
    ]
    return replace(export, entries=entries)


def _create_file_names(claim_ids: Iterable[str]) -> dict[str, str]:
    """Return Coq module names that differ even on a file system that ignores letter case."""
    names: dict[str, str] = {}
    for claim_id in claim_ids:
        stem = re.sub(r"^(?![a-z])", "claim_", re.sub("[^a-z0-9]+", "_", claim_id.lower()))[:100]
        names[claim_id] = create_name(stem.rstrip("_"), names.values())
    return {claim_id: f"{stem}.v" for claim_id, stem in names.items()}


class _PaperExporter:
    """Translates each formal step of `run` once, after the lemmas that it applies."""

    def __init__(self, run: Run) -> None:
        self._results = run.results
        # A theorem or the reason why there is none, by the identity of the step.
        self._theorems: dict[int, Theorem | str] = {}

    def translate_claims(self, progress: ProgressCallback) -> None:
        steps = {name: _list_exported_steps(result) for name, result in self._results.items()}
        sorter = TopologicalSorter(
            {name: [x for step in steps[name] for x in _get_lemmas(step)] for name in steps}
        )
        sorter.prepare()
        step_count = sum(map(len, steps.values()))
        while names := sorter.get_ready():
            tasks = []
            for name in names:
                for step in steps[name]:
                    try:
                        tasks.append(self._create_task(self._results[name], step))
                    except NotExportableError as error:
                        self._theorems[id(step)] = str(error)
            # The longest proofs start first, so that the workers finish together.
            tasks.sort(key=lambda x: -len(x.step.derivation.steps) if x.step.derivation else 0)
            theorems = parallel_map(
                _translate_step,
                tasks,
                progress=lambda count, _: progress(len(self._theorems) + count, step_count),
            )
            self._theorems |= {id(x.step): y for x, y in zip(tasks, theorems, strict=True)}
            sorter.done(*names)

    def _create_task(self, result: Result, step: Step) -> _Task:
        statement = get_statement(result, step)
        format_statement(statement)  # Most steps that do not export fail here.
        lemmas = {repr(lemma): self._get_lemma(name) for name, lemma in _get_lemmas(step).items()}
        return _Task(step, statement, lemmas)

    def _get_lemma(self, claim_id: str) -> Fact:
        result = self._results[claim_id]
        if result.verdict is not PROVED:
            raise NotExportableError(UNPROVED_LEMMA)
        if isinstance(theorem := self._theorems[id(result.formal_steps[0])], str):
            raise NotExportableError(describe_lemma_failure(theorem))
        return theorem.proof

    def create_export(self, result: Result, file: str, support: ExportSupport) -> ClaimExport:
        """Return the whole claim of `result` if it exports, and else its formula steps that do."""
        claim_id = result.claim.id
        is_supported = support.find_claim_obstacle(claim_id) is None
        whole = Entry(claim_id, "claim", result.formal_statement, is_supported)
        obstacle, theorems = find_verdict_obstacle(result), []
        for index, step in enumerate(() if obstacle else result.formal_steps, 1):
            if isinstance(theorem := self._theorems[id(step)], str):
                obstacle = theorem
                break
            name = "claim" if len(result.formal_steps) == 1 else f"claim_{index}"
            theorems.append(theorem._replace(name=name))
        if obstacle is None:
            names = [theorem.name for theorem in theorems]
            entry = replace(whole, theorem=", ".join(names), file=file, exported=True)
            return ClaimExport([entry], file, format_file(theorems), names)
        entries, theorems = [replace(whole, reason=obstacle)], []
        for index, step in enumerate(list_formula_steps(result), 1):
            is_supported = support.find_step_obstacle(result, step) is None
            entry = Entry(claim_id, "step", step.statement, is_supported)
            if isinstance(theorem := self._theorems[id(step)], str):
                entries.append(replace(entry, reason=theorem))
            else:
                theorems.append(theorem._replace(name=f"step_{index}"))
                entries.append(replace(entry, theorem=theorems[-1].name, file=file, exported=True))
        source = format_file(theorems) if theorems else ""
        return ClaimExport(entries, file, source, [theorem.name for theorem in theorems])


def _list_exported_steps(result: Result) -> list[Step]:
    """Return the steps of the whole claim, and those that stand in for it if it does not export."""
    whole = () if find_verdict_obstacle(result) else result.formal_steps
    return list({id(step): step for step in (*whole, *list_formula_steps(result))}.values())


def _get_lemmas(step: Step) -> Mapping[str, Statement]:
    return step.derivation.lemmas if step.derivation else {}


def _translate_step(task: _Task) -> Theorem | str:
    """Return the theorem of `task` with a compiled proof, or the reason why there is none."""
    try:
        with limit_export(TIMEOUT_SECONDS):
            theorem = _create_theorem(task)
            return theorem._replace(proof=compile_fact(theorem.proof))
    except NotExportableError as error:
        return str(error)


def _create_theorem(task: _Task) -> Theorem:
    def get_lemma(lemma: Statement) -> Fact:
        return task.lemmas[repr(lemma)]

    step, statement = task.step, task.statement
    if step.kind is Kind.DERIVATIVE and (parts := _DERIVATIVE.fullmatch(step.formula)):
        equation = Statement(f"{parts[2]} == {parts[3]}", step.ranges)
        return prove_derivative_step("", equation, parts[1])
    if (derivation := step.derivation) is None:
        return export_theorem("", prove(statement, timeout=TIMEOUT_SECONDS))
    if (witness := derivation.witness) is not None:
        return refute_statement("", statement, witness, False, derivation.steps, get_lemma)
    if step.kind is Kind.IDENTITY:
        with suppress(NotExportableError):
            return prove_identity_step("", statement)
    return prove_statement("", statement, derivation.steps, get_lemma)
