"""`verify prove`: prove or refute a statement."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import BAD_INPUT, FAILED, OK, UNDECIDED, json_option, print_json

if TYPE_CHECKING:
    from verify.prover import Outcome

_EXIT_CODES = {
    "proved": OK,
    "refuted": FAILED,
    "undefined": FAILED,
    "vacuous": BAD_INPUT,
    "undecided": UNDECIDED,
}


class _ProveCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # As an option, -h would also match the start of a claim such as "-h*x < 1".
        return super().parse_args(ctx, ["--help" if arg == "-h" else arg for arg in args])


# A claim may start with a minus sign, and is then not an option.
@click.command(
    cls=_ProveCommand,
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("claim")
@click.option(
    "--for",
    "declarations",
    multiple=True,
    metavar='"x in RANGE"',
    help="A range such as [0, 1], (0, oo) or, for integers, 1..oo. Repeat for each variable.",
)
@click.option("--assume", multiple=True, metavar='"q > 2*D"', help="A hypothesis. Repeatable.")
@click.option("--define", multiple=True, metavar='"f(x) = x^2"', help="A definition. Repeatable.")
@click.option("--limit", metavar='"n -> oo"', help="The limit point of a claim f == g + O(h).")
@click.option("--timeout", type=float, default=10, show_default=True, help="Seconds to allow.")
@click.option(
    "--certificate",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the proof to this file, for `verify replay`.",
)
@click.option(
    "--coq",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the proof or the refutation to this file, for `coqc`.",
)
@click.option("--latex", is_flag=True, help="Print a paragraph for a paper.")
@json_option
def command(
    claim: str,
    declarations: tuple[str, ...],
    assume: tuple[str, ...],
    define: tuple[str, ...],
    limit: str | None,
    timeout: float,
    certificate: Path | None,
    coq: Path | None,
    latex: bool,
    as_json: bool,
) -> None:
    """Prove or refute a statement, written in plain syntax or LaTeX.

    For example: verify prove "log(1 + x) <= x" --for "x in (-1, oo)"
    """
    from verify.formula import parse_declarations
    from verify.io.files import check_output_path, write_text
    from verify.prover import format_certificate, proof_paragraph, prove
    from verify.prover.notation import is_signature, list_defined_names, translate_declaration
    from verify.prover.storage import CERTIFICATE_FILE
    from verify.runtime.terminal import escape_control_characters

    if certificate is not None:
        check_output_path(certificate, CERTIFICATE_FILE)
    if coq is not None:
        _check_coq_path(coq, certificate)
    variables, functions = list_defined_names(define)
    for text in filter(is_signature, declarations):
        functions += parse_declarations([translate_declaration(text, variables, functions)])
    ranges = parse_declarations(
        translate_declaration(x, variables, functions) for x in declarations
    )
    outcome = prove(claim, ranges, assume=assume, define=define, limit=limit, timeout=timeout)
    if certificate is not None and outcome.certificate is not None:
        write_text(certificate, format_certificate(outcome.certificate), CERTIFICATE_FILE)
    elif certificate is not None:
        click.echo(f"{certificate} was not written: only a proof has a certificate.", err=True)
    reason = _write_coq_file(coq, outcome, timeout) if coq is not None else None
    paragraph = proof_paragraph(claim, ranges, outcome) if latex else None
    statement = outcome.statement.format_text() if outcome.statement else claim
    if as_json:
        fields = ("verdict", "witness", "detail", "seconds")
        document = {field: getattr(outcome, field) for field in fields} | {"statement": statement}
        if coq is not None:
            document["coq"] = {"exported": reason is None, "reason": reason}
        print_json(document | ({"latex": paragraph} if latex else {}))
    else:
        text = paragraph or f"{outcome.verdict}: {outcome.detail}\n  {statement}"
        click.echo(escape_control_characters(text))
    if reason is not None:
        click.echo(escape_control_characters(f"{coq} was not written: {reason}."), err=True)
    is_unexported = reason is not None and outcome.verdict != "vacuous"
    sys.exit(UNDECIDED if is_unexported else _EXIT_CODES[outcome.verdict])


def _check_coq_path(path: Path, certificate: Path | None) -> None:
    from verify.coq.files import COQ_FILE
    from verify.errors import InputError
    from verify.io.files import check_output_path

    if not re.fullmatch(r"[^\W\d][\w']*\.v", path.name):
        raise InputError(
            f"coqc needs a file name that is an identifier followed by .v, such as claim_1.v; "
            f"got {path.name!r}"
        )
    if certificate is not None and path.resolve() == certificate.resolve():
        raise InputError(f"--coq and --certificate must name different files, got {path} twice")
    check_output_path(path, COQ_FILE)


def _write_coq_file(path: Path, outcome: "Outcome", timeout: float) -> str | None:
    """Write the export of `outcome` to `path`, or return the reason why there is none."""
    from verify.coq import NotExportableError, export_outcome
    from verify.coq.files import COQ_FILE
    from verify.coq.theorems import DEFAULT_TIMEOUT_SECONDS
    from verify.io.files import write_text

    try:
        text = export_outcome(outcome, timeout=max(timeout, DEFAULT_TIMEOUT_SECONDS))
    except NotExportableError as error:
        return str(error)
    write_text(path, text, COQ_FILE)
    return None
