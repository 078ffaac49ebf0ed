"""What tests share: the example's answers, and reading a version without our code."""

from pathlib import Path

import polars as pl

ANSWERS = pl.read_csv(
    Path(__file__).with_name("example_answers.tsv"), separator="\t", quote_char=None
)


def published(workspace, pattern="data/*/*", version=None):
    """Rows of a version, each with the `split` that its file is named for."""
    version = version or (workspace / "corpus" / "LATEST").read_text().strip()
    files = sorted((workspace / "corpus" / version).glob(f"{pattern}.parquet"))
    return pl.concat(
        pl.read_parquet(file).with_columns(split=pl.lit(file.name.split("-")[0])) for file in files
    )


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def configure(workspace, *lines):
    """Add lines to a workspace's configuration."""
    with (workspace / "bitextile.toml").open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{line}" for line in lines))
