"""A batch as a spreadsheet, in which every cell is text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from bitextile.errors import InputError
from bitextile.formats import xlsx
from bitextile.formats.batches.items import Answer, Item

_WIDTHS = {"id": 10, "source": 60, "translation": 60, "verdict": 10, "note": 25}


def write(path: Path, items: Sequence[Item]) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    aids = ("unconfirmed", "draft", "before", "after", "why")
    header = [*_WIDTHS, *(name for name in aids if any(item[name] for item in items))]

    def cells(item: Item) -> list[str]:
        answer, extra = item["answer"], (item[name] for name in header[len(_WIDTHS) :])
        return [item["id"], item["src"], answer.text, answer.verdict, answer.note, *extra]

    for number, row in enumerate([header, *map(cells, items)], 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(
                number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value) if value else None
            )
            # Neither this text nor any that is typed here becomes a formula, a date or a number.
            cell.data_type, cell.number_format = "s", "@"
            cell.alignment = Alignment(vertical="top", wrap_text=True)
            cell.font = Font(bold=number == 1)
    for letter, name in zip("ABCDEFGHIJ", header, strict=False):
        sheet.column_dimensions[letter].width = _WIDTHS.get(name, 40)
    verdicts = "good,bad,skip,flag" if items[0]["kind"] == "review" else "skip,flag"
    sheet.add_data_validation(
        DataValidation("list", f'"{verdicts}"', sqref=f"D2:D{len(items) + 1}", allow_blank=True)
    )
    sheet.freeze_panes, sheet.title = "A2", f"{items[0]['src_lang']}-{items[0]['tgt_lang']}"
    book.save(path)


def read(path: Path) -> Iterator[Answer]:
    has_header = False
    for rows in xlsx.sheets(path):
        # Sorting a sheet can move its header anywhere.
        named = ([cell.strip().lower() for cell in cells] for *_, cells in rows)
        if header := next((names for names in named if {"id", "translation"} <= set(names)), None):
            has_header = True
            for number, _, cells in rows:
                row = dict(zip(header, cells, strict=False))
                # A title has nothing in these columns, and is no answer.
                answers = any(row.get(name) for name in ("source", "translation", "verdict"))
                if answers and row.get("id", "").strip().lower() != "id":
                    yield Answer(f"row {number}", *(row.get(name, "") for name in _WIDTHS))
    if not has_header:
        raise InputError(f"{path} has no columns named id and translation. Keep the header row.")
