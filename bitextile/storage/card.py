"""A version's README.md: the dataset card, whose header tells `datasets` where the files are."""

import yaml

from bitextile.formats.markdown import escaped, table
from bitextile.schemas.manifest import Counts, Manifest
from bitextile.schemas.tables import ORIGINS, SPLITS


def card(manifest: Manifest) -> str:
    pairs = {name: counts for name, counts in manifest.pairs.items() if counts.kept}
    header = {
        "pretty_name": f"Parallel corpus {manifest.version}",
        "task_categories": ["translation"],
        "language_bcp47": manifest.options["languages"],
        "configs": [_config(name, counts) for name, counts in pairs.items()],
    }
    sizes = table(
        ("Languages", *SPLITS, *map(str.title, ORIGINS), "Mined, expected right", "Rejected"),
        (
            (
                name,
                *counts.sizes,
                *(counts.origins.get(origin, 0) for origin in ORIGINS),
                counts.precision,
                counts.rejected,
            )
            for name, counts in manifest.pairs.items()
        ),
    )
    sources = table(
        ("File", "Role", "Languages", "Domain", "Licence"),
        (
            (file.path, file.role, ", ".join(file.langs), file.domain or "", file.licence or "")
            for file in manifest.inputs
        ),
    )
    return f"""---
{yaml.safe_dump(header, allow_unicode=True, sort_keys=False)}---

# Parallel corpus {manifest.version}

{manifest.total.kept:,} sentence pairs, published on {manifest.created:%Y-%m-%d} by Bitextile \
{manifest.bitextile}.

```python
import datasets

pairs = datasets.load_dataset("corpus/{manifest.version}", "{next(iter(pairs), "LANGUAGES")}")
```

{sizes}

The texts are in the columns `src` and `tgt`. Mined pairs were found by a model, and some are
wrong. No sentence of dev, test or a holdout is in the training data of any language pair.
`rejected/` holds the rows that were left out, with their `reasons`, `manifest.json` holds the
options, models and checksums, and `report.html` explains the rest.

{_synthetic(manifest)}{_scores(manifest)}## Sources

Each pair names its files and lines in `source`, and their declared `licence`.

{sources}
"""


def _synthetic(manifest: Manifest) -> str:
    sizes = ", ".join(f"{counts.kept:,} for {name}" for name, counts in manifest.synthetic.items())
    return bool(sizes) * (
        f"## Back-translations\n\n`synthetic/` holds {sizes}. Their `src` is a machine's, so train "
        "on them only in that direction.\n\n"
    )


def _scores(manifest: Manifest) -> str:
    if "qe" not in manifest.models:
        return ""
    model = manifest.models["qe"]
    origin = f"It comes from {escaped(model.name)}, which Bitextile has not validated."
    if model.validated:
        origin = f"It was validated only for {', '.join(model.validated)}, from `src` to `tgt`."
    return (
        "## Scores\n\n`quality` is the probability that the sides translate each other. `qe` "
        f"estimates a human rating, and higher is better. {origin}\n\n"
    )


def _config(name: str, counts: Counts) -> dict[str, object]:
    splits = [split for split in SPLITS if split in counts.splits]
    files = [{"split": split, "path": f"data/{name}/{split}-*.parquet"} for split in splits]
    return {"config_name": name, "data_files": files}
