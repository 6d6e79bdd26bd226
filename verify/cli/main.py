"""The `verify` program: loads the commands, and maps exceptions to messages and exit codes."""

import gc
import importlib
import os
import pkgutil
import sys
from contextlib import suppress
from typing import Any

import click

from verify.errors import InputError, UndecidedError, WorkerLostError
from verify.runtime.garbage import configure_collector
from verify.runtime.supervisor import run_supervised
from verify.runtime.terminal import configure_output_streams, escape_control_characters

from . import commands
from .options import BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, OK, UNDECIDED


class _CommandGroup(click.Group):
    """Imports only the module of the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, UndecidedError, WorkerLostError, KeyboardInterrupt) as error:
            sys.exit(_report_error(error))


@click.group("verify", cls=_CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="markov-verify")
def program() -> None:
    """Verify the mathematics of Markov-chain papers by exact and ball arithmetic.

    Exit codes: 0 done or as expected, 1 refuted or not as expected, 2 bad input, 3 undecided,
    4 internal or system failure, 130 interrupted.
    """


def main() -> None:
    """Run the command line and exit with its code."""
    # Work is spread over processes; BLAS threads would oversubscribe the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    configure_output_streams()
    configure_collector()
    try:
        exit_code = run_supervised(_run_program)
    except (WorkerLostError, OSError, KeyboardInterrupt) as error:
        exit_code = _report_error(error)
    # Otherwise the interpreter traverses every object in search of cycles before it exits.
    gc.freeze()
    sys.exit(exit_code)


def _run_program() -> int:
    try:
        exit_code = _invoke_program()
        if sys.stdout:
            sys.stdout.flush()
        return exit_code
    except BaseException as error:
        return _report_error(error)


def _invoke_program() -> int:
    """Return the command's exit code. `program.main` would map some failures to code 1."""
    try:
        with program.make_context("verify", sys.argv[1:]) as context:
            program.invoke(context)
    except click.exceptions.Exit as error:
        return error.exit_code
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except SystemExit as error:
        # rich exits with code 1 on a closed pipe.
        if isinstance(error.__context__, BrokenPipeError):
            raise error.__context__ from None
        if not isinstance(error.code, int):
            raise
        return error.code
    return OK


def _report_error(error: BaseException) -> int:
    """Print `error` on standard error, if that can be written, and return its exit code."""
    message, exit_code = _describe_error(error)
    with suppress(OSError):
        if os.environ.get("VERIFY_TRACEBACK"):
            sys.excepthook(type(error), error, error.__traceback__)
        click.echo(escape_control_characters(message), err=True)
    if isinstance(error, OSError) and sys.stdout:
        # The interpreter would fail again when it flushes the stream at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return exit_code


def _describe_error(error: BaseException) -> tuple[str, int]:
    match error:
        case InputError():
            return f"Error: {error}", BAD_INPUT
        case UndecidedError():
            return f"Undecided: {error}", UNDECIDED
        case KeyboardInterrupt():
            return "Interrupted.", INTERRUPTED
        case WorkerLostError():
            return f"Error: {error}. There is no verdict.", INTERNAL_ERROR
        case MemoryError():
            return "Error: out of memory. There is no verdict.", INTERNAL_ERROR
        case OSError():
            return f"Error: {error}. The output is incomplete.", INTERNAL_ERROR
    return (
        f"Internal error: {type(error).__name__}: {error}\n"
        "There is no verdict. Set VERIFY_TRACEBACK=1 to print the traceback.",
        INTERNAL_ERROR,
    )
