"""A batch as Label Studio's tasks, and its JSON or JSON-MIN export of them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bitextile.errors import InputError
from bitextile.formats.batches.items import Answer, Item


def write(path: Path, items: Sequence[Item]) -> None:
    def task(item: Item) -> dict[str, Any]:
        aids = {name: item[name] or "" for name in ("draft", "before", "after", "why")}
        texts = {"item": item["id"], "source": item["src"], "target": item["answer"].text}
        return {"data": texts | aids}

    path.write_text(json.dumps(list(map(task, items)), ensure_ascii=False, indent=1), "utf-8")


def read(path: Path) -> list[Answer]:
    try:
        return [_answer(n, task) for n, task in enumerate(json.loads(path.read_bytes()), 1)]
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        raise InputError(
            f"{path} is not Label Studio's JSON. Export the project as JSON."
        ) from None


def _answer(number: int, task: dict[str, Any]) -> Answer:
    data, values = task.get("data", task), {} if "data" in task else dict(task)
    annotations = [entry for entry in task.get("annotations", ()) if not entry.get("was_cancelled")]
    for annotation in sorted(annotations, key=lambda entry: entry.get("updated_at") or "")[-1:]:
        values |= _controls(annotation["result"])

    def last(name: str) -> str:
        value = values.get(name) or ""
        return str(value[-1] if isinstance(value, list) else value)

    fields = (
        str(data.get("item", "")),
        str(data.get("source", "")),
        *map(last, ("translation", "verdict", "note")),
    )
    # JSON can escape half of a character, which UTF-8 cannot hold.
    return Answer(f"task {number}", *(re.sub("[\ud800-\udfff]", "\ufffd", text) for text in fields))


def _controls(results: list[dict[str, Any]]) -> dict[str, Any]:
    """An annotation's translation, verdict and note. A lone control of its kind may have any name."""
    values: dict[str, Any] = {}
    for name, kind, key in (("translation", "textarea", "text"), ("verdict", "choices", "choices")):
        of_kind = {
            result["from_name"]: result["value"][key]
            for result in results
            if result.get("type", kind) == kind and key in result["value"]
        }
        values |= {aside: of_kind.pop(aside) for aside in ("note", "comment") if aside in of_kind}
        values[name] = of_kind.get(name) or (
            next(iter(of_kind.values())) if len(of_kind) == 1 else None
        )
    return values | {"note": values.get("note") or values.get("comment")}
