"""From the paths and globs of a source to its files."""

import glob
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.storage import holdouts
from bitextile.text.hashing import digest, file_digest
from bitextile.text.languages import Language

# What Bitextile writes is never its own input, whatever a glob matches.
OWN = ("corpus", "cache", "annotations", "rounds", "bitextile.toml", holdouts.FILE)
# What Windows, macOS and Office leave in a folder. A glob skips hidden files by itself.
_LITTER = re.compile(r"(?i)(^|/)(thumbs\.db$|desktop\.ini$|~\$[^/]*$|__MACOSX/)")
_SMALL_BYTES, _BUNDLED = 200_000, 128
_WILDCARD = re.compile(r"\*\*/|\*+|\?|\[[^]]+\]")


@dataclass(frozen=True)
class Input:
    """One file, or two aligned ones, and what their source declares."""

    root: Path
    names: tuple[str, ...]
    langs: tuple[Language, ...]
    options: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)
    domain: str | None = None
    licence: str | None = None
    trusted: bool = False
    split: str | None = None
    documents: str | None = None

    @property
    def paths(self) -> list[Path]:
        return [self.root / name for name in self.names]

    @cached_property
    def digests(self) -> list[str]:
        return [file_digest(path) for path in self.paths]

    @property
    def cache_key(self) -> object:
        """All that its rows and their provenance depend on."""
        declared = {field.name: getattr(self, field.name) for field in fields(self)}
        return declared | {"root": None, "digests": self.digests}


def bundles(inputs: Iterable[Input]) -> list[list[Input]]:
    """The inputs in order, with small ones together, since every step has a fixed cost.

    A bundle ends by a file's name, so that a new or changed file leaves the other bundles cached.
    """
    found: list[list[Input]] = []
    closed = True
    for one in inputs:
        large = sum(path.stat().st_size for path in one.paths) > _SMALL_BYTES
        if closed or large or bool(one.langs) != bool(found[-1][0].langs):
            found.append([])
        found[-1].append(one)
        closed = large or int(digest(one.names), 16) % _BUNDLED == 0
    return found


def without_misread(inputs: Sequence[Input]) -> list[Input]:
    """A file that one source gives an `encoding` is not read again by a wider one that gives none."""
    default = ReadOptions().encoding
    claimed = {
        (own.names, langs)
        for own in inputs
        if own.options.encoding != default
        for langs in (own.langs, ())
    }
    return [
        own
        for own in inputs
        if own.options.encoding != default or (own.names, own.langs) not in claimed
    ]


def matches(root: Path, patterns: str | tuple[str, str]) -> list[tuple[str, ...]]:
    """The files of one glob, or those of two in pairs whose wildcards match the same text."""
    if isinstance(patterns, str):
        return [(name,) for name in _files(root, patterns)]
    src, tgt = ({_wildcards(p, name): name for name in _files(root, p)} for p in patterns)
    if len(src) == len(tgt) == 1:
        return [(*src.values(), *tgt.values())]
    if lone := sorted(src.keys() ^ tgt.keys()):
        raise InputError(
            f"{(src | tgt)[lone[0]]} has no partner of the same name: {patterns[0]} matches "
            f"{len(src)} files and {patterns[1]} matches {len(tgt)}.\n"
            "Name both sides alike, or give each pair of files its own [[bitext]]."
        )
    return [(src[wildcards], tgt[wildcards]) for wildcards in src]


def _files(root: Path, pattern: str) -> list[str]:
    expanded = Path(pattern).expanduser()
    if (root / expanded).is_file():
        return [expanded.as_posix()]
    if (root / expanded).is_dir():
        raise InputError(f"{pattern} is a folder. Name its files, as in {expanded / '*.txt'}.")
    own = [(root / name).resolve() for name in OWN]
    for link in _dangling(root, expanded):
        if not any(map((root / link).parent.resolve().is_relative_to, own)):
            raise InputError(
                f"{link} is a link to {(root / link).readlink()}, which is not there, so {pattern} "
                "cannot be read whole.\nRestore or mount what it links to, or delete the link."
            )
    files = [path for path in _glob(root, expanded) if (root / path).is_file()]
    names = [p.as_posix() for p in files if not any(map((root / p).resolve().is_relative_to, own))]
    if files and not names:
        raise InputError(
            f"{pattern} is where Bitextile writes. Keep sources out of {', '.join(OWN[:-2])}."
        )
    if not names:
        raise InputError(
            f"No file matches {pattern}. Paths are relative to {root.resolve()}.\n"
            "If that source is gone for good, remove it from bitextile.toml."
        )
    return sorted(names)


def _glob(root: Path, pattern: Path) -> list[Path]:
    found = map(Path, glob.glob(str(pattern), root_dir=root, recursive=True))  # noqa: PTH207
    return sorted(path for path in found if not _LITTER.search(path.as_posix()))


def _dangling(root: Path, pattern: Path) -> list[Path]:
    """The links to nothing that a pattern names or matches, or that may be folders on its way."""
    on_the_way = [
        path
        for parent in pattern.parents
        for path in _glob(root, parent)
        # A link does not say whether it was to a folder, but a name such as notes.pdf does.
        if not (set(parent.name) == {"*"} and path.suffix[1:2].isalpha())
    ]
    paths = (pattern, *_glob(root, pattern), *on_the_way)
    return [path for path in paths if (root / path).is_symlink() and not (root / path).exists()]


def has_files(root: Path, patterns: str | tuple[str, str]) -> bool:
    """Whether a source's path, or either of its two, names any file."""
    paths = map(Path.expanduser, map(Path, [patterns] if isinstance(patterns, str) else patterns))
    return any((root / found).is_file() for path in paths for found in (path, *_glob(root, path)))


def would_match(patterns: str | tuple[str, str], name: str) -> bool:
    """Whether a file of this name would belong to a source, if it were there."""
    return any(
        p == name or _match(p, name)
        for p in ([patterns] if isinstance(patterns, str) else patterns)
    )


def _wildcards(pattern: str, name: str) -> tuple[str, ...]:
    return match.groups() if (match := _match(pattern, name)) else (name,)


def _match(pattern: str, name: str) -> re.Match[str] | None:
    def regex(wildcard: str) -> str:
        if wildcard.startswith("["):
            return "(" + wildcard.replace("[!", "[^") + ")"
        return "(.*)" if "**" in wildcard else "([^/])" if wildcard == "?" else "([^/]*)"

    pattern = Path(pattern).expanduser().as_posix()
    if any(name.startswith(outside) != pattern.startswith(outside) for outside in ("/", "../")):
        return None
    parts = re.split(f"({_WILDCARD.pattern})", pattern)
    parts[::2], parts[1::2] = map(re.escape, parts[::2]), map(regex, parts[1::2])
    return re.fullmatch("".join(parts), name)
