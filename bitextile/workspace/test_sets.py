"""The user's test sets: the files that are listed now, and the holdouts that are remembered."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.test_sets import read_test_set
from bitextile.progress import note
from bitextile.schemas.tables import HELD, PAIRS, conform
from bitextile.storage.lock import exclusive
from bitextile.storage.version import REJECTED, Version
from bitextile.tasks.split.held_out import IS_HOLDOUT, IS_LISTED, HeldOut, sides, texts_of
from bitextile.text.cleaning import clean
from bitextile.workspace.inputs import Input
from bitextile.workspace.workspace import Workspace

# What users count as a holdout's sentences. Those taken from rejected pairs have no original.
_IS_LIFTABLE = IS_LISTED | (pl.col("original") == "")


def protected(workspace: Workspace) -> pl.DataFrame:
    """The texts of the user's dev and test sets, and of every holdout that was not lifted."""
    return pl.concat([remembered(workspace), listed(workspace.test_sets)]).unique(
        maintain_order=True
    )


def listed(files: Iterable[Input]) -> pl.DataFrame:
    """The texts that some holdouts, dev sets or test sets have now."""
    found = [HELD.to_frame()]
    for file in files:
        rows = pl.concat(read_test_set(file.paths, file.langs, file.options))
        for side, lang in enumerate(file.langs):
            texts = clean(rows.filter(side=side)["text"], lang).to_frame()
            found.append(
                texts.with_columns(
                    lang=pl.lit(lang.code),
                    role=pl.lit(file.split or "holdout"),
                    source=pl.lit(file.names[0]),
                    original="text",
                )
            )
    return pl.concat(found).unique(maintain_order=True)


def remembered(workspace: Workspace) -> pl.DataFrame:
    """The holdouts that a refresh has seen, with their translations.

    Where there is no record, as before corpus format 2, the pairs that the newest version rejected
    stand in for the holdout files that have changed or gone since.
    """
    if (stored := workspace.remembered.read()) is not None:
        return stored
    newest = workspace.versions.newest()
    now = {digest for file in workspace.test_sets for digest in file.digests}
    files = newest.manifest.inputs if newest else []
    lost = [file.path for file in files if file.role == "holdout" and file.sha256 not in now]
    if not (newest and lost):
        return HELD.to_frame()
    pairs = held_back(newest)
    explained = HeldOut(listed(workspace.test_sets), traits=workspace.config.language)
    rest = pairs.filter(~explained.with_translations(sides(pairs)).holding(*pairs["src", "tgt"]))
    # Which file held a pair is not known, so each of them must be lifted.
    texts = texts_of(rest).join(pl.DataFrame({"source": lost}), how="cross")
    return conform(texts.with_columns(original=pl.lit("")), HELD).unique(maintain_order=True)


def held_back(version: Version) -> pl.DataFrame:
    """The pairs that a version rejected as `holdout`, with that as their `role`."""
    rejected = pl.col("reasons").list.contains("holdout")
    found = (part.scan().filter(rejected).collect() for part in version.intact(REJECTED))
    return pl.concat([PAIRS.to_frame(), *found]).with_columns(role=pl.lit("holdout"))


def unlisted(workspace: Workspace) -> pl.DataFrame:
    """What is remembered of the holdouts for sentences that their files no longer list."""
    now = listed(workspace.test_sets).filter(IS_HOLDOUT)
    return remembered(workspace).join(now, on="original", how="anti", maintain_order="left")


def note_unlisted(workspace: Workspace) -> None:
    """Say what stays held out though no file lists it, so that nobody wonders why."""
    counts = unlisted(workspace).group_by("source").agg(_IS_LIFTABLE.sum()).sort("source")
    for source, count in counts.iter_rows():
        note(
            f"Sentences that {source} no longer lists stay held out: {count:,}. "
            f"To release them, run: bitextile lift {shlex.quote(source)}"
        )


def lift(holdout: str | Path, folder: str | Path = ".", *, translations: bool = False) -> int:
    """Release the sentences that a holdout file once listed and no longer does, and count them.

    Their translations go with them. With `translations`, only the file's translations are forgotten
    and counted. Each is held out again only if a source still has it. The next refresh publishes the
    pairs that are then free.
    """
    workspace = Workspace(folder)
    with exclusive(workspace.root):
        stored = remembered(workspace)
        # It may be named from the workspace or from here.
        places = {(base / holdout).resolve() for base in (workspace.root, Path.cwd())}
        sources = sorted(set(stored["source"]))
        named = [source for source in sources if (workspace.root / source).resolve() in places]
        if not named:
            known = f"It remembers {', '.join(sources)}." if sources else "It remembers none."
            raise InputError(f"{holdout} is no holdout of this workspace. {known}")
        is_named = pl.col("source").is_in(named)
        if translations:
            workspace.remembered.write(stored.filter(~is_named | _IS_LIFTABLE))
            return len(stored.filter(is_named, ~_IS_LIFTABLE))
        lifted = unlisted(workspace).filter(is_named)
        if lifted.is_empty():
            raise InputError(
                f"Every sentence of {named[0]} is still listed as a holdout.\nFirst delete those "
                "that you mean to release from the file, or its [[holdout]] from bitextile.toml."
            )
        workspace.remembered.write(stored.join(lifted, on=["source", "original"], how="anti"))
    return len(lifted.filter(_IS_LIFTABLE))
