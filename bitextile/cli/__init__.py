"""The command line: each command parses its arguments, calls the API and prints."""

import errno
import io
import sys

import typer

from bitextile.cli import (
    batches,
    corpus,
    export,
    files,
    scores,
    selection,
    text,
    translation,
    workspace,
)
from bitextile.errors import InputError

app = typer.Typer(
    help="Mine, filter and publish versioned parallel corpora for machine translation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for panel, module in (
    ("In a workspace", workspace),
    ("What is published", corpus),
    ("For trainers", export),
    ("On files", files),
    ("Scores", scores),
    ("Translators", translation),
    ("Annotation", selection),
    ("On text", text),
):
    for command in module.COMMANDS:
        app.command(rich_help_panel=panel)(command)
app.add_typer(batches.app, name="batches", rich_help_panel="Annotation")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="bitextile")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
        sys.exit(2 if error.filename and error.errno != errno.ENOSPC else 1)
