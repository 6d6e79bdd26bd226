import sys

import click

from ..options import (
    FAILED,
    OK,
    UNDECIDED,
    deep_option,
    json_option,
    papers_argument,
    print_json,
    worker_options,
)


@click.command("audit")
@click.argument("name", metavar="ID")
@papers_argument
@deep_option
@json_option
@worker_options
def command(name: str, paths: tuple[str, ...], deep: bool, as_json: bool) -> None:
    """Show the evidence for one statement, step by step.

    ID is an id from `verify list`, a name such as "Lemma 4.4" or E.14, or an alias such as
    winkler. PATH is a file or directory with your own claims.
    """
    from verify.claims import load, run_claims
    from verify.cli.output import claims as terminal
    from verify.coq.support import ExportSupport
    from verify.report.mathtext import to_plain
    from verify.report.results_json import serialize_run
    from verify.runtime.progress import create_progress_callback, show_progress
    from verify.runtime.terminal import escape_control_characters

    library = load(*paths)
    statement, ids = library.find(name)
    # A request for deep claims alone implies --deep.
    deep = deep or all(library.claims[each].deep for each in ids)
    progress = create_progress_callback("claims")
    with show_progress():
        run = run_claims(library, ids, deep=deep, progress=progress)
    audited = [each for each in ids if each in run.results]
    support = ExportSupport(run)
    summaries = {each: support.summarize_claim(each) for each in audited}
    if as_json:
        document = serialize_run(run)
        for entry in document["claims"]:
            entry["coq"] = summaries.get(entry["id"])
        print_json(document)
    else:
        terminal.print_audit(run, audited, summaries)
    for each in ids:
        if each not in run.results:
            click.echo(f"{each} runs only with --deep.", err=True)
    if not ids:
        reason = f"is skipped: {statement.skipped}" if statement.skipped else "has no claim yet."
        click.echo(escape_control_characters(f"{statement.id} {to_plain(reason)}"), err=as_json)
        sys.exit(OK if statement.skipped else UNDECIDED)
    sys.exit(OK if run.ok else FAILED)
