"""The pairs that one version has and another lacks, and what caused each change."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from bitextile.schemas.provenance import is_from
from bitextile.schemas.tables import NUMERIC_ID, PAIRS
from bitextile.storage.version import DATA, REJECTED, SYNTHETIC, Part, Version
from bitextile.tasks.score.decide import THRESHOLDS

# The reasons that follow from other rows, and those that follow from a score.
_FROM_OTHERS = ("duplicate", "near_duplicate", "holdout", "leak", "over_budget", "verdict")
_FROM_SCORES, _ON_SCORES = zip(*THRESHOLDS.values(), strict=True)
_ON_MINING = ("mining.", "plan.", "search.", "language", "identify.", "rules.")
_OPERATIONAL = ("runner", "ray.", "gates.")


@dataclass(frozen=True)
class Diff:
    old: str
    new: str
    inputs: dict[str, str]
    """Each file that was added, removed or changed, with which of those."""
    options: dict[str, tuple[Any, Any]]
    models: dict[str, tuple[Any, Any]]
    """What differs, with its old and new value."""
    pairs: pl.LazyFrame
    """The pairs that were added or removed, with their `change` and its `cause`."""

    def counts(self) -> pl.DataFrame:
        langs = pl.format("{}-{}", "src_lang", "tgt_lang").alias("langs")
        counts = self.pairs.group_by(langs, "change", "cause").len("pairs")
        return counts.sort("langs", "change", "cause").collect(engine="streaming")

    def described(self) -> list[str]:
        """A sentence for each input, option and model that differs."""
        values = ({"Option": self.options, "Model": self.models}).items()
        return [
            *(
                f"{kind} {k} went from {a} to {b}."
                for kind, differences in values
                for k, (a, b) in differences.items()
            ),
            *(f"Input {path} was {change}." for path, change in self.inputs.items()),
        ]


def between(old: Version, new: Version) -> Diff:
    """What changed from one version to another."""
    for part in (*old.parts(DATA, SYNTHETIC), *new.parts(DATA, SYNTHETIC)):
        part.stored()  # Raises if it is damaged, though a file that both have is not read.
    a, b = old.manifest, new.manifest
    files = _differences(*({f.path: f for f in m.inputs} for m in (a, b)))
    inputs = {
        path: "added" if not was else "changed" if now else "removed"
        for path, (was, now) in files.items()
    }
    before, after = _flat(a.options), _flat(b.options)
    options = {
        name: values
        for name, values in _differences(before, after).items()
        # An option that only one release has was not changed by anyone.
        if not name.startswith(_OPERATIONAL)
        and all(name.split(".")[0] in m.options for m in (a, b))
    }
    revisions = (
        {name: f"{model.name} {model.revision[:12]}" for name, model in m.models.items()}
        | {"bitextile": m.bitextile}
        for m in (a, b)
    )
    models = {name: two for name, two in _differences(*revisions).items() if all(two)}
    cause = _cause(inputs, options, models)
    pairs = pl.concat(
        _only_in(one, other).select(*PAIRS, "split", change=pl.lit(change), cause=cause)
        for change, one, other in (("added", new, old), ("removed", old, new))
    )
    return Diff(old.name, new.name, inputs, options, models, pairs)


def _flat(options: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in options.items():
        path = f"{prefix}{name}"
        flat |= _flat(value, f"{path}.") if isinstance(value, dict) else {path: value}
    return flat


def _differences(old: dict[str, Any], new: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {k: (old.get(k), new.get(k)) for k in sorted(old | new) if old.get(k) != new.get(k)}


def _only_in(one: Version, other: Version) -> pl.LazyFrame:
    """One's pairs that the other lacks, with its `reasons` and scores if it rejected them.

    Only the files that the two do not share can differ, and at first only their ids are read.
    """
    parts = _unshared(one, other)
    only = _ids(parts).join(_ids(_unshared(other, one)), on="id", how="anti").collect()
    is_lacking = NUMERIC_ID.is_in(only["id"].implode())
    lacking = [
        one.pairs(),
        *(parts[n].rows().filter(is_lacking) for n in only["part"].unique().sort()),
    ]
    rejected = (
        other.pairs(REJECTED).select("id", "reasons", "quality", "qe").unique("id", keep="first")
    )
    joined = pl.concat(lacking).join(
        rejected, on="id", how="left", suffix="_there", maintain_order="left"
    )
    return joined.with_columns(reasons=pl.coalesce("reasons_there", "reasons"))


def _unshared(one: Version, other: Version) -> list[Part]:
    shared = {part.sha256 for part in other.parts(DATA, SYNTHETIC)}
    return [part for part in one.parts(DATA, SYNTHETIC) if part.sha256 not in shared]


def _ids(parts: list[Part]) -> pl.LazyFrame:
    """Each `id` in some files, with its file's number as `part`."""
    ids = (part.stored().select(NUMERIC_ID, part=n) for n, part in enumerate(parts))
    return pl.concat([pl.LazyFrame(schema={"id": pl.UInt64, "part": pl.Int32}), *ids])


def _cause(inputs: dict[str, str], options: dict[str, Any], models: dict[str, Any]) -> pl.Expr:
    """Those of the things that changed which can have changed a pair's fate, joined by "or"."""
    reasons = pl.col("reasons_there")

    def only(names: tuple[str, ...]) -> pl.Expr:
        return reasons.list.eval(pl.element().is_in(names)).list.all()

    def changed(*parts: str, but: tuple[str, ...] = ()) -> bool:
        return any(part in name for name in options if not name.endswith(but) for part in parts)

    touched = is_from(inputs)
    rescored = pl.any_horizontal(
        pl.col(s).ne_missing(pl.col(f"{s}_there")) for s in ("quality", "qe")
    )
    on_rules = changed("rules.", "language", "identify.", but=_ON_SCORES)
    on_mining = changed(*_ON_MINING, but=_ON_SCORES)
    mining_models = any(name not in ("qe", "scoring encoder") for name in models)
    origin = pl.col("origin")
    # For each kind of pair: whether an input, an option and a model can be the cause.
    kinds: list[tuple[pl.Expr, tuple[pl.Expr | bool, ...]]] = [
        (origin == "synthetic", (touched, False, True)),
        ((origin == "human") | reasons.list.contains("verdict"), (True, False, False)),
        (only(_FROM_OTHERS), (bool(inputs), changed(".off", "best_words"), False)),
        (
            only(_FROM_OTHERS + _FROM_SCORES),
            (False, changed(*_ON_SCORES, ".off"), rescored),
        ),
        (
            reasons.is_not_null(),
            (False, on_rules, bool({"identifier", "bitextile"} & models.keys())),
        ),
        # A mined pair also depends on its rivals, so any input can move it if nothing else has.
        (origin == "mined", (touched, on_mining, mining_models)),
    ]
    cause = pl.lit("")
    for kind, possible in reversed(kinds):
        names = zip(possible, ("input", "option", "model"), strict=True)
        named = (pl.when(can).then(pl.lit(name)) for can, name in names)
        cause = (
            pl.when(kind)
            .then(pl.concat_str(named, separator=" or ", ignore_nulls=True))
            .otherwise(cause)
        )
    return cause.replace("", "input" if inputs or not models else "model").alias("cause")
