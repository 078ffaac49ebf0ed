"""annotations/log.sqlite: batches and all that people did with them. Rows are only ever added."""

import hashlib
import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from bitextile.errors import InputError

FORMAT_VERSION = 1

DONE = ("translate", "good", "bad")
"""The actions that complete an item."""

Row = dict[str, Any]

_TABLES = ("batches", "items", "assignments", "links", "revocations", "events", "retractions")


class Log:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "log.sqlite"

    def read(self, query: str, *values: object) -> list[Row]:
        if not self.file.exists():
            return []
        with self._opened() as log:
            return [dict(row) for row in log.execute(query, values)]

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        """A transaction: when the block ends, all its rows are on the disk, or none is."""
        self.file.parent.mkdir(exist_ok=True)
        with self._opened() as log:
            log.execute("BEGIN IMMEDIATE")
            yield Writer(log)
            log.execute("COMMIT")

    def batches(self) -> list[Row]:
        return self.read("SELECT * FROM assigned ORDER BY id")

    def batch(self, number: int) -> Row:
        for row in self.read("SELECT * FROM assigned WHERE id = ?", number):
            return row
        raise InputError(f"There is no batch {number}. See: bitextile batches")

    def items(self, batch: int | None = None) -> list[Row]:
        """Items in order, each with the `action`, `text` and `annotator` of its current answer."""
        where = ("WHERE batch = ?", batch) if batch is not None else ("",)
        return self.read(f"SELECT * FROM standing {where[0]} ORDER BY batch, position", *where[1:])

    def shown(self) -> dict[int, str]:
        """The machine's draft, for each event at which one was shown."""
        rows = self.read("SELECT id, shown FROM events WHERE shown IS NOT NULL")
        return {row["id"]: row["shown"] for row in rows}

    def link(self, annotator: str) -> str:
        """A new secret for an annotator, which ends their earlier ones. Only its hash is kept."""
        token = secrets.token_urlsafe(24)
        with self.writing() as log:
            log.revoke(annotator)
            log.add("links", {"hash": _hashed(token), "annotator": annotator})
        return token

    def holder(self, token: str) -> str | None:
        rows = self.read("SELECT annotator FROM live_links WHERE hash = ?", _hashed(token))
        return rows[0]["annotator"] if rows else None

    def has_link(self, annotator: str) -> bool:
        return bool(self.read("SELECT 1 FROM live_links WHERE annotator = ?", annotator))

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.file, timeout=60, isolation_level=None)) as log:
                log.row_factory = sqlite3.Row
                log.execute("PRAGMA synchronous = EXTRA")
                (stored,) = log.execute("PRAGMA user_version").fetchone()
                if stored > FORMAT_VERSION:
                    raise InputError(
                        f"{self.file} has format version {stored}, and this Bitextile reads up to "
                        f"{FORMAT_VERSION}. Upgrade Bitextile."
                    )
                if not stored:
                    log.executescript(_schema())
                yield log
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.file} cannot be used: {error}.") from error


class Writer:
    def __init__(self, log: sqlite3.Connection) -> None:
        self._log = log

    def add(self, table: str, row: Mapping[str, object]) -> int:
        """Give the new row's number, or 0 for an event that is there already."""
        names, places = ", ".join(row), ", ".join("?" * len(row))
        again = "ON CONFLICT (request) DO NOTHING" if table == "events" else ""
        done = self._log.execute(
            f"INSERT INTO {table} ({names}) VALUES ({places}) {again}", [*row.values()]
        )
        return (done.lastrowid or 0) * done.rowcount

    def add_batch(self, batch: Mapping[str, object], items: Sequence[Mapping[str, object]]) -> int:
        number = self.add("batches", batch)
        for position, item in enumerate(items, 1):
            self.add(
                "items",
                {"id": f"b{number}-{position}", "batch": number, "position": position, **item},
            )
        return number

    def revoke(self, annotator: str) -> int:
        query = "INSERT INTO revocations (hash) SELECT hash FROM live_links WHERE annotator = ?"
        return self._log.execute(query, [annotator]).rowcount

    def retract(self, annotator: str, batch: int | None) -> int:
        """Set aside what someone has done, in all batches or in one, and count its items."""
        events = (
            "FROM live_events JOIN items ON items.id = item "
            "WHERE annotator = :who AND (:batch IS NULL OR batch = :batch)"
        )
        values = {"who": annotator, "batch": batch}
        (count,) = self._log.execute(f"SELECT count(DISTINCT item) {events}", values).fetchone()
        self._log.execute(f"INSERT INTO retractions (event) SELECT live_events.id {events}", values)
        return count


def unconfirmed(item: Row) -> str | None:
    """Text that was typed for an item but never confirmed, if it differs from the answer."""
    stands = item["text"] if item["action"] == "translate" else item["tgt"]
    last = item["text"] if item["typed"] is None and item["action"] not in DONE else item["typed"]
    return last if last and last != stands else None


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _schema() -> str:
    guards = (
        f"CREATE TRIGGER IF NOT EXISTS {table}_{change} BEFORE {change} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;"
        for table in _TABLES
        for change in ("UPDATE", "DELETE")
    )
    tables = files(__package__).joinpath("annotations.sql").read_text("utf-8")
    version = f"PRAGMA user_version = {FORMAT_VERSION};"
    return " ".join(["BEGIN IMMEDIATE;", tables, *guards, version, "COMMIT;"])
