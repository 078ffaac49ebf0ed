"""What stops a run that nobody watches from publishing a corpus that has lost much."""

from collections.abc import Mapping, Sequence

import polars as pl

from bitextile import formats
from bitextile.errors import InputError
from bitextile.schemas.manifest import Counts, Manifest
from bitextile.schemas.report import Section
from bitextile.workspace.config import GateOptions
from bitextile.workspace.inputs import Input
from bitextile.workspace.sources import Sources

_FEW = 10  # A language pair that loses fewer pairs than this is small, and not shrinking.
_LISTED = 10


class GateError(InputError):
    """A run was stopped. Its `summary` describes the version that it would have published."""

    def __init__(self, message: str, summary: Sequence[Section] = ()) -> None:
        super().__init__(message)
        self.summary = summary


def check_sources(sources: Sources, before: Mapping[str, str], accept: bool) -> list[str] | None:
    """Stop if a file has vanished or emptied. With `accept`, give those findings instead.

    `before` has the SHA-256 of each file at the last refresh.
    """
    findings = []
    if sources.config.gates.missing_files:
        now = {n: d for i in sources.roles for n, d in zip(i.names, i.digests, strict=True)}
        present = set(now.values())
        findings += [
            f"{name} has vanished."
            for name, digest in before.items()
            # A file may be renamed, and one that the configuration no longer asks for is not missed.
            if name not in now and digest not in present and sources.expects(name)
        ]
        findings += [
            f"{file.names[0]} has emptied."
            for file in sources.roles
            if any(before.get(name, now[name]) != now[name] for name in file.names)
            if _is_empty(file)
        ]
    _stop(findings, accept)
    return findings if accept else None


def check_sizes(
    old: Manifest, new: Manifest, options: GateOptions, accept: bool, summary: Sequence[Section]
) -> list[str]:
    """Stop if the real pairs have shrunk sharply. With `accept`, give those findings instead."""
    total, limit = new.total, options.max_shrink
    if old.total.kept and not total.kept:
        cause = (
            f"all {total.read:,} were rejected ({total.why})" if total.read else "none was found"
        )
        raise GateError(
            f"No pair is left: {cause}.\nNothing was published, and {old.version} is still the "
            "newest version. Check the sources and the rules.",
            summary,
        )

    def shrunk(name: str, before: Counts, after: Counts, least: int) -> list[str]:
        lost = before.kept - after.kept
        if lost < least or lost <= limit * before.kept:
            return []
        why = f" Rejected: {after.why}." if after.rejected > before.rejected else ""
        return [f"{name} shrank from {before.kept:,} pairs to {after.kept:,}.{why}"]

    findings = shrunk("The corpus", old.total, total, 1)
    # The order of `languages`, which names a pair, may have changed.
    now = {frozenset(name.split("-")): counts for name, counts in new.pairs.items()}
    for name, before in old.pairs.items() if len(old.pairs) > 1 else ():
        after = new.pairs.get(name) or now.get(frozenset(name.split("-")), Counts())
        findings += shrunk(name, before, after, _FEW)
    _stop(findings, accept, summary)
    return findings


def _stop(findings: list[str], accept: bool, summary: Sequence[Section] = ()) -> None:
    if findings and not accept:
        more = [f"And {len(findings) - _LISTED} more."] if len(findings) > _LISTED else []
        fix = "Nothing was published. If this is meant, run: bitextile refresh --accept"
        raise GateError("\n".join([*findings[:_LISTED], *more, fix]), summary)


def _is_empty(file: Input) -> bool:
    written = pl.any_horizontal(pl.col(pl.String).str.contains(r"\S")).any()
    frames = formats.read(file.paths, file.langs, file.options)
    return not any(rows.select(written).item() for rows in frames)
