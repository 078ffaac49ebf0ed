"""Writing shards as a version's Parquet files. A shard that has not changed is not written again."""

from collections.abc import Iterator, Sequence

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import SMALLEST, Shard, Shards
from bitextile.engine.steps import step
from bitextile.refresh.index import index_from
from bitextile.refresh.split import members
from bitextile.schemas.frames import overlapped
from bitextile.schemas.manifest import Counts
from bitextile.schemas.tables import PAIRS, PASSED, SENTENCES, conform
from bitextile.storage.draft import Draft
from bitextile.text.languages import Language, LanguagePair, pair_name

_FILES = {"split": pl.String, "sha256": pl.String}


class Writer:
    """Adds tables to a draft, and gathers the index of each file that it can."""

    def __init__(self, cache: Cache, draft: Draft) -> None:
        self.cache, self.draft = cache, draft
        self.indexes: dict[str, Shard] = {}

    def sentences(self, lang: Language, table: Shards) -> Counts:
        """Only the rejected ones are published."""
        return self._write(table, None, "", f"rejected/{lang}/sentences")

    def pairs(self, langs: LanguagePair, table: Shards) -> Counts:
        name = pair_name(langs)
        return self._write(table, langs, f"data/{name}", f"rejected/{name}/pairs")

    def synthetic(self, langs: LanguagePair, table: Shards) -> Counts:
        name = pair_name(langs)
        return self._write(table, langs, f"synthetic/{name}", f"rejected/{name}/synthetic")

    def _write(self, table: Shards, langs: LanguagePair | None, kept: str, rejected: str) -> Counts:
        """Train and rejected rows get a file for each shard. Dev and test are small, and get one."""
        counts, tested = Counts(), []
        for counted, files, rows, indexes in overlapped(
            lambda group: self._written(group, langs), _groups(table)
        ):
            counts += counted
            tested.append(rows)
            for split, sha256 in files.rows():
                self.draft.place(f"{kept}/{split}" if split else rejected, sha256)
            self.indexes |= dict(zip(files["sha256"], indexes, strict=False))
        for (split,), rows in pl.concat(tested).partition_by("split", as_dict=True).items():
            self.draft.place(f"{kept}/{split}", self.draft.write(rows.drop("split")))
        return counts

    def _written(
        self, group: Shards, langs: LanguagePair | None
    ) -> tuple[Counts, pl.DataFrame, pl.DataFrame, Sequence[Shard]]:
        arguments = group, langs, self.draft, self.cache
        result = _write_group(self.cache, *arguments).each
        if not all(map(self.draft.has, result[1].read()["sha256"])):
            # They were written for a version that is gone, or that a gate stopped.
            result = _write_group.again(self.cache, *arguments).each
        counts, files, tested = (shard.read() for shard in result[:3])
        return Counts.model_validate_json(counts.item()), files, tested, result[3:]


def _groups(table: Shards) -> Iterator[Shards]:
    """Each full shard by itself, and small ones together with what follows them."""
    group = Shards()
    for shard in table.each:
        group = Shards((*group.each, shard))
        if group.count() >= SMALLEST:
            yield group
            group = Shards()
    if group.each:
        yield group


@step(version=1)
def _write_group(
    group: Shards, langs: LanguagePair | None, draft: Draft, cache: Cache
) -> Iterator[pl.DataFrame]:
    """Write some pairs, or with no `langs` some sentences.

    It yields their counts, the files, the rows of dev and test, and for pairs each file's index.
    """
    schema, split = (PAIRS, pl.col("split")) if langs else (SENTENCES, pl.lit(None, pl.String))
    is_kept = split.is_not_null() if langs else PASSED
    frames = list(group)
    counts = sum((Counts.of(rows, is_kept) for rows in frames), Counts())
    rows = pl.concat(
        conform(rows, schema).hstack(rows.with_columns(split=split, kept=is_kept)["split", "kept"])
        for rows in frames
    ).with_row_index("row")
    parts = {"train": rows.filter(pl.col("split") == "train"), None: rows.filter(~pl.col("kept"))}
    parts = {name: part for name, part in parts.items() if len(part)}
    yield pl.DataFrame({"counts": [counts.model_dump_json()]})
    files = [(name, draft.write(part.select(schema.names()))) for name, part in parts.items()]
    yield pl.DataFrame(files, _FILES, orient="row")
    yield rows.filter(pl.col("split") != "train").select(*schema, "split")
    if langs:
        keys = members(cache, {langs: group})
        yield from (index_from(part, keys) for part in parts.values())
