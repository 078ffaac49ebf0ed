"""Write the parts of docs/commands.md and docs/configuration.md that follow from the code."""

import ast
import inspect
import json
import textwrap
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer.main
from pydantic import BaseModel

from bitextile.cli import app
from bitextile.workspace.config import Config

MARK = "<!-- `python -m scripts.reference` writes the rest of this page from the code. -->\n"
DOCS = Path(__file__).parents[1] / "docs"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(escaped(cell) for cell in line)} |\n" for line in lines)


def escaped(cell):
    parts = " ".join(cell.split()).replace("|", "\\|").split("`")
    parts[::2] = (part.replace("<", "\\<").replace("*", "\\*") for part in parts[::2])
    return "`".join(parts)


def commands():
    text, panel = "", None
    for name, command in typer.main.get_command(app).commands.items():
        if command.rich_help_panel != panel:
            panel = command.rich_help_panel
            text += f"\n## {panel}\n"
        text += described(name, command)
        for own, inner in getattr(command, "commands", {}).items():
            text += described(f"{name} {own}", inner)
    return text


def described(name, command):
    rows, usage = [], [name]
    for given in command.params:
        is_option = given.param_type_name == "option"
        value = given.metavar or given.name.upper()
        if is_option:
            value = f"{', '.join(given.opts)} {'' if given.is_flag else value}".strip()
        usage += [value.split(", ")[-1]] if given.required else []
        default = "" if str(given.default) in ("None", "False", ".") else f"`{given.default}`"
        if given.help or is_option:
            rows.append([f"`{value}`", default, given.help or ""])
    text = f"\n### `{' '.join(usage)}`\n\n{inspect.cleandoc(command.help)}\n"
    return text + (f"\n{table(['Argument', 'Default', 'Meaning'], rows)}" if rows else "")


def meanings(model):
    """The string after each field, in a model or its bases."""
    found = {}
    for kind in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        body = ast.parse(textwrap.dedent(inspect.getsource(kind))).body[0].body
        for field, after in pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[field.target.id] = after.value.value
    return found


def parts(annotation):
    yield annotation
    for inner in get_args(annotation):
        yield from parts(inner)


def options(model=Config, path=()):
    """Each table's heading with its rows, and then those of the tables inside it."""
    rows, inner, said = [], [], meanings(model)
    for name, field in model.model_fields.items():
        kinds = list(parts(field.annotation))
        nested = [own for own in kinds if inspect.isclass(own) and issubclass(own, BaseModel)]
        if nested and not issubclass(model, nested[0]):
            shape = {tuple: f"[{name}]", dict: f"{name}.CODE"}.get(get_origin(kinds[0]), name)
            inner.append((nested[0], (*path, shape)))
            continue
        choices = [value for own in kinds if get_origin(own) is Literal for value in get_args(own)]
        listed = f" One of {', '.join(f'`{own}`' for own in choices)}." if choices else ""
        default = "required" if field.is_required() else shown(field.default)
        rows.append([f"`{name}`", default, said[name] + listed])
    yield f"`[{'.'.join(path)}]`" if path else "The top of the file", rows
    for own, place in inner:
        yield from options(own, place)


def shown(default):
    text = json.dumps(default, ensure_ascii=False)
    return "" if default in (None, "", (), {}) or len(text) > 40 else f"`{text}`"


def configuration():
    header = ["Key", "Default", "Meaning"]
    return "".join(f"\n## {heading}\n\n{table(header, rows)}" for heading, rows in options())


def pages():
    """Each page as it should be."""
    for name, write in (("commands.md", commands), ("configuration.md", configuration)):
        yield DOCS / name, (DOCS / name).read_text("utf-8").partition(MARK)[0] + MARK + write()


if __name__ == "__main__":
    for page, text in list(pages()):
        page.write_text(text, "utf-8")
